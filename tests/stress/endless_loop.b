# A loop with no end and no calls. A good implementation prints "looping", keeps its memory flat,
# and stops with a clear message when it is interrupted or reaches a time or instruction limit.
implement EndlessLoop;

include "sys.m";
	sys: Sys;
include "draw.m";

EndlessLoop: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("looping\n");
	for(n := 1; n != 0; n |= 1)
		n += 2;
	sys->print("not reached\n");
}

# options: --max-steps 1000000 --max-memory 4M
# status: 1
# stderr: step limit of 1,000,000 opcodes
