# The value of an assignment to a slice is the whole array that was written to.
implement SliceAssignmentValue;

include "sys.m";
	sys: Sys;
include "draw.m";

SliceAssignmentValue: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

Stack: adt
{
	items: array of string;
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	a := array[] of {1, 2};
	a = (array[5] of {* => 0})[0:] = a;
	sys->print("grown to %d, keeps %d\n", len a, a[1]);
	s := ref Stack(array[] of {"x"});
	s.items = (array[3] of string)[2:] = s.items;
	sys->print("field grown to %d, keeps %s\n", len s.items, s.items[2]);
	b := a[3:] = array[] of {7};
	sys->print("the same array %d, holds %d\n", a == b, a[3]);
}
