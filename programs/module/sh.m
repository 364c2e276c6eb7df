# The type of any program, for loading one and calling its init. The shell itself is not bundled.
Command: module
{
	PATH: con "/dis/sh.dis";

	init: fn(ctxt: ref Draw->Context, argv: list of string);
};
