# Every strand is bound by memory, with far more of it than any cache holds.
implement Turns;

include "turns.m";

SIZE: con 1 << 25;

table: array of int;

init(nil: ref Draw->Context, argv: list of string)
{
	n := rounds(argv, 8000);
	table = array[SIZE] of int;
	for(i := 0; i < SIZE; i += 16)
		table[i] = (i * 1103515245 + 12345 * 16) & (SIZE - 16);
	at := 0;
	while(n-- > 0) {
		begin();
		at = follows(at);
		end(1);
		probes(n);
		end(2);
		scatters(n);
		end(3);
		streams(n);
		end(4);
	}
	report("follows" :: "probes" :: "scatters" :: "streams" :: nil);
}

follows(at: int): int
{
	for(i := 0; i < 60; i++)
		at = table[at];
	return at;
}

probes(n: int): int
{
	sum := 0;
	for(i := n * 300; i < (n + 1) * 300; i++)
		sum += table[(i * 40503 * 4099) & (SIZE - 1)];
	return sum;
}

scatters(n: int)
{
	for(i := n * 300; i < (n + 1) * 300; i++)
		table[(i * 7919 * 8191) & (SIZE - 1) | 1] += i;
}

streams(n: int): int
{
	sum := 0;
	start := (n * 16384) & (SIZE - 1);
	for(i := start; i < start + 16384; i += 16)
		sum += table[i];
	return sum;
}
