# Reads the time as the paper first did: a buffer, a read, and text turned into a number.
implement Clock;

include "sys.m";
	sys: Sys;
include "draw.m";

Clock: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 100000;

tsfd: ref Sys->FD;

tstamp(): big
{
	buf := array[128] of byte;
	n := sys->read(tsfd, buf, len buf);
	if(n < 0)
		return big 0;
	return big string buf[0:n];
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	tsfd = sys->open("/dev/busec", Sys->OREAD);
	start := end := tstamp();
	for(i := 0; i < N; i++)
		end = tstamp();
	if(end >= start)
		sys->print("%d timestamps\n", N);
}
