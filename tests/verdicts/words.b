# A minor line runs more often, beside lines that allocate and vary.
implement Words;

include "draw.m";

Words: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

EXTRA: con 0;

init(nil: ref Draw->Context, nil: list of string)
{
	table := array[509] of list of string;
	for(round := 0; round < 100; round++) {
		for(i := 0; i < 1000; i++) {
			word := "w" + string (i * 7919 + round);
			h := 0;
			for(j := 0; j < len word; j++)
				h = (h * 33 + word[j]) % len table;
			table[h] = word :: table[h];
		}
		for(i = 0; i < 500 + 4*EXTRA; i++) table[i % len table] = nil;	# SLOWED
	}
}
