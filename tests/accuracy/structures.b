# Ground truth for the profiler, in the form of phases.b: lists, adts and arrays.
implement Structures;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";
	bench: Bench;

Structures: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

ROUNDS: con 1000000;
CELLS: con 1 << 20;

Tree: adt
{
	left, right: ref Tree;
};

Vector: adt
{
	x, y, z: real;
};

Shape: adt
{
	pick {
	Square =>
		side: int;
	Oblong =>
		width, height: int;
	}
};

cells: array of int;
chain: list of int;
sink: int;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	cells = array[CELLS] of {* => 1};
	for(i := 0; i < 1000; i++)
		chain = i :: chain;

	measure("conses", conses);
	measure("walks", walks);
	measure("lengths", lengths);
	measure("trees", trees);
	measure("vectors", vectors);
	measure("picks", picks);
	measure("sweeps", sweeps);
	measure("copies", copies);
}

measure(name: string, phase: ref fn(): int)
{
	start := bench->microsec();
	sink += phase();
	sys->print("%s %bd\n", name, bench->microsec() - start);
}

conses(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/500; i++) {
		l: list of int = nil;
		for(j := 0; j < 1000; j++)
			l = j :: l;
		n += hd l;
	}
	return n;
}

walks(): int
{
	sum := 0;
	for(i := 0; i < ROUNDS/250; i++)
		for(l := chain; l != nil; l = tl l)
			sum += hd l;
	return sum;
}

lengths(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/100; i++)
		n += len chain;
	return n;
}

trees(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/2000; i++)
		n += trees_grow(10) != nil;
	return n;
}

trees_grow(depth: int): ref Tree
{
	if(depth == 0)
		return nil;
	return ref Tree(trees_grow(depth - 1), trees_grow(depth - 1));
}

vectors(): int
{
	v := Vector(0.0, 1.0, 2.0);
	step := Vector(0.5, 0.25, 0.125);
	for(i := 0; i < ROUNDS; i++)
		v = vectors_add(v, step);
	return int v.x;
}

vectors_add(a, b: Vector): Vector
{
	return Vector(a.x + b.x, a.y + b.y, a.z + b.z);
}

picks(): int
{
	shapes := array[2] of ref Shape;
	shapes[0] = ref Shape.Square(3);
	shapes[1] = ref Shape.Oblong(2, 5);
	area := 0;
	for(i := 0; i < 2*ROUNDS; i++)
		pick s := shapes[i & 1] {
		Square =>	area += s.side * s.side;
		Oblong =>	area += s.width * s.height;
		}
	return area;
}

sweeps(): int
{
	a := cells;
	for(pass := 0; pass < 3; pass++)
		for(i := 1; i < len a; i++)
			a[i] += a[i-1];
	return a[CELLS-1];
}

copies(): int
{
	block := array[4096] of int;
	for(i := 0; i < ROUNDS/16; i++)
		block[0:] = cells[(i & 15)*4096:((i & 15) + 1)*4096];
	return block[0];
}
