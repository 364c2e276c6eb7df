# Sleeps for an hour. Another thread, which runs only then, says so.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	answer := 42;
	spawn announce();
	sys->sleep(3600 * 1000);
}

announce()
{
	sys->print("ready\n");
}
