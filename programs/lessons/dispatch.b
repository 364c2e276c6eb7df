# Counts primes with a sieve. Its opcodes are all cheap, so much of its time is dispatch.
implement Dispatch;

include "sys.m";
	sys: Sys;
include "draw.m";

Dispatch: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

N: con 5000;
ROUNDS: con 200;

primes(): int
{
	crossed := array[N] of {* => 0};
	count := 0;
	for(i := 2; i < N; i++)
		if(!crossed[i]) {
			count++;
			for(j := i*i; j < N; j += i)
				crossed[j] = 1;
		}
	return count;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	count := 0;
	for(round := 0; round < ROUNDS; round++)
		count = primes();
	sys->print("%d primes\n", count);
}
