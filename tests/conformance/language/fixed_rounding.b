# Checks how fixed-point casts round, as constants and at run time, and that a decimal scale ignores sign.
implement FixedRounding;

include "sys.m";
	sys: Sys;
include "draw.m";

FixedRounding: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Eighths: type fixed(0.125);
Halves: type fixed(0.5);
Tenths: type fixed(0.1);
Cents: type fixed(0.01);

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("%d %d\n", int Eighths(2.75), int Eighths(-2.75));
	sys->print("%g %g\n", real Halves(Eighths(2.875)), real Halves(Eighths(-2.125)));
	sys->print("%.1f\n", real Tenths("2.55"));

	e := Eighths(-2.75);
	sys->print("%d %g\n", int e, real Halves(e));

	price := Cents(1.26);
	rate := Cents(21.7);
	sys->print("%.2f %.2f\n", real (price * rate), real (-price * rate));
	sys->print("%d %d\n", int price, int -price);
}
