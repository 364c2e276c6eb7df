# Recursion with no end. A good implementation prints "descending", then stops with a clear
# message about the stack or memory limit and a failing status. It does not crash.
implement RecursionUnbounded;

include "sys.m";
	sys: Sys;
include "draw.m";

RecursionUnbounded: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

descend(n: int): int
{
	if(n < 0)
		return 0;
	return descend(n | 1) + 1;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("descending\n");
	sys->print("not reached %d\n", descend(0));
}

# options: --max-memory 50M
# status: 1
# stderr: stack overflow
