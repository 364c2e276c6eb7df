# Checks that a declared exception is not caught as one of the same name whose values differ.
implement ExceptionMismatch;

include "sys.m";
include "draw.m";

ExceptionMismatch: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Part: module
{
	Box: adt { content: string; };
	Boxed: exception(ref Box);
	open: fn() raises Boxed;
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys := load Sys Sys->PATH;
	part := load Part "exception_mismatch_part.dis";
	{
		part->open();
	} exception e {
	Part->Boxed =>
		(box) := e;
		sys->print("misread %s\n", box.content);
	* =>
		sys->print("not ours\n");
	}
}
