# Adds up squares in line: no frame, no call and no return.
implement Calls;

include "sys.m";
	sys: Sys;
include "draw.m";

Calls: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 1000000;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sum := 0;
	for(i := 0; i < N; i++) {
		x := i & 63;
		sum += x * x;
	}
	sys->print("sum %d\n", sum);
}
