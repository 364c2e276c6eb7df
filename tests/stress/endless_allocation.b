# Keeps every block it allocates. A good implementation prints "allocating", then stops with a
# clear message about the memory limit and a failing status, before the host runs out of memory.
implement EndlessAllocation;

include "sys.m";
	sys: Sys;
include "draw.m";

EndlessAllocation: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("allocating\n");
	hoard: list of array of int;
	for(i := 0; ; i++){
		block := array[16384] of int;
		for(j := 0; j < len block; j += 512)
			block[j] = i;
		hoard = block :: hoard;
	}
}

# options: --max-memory 100M
# status: 1
# stderr: memory limit
