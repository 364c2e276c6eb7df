# Dies in a call, one element past the end.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

total(a: array of int): int
{
	sum := 0;
	for(i := 0; i <= len a; i++)
		sum += a[i];
	return sum;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("%d\n", total(array[] of {10, 20, 30}));
}
