# Text, trees, threads, exceptions and built-ins, each a function.
implement Turns;

include "turns.m";

Tree: adt
{
	key: int;
	left, right: cyclic ref Tree;
};

init(nil: ref Draw->Context, argv: list of string)
{
	n := rounds(argv, 14000);
	root: ref Tree;
	for(i := 0; i < 2000; i++)
		root = insert(root, random(100000));
	requests := chan of int;
	spawn talks_echo(requests);
	while(n-- > 0) {
		begin();
		formats(n);
		end(1);
		splits();
		end(2);
		searches(root, n);
		end(3);
		talks(requests);
		end(4);
		throws();
		end(5);
		copies();
		end(6);
		decodes(n);
		end(7);
	}
	requests <-= -1;
	report("formats" :: "splits" :: "searches" :: "talks" :: "throws" :: "copies" :: "decodes" :: nil);
}

insert(tree: ref Tree, key: int): ref Tree
{
	if(tree == nil)
		return ref Tree(key, nil, nil);
	if(key < tree.key)
		tree.left = insert(tree.left, key);
	else
		tree.right = insert(tree.right, key);
	return tree;
}

formats(n: int)
{
	for(i := 0; i < 20; i++)
		sys->sprint("%d of %8.3f: %s", i, real n, "done");
}

splits()
{
	for(i := 0; i < 12; i++)
		sys->tokenize("so much depends upon a red wheel barrow", " ");
}

searches(root: ref Tree, n: int)
{
	for(i := 0; i < 50; i++) {
		key := (n * 7919 + i * 104729) % 100000;
		for(tree := root; tree != nil;)
			if(key < tree.key)
				tree = tree.left;
			else
				tree = tree.right;
	}
}

talks(requests: chan of int)
{
	for(i := 0; i < 100; i++) {
		requests <-= i;
		<-requests;
	}
}

talks_echo(requests: chan of int)
{
	while((n := <-requests) >= 0)
		requests <-= n;
}

throws()
{
	for(i := 0; i < 30; i++) {
		{
			throws_at(3);
		} exception {
		"deep" =>
			;
		}
	}
}

throws_at(depth: int)
{
	if(depth == 0)
		raise "deep";
	throws_at(depth - 1);
}

copies()
{
	from := array[2000] of int;
	for(i := 0; i < 12; i++) {
		into := array[2000] of int;
		into[0:] = from;
	}
}

decodes(n: int): int
{
	for(i := 0; i < 500; i++)
		case (n + i * i) & 7 {
		0 => n += 3;
		1 or 2 => n ^= i;
		3 to 5 => n -= i >> 1;
		* => n *= 5;
		}
	return n;
}
