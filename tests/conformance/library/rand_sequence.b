# Rand: a seed gives the same numbers as on Inferno.
implement RandSequence;

include "sys.m";
	sys: Sys;
include "draw.m";
include "rand.m";
	rand: Rand;

RandSequence: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	rand = load Rand Rand->PATH;
	sys->print("unseeded %d\n", rand->rand(1000));
	for(seeds := list of {0, 1, -1, 2024, Sys->Maxint}; seeds != nil; seeds = tl seeds){
		rand->init(hd seeds);
		sys->print("seed %d:", hd seeds);
		for(moduli := list of {10, 1000, 0, Sys->Maxint, 1, 97}; moduli != nil; moduli = tl moduli)
			sys->print(" %d", rand->rand(hd moduli));
		sys->print(" %bd", rand->bigrand(big 0));
		sys->print(" %bd\n", rand->bigrand(big 1 << 52));
	}
}
