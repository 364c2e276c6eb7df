# Reads the time from a built-in function, which gives a number at once.
implement Clock;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";
	bench: Bench;

Clock: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 100000;

tstamp(): big
{
	return bench->microsec();
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	start := end := tstamp();
	for(i := 0; i < N; i++)
		end = tstamp();
	if(end >= start)
		sys->print("%d timestamps\n", N);
}
