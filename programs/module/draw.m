# There are no graphics here: loading Draw gives nil, and a program's Context is nil.
# Every program includes this file for the type of init, so it holds little more than that.
Draw: module
{
	PATH: con "$Draw";

	Point: adt
	{
		x, y: int;

		add, sub: fn(p: self Point, q: Point): Point;
		mul, div: fn(p: self Point, i: int): Point;
		eq: fn(p: self Point, q: Point): int;
		in: fn(p: self Point, r: Rect): int;
	};

	Rect: adt
	{
		min, max: Point;

		dx, dy: fn(r: self Rect): int;
		size: fn(r: self Rect): Point;
		canon: fn(r: self Rect): Rect;
		eq, Xrect, inrect: fn(r: self Rect, s: Rect): int;
		contains: fn(r: self Rect, p: Point): int;
		clip: fn(r: self Rect, s: Rect): (Rect, int);
		combine: fn(r: self Rect, s: Rect): Rect;
		addpt, subpt: fn(r: self Rect, p: Point): Rect;
		inset: fn(r: self Rect, n: int): Rect;
	};

	Display: adt {};
	Screen: adt {};

	Context: adt
	{
		display: ref Display;
		screen: ref Screen;
	};
};
