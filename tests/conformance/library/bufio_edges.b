# Bufio: the ends of a buffer, of a file and of a character.
implement BufioEdges;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bufio.m";
	bufio: Bufio;
	Iobuf: import bufio;

BufioEdges: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

Name: con "bufio_edges.tmp";

size(): big
{
	return sys->stat(Name).t1.length;
}

memory()
{
	b := bufio->sopen("aé");
	b.getb();
	sys->print("ungetb %d\n", b.ungetb());
	b.getc();
	sys->print("ungetc %d\n", b.ungetc());
	b.gets('\n');
	sys->print("at the end %d\n", b.getc());
	sys->print("ungetc after the end %d\n", b.ungetc());
	sys->print("then %d\n", b.getc());
	sys->print("flush %d\n", b.flush());
	sys->print("puts %d\n", b.puts("x"));
	sys->print("write %d\n", b.write(array[1] of byte, 1));
	sys->print("past the end %bd\n", bufio->sopen("abc").seek(big 9, Bufio->SEEKSTART));
	sys->print("before the start %bd\n", bufio->sopen("abc").seek(big -1, Bufio->SEEKSTART));
	sys->print("no separators %s\n", bufio->sopen("abc").gett(""));
	sys->print("nil array %d\n", bufio->aopen(nil).getb());
	b = bufio->aopen(array[] of {byte 'a', byte 16rE2, byte 16r82});
	for(i := 0; i < 4; i++)
		sys->print("cut short %d\n", b.getc());
}

file()
{
	b := bufio->create(Name, Bufio->ORDWR, 8r644);
	for(i := 1; size() == big 0; i++)
		b.putc('a' + i%26);
	sys->print("first written after about 8K: %d\n", i / 1000);
	sys->print("ungetb while writing %d\n", b.ungetb());
	sys->print("past the end %bd\n", b.seek(big 20000, Bufio->SEEKSTART));
	b.puts("end\n");
	sys->print("reading after writing %d\n", b.getc());
	sys->print("size %bd\n", size());
	sys->print("before the start %bd\n", b.seek(big -1, Bufio->SEEKSTART));
	b.close();
	sys->print("closed: flush %d\n", b.flush());

	fd := sys->open(Name, Sys->OREAD);
	sys->seek(fd, big 20000, Sys->SEEKSTART);
	b = bufio->fopen(fd, Bufio->OREAD);
	sys->print("opened at %bd\n", b.offset());
	sys->print("%s", b.gets('\n'));
	sys->print("at the end %d\n", b.getc());
	sys->print("ungetc after the end %d\n", b.ungetc());
	sys->print("then %d\n", b.getb());
	w := bufio->open(Name, Bufio->OWRITE);
	w.seek(big 0, Bufio->SEEKEND);
	w.puts("grown\n");
	w.close();
	sys->print("%s", b.gets('\n'));
	b = bufio->open(Name, Bufio->OWRITE | Sys->OTRUNC);
	sys->print("truncating: puts %d\n", b.puts("x"));
	b.close();
	sys->print("size %bd\n", size());
}

# Reads the same wide text in every way, in a scrambled order.
mixed()
{
	b := bufio->create(Name, Bufio->OWRITE, 8r644);
	for(i := 0; i < 9000; i++){
		b.puts("é" + string i + "€→");
		b.putc("\n;語 "[i*i % 7 % 4]);
	}
	b.close();
	b = bufio->open(Name, Bufio->OREAD);
	digest := 0;
	for(x := 1; (c := b.getc()) >= 0; x = x*75 % 65537){
		b.ungetc();
		s := "";
		case x % 4 {
		0 =>	s = b.gets('\n');
		1 =>	s = b.gets('語');
		2 =>	s = b.gett("; ");
		3 =>	s[0] = b.getc();
		}
		digest = digest*31 + c + int b.offset();
		for(i = 0; i < len s; i++)
			digest = digest*31 + s[i];
	}
	sys->print("digest %d at %bd\n", digest, b.offset());
}

dribble(fd: ref Sys->FD)
{
	bytes := array of byte "ab€\n語\nlast";
	for(i := 0; i < len bytes; i++)
		sys->write(fd, bytes[i:], 1);
}

piped()
{
	ends := array[2] of ref Sys->FD;
	sys->pipe(ends);
	spawn dribble(ends[1]);
	b := bufio->fopen(ends[0], Bufio->OREAD);
	ends = nil;
	sys->print("%s", b.gets('\n'));
	sys->print("%c\n", b.getc());
	sys->print("read %d\n", b.read(array[20] of byte, 20));
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bufio = load Bufio Bufio->PATH;
	memory();
	file();
	mixed();
	piped();
	sys->remove(Name);
}
