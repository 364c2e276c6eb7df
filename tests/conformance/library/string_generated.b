# Generated inputs; an argument gives more rounds. The output is what Inferno's own library prints.
implement StringGenerated;

include "sys.m";
	sys: Sys;
include "draw.m";
include "string.m";
include "arg.m";
include "hash.m";
include "rand.m";

StringGenerated: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

seed := big 1;

below(n: int): int
{
	seed = seed * big 6364136223846793005 + big 1442695040888963407;
	return int ((seed >> 33 & big 16r7fffffff) % big n);
}

any(choices: array of string): string
{
	return choices[below(len choices)];
}

rounds(argv: list of string, usual: int): int
{
	if(tl argv == nil)
		return usual;
	return int hd tl argv;
}

text(pieces: array of string, most: int): string
{
	s := "";
	for(n := below(most); n > 0; n--)
		s += any(pieces);
	return s;
}

two(pair: (string, string)): string
{
	return sys->sprint(" %q|%q", pair.t0, pair.t1);
}

strings(str: String)
{
	letters := array[] of {"a", "b", "Z", "é", "-", "^", " ", "'", "\t", "a-z", "''"};
	s := text(letters, 9);
	t := text(letters, 4);
	line := two((s, t)) + two(str->splitl(s, t)) + two(str->splitr(s, t));
	line += two(str->splitstrl(s, t)) + two(str->splitstrr(s, t)) + two((str->take(s, t), str->drop(s, t)));
	line += two((str->tolower(s), str->toupper(s))) + " " + string str->prefix(t, s);
	sys->print("%s %s\n", line, str->quotedc(str->append(t, str->unquoted(s)), t));
}

numbers(str: String)
{
	parts := array[] of {"0", "1", "7", "12", "99999999999", "f", "g", "-", "+", " ", ".", "e", "e-2", "NaN", "infinity"};
	s := any(array[] of {"", "", "", "16r", "2r", "-8r", "37r", "r"});
	s += text(parts, 5);
	base := int any(array[] of {"0", "0", "10", "10", "2", "8", "16", "1", "37"});
	(n, rest) := str->toint(s, base);
	(b, bigrest) := str->tobig(s, base);
	sys->print("%q %d: %d %q %bd %q", s, base, n, rest, b, bigrest);
	if(base == 10 || base == 1 || str->splitl(s, "eNi").t1 == nil) {
		(x, realrest) := str->toreal(s, base);
		sys->print(" %.12g %q", x, realrest);
	}
	sys->print("\n");
}

options(arg: Arg)
{
	words: list of string;
	for(n := below(6); n > 0; n--)
		words = any(array[] of {"-a", "-ab", "-f", "-fx", "-e", "-", "--", "", "name", "-é"}) :: words;
	arg->init(words);
	arg->setusage(nil);
	line := arg->progname();
	{
		while((c := arg->opt()) != 0)
			case c {
			'f' =>	line += " f=" + arg->arg();
			'e' =>	line += " e=" + arg->earg();
			* =>	line[len line] = c;
			}
	} exception e {
	"fail:*" =>
		line += " " + e;
	}
	sys->print("%s %d\n", line, len arg->argv());
}

hashes(hash: Hash, rand: Rand)
{
	HashTable: import hash;
	table := hash->new(3);
	for(n := 0; n < 8; n++) {
		key := text(array[] of {"a", "日", "long key"}, 3);
		if(below(4))
			table.insert(key, (n, 0.0, nil));
		else
			table.delete(key);
	}
	for(all := table.all(); all != nil; all = tl all)
		sys->print("%d:%d ", hash->fun2((hd all).key, 1000), (hd all).val.i);
	rand->init(below(1 << 30) - (1 << 29));
	sys->print("%d ", rand->rand(below(1000) - 10));
	sys->print("%bd\n", rand->bigrand(big 1 << below(60)));
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	str := load String String->PATH;
	for(round := rounds(argv, 60); round > 0; round--) {
		strings(str);
		numbers(str);
		options(load Arg Arg->PATH);
		hashes(load Hash Hash->PATH, load Rand Rand->PATH);
	}
}
