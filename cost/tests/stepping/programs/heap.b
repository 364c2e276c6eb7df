implement Heap;

include "sys.m";
include "draw.m";

Heap: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Node: adt
{
	value: int;
	next: cyclic ref Node;
};

total: int;

three(): int
{
	short := 1 :: 2 :: 3 :: nil;
	return len short;
}

offer(c: chan of string, word: string)
{
	c <-= word;
}

bump(node: ref Node)
{
	total := 0;
	node.next.value += 10 + total;
}

spin(n: int)
{
	do
		total += n;
	while(--n > 0);
}

init(nil: ref Draw->Context, nil: list of string)
{
	a := array[] of {10, 11, 12, 13};
	same := a;
	middle := a[1:3];
	middle[0] = three();
	pair := ref Node(1, ref Node(2, nil));
	bump(pair);
	c := chan[1] of string;
	spawn offer(c, "one");
	spawn offer(c, "two");
	done := chan of int;
	spawn finish(done);
	<-done;
	spin(3);
	spin(len same + len <-c);
}

finish(done: chan of int)
{
	done <-= 1;
}
