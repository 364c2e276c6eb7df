# An adt with no fields is a value like any other.
implement Test;

include "sys.m";
	sys: Sys;
include "draw.m";

Test: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

Empty: adt {};
Methods: adt
{
	name: fn(m: self Methods): string;
};
Around: adt
{
	first: Empty;
	n: int;
	last: Empty;
};

global: Empty;
table := array[3] of Empty;

Methods.name(nil: self Methods): string
{
	return "methods";
}

same(e: Empty): Empty
{
	return e;
}

between(a: int, e: Empty, b: string): (Empty, int, Empty, string)
{
	return (e, a, same(e), b);
}

send(c: chan of Empty, e: Empty)
{
	c <-= e;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	e: Empty;
	m: Methods;
	global = same(e);
	(nil, n, other, s) := between(7, global, "seven");
	around := Around(e, n, other);
	l := e :: around.last :: table[2] :: nil;
	table[1:] = array[] of {hd l, *ref e};
	sys->print("%s %d %s %d %d\n", m.name(), around.n, s, len l, len table[1:]);

	c := chan of Empty;
	spawn send(c, e);
	alt {
	table[0] = <-c =>
		sys->print("received\n");
	}
	buffered := chan[1] of Empty;
	buffered <-= e;
	got := <-buffered;
}
