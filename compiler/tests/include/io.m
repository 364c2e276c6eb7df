# As much of a system interface as the tests need.
Io: module
{
	PATH: con "$Sys";
	FD: adt { fd: int; };
	Buffer: adt {
		used: int;
		flush: fn(b: self ref Buffer): int;
	};
	open: fn(path: string, mode: int): ref FD;
	read: fn(fd: ref FD, buf: array of byte, n: int): int;
	print: fn(format: string, *): int;
};
