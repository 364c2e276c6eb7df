# Stresses real arithmetic in local variables: escape times over the Mandelbrot set.
implement Mandelbrot;

include "sys.m";
	sys: Sys;
include "draw.m";

Mandelbrot: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

SIZE: con 160;
LIMIT: con 300;

escape(cr, ci: real): int
{
	zr := 0.0;
	zi := 0.0;
	for(n := 0; n < LIMIT; n++){
		rr := zr * zr;
		ii := zi * zi;
		if(rr + ii > 4.0)
			return n;
		zi = 2.0 * zr * zi + ci;
		zr = rr - ii + cr;
	}
	return LIMIT;
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := 0;
	for(rep := 0; rep < reps; rep++)
		for(y := 0; y < SIZE; y++)
			for(x := 0; x < SIZE; x++)
				check = (check * 31 + escape(real (x - rep % 8) / 64.0 - 1.75, real y / 64.0 - 1.25)) % 1000003;
	sys->print("mandelbrot %d\n", check);
}
