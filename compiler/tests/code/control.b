implement Test;

include "io.m";
	io: Io;

Test: module {};

Shape: adt { pick { Dot => Circle or Disc => radius: real; } };
Odd: exception(int);

loops(n: int): int
{
	total: int;
	for(i := 0; i < n; i++){
		fresh: int;
		if(i > 3 && i != 7)
			continue;
		include "statements.m";
	}
	while(n >= 0)
		if(n-- == 5)
			total++;
	do
		n++;
	while(n <= 9);
	return total;
	n = 0;
}

not_a_number(a, b: real): int
{
	if(a < b)
		return 1;
	return a != b;
}

arms(s: ref Shape, word: string): real
{
	case word {
	"a" to "m" or "z" =>
		return 1.0;
	}
	pick it := s {
	Dot =>
		return 0.0;
	Circle or Disc =>
		return it.radius;
	}
}

waits(in: chan of string, out: chan of int, all: array of chan of int)
{
	alt {
	s := <-in =>
		out <-= len s;
	out <-= 1 or <-all =>
		exit;
	* =>
		spawn waits(in, out, all);
	}
}

catches(n: int): int
{
	{
		raise Odd(n);
	} exception e {
	Odd =>
		return e;
	"fail:*" =>
		raise;
	}
	return 0;
}
