# One of each kind of value, all in scope on the last line.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

Point: adt { x, y: int; };
Node: adt { value: int; next: cyclic ref Node; };
Box: adt[T] { item: T; };
Shape: adt {
	name: string;
	pick {
	Circle =>
		radius: real;
	Square =>
		corner: Point;
	}
};
Cents: type fixed(0.01);

calls := 7;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	small := byte 200;
	large := big 1 << 40;
	price := Cents(2.5);
	text := "naïve\n";
	pair := (1, "one");
	points := array[] of {Point(1, 2), Point(3, 4), Point(5, 6)};
	bytes := array of byte "abc";
	many := array[100000] of {* => 9};
	names := "ann" :: "bob" :: nil;
	ring := ref Node(1, nil);
	ring.next = ref Node(2, ring);
	none: ref Node;
	shape: ref Shape = ref Shape.Square("tile", Point(7, 8));
	box := ref Box[ref Point](ref Point(9, 10));
	queue := chan[4] of int;
	queue <-= 5;
	i := 1;
	sys->print("%d\n", i);
}
