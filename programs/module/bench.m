# Clocks and collector control for benchmarks. Built in.
Bench: module
{
	PATH: con "$Bench";

	# Time since the last reset.
	microsec:	fn(): big;
	nanosec:	fn(): big;
	reset:	fn();

	# Hold off the cycle collector, and let it run again. Reference counting never stops.
	disablegc:	fn();
	enablegc:	fn();

	# The same as Sys's.
	FD: adt
	{
		fd: int;
	};
	read:	fn(fd: ref FD, buf: array of byte, n: int): int;
};
