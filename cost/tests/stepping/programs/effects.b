# Reads its input and the clock, sleeps, and adds a line to a file.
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
	buffer := array[64] of byte;
	n := sys->read(sys->fildes(0), buffer, len buffer);
	input := string buffer[0:n];
	sys->sleep(5);
	now := sys->millisec();
	log := sys->open("log", Sys->OWRITE);
	sys->seek(log, big 0, Sys->SEEKEND);
	written := sys->fprint(log, "at %d\n", now);
	sys->print("effects done\n");
}
