# The error strings of calls on files, which programs print and test.
implement FileErrors;

include "sys.m";
	sys: Sys;
include "draw.m";

FileErrors: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	name := "file_errors.tmp";
	sys->open(name, Sys->OREAD);
	sys->print("open: %r\n");
	sys->open("", Sys->OREAD);
	sys->print("no name: %r\n");
	fd := sys->create(name, Sys->OWRITE|Sys->ORCLOSE, 8r600);
	sys->create(name, Sys->OWRITE|Sys->OEXCL, 8r600);
	sys->print("create: %r\n");
	sys->chdir(name);
	sys->print("chdir: %r\n");
	sys->read(fd, array[1] of byte, 1);
	sys->print("read: %r\n");
	sys->seek(fd, big -1, Sys->SEEKSTART);
	sys->print("seek: %r\n");
	sys->stat(sys->sprint("%0200d", 7));
	why := sys->sprint("%r");
	sys->print("a long name leaves room for: %s\n", why[len why - 14:]);
}
