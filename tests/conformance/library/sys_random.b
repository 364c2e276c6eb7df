# Two reads of either random device differ.
implement Random;

include "sys.m";
	sys: Sys;
include "draw.m";

Random: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

draw(path: string): string
{
	bytes := array[16] of {* => byte 0};
	if(sys->read(sys->open(path, Sys->OREAD), bytes, len bytes) != len bytes)
		raise sys->sprint("%s: %r", path);
	hex := "";
	for(i := 0; i < len bytes; i++)
		hex += sys->sprint("%.2x", int bytes[i]);
	return hex;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	for(paths := list of {"/dev/random", "/dev/notquiterandom"}; paths != nil; paths = tl paths)
		sys->print("%d\n", draw(hd paths) != draw(hd paths));
}
