# Says that it is ready, and sleeps for an hour.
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
	sys->print("ready\n");
	sys->sleep(3600 * 1000);
}
