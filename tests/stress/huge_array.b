# Asks for one array of 16 GB, whose size in bytes wraps to 32 in an int. A good implementation
# prints "asking", then stops with a clear message about the memory limit and a failing status.
implement HugeArray;

include "sys.m";
	sys: Sys;
include "draw.m";

HugeArray: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	n := (1 << 29) + 1;
	sys->print("asking\n");
	a := array[n] of (big, big, big, big);
	sys->print("not reached: got %d elements\n", len a);
}

# status: 1
# stderr: memory limit
