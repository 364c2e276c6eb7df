# Stresses backtracking with arrays as arguments: every way to place ten queens.
implement Queens;

include "sys.m";
	sys: Sys;
include "draw.m";

Queens: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

N: con 10;

place(row: int, columns, rising, falling: array of int): int
{
	if(row == N)
		return 1;
	ways := 0;
	for(c := 0; c < N; c++)
		if(!columns[c] && !rising[row + c] && !falling[row - c + N]){
			columns[c] = rising[row + c] = falling[row - c + N] = 1;
			ways += place(row + 1, columns, rising, falling);
			columns[c] = rising[row + c] = falling[row - c + N] = 0;
		}
	return ways;
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	ways := 0;
	for(rep := 0; rep < 3 * reps; rep++)
		ways += place(0, array[N] of {* => 0}, array[2 * N] of {* => 0}, array[2 * N] of {* => 0});
	sys->print("queens %d\n", ways);
}
