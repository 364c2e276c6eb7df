implement Test;

include "io.m";
	io: Io;

Test: module {};

Point: adt { x, y: int; scale: fn(p: self Point, by: int); missing: fn(); };
Loop: adt { again: (int, Loop); };

Point.scale(p: self Point, by: real) {}

mixed(n: int, r: real, p: ref Point, l: list of string): int
{
	n = n + r;
	n = "seven";
	l = n :: l;
	if(l)
		mixed(n, r, *p, l);
	mixed(n);
	(n, r) = (1, 2.0, 3);
	nothing := nil;
	p = ref Point(1);
	n = 1 / 0;
	case n {
	1 to 5 => return r;
	5 or n => return;
	}
}

caller(): int
{
	return mixed(0, 0.0, nil, nil);
}
