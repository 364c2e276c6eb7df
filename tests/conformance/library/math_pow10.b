# Checks that pow10 gives the same real as a literal. The expected output is derived, not Inferno's.
implement MathPow10;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";

MathPow10: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	math := load Math Math->PATH;
	sys->print("%g %g %g %g\n", math->pow10(-5), math->pow10(0), math->pow10(23), math->pow10(308));
	sys->print("%g %d\n", math->pow10(-2147483647), math->pow10(2147483647) == Math->Infinity);
}
