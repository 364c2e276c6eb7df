# Checks that a receive from an array passes over nil channels, and what a nil function reference raises.
implement NilChannelsAndReferences;

include "sys.m";
include "draw.m";

NilChannelsAndReferences: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

late(c: chan of int)
{
	c <-= 9;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys := load Sys Sys->PATH;
	some := array[3] of chan of int;
	some[1] = chan[1] of int;
	some[1] <-= 7;
	(which, value) := <-some;
	sys->print("%d %d\n", which, value);
	spawn late(some[1]);
	(which, value) = <-some;
	sys->print("%d %d\n", which, value);
	some = nil;
	{
		<-some;
	} exception e {
	"*" =>
		sys->print("%s\n", e);
	}
	f: ref fn();
	{
		f();
	} exception e {
	"*" =>
		sys->print("%s\n", e);
	}
}
