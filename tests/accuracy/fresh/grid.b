# Each strand is one line of one function, and is named at its end. Two are bound by memory.
implement Turns;

include "../turns.m";

SIDE: con 4096;

init(nil: ref Draw->Context, argv: list of string)
{
	n := rounds(argv, 16000);
	grid := array[SIDE] of {* => array[SIDE] of {* => 1}};
	points := array[256] of {* => (0.5, 0.25)};
	words := array[] of {"north", "northeast", "east", "south", "southwest", "west"};
	(sum, area, bits) := (0, 0.0, big 1);
	while(n-- > 0) {
		(row, column) := (random(SIDE), random(SIDE));
		begin();
		for(i := 0; i < 400; i++) sum += grid[(row + i) % SIDE][column];	# columns
		end(1);
		for(i = 0; i < 2000; i++) grid[row][i] ^= i;	# rows
		end(2);
		for(i = 1; i < 256; i++) area += points[i].t0 * points[i - 1].t1 / (area + 1.0);	# areas
		end(3);
		for(i = 0; i < 700; i++) if((bits = (bits ^ bits << 13 ^ bits >> 7) + big i) < big 0) sum++;	# coins
		end(4);
		for(i = 0; i < 400; i++) sum += words[i % 6] > words[column % 6];	# compares
		end(5);
		for(i = 0; i < 100; i++) sum += len array of byte words[i % 6];	# encodes
		end(6);
	}
	report("columns" :: "rows" :: "areas" :: "coins" :: "compares" :: "encodes" :: nil);
}
