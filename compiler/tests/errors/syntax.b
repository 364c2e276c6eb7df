implement Test;

include "io.m";
	io: Io;

Test: module {};

Point: adt { x y: int; z: real; };

first(n: int): int
{
	n = n * ;
	n++
	if(n > (1 + 2) {
		return 1;
	} else
		return 2;
}

second()
{
	list := 3;
	x := 0x10;
	// a comment
	y := 1;
	z := y ? 1 : 2;
}
