# By convention "fail:" is a command's exit status, not a crash. It ends only the thread that raises it.
implement FailStatus;

include "sys.m";
	sys: Sys;
include "draw.m";

FailStatus: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

# status: 1

quit(started: chan of int)
{
	started <-= 1;
	raise "fail:no match";
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	wait := sys->open(sys->sprint("/prog/%d/wait", sys->pctl(0, nil)), Sys->OREAD);
	spawn quit(started := chan of int);
	<-started;
	status := array[99] of byte;
	sys->print("%s\n", string status[:sys->read(wait, status, len status)]);
	raise "fail:usage";
}
