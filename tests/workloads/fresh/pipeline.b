# Stresses alt, tuples and function references: two sources merged into a chain of stages.
implement Pipeline;

include "sys.m";
	sys: Sys;
include "draw.m";

Pipeline: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

ITEMS: con 50000;

Item: type (int, int);	# a weight and a value
Step: type ref fn(weight, value: int): Item;

scale(weight, value: int): Item
{
	return (weight, value * 7 % 1009);
}

swap(weight, value: int): Item
{
	return (value % 13, weight + value);
}

source(weight: int, out: chan of Item)
{
	for(i := 0; i < ITEMS; i++)
		out <-= (weight, i);
}

merge(left, right, out: chan of Item)
{
	for(i := 0; i < 2 * ITEMS; i++)
		alt {
		item := <-left =>
			out <-= item;
		item := <-right =>
			out <-= item;
		}
}

stage(step: Step, in, out: chan of Item)
{
	for(i := 0; i < 2 * ITEMS; i++){
		(weight, value) := <-in;
		out <-= step(weight, value);
	}
}

# The total does not depend on the order in which the items arrive.
run(weight: int): int
{
	left := chan of Item;
	right := chan of Item;
	c := chan of Item;
	spawn source(weight, left);
	spawn source(weight + 1, right);
	spawn merge(left, right, c);
	for(steps := list of {scale, swap, scale}; steps != nil; steps = tl steps){
		next := chan of Item;
		spawn stage(hd steps, c, next);
		c = next;
	}
	total := 0;
	for(i := 0; i < 2 * ITEMS; i++){
		(w, value) := <-c;
		total += w * value;
	}
	return total;
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := 0;
	for(rep := 0; rep < reps; rep++)
		check = (check * 31 + run(rep)) % 1000003;
	sys->print("pipeline %d\n", check);
}
