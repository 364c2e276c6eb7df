# String: odd numbers, classes and quoting.
implement StringEdges;

include "sys.m";
	sys: Sys;
include "draw.m";
include "string.m";
	str: String;

StringEdges: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

integer(s: string, base: int)
{
	(n, rest) := str->toint(s, base);
	(b, brest) := str->tobig(s, base);
	sys->print("%q in %d: %d %q, %bd %q\n", s, base, n, rest, b, brest);
}

floating(s: string, base: int)
{
	(x, rest) := str->toreal(s, base);
	sys->print("%q in %d: %.12g %q\n", s, base, x, rest);
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	str = load String String->PATH;
	integers := list of {
		"\t\n7", "\r7", " x", "+-1", "r1", "16r", "16rg", "0r1", "37r1", "-16rff", "16r-f", "10r10r1",
		"4294967297", "-2147483648", "99999999999999999999", "2r", "016r1",
	};
	for(; integers != nil; integers = tl integers){
		integer(hd integers, 0);
		integer(hd integers, 10);
	}
	integer("5", -1);
	reals := list of {
		".5", ".", "-.5e1", "-", "1e", "1e+", "1e+x", "e5", ".e5", "1.e2", "inf", "infinityx", " nanny", "- 1",
		"1e30", "1e-30", "123456789012345678901234567890", "0.1234567890123456789012", "2r1e3", "2r1e-3",
		"16r1e2", "16r.8", "37r1", "2r", "\n1", " x",
	};
	for(; reals != nil; reals = tl reals){
		floating(hd reals, 0);
		floating(hd reals, 10);
	}
	floating("1", 1);
	floating("1", 37);
	floating("nan", 36);

	probe := "abcz-^]";
	for(classes := list of {"z-a", "a-c-z", "--a", "^^", "a--", "^-", "-", "a-a", "^a-"}; classes != nil; classes = tl classes){
		sys->print("%s:", hd classes);
		for(i := 0; i < len probe; i++)
			sys->print(" %d", str->in(probe[i], hd classes));
		sys->print("\n");
	}

	for(lines := list of {"'", "''", "'''", "''''", "a''b", "a\rb", "'a''", "'a' ''b", "a'"}; lines != nil; lines = tl lines){
		sys->print("%s ->", str->quoted(hd lines :: nil));
		for(words := str->unquoted(hd lines); words != nil; words = tl words)
			sys->print(" <%s>", hd words);
		sys->print("\n");
	}
	sys->print("%s\n", str->quoted(list of {"", "", "a\nb", "\u0001"}));
	sys->print("%s\n", str->quotedc(list of {"ab", "a1", "", "'"}, "^a-z"));
}
