# A table from strings to values, with a fixed number of slots.
Hash: module
{
	PATH: con "/dis/lib/hash.dis";

	HashVal: adt
	{
		i: int;
		r: real;
		s: string;
	};

	HashNode: adt
	{
		key: string;
		val: ref HashVal;
	};

	HashTable: adt
	{
		a: array of list of HashNode;

		find:	fn(h: self ref HashTable, key: string): ref HashVal;	# nil if absent
		insert:	fn(h: self ref HashTable, key: string, val: HashVal);	# or replace
		delete:	fn(h: self ref HashTable, key: string);
		all:	fn(h: self ref HashTable): list of HashNode;
	};

	new: fn(size: int): ref HashTable;	# a prime size works best

	# Two hash functions, from 0 to n-1. The table uses the first.
	fun1, fun2: fn(s: string, n: int): int;
};
