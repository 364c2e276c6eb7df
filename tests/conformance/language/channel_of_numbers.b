# Checks channels of tuples that hold no pointer.
implement ChannelOfNumbers;

include "sys.m";
	sys: Sys;
include "draw.m";

ChannelOfNumbers: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	c := chan[2] of (byte, big, real);
	c <-= (byte 1, big 2 << 40, 3.5);
	c <-= (byte 255, big -5, -6.25);
	for(i := 0; i < 2; i++){
		(b, l, r) := <-c;
		sys->print("%d %bd %g\n", int b, l, r);
	}
}
