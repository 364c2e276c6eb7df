implement Test;

include "io.m";
	io: Io;

Test: module {};

Point: adt { width, height: int; };
Later: con Sooner + 1;
Sooner: con 1;

area(p: Point, b: ref Io->Buffer): int
{
	total := p.widht;
	totl += 1;
	totl += 2;
	io->prnt("x");
	print("x");
	Io->print("x");
	b.flush();
	{ inner := 1; }
	for(total := 0; ; )
		inner++;
}

gone(n, m: int)
{
	n = m
	m = 2;
	break;
	io->PATH.x = 1;
}
