implement Test;

include "io.m";
	io: Io;

Test: module {};

show(n: int, wide: big, format: string)
{
	io->print("%d\n", wide);
	io->print("%d and %s\n", n);
	io->print("%d\n", n, n);
	io->print("%z\n", n);
	io->print("%*d\n", format, n);
	io->print(format);
}
