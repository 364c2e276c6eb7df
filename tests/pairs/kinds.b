# Slow and fast ways to do one thing, between which opcode counts hardly choose.
# The arguments are `slow` or `fast`, the kind, and how many times to do it.
implement Kinds;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";
	math: Math;

Kinds: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

Row: type (big, big, big, big, big, big, big, big);
Wide: adt
{
	a, b, c, d, e, f, g, h, i, j, k, l: Row;
};
Named: adt
{
	a, b, c, d, e, f, g, h: string;
};
Ring: adt
{
	next: cyclic ref Ring;
};

slow: int;

choose(ifslow, iffast: int): int
{
	if(slow)
		return ifslow;
	return iffast;
}

text(length, c: int): string
{
	s := "";
	while(len s < length)
		s[len s] = c;
	return s;
}

numbers(length: int): list of int
{
	l: list of int;
	while(length--)
		l = length :: l;
	return l;
}

comparing(n: int)
{
	(a, b) := (text(4000, 'x'), text(4000, 'x'));
	b[choose(3999, 0)] = 'y';
	while(n--)
		if(a == b || a > b)
			exit;
}

walking(n: int)
{
	(whole, none) := (numbers(300), numbers(1));
	if(!slow)
		whole = none;
	while(n--)
		length := len whole;
}

copying(n: int)
{
	(a, b) := (array[4000] of int, array[choose(4000, 4)] of int);
	while(n--)
		a[0:] = b;
}

counting(n: int)
{
	(strings, bigs) := (array[200] of {* => string n}, array[200] of big);
	(morestrings, morebigs) := (array[200] of string, array[200] of big);
	while(n--)
		if(slow)
			morestrings[0:] = strings;
		else
			morebigs[0:] = bigs;
}

freeing(n: int)
{
	while(n--)
		if(slow)
			pointers := array[1000] of string;
		else
			bigs := array[1000] of big;
}

widening(n: int)
{
	s := text(8000, 'x');
	s[0] = choose('界', 'x');
	while(n--)
		t := s + "y";
}

encoding(n: int)
{
	s := text(500, choose('é', 'e'));
	while(n--)
		t := string array of byte s;
}

sharing(n: int)
{
	(s, other) := (text(4000, 'x'), text(4000, 'x'));
	while(n--) {
		if(slow)
			t := s;
		else
			t = other;
		s[0] = 'y';
	}
}

byvalue(w: Wide): big
{
	return w.a.t0;
}

byreference(w: ref Wide): big
{
	return w.a.t0;
}

passing(n: int)
{
	w: Wide;
	r := ref w;
	while(n--)
		if(slow)
			byvalue(w);
		else
			byreference(r);
}

records(n: int)
{
	while(n--)
		if(slow)
			wide := ref Wide;
		else
			small := ref Ring;
}

fields(n: int)
{
	s := string n;
	named := array[2] of {* => Named(s, s, s, s, s, s, s, s)};
	references := array[2] of {* => ref named[0]};
	while(n--)
		if(slow)
			named[0] = named[1];
		else
			references[0] = references[1];
}

collecting(n: int)
{
	other := ref Ring;
	while(n--) {
		r := ref Ring;
		if(slow)
			r.next = r;
		else
			r.next = other;
	}
}

dividing(n: int)
{
	(x, two) := (big n, big 2);
	while(n--)
		if(slow)
			x = (x + big n) / two / two / two / two;
		else
			x = (x + big n) >> 1 >> 1 >> 1 >> 1;
}

powers(n: int)
{
	while(n--)
		if(slow)
			x := math->pow(real n, 2.5);
		else
			x = math->sqrt(real n) * real n * real n;
}

parsing(n: int)
{
	s := text(choose(300, 0), ' ') + "12";
	while(n--)
		x := int s;
}

splitting(n: int)
{
	s := text(60, 'x');
	for(i := 1; i < len s; i += 2)
		s[i] = choose(' ', 'x');
	while(n--)
		sys->tokenize(s, " ");
}

padding(n: int)
{
	width := choose(2000, 2);
	while(n--)
		sys->sprint("%*d", width, n);
}

fails(raises_: int): int
{
	if(raises_)
		raise "failed";
	return -1;
}

raising(n: int)
{
	while(n--) {
		{
			fails(slow);
		} exception {
		"failed" =>
			;
		}
	}
}

nothing()
{
}

spawning(n: int)
{
	for(c := chan of int; n > 0; n -= 100) {
		for(i := 0; i < 100; i++)
			if(slow)
				spawn nothing();
			else
				nothing();
		spawn send(c);
		<-c;
	}
}

send(c: chan of int)
{
	c <-= 1;
}

choosing(n: int)
{
	channels := array[100] of {* => chan[1] of int};
	channels = channels[0:choose(100, 1)];
	while(n--) {
		channels[0] <-= n;
		<-channels;
	}
}

loading(n: int)
{
	while(n--)
		if(slow)
			m := load Math Math->PATH;
		else
			m = math;
}

writing(n: int)
{
	fd := sys->create("written", Sys->OWRITE | Sys->ORCLOSE, 8r600);
	if(!slow)
		fd = sys->open("/dev/null", Sys->OWRITE);
	buffer := array[8] of byte;
	while(n--)
		sys->write(fd, buffer, len buffer);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	math = load Math Math->PATH;
	slow = hd tl argv == "slow";
	n := int hd tl tl tl argv;
	case hd tl tl argv {
	"choosing" =>	choosing(n);
	"collecting" =>	collecting(n * 10);
	"comparing" =>	comparing(n);
	"copying" =>	copying(n);
	"counting" =>	counting(n);
	"dividing" =>	dividing(n * 10);
	"encoding" =>	encoding(n);
	"fields" =>	fields(n * 10);
	"freeing" =>	freeing(n);
	"loading" =>	loading(n * 10);
	"padding" =>	padding(n);
	"parsing" =>	parsing(n);
	"passing" =>	passing(n * 10);
	"powers" =>	powers(n * 10);
	"raising" =>	raising(n * 10);
	"records" =>	records(n * 10);
	"sharing" =>	sharing(n);
	"spawning" =>	spawning(n);
	"splitting" =>	splitting(n);
	"walking" =>	walking(n);
	"widening" =>	widening(n);
	"writing" =>	writing(n);
	* =>	raise "fail:no such kind";
	}
}
