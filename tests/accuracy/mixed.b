# Ground truth for the profiler, in the form of phases.b.
implement Mixed;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";
	math: Math;
include "bench.m";
	bench: Bench;

Mixed: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Account: adt
{
	balance: big;
	entries: int;
};

ROUNDS: con 1000000;
sink: int;
state := 1;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	math = load Math Math->PATH;
	bench = load Bench Bench->PATH;
	measure("shifts", shifts);
	measure("euclids", euclids);
	measure("searches", searches);
	measure("methods", methods);
	measure("tuples", tuples);
	measure("roots", roots);
	measure("histograms", histograms);
	measure("joins", joins);
}

measure(name: string, phase: ref fn(): int)
{
	start := bench->microsec();
	sink += phase();
	sys->print("%s %bd\n", name, bench->microsec() - start);
}

shifts(): int
{
	for(i := 0; i < 2*ROUNDS; i++) {
		state ^= state << 13;
		state ^= state >> 17;
		state ^= state << 5;
	}
	return state;
}

euclids(): int
{
	n := 0;
	for(i := 1; i < ROUNDS/4; i++) {
		(a, b) := (i * 7919, 104729);
		while(b != 0)
			(a, b) = (b, a % b);
		n += a;
	}
	return n;
}

searches(): int
{
	sorted := array[4096] of int;
	for(i := 0; i < len sorted; i++)
		sorted[i] = 3 * i;
	n := 0;
	for(i = 0; i < ROUNDS/5; i++) {
		state = state * 1103515245 + 12345;
		key := (state >> 16) & 8191;
		(low, high) := (0, len sorted);
		while(low < high) {
			middle := (low + high) >> 1;
			if(sorted[middle] < key)
				low = middle + 1;
			else
				high = middle;
		}
		n += low;
	}
	return n;
}

methods(): int
{
	account := ref Account(big 0, 0);
	for(i := 0; i < 2*ROUNDS; i++)
		methods_post(account, i);
	return account.entries;
}

methods_post(a: ref Account, amount: int)
{
	a.balance += big amount;
	a.entries++;
}

tuples(): int
{
	pairs: list of (int, string);
	for(i := 0; i < ROUNDS; i++) {
		pairs = (i, "entry") :: pairs;
		if(i % 64 == 0)
			pairs = nil;
	}
	return len pairs;
}

roots(): int
{
	sum := 0.0;
	for(i := 1; i < ROUNDS; i++)
		sum += math->sqrt(real i) / math->exp(1.0 / real i);
	return int (sum / 1e6);
}

histograms(): int
{
	bytes := array[65536] of byte;
	counts := array[256] of int;
	for(i := 0; i < len bytes; i++)
		bytes[i] = byte (i * i >> 3);
	for(pass := 0; pass < 50; pass++)
		for(i = 0; i < len bytes; i++)
			counts[int bytes[i]]++;
	return counts[0];
}

joins(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/3; i++) {
		name := "item-" + string (i & 1023) + ".txt";
		n += len name[2:];
	}
	return n;
}
