# A reader sees the end of a pipe that only garbage holds open.
implement CyclicPipe;

include "sys.m";
	sys: Sys;
include "draw.m";

CyclicPipe: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

Node: adt
{
	next: cyclic ref Node;
	file: ref Sys->FD;
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	ends := array[2] of ref Sys->FD;
	sys->pipe(ends);
	n := ref Node(nil, ends[1]);
	n.next = n;
	(n, ends[1]) = (nil, nil);
	sys->print("%d\n", sys->read(ends[0], array[1] of byte, 1));
}
