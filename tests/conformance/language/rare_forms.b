# Checks rarely used forms: small and empty adts, aliasing, casts by name, and calls through a handle.
implement RareForms;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bufio.m";

RareForms: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

One: adt { n: int; };
Small: adt { b: byte; };
Chain: adt { n: int; rest: ref Chain; };
Nest: adt { name: string; inner: list of Nest; };
Shape: adt { pick { Dot => at: int; Label => text: string; size: int; } };
Holder: adt { io: Bufio; file: ref Bufio->Iobuf; };
Cents: type fixed(0.25);
Pair: con (1, "one");
Single: exception(string);

(left, right) := (3, "four");
both := also := 9;
table := array[4] of {1 or 2 => (1, "a"), * => (0, "z")};
rows := array[2] of {* => array[2] of {* => 5}};

small()
{
	ones := array[] of {One(1), One(2), One(3)};
	bytes := array[3] of {* => Small(byte 200)};
	money := array[] of {Cents 1, Cents 2.5};
	ones[1:] = ones[0:2];
	bytes[1].b += byte 100;
	money[0] *= money[1];
	l := ones[2] :: nil;
	c := chan[1] of Small;
	c <-= bytes[1];
	sys->print("%d %d %d %d %g\n", ones[1].n, (hd l).n, int (<-c).b, int bytes[2].b, real money[0]);
}

aliasing()
{
	p := ref Chain(1, ref Chain(2, ref Chain(3, nil)));
	*p = *p.rest;
	p = ref Chain(p.n + 10, p);
	nest := Nest("a", Nest("b", Nest("c", nil) :: nil) :: nil);
	inner := hd nest.inner;
	nest = inner;
	t := (1, 2);
	t = (t.t1, t.t0);
	((t.t0, nil), p.n) = ((t.t1 + 5, "x"), t.t0);
	sys->print("%d %d %s %d %d\n", p.n, p.rest.rest.n, nest.name, t.t0, t.t1);
}

variants(s: ref Shape)
{
	pick it := s {
	Label =>
		s = ref Shape.Dot(1);
		it.text += "!";
		copy := ref *it;
		sys->print("%s %d %d\n", copy.text, copy.size, tagof s);
	}
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	small();
	aliasing();
	variants(ref Shape.Label("hi", 1));
	rows[0][0]++;
	(n, name) := Pair;
	sys->print("%d %s %d %d %s%s %d %d %s\n", left, right, both, also, table[1].t1, table[3].t1, rows[1][0], n, name);
	for(i := 0; i < 2; i++){
		if(i == 0)
			once := "set";
		sys->print("[%s]", once);
	}
	{
		raise Single("value");
	} exception e {
	Single =>
		sys->print(" %s\n", e);
	}
	h := Holder(load Bufio Bufio->PATH, nil);
	h.file = h.io->sopen("line\n");
	sys->print("%c %d\n", h.io->h.file.getc(), h.io->(h.file.getc)());
	x, y: int = 4;
	s := "abc";
	sys->print("%d %d %c %s\n", x + y, (s[0] += 1), s[1]++, (s += "d"));
}
