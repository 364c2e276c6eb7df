# Stresses swaps in small int arrays: pancake flips over every permutation.
implement Fannkuch;

include "sys.m";
	sys: Sys;
include "draw.m";

Fannkuch: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

N: con 8;

flips(perm, work: array of int): int
{
	for(i := 0; i < N; i++)
		work[i] = perm[i];
	count := 0;
	while((k := work[0]) != 0){
		for(i = 0; i < k; i++){
			(work[i], work[k]) = (work[k], work[i]);
			k--;
		}
		count++;
	}
	return count;
}

# Heap's algorithm: each permutation is one swap from the last.
fannkuch(): (int, int)
{
	perm := array[N] of int;
	for(i := 0; i < N; i++)
		perm[i] = i;
	work := array[N] of int;
	turns := array[N] of {* => 0};
	total := most := 0;
	i = 1;
	while(i < N){
		if(turns[i] < i){
			j := 0;
			if(i % 2 == 1)
				j = turns[i];
			(perm[i], perm[j]) = (perm[j], perm[i]);
			n := flips(perm, work);
			total += n;
			if(n > most)
				most = n;
			turns[i]++;
			i = 1;
		}else
			turns[i++] = 0;
	}
	return (total, most);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := 0;
	for(rep := 0; rep < 2 * reps; rep++){
		(total, most) := fannkuch();
		check = (check * 31 + total + most) % 1000003;
	}
	sys->print("fannkuch %d\n", check);
}
