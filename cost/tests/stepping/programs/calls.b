# Calls, recursion, an exception and a loop on one line.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

factorial(n: int): int
{
	if(n <= 1)
		return 1;
	return n * factorial(n - 1);
}

refuse(depth: int)
{
	if(depth == 0)
		raise "refused";
	refuse(depth - 1);
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sum := 0;
	for(i := 0; i < 3; i++) {
		sum += factorial(i + 2);
		sys->print("sum %d\n", sum);
	}
	{
		refuse(2);
	} exception {
	"refused" =>
		sum = -sum;
	}
	squares := array[4] of int;
	for(j := 0; j < len squares; j++) squares[j] = j * j;
	sys->print("done %d\n", sum + squares[3]);
}
