# Prints as it goes through several million opcodes.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

mix(sum, i: int): int
{
	return (sum * 31 + i) & 16rffff;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sum := 0;
	for(i := 0; i < 200000; i++) {
		sum = mix(sum, i);
		if(i % 50000 == 0)
			sys->print("reached %d\n", i);
	}
	sys->print("sum %d\n", sum);
}
