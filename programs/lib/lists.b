implement Lists;

# A list grows only at its head, so most of these build their result backwards and
# reverse it. None recurses: a list may be far longer than a stack should be deep.

include "lists.m";

append[T](l: list of T, x: T): list of T
{
	return concat(l, x :: nil);
}

concat[T](l, l2: list of T): list of T
{
	if(l2 == nil)
		return l;
	return onto(reverse(l), l2);
}

combine[T](l, l2: list of T): list of T
{
	return onto(l, l2);
}

reverse[T](l: list of T): list of T
{
	none: list of T;
	return onto(l, none);
}

# Moves the elements of l, one by one, to the front of tail.
onto[T](l, tail: list of T): list of T
{
	for(; l != nil; l = tl l)
		tail = hd l :: tail;
	return tail;
}

last[T](l: list of T): T
{
	while(tl l != nil)
		l = tl l;
	return hd l;
}

pair[T1, T2](l1: list of T1, l2: list of T2): list of (T1, T2)
{
	pairs: list of (T1, T2);
	l1 = reverse(l1);
	l2 = reverse(l2);
	while(l1 != nil || l2 != nil) {	# hd faults when one list is the shorter
		pairs = (hd l1, hd l2) :: pairs;
		l1 = tl l1;
		l2 = tl l2;
	}
	return pairs;
}

unpair[T1, T2](l: list of (T1, T2)): (list of T1, list of T2)
{
	firsts: list of T1;
	seconds: list of T2;
	for(; l != nil; l = tl l) {
		(first, second) := hd l;
		firsts = first :: firsts;
		seconds = second :: seconds;
	}
	return (reverse(firsts), reverse(seconds));
}

map[T](f: ref fn(x: T): T, l: list of T): list of T
{
	results: list of T;
	for(; l != nil; l = tl l)
		results = f(hd l) :: results;
	return reverse(results);
}

filter[T](p: ref fn(x: T): int, l: list of T): list of T
{
	kept: list of T;
	for(; l != nil; l = tl l)
		if(p(hd l))
			kept = hd l :: kept;
	return reverse(kept);
}

partition[T](p: ref fn(x: T): int, l: list of T): (list of T, list of T)
{
	yes, no: list of T;
	for(; l != nil; l = tl l)
		if(p(hd l))
			yes = hd l :: yes;
		else
			no = hd l :: no;
	return (reverse(yes), reverse(no));
}

allsat[T](p: ref fn(x: T): int, l: list of T): int
{
	while(l != nil && p(hd l))
		l = tl l;
	return l == nil;
}

anysat[T](p: ref fn(x: T): int, l: list of T): int
{
	while(l != nil && !p(hd l))
		l = tl l;
	return l != nil;
}

find[T](x: T, l: list of T): list of T for { T => eq: fn(a, b: T): int; }
{
	while(l != nil && !T.eq(x, hd l))
		l = tl l;
	return l;
}

delete[T](x: T, l: list of T): list of T for { T => eq: fn(a, b: T): int; }
{
	passed: list of T;
	for(rest := l; rest != nil; rest = tl rest) {
		if(T.eq(x, hd rest))
			return onto(passed, tl rest);
		passed = hd rest :: passed;
	}
	return l;
}

ismember[T](x: T, l: list of T): int for { T => eq: fn(a, b: T): int; }
{
	while(l != nil && !T.eq(x, hd l))
		l = tl l;
	return l != nil;
}
