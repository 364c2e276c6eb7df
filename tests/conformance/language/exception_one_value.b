# Checks that the only value of a declared exception is both its name and its member t0.
implement ExceptionOneValue;

include "sys.m";
	sys: Sys;
include "draw.m";

ExceptionOneValue: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Code: exception(int);

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	{
		raise Code(3);
	} exception e {
	Code =>
		n := e;
		sys->print("%d %d\n", n, e.t0);
	}
}
