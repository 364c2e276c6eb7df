# What the programs beside this file share. Their strands take turns every few microseconds, and
# under `cost run` the time of each is printed in microseconds. The argument is the number of rounds.
include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";
	bench: Bench;

Turns: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

# The time in each turn. Turn 0 is empty, so it gives the cost of the timing itself.
spent := array[16] of {* => big 0};
last: big;
seed := 7;

rounds(argv: list of string, usual: int): int
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	if(len argv > 1)
		return int hd tl argv;
	return usual;
}

begin()
{
	last = bench->nanosec();
	end(0);
}

end(turn: int)
{
	now := bench->nanosec();
	spent[turn] += now - last;
	last = now;
}

report(names: list of string)
{
	for(turn := 1; names != nil; names = tl names)
		sys->print("%s %bd\n", hd names, (spent[turn++] - spent[0]) / big 1000);
}

random(n: int): int
{
	seed = seed * 1664525 + 1013904223;
	return ((seed >> 6) & 16r1ffffff) % n;
}
