# Sends down a buffered channel, so each thread handles many messages in a turn.
implement Channels;

include "sys.m";
	sys: Sys;
include "draw.m";

Channels: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 1000000;

produce(c: chan of int)
{
	for(i := 0; i < N; i++)
		c <-= i & 255;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	c := chan[256] of int;
	spawn produce(c);
	sum := 0;
	for(i := 0; i < N; i++)
		sum += <-c;
	sys->print("sum %d\n", sum);
}
