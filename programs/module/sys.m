# The path that makes `load` give a handle on the running instance.
SELF: con "$self";

# Files, printing, time and threads. Built in.
# A call that fails returns -1 or nil, and leaves the reason for the %r format.
Sys: module
{
	PATH: con "$Sys";

	Maxint: con 16r7fffffff;

	# Formatted output

	print:	fn(s: string, *): int;
	fprint:	fn(fd: ref FD, s: string, *): int;
	sprint:	fn(s: string, *): string;
	aprint:	fn(s: string, *): array of byte;
	werrstr:	fn(s: string): int;

	ERRMAX: con 128;

	# Text

	tokenize:	fn(s, delim: string): (int, list of string);
	byte2char:	fn(buf: array of byte, n: int): (int, int, int);	# character, length, validity
	char2byte:	fn(c: int, buf: array of byte, n: int): int;
	utfbytes:	fn(buf: array of byte, n: int): int;

	UTFmax:	con 4;
	UTFerror:	con 16rfffd;
	Runemax:	con 16r10ffff;
	Runemask:	con 16r1fffff;

	# Open files. A file closes when the last reference to its FD goes.

	FD: adt
	{
		fd: int;
	};

	open:	fn(s: string, mode: int): ref FD;
	create:	fn(s: string, mode, perm: int): ref FD;
	fildes:	fn(fd: int): ref FD;
	dup:	fn(old, new: int): int;
	pipe:	fn(fds: array of ref FD): int;
	fd2path:	fn(fd: ref FD): string;
	iounit:	fn(fd: ref FD): int;

	OREAD, OWRITE, ORDWR: con iota;
	OTRUNC:	con 16r10;
	ORCLOSE:	con 16r40;
	OEXCL:	con 16r1000;

	read, readn, write:	fn(fd: ref FD, buf: array of byte, n: int): int;
	pread, pwrite:	fn(fd: ref FD, buf: array of byte, n: int, off: big): int;
	seek:	fn(fd: ref FD, off: big, start: int): big;
	stream:	fn(src, dst: ref FD, bufsiz: int): int;

	SEEKSTART, SEEKRELA, SEEKEND: con iota;
	ATOMICIO: con 8192;

	# Directories and file attributes

	Qid: adt
	{
		path: big;
		vers, qtype: int;
	};

	Dir: adt
	{
		name, uid, gid, muid: string;
		qid: Qid;
		mode, atime, mtime: int;
		length: big;
		dtype, dev: int;
	};

	stat:	fn(s: string): (int, Dir);
	fstat:	fn(fd: ref FD): (int, Dir);
	wstat:	fn(s: string, d: Dir): int;
	fwstat:	fn(fd: ref FD, d: Dir): int;
	dirread:	fn(fd: ref FD): (int, array of Dir);
	chdir:	fn(path: string): int;
	remove:	fn(s: string): int;

	# Given to wstat, nulldir changes nothing: set just the fields that should change.
	nulldir: con Dir(nil, nil, nil, nil, (big -1, -1, -1), -1, -1, -1, big -1, -1, -1);
	zerodir: con Dir(nil, nil, nil, nil, (big 0, 0, 0), 0, 0, 0, big 0, 0, 0);

	NAMEMAX: con 256;

	# Bits of Dir.mode; Qid.qtype holds the same ones, 24 places lower.
	DMDIR:	con 1 << 31;
	DMAPPEND:	con 1 << 30;
	DMEXCL:	con 1 << 29;
	DMAUTH:	con 1 << 27;
	DMTMP:	con 1 << 26;
	QTDIR:	con 1 << 7;
	QTAPPEND:	con 1 << 6;
	QTEXCL:	con 1 << 5;
	QTAUTH:	con 1 << 3;
	QTTMP:	con 1 << 2;
	QTFILE:	con 0;

	# Time and threads

	millisec:	fn(): int;
	sleep:	fn(period: int): int;
	pctl:	fn(flags: int, movefd: list of int): int;

	NEWFD, FORKFD, NEWNS, FORKNS, NEWPGRP, NODEVS, NEWENV, FORKENV: con 1 << iota;
	WAITLEN: con ERRMAX + 64;

	# Name spaces and networks. These calls always fail here.

	Connection: adt
	{
		dfd, cfd: ref FD;
		dir: string;
	};

	Rread: type chan of (array of byte, string);
	Rwrite: type chan of (int, string);
	FileIO: adt
	{
		read: chan of (int, int, int, Rread);
		write: chan of (int, array of byte, int, Rwrite);
	};

	bind:	fn(s, on: string, flags: int): int;
	mount:	fn(fd, afd: ref FD, on: string, flags: int, spec: string): int;
	unmount:	fn(s1, s2: string): int;
	export:	fn(c: ref FD, dir: string, flag: int): int;
	file2chan:	fn(dir, file: string): ref FileIO;
	fauth:	fn(fd: ref FD, aname: string): ref FD;
	fversion:	fn(fd: ref FD, msize: int, version: string): (int, string);
	dial:	fn(addr, local: string): (int, Connection);
	announce:	fn(addr: string): (int, Connection);
	listen:	fn(c: Connection): (int, Connection);

	MREPL, MBEFORE, MAFTER: con iota;
	MCREATE:	con 4;
	MCACHE:	con 16;
	EXPWAIT, EXPASYNC: con iota;
};
