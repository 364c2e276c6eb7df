# Ground truth for the profiler, in the form of phases.b: recursion, exceptions, threads and reals.
implement Control;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";
	bench: Bench;

Control: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

ROUNDS: con 1000000;

Overflow: exception(int);

sink: int;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;

	measure("recurses", recurses);
	measure("switches", switches);
	measure("throws", throws);
	measure("unwinds", unwinds);
	measure("volleys", volleys);
	measure("queues", queues);
	measure("selects", selects);
	measure("iterates", iterates);
}

measure(name: string, phase: ref fn(): int)
{
	start := bench->microsec();
	sink += phase();
	sys->print("%s %bd\n", name, bench->microsec() - start);
}

recurses(): int
{
	return recurses_fib(29);
}

recurses_fib(n: int): int
{
	if(n < 2)
		return n;
	return recurses_fib(n - 1) + recurses_fib(n - 2);
}

switches(): int
{
	x := 1;
	for(i := 0; i < 3*ROUNDS; i++)
		case i & 7 {
		0 =>	x += 3;
		1 or 2 =>	x ^= i;
		3 to 5 =>	x <<= 1;
		* =>	x--;
		}
	return x;
}

throws(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/2; i++) {
		{
			throws_overflow(i);
		} exception {
		Overflow =>
			n++;
		}
	}
	return n;
}

throws_overflow(i: int) raises Overflow
{
	raise Overflow(i);
}

unwinds(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/20; i++) {
		{
			unwinds_descend(20);
		} exception {
		"fail:*" =>
			n++;
		}
	}
	return n;
}

unwinds_descend(depth: int)
{
	if(depth == 0)
		raise "fail:bottom";
	unwinds_descend(depth - 1);
}

volleys(): int
{
	c := chan of int;
	spawn volleys_return(c, ROUNDS/4);
	ball := 0;
	for(i := 0; i < ROUNDS/4; i++) {
		c <-= ball;
		ball = <-c;
	}
	return ball;
}

volleys_return(c: chan of int, n: int)
{
	for(i := 0; i < n; i++)
		c <-= <-c + 1;
}

queues(): int
{
	c := chan[8] of int;
	sum := 0;
	for(i := 0; i < ROUNDS; i++) {
		c <-= i;
		sum += <-c;
	}
	return sum;
}

selects(): int
{
	c := array[2] of {* => chan[1] of int};
	sum := 0;
	for(i := 0; i < ROUNDS/2; i++) {
		c[i & 1] <-= i;
		alt {
		n := <-c[0] =>	sum += n;
		n := <-c[1] =>	sum -= n;
		}
	}
	return sum;
}

iterates(): int
{
	x := 0.3;
	root := 1.0;
	for(i := 0; i < 2*ROUNDS; i++) {
		x = 3.7 * x * (1.0 - x);
		root = 0.5 * (root + x / root);
	}
	return int (100.0 * root);
}
