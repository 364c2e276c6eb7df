# The line that already takes nearly all of the time runs more often.
implement Arithmetic;

include "draw.m";

Arithmetic: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

EXTRA: con 0;

init(nil: ref Draw->Context, nil: list of string)
{
	h := 1;
	for(round := 0; round < 1000; round++)
		for(i := 0; i < 2000 + EXTRA; i++) h = (h * 31 + i) % 1000003;	# SLOWED
}
