# Stresses string indexing and arrays of arrays: edit distance by dynamic programming.
implement Distance;

include "sys.m";
	sys: Sys;
include "draw.m";

Distance: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

LENGTH: con 800;

seed := 1;

strand(): string
{
	s := "";
	for(i := 0; i < LENGTH; i++){
		seed = seed * 75 % 65537;
		s[i] = "acgt"[seed % 4];
	}
	return s;
}

distance(a, b: string): int
{
	d := array[len a + 1] of {* => array[len b + 1] of int};
	for(j := 0; j <= len b; j++)
		d[0][j] = j;
	for(i := 1; i <= len a; i++){
		d[i][0] = i;
		c := a[i - 1];
		for(j = 1; j <= len b; j++){
			best := d[i - 1][j - 1];
			if(c != b[j - 1])
				best++;
			if(d[i - 1][j] + 1 < best)
				best = d[i - 1][j] + 1;
			if(d[i][j - 1] + 1 < best)
				best = d[i][j - 1] + 1;
			d[i][j] = best;
		}
	}
	return d[len a][len b];
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := 0;
	for(rep := 0; rep < reps; rep++){
		a := strand();
		check = (check * 31 + distance(a, strand())) % 1000003;
	}
	sys->print("distance %d\n", check);
}
