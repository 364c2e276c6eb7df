# Takes len of a list once, before the loop.
implement Length;

include "sys.m";
	sys: Sys;
include "draw.m";

Length: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

ITEMS: con 200;
ROUNDS: con 1000;

# How many of the numbers are smaller than the list is long.
small(numbers: list of int): int
{
	count := 0;
	length := len numbers;
	for(l := numbers; l != nil; l = tl l)
		if(hd l < length)
			count++;
	return count;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	numbers: list of int;
	for(i := 0; i < ITEMS; i++)
		numbers = 3*i :: numbers;
	total := 0;
	for(round := 0; round < ROUNDS; round++)
		total += small(numbers);
	sys->print("total %d\n", total);
}
