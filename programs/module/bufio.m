# Buffered reading and writing. Output is lost unless it is flushed or closed.
Bufio: module
{
	PATH: con "/dis/lib/bufio.dis";

	OREAD:	con Sys->OREAD;
	OWRITE:	con Sys->OWRITE;
	ORDWR:	con Sys->ORDWR;

	SEEKSTART:	con Sys->SEEKSTART;
	SEEKRELA:	con Sys->SEEKRELA;
	SEEKEND:	con Sys->SEEKEND;

	EOF:	con -1;
	ERROR:	con -2;

	# Each gives nil on failure. The last two read from memory.
	open:	fn(name: string, mode: int): ref Iobuf;
	create:	fn(name: string, mode, perm: int): ref Iobuf;
	fopen:	fn(fd: ref Sys->FD, mode: int): ref Iobuf;
	sopen:	fn(input: string): ref Iobuf;
	aopen:	fn(input: array of byte): ref Iobuf;

	Iobuf: adt
	{
		seek:	fn(b: self ref Iobuf, n: big, where: int): big;
		offset:	fn(b: self ref Iobuf): big;

		read:	fn(b: self ref Iobuf, a: array of byte, n: int): int;
		write:	fn(b: self ref Iobuf, a: array of byte, n: int): int;

		getb:	fn(b: self ref Iobuf): int;	# a byte, EOF or ERROR
		getc:	fn(b: self ref Iobuf): int;	# a character, EOF or ERROR
		gets:	fn(b: self ref Iobuf, sep: int): string;	# up to and including sep; nil at the end
		gett:	fn(b: self ref Iobuf, sep: string): string;	# the same for any character of sep

		ungetb:	fn(b: self ref Iobuf): int;
		ungetc:	fn(b: self ref Iobuf): int;

		putb:	fn(b: self ref Iobuf, c: byte): int;
		putc:	fn(b: self ref Iobuf, c: int): int;
		puts:	fn(b: self ref Iobuf, s: string): int;

		flush:	fn(b: self ref Iobuf): int;
		close:	fn(b: self ref Iobuf);

		# Makes a buffer from sopen or aopen take further input from f.
		setfill:	fn(b: self ref Iobuf, f: BufioFill);

		fd:	ref Sys->FD;	# nil when reading from memory
		buffer:	array of byte;
		index:	int;	# where the next byte is read or written
		size:	int;	# the end of the input or output in buffer
		dirty:	int;	# whether buffer[0:size] waits to be written
		bufpos:	big;	# the file offset of buffer[0]
		filpos:	big;	# the file offset of fd
		lastop:	int;	# OREAD or OWRITE
		mode:	int;
	};
};

# A source of input for setfill. Fill puts bytes at b.buffer[b.size:], adds their
# number to b.size and returns it, or returns Bufio->EOF.
BufioFill: module
{
	fill: fn(b: ref Bufio->Iobuf): int;
};
