# IPints: integers of any size, loaded through a cut-down interface.
implement IpintsArithmetic;

include "sys.m";
	sys: Sys;
include "draw.m";

IPints: module
{
	IPint: adt
	{
		x: int;

		inttoip: fn(i: int): ref IPint;
		iptoint: fn(i: self ref IPint): int;
		strtoip: fn(s: string, base: int): ref IPint;
		iptostr: fn(i: self ref IPint, base: int): string;
		iptobebytes: fn(i: self ref IPint): array of byte;
		bebytestoip: fn(b: array of byte): ref IPint;
		bits: fn(i: self ref IPint): int;
		cmp, eq: fn(i: self ref IPint, j: ref IPint): int;
		add, sub, mul, mod, invert, and, ori, xor: fn(i: self ref IPint, j: ref IPint): ref IPint;
		div: fn(i: self ref IPint, j: ref IPint): (ref IPint, ref IPint);
		expmod: fn(i: self ref IPint, exp, mod: ref IPint): ref IPint;
		shl, shr: fn(i: self ref IPint, n: int): ref IPint;
		neg: fn(i: self ref IPint): ref IPint;
	};
};
	ipints: IPints;
	IPint: import ipints;

IpintsArithmetic: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

show(what: string, i: ref IPint)
{
	sys->print("%s %s (%s), %d bits\n", what, i.iptostr(10), i.iptostr(16), i.bits());
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	ipints = load IPints "$IPints";
	a := IPint.inttoip(1);
	for(n := 2; n <= 30; n++)
		a = a.mul(IPint.inttoip(n));
	b := IPint.strtoip("1000000000000000000039", 10);
	seven := IPint.inttoip(7);
	show("30!", a);
	show("sum", a.add(b));
	show("difference", b.sub(a));
	(q, r) := a.div(b);
	show("quotient", q);
	show("remainder", r);
	(q, r) = b.neg().div(seven);
	show("negative quotient", q);
	show("negative remainder", r);
	show("negative modulo", b.neg().mod(seven));
	show("left", seven.shl(70));
	show("right", b.shr(60));
	show("negative right", seven.neg().shr(1));
	show("and", a.and(b));
	show("or", a.ori(b));
	show("xor", a.xor(b));
	show("power", seven.expmod(IPint.inttoip(40), nil));
	show("modular power", seven.expmod(a, b));
	show("inverse", seven.invert(b));
	show("zero", a.sub(a));
	sys->print("cmp %d %d %d\n", a.cmp(b), b.cmp(a), a.cmp(a));
	sys->print("through bytes %d\n", IPint.bebytestoip(a.iptobebytes()).eq(a));
	sys->print("as ints %d %d\n", seven.neg().iptoint(), a.iptoint());
	sys->print("not a number %d\n", IPint.strtoip("12z", 10) == nil);
}
