# Bufio: input that a BufioFill module supplies.
implement BufioFiller;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bufio.m";
	bufio: Bufio;
	Iobuf: import bufio;

BufioFiller: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
	fill: fn(b: ref Bufio->Iobuf): int;
};

pieces: list of string;

fill(b: ref Iobuf): int
{
	if(pieces == nil)
		return Bufio->EOF;
	bytes := array of byte hd pieces;
	pieces = tl pieces;
	b.buffer[b.size:] = bytes;
	b.size += len bytes;
	b.filpos += big len bytes;
	return len bytes;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bufio = load Bufio Bufio->PATH;
	pieces = list of {"ond\nth", "ird", "\nfourth\n"};
	b := bufio->sopen("the first line\nsec");
	b.setfill(load BufioFill SELF);
	while((line := b.gets('\n')) != nil)
		sys->print("%s", line);
}
