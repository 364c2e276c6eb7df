# Sends down an unbuffered channel, so the two threads must keep taking turns.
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
	c := chan of int;
	spawn produce(c);
	sum := 0;
	for(i := 0; i < N; i++)
		sum += <-c;
	sys->print("sum %d\n", sum);
}
