# Makes 1,000,000 unreachable cycles of about 4 KB each, 4 GB in all, while one cycle stays in use.
# A good implementation finishes with the expected output and its memory stays flat, under 200 MB.
implement CyclicGarbage;

include "sys.m";
	sys: Sys;
include "draw.m";

CyclicGarbage: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

Node: adt
{
	peer: cyclic ref Node;
	id: int;
	ballast: array of byte;
};

pair(id: int): ref Node
{
	a := ref Node(nil, id, array[2000] of byte);
	a.peer = ref Node(a, -id, array[2000] of byte);
	a.ballast[0] = a.peer.ballast[1999] = byte id;
	return a;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	kept := pair(7);
	sum := big 0;
	for(i := 0; i < 1000000; i++)
		sum += big pair(i).peer.peer.id;
	sys->print("sum %bd\n", sum);
	sys->print("kept %d %d %d\n", kept.peer.id, kept.peer.peer.id, int kept.peer.ballast[1999]);
}

# options: --max-memory 200M
