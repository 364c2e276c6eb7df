# What is done through a descriptor reaches the open file, whatever has become of its name.
implement OpenFileMoves;

include "sys.m";
	sys: Sys;
include "draw.m";

OpenFileMoves: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

rename(path, name: string)
{
	change := Sys->nulldir;
	change.name = name;
	sys->wstat(path, change);
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	directory := sys->create("a", Sys->OREAD, Sys->DMDIR | 8r700);
	temporary := sys->create("a/t", Sys->OWRITE | Sys->ORCLOSE, 8r666);
	rename("a", "b");
	sys->create("a", Sys->OREAD, Sys->DMDIR | 8r777);
	sys->create("a/t", Sys->OWRITE, 8r666);
	sys->create("b/sub", Sys->OREAD, Sys->DMDIR | 8r777);
	(n, listed) := sys->dirread(directory);
	sys->print("%d %s %o\n", n, listed[0].name, listed[0].mode & 8r777);
	temporary = nil;
	sys->print("%d %d\n", sys->stat("a/t").t0, sys->stat("b/t").t0);

	removed := sys->create("f", Sys->ORDWR | Sys->ORCLOSE, 8r666);
	sys->remove("f");
	sys->fprint(sys->create("f", Sys->OWRITE, 8r666), "another");
	change := Sys->nulldir;
	(change.length, change.atime, change.mtime) = (big 3, 1000, 2000);
	sys->fwstat(removed, change);
	(nil, now) := sys->fstat(removed);
	sys->print("%bd %d %d\n", now.length, now.atime, now.mtime);
	change.name = "g";
	sys->print("%d %r\n", sys->fwstat(removed, change));
	removed = nil;
	sys->print("%bd\n", sys->stat("f").t1.length);
}
