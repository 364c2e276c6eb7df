implement Test;

include "io.m";
	io: Io;

Test: module {};

Word: adt {
	text: string;
	size: fn(w: self ref Word): int;
};

Word.size(w: self ref Word): int
{
	return len w.text;
}

measure[T](x: T): int for { T => size: fn(x: self T): int; }
{
	return x.size();
}

twice[T](x: T): int for { T => size: fn(x: self T): int; }
{
	return 2 * measure(x);
}

trusting[T](x: T): int
{
	return first(x, x);
}

first[T](w: ref Word, nil: T): int
{
	return w.size();
}

use(b: ref Io->Buffer): int
{
	Cents: type fixed(0.01);
	price := Cents 3 * Cents b.used;
	say := io->print;
	say("%s %d\n", string price, io->b.flush());
	return twice(ref Word("four"));
}
