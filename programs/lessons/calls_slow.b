# Adds up squares through a module call: each one builds a frame and changes module.
implement Calls;

include "sys.m";
	sys: Sys;
include "draw.m";

Calls: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
	square: fn(x: int): int;
};

N: con 1000000;

square(x: int): int
{
	return x * x;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	maths := load Calls SELF;
	sum := 0;
	for(i := 0; i < N; i++)
		sum += maths->square(i & 63);
	sys->print("sum %d\n", sum);
}
