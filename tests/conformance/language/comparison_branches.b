# Checks every comparison of every type, as a branch taken when it holds and when it does not.
implement Branches;

include "sys.m";
	sys: Sys;
include "draw.m";

Branches: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

bytes(a, b: byte)
{
	s := "";
	if(a == b) s += " ==";
	if(a != b) s += " !=";
	if(a < b) s += " <";
	if(a <= b) s += " <=";
	if(a > b) s += " >";
	if(a >= b) s += " >=";
	s += ", not";
	if(!(a == b)) s += " ==";
	if(!(a != b)) s += " !=";
	if(!(a < b)) s += " <";
	if(!(a <= b)) s += " <=";
	if(!(a > b)) s += " >";
	if(!(a >= b)) s += " >=";
	sys->print("byte%s\n", s);
}

ints(a, b: int)
{
	s := "";
	if(a == b) s += " ==";
	if(a != b) s += " !=";
	if(a < b) s += " <";
	if(a <= b) s += " <=";
	if(a > b) s += " >";
	if(a >= b) s += " >=";
	s += ", not";
	if(!(a == b)) s += " ==";
	if(!(a != b)) s += " !=";
	if(!(a < b)) s += " <";
	if(!(a <= b)) s += " <=";
	if(!(a > b)) s += " >";
	if(!(a >= b)) s += " >=";
	sys->print("int%s\n", s);
}

bigs(a, b: big)
{
	s := "";
	if(a == b) s += " ==";
	if(a != b) s += " !=";
	if(a < b) s += " <";
	if(a <= b) s += " <=";
	if(a > b) s += " >";
	if(a >= b) s += " >=";
	s += ", not";
	if(!(a == b)) s += " ==";
	if(!(a != b)) s += " !=";
	if(!(a < b)) s += " <";
	if(!(a <= b)) s += " <=";
	if(!(a > b)) s += " >";
	if(!(a >= b)) s += " >=";
	sys->print("big%s\n", s);
}

reals(a, b: real)
{
	s := "";
	if(a == b) s += " ==";
	if(a != b) s += " !=";
	if(a < b) s += " <";
	if(a <= b) s += " <=";
	if(a > b) s += " >";
	if(a >= b) s += " >=";
	s += ", not";
	if(!(a == b)) s += " ==";
	if(!(a != b)) s += " !=";
	if(!(a < b)) s += " <";
	if(!(a <= b)) s += " <=";
	if(!(a > b)) s += " >";
	if(!(a >= b)) s += " >=";
	sys->print("real%s\n", s);
}

strings(a, b: string)
{
	s := "";
	if(a == b) s += " ==";
	if(a != b) s += " !=";
	if(a < b) s += " <";
	if(a <= b) s += " <=";
	if(a > b) s += " >";
	if(a >= b) s += " >=";
	s += ", not";
	if(!(a == b)) s += " ==";
	if(!(a != b)) s += " !=";
	if(!(a < b)) s += " <";
	if(!(a <= b)) s += " <=";
	if(!(a > b)) s += " >";
	if(!(a >= b)) s += " >=";
	sys->print("string%s\n", s);
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	for(i := -1; i <= 1; i++){
		bytes(byte (128 + i), byte 128);
		ints(i, 0);
		bigs(big i << 40, big 0);
		reals(real i / 2.0, 0.0);
		strings(string (5 + i), "5");
	}
}
