# Checks that load tells a function's own type variable from one that a parameter's type binds.
implement LoadPolymorphicMismatch;

include "sys.m";
include "draw.m";

LoadPolymorphicMismatch: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
	apply: fn(f: ref fn[U](x: U));
};

Other: module
{
	apply: fn[T](f: ref fn(x: T));
};

apply(f: ref fn[U](x: U))
{
	f(1 :: nil);
}

length(s: string)
{
	s[0] = 'x';
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys := load Sys Sys->PATH;
	other := load Other SELF;
	sys->print("refused %d\n", other == nil);
	if(other != nil)
		other->apply(length);
}
