# A call that passes a type variable's value as one particular type raises, wherever it stands.
implement Test;

include "sys.m";
	sys: Sys;
include "draw.m";

Test: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

Item: adt
{
	n: int;
};

Box: adt[X]
{
	v: X;
	put: fn(b: self ref Box[X], x: X);
	swap: fn(b: self ref Box[X], x: X): X;
	pair: fn(b: self ref Box[X], x: X): (int, X);
};

Box[X].put(b: self ref Box[X], x: X)
{
	b.v = x;
}

Box[X].swap(b: self ref Box[X], x: X): X
{
	(x, b.v) = (b.v, x);
	return x;
}

Box[X].pair(nil: self ref Box[X], x: X): (int, X)
{
	return (1, x);
}

misuse[Y](y: Y, way: int)
{
	b := ref Box[ref Item](nil);
	case way {
	0 =>	b.put(y);
	1 =>	spawn b.put(y);
	2 =>	return b.put(y);
	3 =>	b.swap(y);
	4 =>	sys->print("%d\n", b.swap(y).n);
	5 =>	(n, item) := b.pair(y);
	6 =>	for(b.put(y); b.swap(y) != nil; b.put(y))
			;
	7 =>	b.put(b.swap(y));
	}
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	for(way := 0; way < 8; way++) {
		{
			misuse("text", way);
		} exception e {
		"*" =>
			sys->print("%d: %s\n", way, e);
		}
	}
}
