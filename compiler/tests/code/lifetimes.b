implement Test;

include "io.m";
	io: Io;

Test: module {};

FD: import io;

temporaries(buf: array of byte): big
{
	io->open("a", 0);
	if(io->open("b", 0) == nil)
		return big 0;
	n := io->read(io->open("c", 0), buf, len buf);
	return big string buf[0:n];
}

blocks(n: int)
{
	while(n--){
		fd := io->open("a", 0);
		numbers := n :: nil;
		if(fd == nil)
			break;
	}
	{
		fd := io->open("b", 0);
		n /= fd.fd;
	} exception {
	* =>
		n = 0;
	}
	if(n)
		maybe := io->open("c", 0);
	maybe = nil;
}
