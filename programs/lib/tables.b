implement Tables;

include "tables.m";

DEFAULTSLOTS: con 13;
SDBM: con 65599;
POSITIVE: con 16r7fffffff;

Table[T].new(nslots: int, nilval: T): ref Table[T]
{
	return ref Table[T](array[slots(nslots)] of list of (int, T), nilval);
}

Table[T].add(t: self ref Table[T], id: int, x: T): int
{
	slot := (id & POSITIVE) % len t.items;
	for(chain := t.items[slot]; chain != nil; chain = tl chain)
		if((hd chain).t0 == id)
			return 0;
	t.items[slot] = (id, x) :: t.items[slot];
	return 1;
}

Table[T].del(t: self ref Table[T], id: int): int
{
	slot := (id & POSITIVE) % len t.items;
	passed: list of (int, T);
	for(chain := t.items[slot]; chain != nil && (hd chain).t0 != id; chain = tl chain)
		passed = hd chain :: passed;
	if(chain == nil)
		return 0;
	for(chain = tl chain; passed != nil; passed = tl passed)
		chain = hd passed :: chain;
	t.items[slot] = chain;
	return 1;
}

Table[T].find(t: self ref Table[T], id: int): T
{
	for(chain := t.items[(id & POSITIVE) % len t.items]; chain != nil; chain = tl chain)
		if((hd chain).t0 == id)
			return (hd chain).t1;
	return t.nilval;
}

Strhash[T].new(nslots: int, nilval: T): ref Strhash[T]
{
	return ref Strhash[T](array[slots(nslots)] of list of (string, T), nilval);
}

Strhash[T].add(t: self ref Strhash[T], id: string, x: T)
{
	slot := hash(id, len t.items);
	t.items[slot] = (id, x) :: t.items[slot];
}

Strhash[T].del(t: self ref Strhash[T], id: string)
{
	slot := hash(id, len t.items);
	kept: list of (string, T);
	for(chain := t.items[slot]; chain != nil; chain = tl chain)
		if((hd chain).t0 != id)
			kept = hd chain :: kept;
	# Turn the chain back round, so that newer entries still hide older ones.
	for(; kept != nil; kept = tl kept)
		chain = hd kept :: chain;
	t.items[slot] = chain;
}

Strhash[T].find(t: self ref Strhash[T], id: string): T
{
	for(chain := t.items[hash(id, len t.items)]; chain != nil; chain = tl chain)
		if((hd chain).t0 == id)
			return (hd chain).t1;
	return t.nilval;
}

hash(s: string, n: int): int
{
	sum := 0;
	for(i := 0; i < len s; i++)
		sum = sum*SDBM + s[i];
	return (sum & POSITIVE) % n;
}

slots(wanted: int): int
{
	if(wanted == 0)
		return DEFAULTSLOTS;
	return wanted;
}
