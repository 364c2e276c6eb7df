# Stresses global variables, remainders and case: the game of life on a torus.
implement Life;

include "sys.m";
	sys: Sys;
include "draw.m";

Life: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

GENERATIONS: con 40;

width := 96;
height := 64;
cells, spare: array of int;
births: int;

neighbours(x, y: int): int
{
	n := -cells[y * width + x];
	for(dy := -1; dy <= 1; dy++){
		row := (y + dy + height) % height * width;
		for(dx := -1; dx <= 1; dx++)
			n += cells[row + (x + dx + width) % width];
	}
	return n;
}

generation()
{
	for(y := 0; y < height; y++)
		for(x := 0; x < width; x++){
			at := y * width + x;
			case neighbours(x, y) {
			2 =>
				spare[at] = cells[at];
			3 =>
				spare[at] = 1;
				births += 1 - cells[at];
			* =>
				spare[at] = 0;
			}
		}
	(cells, spare) = (spare, cells);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	cells = array[width * height] of int;
	spare = array[width * height] of int;
	seed := 1;
	for(rep := 0; rep < reps; rep++){
		for(i := 0; i < len cells; i++){
			seed = seed * 75 % 65537;
			cells[i] = seed % 2;
		}
		for(i = 0; i < GENERATIONS; i++)
			generation();
	}
	sys->print("life %d\n", births);
}
