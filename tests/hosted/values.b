implement Values;

include "world.m";
	world: World;
	Counter, Expression, Point, Ship: import world;

Values: module
{
	Answer: adt { pick { Yes or No => } };

	init: fn();
	tow: fn(ship: World->Ship): World->Ship;
	ring: fn(): World->Ship;
	place: fn(at: World->Point);
	answer: fn(): ref Answer;
	evaluate: fn(e: ref World->Expression): int;
	negate: fn(e: ref World->Expression, times: int): ref World->Expression;
	doubled: fn(times: int): ref World->Expression;
	repeated: fn(): array of string;
	same: fn(n: big): big;
	run: fn(f: ref fn());
	bump: fn(c: ref World->Counter): int;
	keep: fn(c: ref World->Counter);
	iskept: fn(c: ref World->Counter): int;
	fetch: fn(): ref World->Counter;
	absorb: fn(a, b: ref World->Counter);
	overwrite: fn(a, b: ref World->Counter): int;
	mark: fn(marks: array of World->Mark, mark: World->Mark, n: int): (World->Mark, int);
	forge: fn();
	copy: fn(c: ref World->Counter);
};

kept: ref Counter;

init() { world = load World World->PATH; }

tow(ship: Ship): Ship
{
	ship.towing = ref ship;
	ship.name += "2";
	ship.at = world->mirror(ship.at);
	ship.length += big 3;
	return ship;
}

ring(): Ship
{
	ship := ref Ship("", Point(0.0, 0.0), big 0, byte 0, nil);
	ship.towing = ship;
	return *ship;
}

place(nil: Point) {}
answer(): ref Answer { return ref Answer.Yes; }

evaluate(expression: ref Expression): int
{
	sum := 0;
	pick e := expression {
	Number =>
		sum = e.t0;
	Sum =>
		for(i := 0; i < len e.terms; i++)
			sum += evaluate(e.terms[i]);
	Negative =>
		sum = -evaluate(e.t0);
	}
	return sum;
}

negate(e: ref Expression, times: int): ref Expression
{
	while(times-- > 0)
		e = ref Expression.Negative(e);
	return e;
}

# Small in the heap, and 2 to the power of `times` as a copy.
doubled(times: int): ref Expression
{
	e: ref Expression = ref Expression.Zero;
	while(times-- > 0)
		e = ref Expression.Sum(array[] of {e, e}, "");
	return e;
}

repeated(): array of string
{
	for(s := "x"; len s < 1<<20; s += s)
		;
	return array[1000] of {* => s};
}

same(n: big): big { return n; }
run(f: ref fn()) { f(); }
bump(c: ref Counter): int { c.add(1); return c.add(1); }
keep(c: ref Counter) { kept = c; }
iskept(c: ref Counter): int { return c == kept; }
fetch(): ref Counter { return kept; }
absorb(a, b: ref Counter) { a.absorb(b); }
overwrite(a, b: ref Counter): int { *a = *b; return a.add(1); }
mark(marks: array of World->Mark, nil: World->Mark, n: int): (World->Mark, int) { return (marks[1], n); }
forge() { (ref Counter).add(1); }
copy(c: ref Counter) { (ref *c).add(1); }
