implement Hash;

include "hash.m";

# Both functions give the same values as on Inferno, so all() lists a table in the same order.
SDBM: con 65599;
POSITIVE: con 16r7fffffff;

fun1(s: string, n: int): int
{
	sum := 0;
	for(i := 0; i < len s; i++)
		sum = sum*SDBM + s[i];
	return (sum & POSITIVE) % n;
}

fun2(s: string, n: int): int
{
	sum := 0;
	for(i := 0; i < len s; i++) {
		spread := s[i] ^ s[i]<<6;
		sum = (sum + (spread<<11 ^ spread>>1)) ^ s[i]*16r4091;
	}
	return (sum & POSITIVE) % n;
}

new(size: int): ref HashTable
{
	return ref HashTable(array[size] of list of HashNode);
}

HashTable.find(h: self ref HashTable, key: string): ref HashVal
{
	return search(h.a[fun1(key, len h.a)], key);
}

HashTable.insert(h: self ref HashTable, key: string, val: HashVal)
{
	slot := fun1(key, len h.a);
	old := search(h.a[slot], key);
	if(old != nil)
		*old = val;
	else
		h.a[slot] = HashNode(key, ref val) :: h.a[slot];
}

HashTable.delete(h: self ref HashTable, key: string)
{
	slot := fun1(key, len h.a);
	kept: list of HashNode;
	for(chain := h.a[slot]; chain != nil; chain = tl chain)
		if((hd chain).key != key)
			kept = hd chain :: kept;
	h.a[slot] = kept;
}

HashTable.all(h: self ref HashTable): list of HashNode
{
	nodes: list of HashNode;
	for(slot := 0; slot < len h.a; slot++)
		for(chain := h.a[slot]; chain != nil; chain = tl chain)
			nodes = hd chain :: nodes;
	return nodes;
}

search(chain: list of HashNode, key: string): ref HashVal
{
	for(; chain != nil; chain = tl chain)
		if((hd chain).key == key)
			return (hd chain).val;
	return nil;
}
