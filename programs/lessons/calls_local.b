# Adds up squares through a local call: it still builds a frame, but stays in the module.
implement Calls;

include "sys.m";
	sys: Sys;
include "draw.m";

Calls: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 1000000;

square(x: int): int
{
	return x * x;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sum := 0;
	for(i := 0; i < N; i++)
		sum += square(i & 63);
	sys->print("sum %d\n", sum);
}
