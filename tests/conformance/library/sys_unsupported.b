# Name space and network calls fail, and say why.
implement SysUnsupported;

include "sys.m";
	sys: Sys;
include "draw.m";

SysUnsupported: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	out := sys->fildes(1);
	sys->print("%d %r\n", sys->bind("a", "b", Sys->MREPL));
	sys->print("%d %r\n", sys->mount(out, nil, "b", Sys->MREPL, nil));
	sys->print("%d %r\n", sys->unmount("a", "b"));
	sys->print("%d %r\n", sys->export(out, "a", Sys->EXPWAIT));
	sys->print("%d %r\n", sys->file2chan("a", "b") != nil);
	sys->print("%d %r\n", sys->fauth(out, "a") != nil);
	sys->print("%d %r\n", sys->fversion(out, 8192, "9P2000").t0);
	sys->print("%d %r\n", sys->dial("nowhere", nil).t0);
	(ok, connection) := sys->announce("nowhere");
	sys->print("%d %r\n", ok);
	sys->print("%d %r\n", sys->listen(connection).t0);
}
