# There is no window system here: loading Tk gives nil.
# This much lets a program try, and carry on without it.
Tk: module
{
	PATH: con "$Tk";

	Toplevel: adt
	{
		wreq: chan of string;
	};

	toplevel:	fn(d: ref Draw->Display, arg: string): ref Toplevel;
	namechan:	fn(t: ref Toplevel, c: chan of string, n: string): string;
	cmd:	fn(t: ref Toplevel, arg: string): string;
	quote:	fn(s: string): string;
};
