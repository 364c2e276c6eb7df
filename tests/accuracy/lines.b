# Each strand is one line of one function, and is named at its end.
implement Turns;

include "turns.m";

init(nil: ref Draw->Context, argv: list of string)
{
	n := rounds(argv, 20000);
	bytes := array[4096] of byte;
	reals := array[512] of {* => 1.5};
	for(i := 0; i < len bytes; i++)
		bytes[i] = byte random(256);
	counts := array[256] of {* => 0};
	text := "the quick brown fox jumps over the lazy dog";
	(hash, wide, sum) := (0, big 1, 0.0);
	numbers: list of int;
	s: string;
	while(n-- > 0) {
		begin();
		for(i = 0; i < 1500; i++) hash = hash * 31 + int bytes[i];	# hashes
		end(1);
		for(i = 0; i < 900; i++) counts[int bytes[i]]++;	# tallies
		end(2);
		for(i = 0; i < 500; i++) sum = sum / reals[i] + 1.0;	# divides
		end(3);
		for(i = 0; i < 400; i++) wide = wide * big 48271 % big 2147483647;	# mixes
		end(4);
		for((i, s) = (0, nil); i < 300; i++) s[len s] = text[i % 43];	# appends
		end(5);
		for((i, numbers) = (0, nil); i < 300; i++) numbers = i :: numbers;	# conses
		end(6);
		for(i = 0; i < 6; i++) hash += len numbers;	# walks
		end(7);
		for(i = 0; i < 150; i++) hash += text[i & 15:] < text;	# slices
		end(8);
	}
	report("hashes" :: "tallies" :: "divides" :: "mixes" :: "appends" :: "conses" :: "walks" :: "slices" :: nil);
}
