# Checks that a call whose result goes to a global sees the old value throughout, and that a call
# which raises leaves it alone.
implement ResultIntoGlobal;

include "sys.m";
include "draw.m";

ResultIntoGlobal: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

text := "a";
number := 5;
pair := (1, 2);

doubled(): string	{ return "<" + text + text + ">"; }
relayed(): string	{ return doubled(); }
small(): int	{ return number < 9 && number > 1; }
swapped(): (int, int)	{ return (pair.t1, pair.t0); }
fails(zero: int): int	{ return 7 / zero; }

init(nil: ref Draw->Context, nil: list of string)
{
	sys := load Sys Sys->PATH;
	text = doubled();
	text = relayed();
	number = small();
	pair = swapped();
	{
		number = fails(number - 1);
	} exception {
	"*" =>
		sys->print("%s %d %d %d\n", text, number, pair.t0, pair.t1);
	}
}
