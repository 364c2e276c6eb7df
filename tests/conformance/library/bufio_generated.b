# Generated inputs; an argument gives more rounds. The output is what Inferno's own library prints.
implement BufioGenerated;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bufio.m";
	bufio: Bufio;
	Iobuf: import bufio;

BufioGenerated: module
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

pieces := array[] of {"a", "bc", "\n", "é", "日本", " ", "word\n", ""};

text(n: int): string
{
	for(s := ""; n > 0; n--)
		s += any(pieces);
	return s;
}

sum(bytes: array of byte): string
{
	total := 0;
	for(i := 0; i < len bytes; i++)
		total = total*31 + int bytes[i];
	return sys->sprint("%d/%d", len bytes, total);
}

# A short amount, or one near the size of a buffer.
amount(): int
{
	if(below(4))
		return below(20);
	return Sys->ATOMICIO - 20 + below(25);
}

reading(b: ref Iobuf): string
{
	case below(7) {
	0 =>	return "getb " + string b.getb();
	1 =>	return "getc " + string b.getc();
	2 =>	return "gets " + sum(array of byte b.gets(any(pieces[:5])[0]));
	3 =>	return "gett " + sum(array of byte b.gett("\n本"));
	4 =>	return "ungetc " + string b.ungetc();
	5 =>
		if(b.getb() < 0)
			return "end";
		return "ungetb " + string b.ungetb();
	}
	bytes := array[amount()] of {* => byte 0};
	n := b.read(bytes, len bytes);
	return "read " + string n + " " + sum(bytes);
}

writing(b: ref Iobuf): string
{
	case below(4) {
	0 =>	return "putb " + string b.putb(byte 'x');
	1 =>	return "putc " + string b.putc(any(pieces[:6])[0]);
	2 =>	return "puts " + string b.puts(text(1 + below(4)) + ".");
	}
	bytes := array[1 + amount()] of {* => byte 'w'};
	return "write " + string b.write(bytes, len bytes);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	bufio = load Bufio Bufio->PATH;
	for(round := rounds(argv, 16); round > 0; round--) {
		contents := text(below(3) * below(4000));
		sys->fprint(sys->create("file", Sys->OWRITE, 8r644), "%s", contents);
		if((mode := below(4)) == 3)
			b := bufio->sopen(contents);
		else
			b = bufio->open("file", mode);
		for(step := 0; step < 20; step++) {
			did: string;
			case below(8) {
			0 =>
				if(b.fd == nil || b.dirty && b.flush() < 0)
					continue;
				did = "seek " + string b.seek(big below(9000), Bufio->SEEKSTART);
			1 to 4 =>
				did = reading(b);
			* =>
				did = writing(b);
			}
			sys->print("%s at %bd", did, b.offset());
			if(b.fd != nil)
				sys->print(": %d %d %d %bd", b.index, b.size, b.dirty, sys->stat("file").t1.length);
			sys->print("\n");
		}
		b.close();
		all := array[200000] of byte;
		sys->print("mode %d left %s\n", mode, sum(all[:sys->read(sys->open("file", Sys->OREAD), all, len all)]));
	}
}
