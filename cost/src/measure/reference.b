# Ordinary work, with no cache miss and no surprising branch, against which the profiler is calibrated.
implement Reference;

Reference: module
{
	init: fn();
};

Point: adt
{
	x, y: int;
};

total := 0;

init()
{
	cells := array[16] of int;
	point := ref Point(1, 2);
	weight := 0.5;
	for(;;)
		for(i := 0; i < len cells; i++){
			n := cells[i] + i;
			if(n > point.y)
				n = n & 7;
			cells[i] = larger(n, point.x);
			total += n * 3;
			weight = real i * 0.25;
		}
}

larger(a, b: int): int
{
	if(a < b)
		return b;
	return a;
}
