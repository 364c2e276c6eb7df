# Checks the order of side effects within an expression, where programs depend on it.
implement EvaluationOrder;

include "sys.m";
	sys: Sys;
include "draw.m";

EvaluationOrder: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Node: adt { value: int; next: cyclic ref Node; };

count := 0;
text := "";
cursor: ref Node;
stack: list of int;

next(): int
{
	count++;
	return count;
}

word(): string
{
	text += "w";
	return string next();
}

advance(): ref Node
{
	cursor = ref Node(next(), nil);
	return cursor;
}

push(): int
{
	stack = next() :: stack;
	return 100;
}

pair(): (int, int)
{
	count = 0;
	return (count, next());
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("arguments %d %d %d\n", count, next(), count);
	sys->print("calls %d %d\n", next(), next());
	n := count + next();
	sys->print("variable first %d\n", n);
	n = count * 10 + next();
	sys->print("product first %d\n", n);
	n = next() << 8 | next();
	sys->print("shifted %d\n", n);
	n = next() - next();
	sys->print("difference %d\n", n);
	count += next();
	sys->print("update %d\n", count);

	count = 0;
	a := array[6] of {* => 0};
	a[count] = next();
	i := 1;
	a[i++] = i;
	a[i] = i++;
	j := 0;
	a[i++] = a[j++] + 40;
	a[next() + 2] += next();
	sys->print("subscripts %d %d %d %d %d, %d %d\n", a[0], a[1], a[2], a[3], a[4], i, j);

	text += word();
	text = text + word();
	s := word() + word() + word();
	sys->print("strings %s %s\n", text, s);
	i = 0;
	s = "abcdef";
	t := s[i:i += 2];
	sys->print("slice [%s] %c%c\n", t, s[i++], s[i++]);

	first := advance();
	cursor.next = advance();
	sys->print("field %d %d\n", first.next != nil, cursor.next != nil);
	last := first;
	last = last.next = ref Node(77, nil);
	sys->print("chain %d %d\n", first.next.value, last.value);

	stack = push() :: stack;
	sys->print("cons %d\n", len stack);
	count = 0;
	for(l := next() :: next() :: list of {next(), next()}; l != nil; l = tl l)
		sys->print("%d ", hd l);
	a = array[3] of {* => next()};
	sys->print("filled %d %d %d\n", a[0], a[1], a[2]);
	(i, j) = (next(), next());
	node := ref Node(count, ref Node(next(), nil));
	sys->print("parts %d %d %d %d\n", i, j, node.value, node.next.value);
	(i, j) = pair();
	sys->print("result %d %d\n", i, j);
}
