implement Test;

include "io.m";
	io: Io;

Test: module {};

Point: adt { x, y: int; };
Node: adt { at: Point; name: string; next: ref Node; items: list of int; };
head: ref Node;

in_place(p: ref Node, a: array of int, grid: array of array of real, i: int)
{
	p.at.x += i;
	p.next.next.at.y = a[i];
	head.at = p.at;
	grid[i][i + 1] *= 2.0;
	p.items = i :: p.items;
	p.name += "!";
	a[i++] = 7;
	if(p.next == head.next)
		p = p.next;
}

strings(s, t: string): string
{
	s = s + t + "x" + "y";
	s = s[1:];
	s[len s] = 'z';
	t = `two
lines`;
	return s + t + s;
}

results(p: Point, n: int): (int, Point)
{
	if(n == 0)
		return (n + 1, p);
	if(n == 1)
		return (n, Point(1, 100 / n));
	return results(p, n - 1);
}

aliasing(p: Point, n: ref Node, a: array of int)
{
	p = (p.y, p.x);
	n = ref Node(p, nil, n, nil);
	(a[0], a[1]) = (a[1], a[0]);
	(count, q) := results(p, 2);
	a[count] = results(q, 3).t0;
}
