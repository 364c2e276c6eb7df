# Makes one buffer before the loop, and uses it again.
implement Alloc;

include "sys.m";
	sys: Sys;
include "draw.m";

Alloc: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 100000;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sum := 0;
	packet := array[8192] of byte;
	for(i := 0; i < N; i++) {
		packet[0] = byte i;
		packet[1] = byte (i >> 8);
		sum += int packet[0] + int packet[1];
	}
	sys->print("sum %d\n", sum);
}
