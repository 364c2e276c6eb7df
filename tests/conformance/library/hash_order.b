# Hash and Tables: hash values, and the order of all() after inserts and deletes.
implement HashOrder;

include "sys.m";
	sys: Sys;
include "draw.m";
include "hash.m";
	hash: Hash;
	HashTable, HashVal: import hash;
include "tables.m";
	tables: Tables;
	Table, Strhash: import tables;

HashOrder: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

show(t: ref HashTable)
{
	for(l := t.all(); l != nil; l = tl l)
		sys->print(" %s=%d", (hd l).key, (hd l).val.i);
	sys->print("\n");
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	hash = load Hash Hash->PATH;
	tables = load Tables Tables->PATH;
	for(l := list of {"", "a", "limbo", "größe→", "a key long enough to overflow"}; l != nil; l = tl l)
		sys->print("[%s] %d %d %d\n", hd l, hash->fun1(hd l, 1000003), hash->fun2(hd l, 1000003), tables->hash(hd l, 1000003));

	t := hash->new(3);
	for(i := 0; i < 12; i++)
		t.insert("k" + string i, HashVal(i, 0.0, nil));
	show(t);
	held := t.find("k4");
	t.insert("k4", HashVal(44, 0.0, nil));
	sys->print("a held value becomes %d\n", held.i);
	show(t);
	t.delete("k7");
	show(t);
	t.delete("absent");
	show(t);

	numbers := Table[string].new(0, "-");
	for(i = 0; i < 60; i += 4)
		numbers.add(i, string i);
	sys->print("slots %d del %d", len numbers.items, numbers.del(52));
	for(i = 0; i < 60; i += 13)
		sys->print(" %s", numbers.find(i));
	names := Strhash[string].new(0, "-");
	names.add("x", "old");
	names.add("x", "new");
	sys->print("\nslots %d %s %s\n", len names.items, names.find("x"), names.find("y"));
}
