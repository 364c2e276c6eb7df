implement Bufio;

# A buffer faces one way at a time. Reading, buffer[index:size] is the input still
# to come. Writing, dirty is set, buffer[0:size] is the output and index is size. So each
# direction's quick test fails in the other, and only the slow paths turn a buffer round.

include "sys.m";
	sys: Sys;
include "bufio.m";

BLOCK: con Sys->ATOMICIO;	# bytes in one read or write of the file
SPARE: con 2*Sys->UTFmax;	# room for a character that crosses the end of a block
ACCESS: con OWRITE | ORDWR;	# the bits of a mode that say which ways a file is open
NOTHING: con -1;	# lastop after a read that met the end of memory, which cannot be undone
ONEBYTE: con 16r80;	# characters below this are their own UTF-8

fillers: list of (ref Iobuf, BufioFill);

open(name: string, mode: int): ref Iobuf
{
	loadsys();
	return fopen(sys->open(name, mode), mode);
}

create(name: string, mode, perm: int): ref Iobuf
{
	loadsys();
	return fopen(sys->create(name, mode, perm), mode);
}

fopen(fd: ref Sys->FD, mode: int): ref Iobuf
{
	if(fd == nil)
		return nil;
	loadsys();
	at := sys->seek(fd, big 0, SEEKRELA);
	if(at < big 0)
		at = big 0;
	return ref Iobuf(fd, array[BLOCK + SPARE] of byte, 0, 0, 0, at, at, mode, mode);
}

sopen(input: string): ref Iobuf
{
	return aopen(array of byte input);
}

aopen(input: array of byte): ref Iobuf
{
	loadsys();
	return ref Iobuf(nil, input, 0, len input, 0, big 0, big 0, OREAD, OREAD);
}

loadsys()
{
	if(sys == nil)
		sys = load Sys Sys->PATH;
}

Iobuf.getb(b: self ref Iobuf): int
{
	if(b.index >= b.size && (status := refill(b)) < 0)
		return status;
	return int b.buffer[b.index++];
}

Iobuf.getc(b: self ref Iobuf): int
{
	if(b.index >= b.size && (status := refill(b)) < 0)
		return status;
	c := int b.buffer[b.index];
	if(c >= ONEBYTE)
		return getwide(b);
	b.index++;
	return c;
}

# Decodes a character of several bytes, which may not all have arrived.
getwide(b: ref Iobuf): int
{
	for(;;) {
		(c, width, nil) := sys->byte2char(b.buffer[b.index:b.size], 0);
		if(width > 0) {
			b.index += width;
			return c;
		}
		if((status := refill(b)) < 0)
			return status;
	}
}

Iobuf.gets(b: self ref Iobuf, sep: int): string
{
	if(sep < 0 || sep >= ONEBYTE)
		return getuntil(b, sep);
	stop := byte sep;
	line := "";
	do {
		buffer := b.buffer;
		start := b.index;
		end := b.size;
		for(i := start; i < end; i++)
			if(buffer[i] == stop) {
				b.index = i + 1;
				if(line == nil)
					return string buffer[start:i+1];
				return line + string buffer[start:i+1];
			}

		# The line goes on. Its last character may be cut short, and must wait for the rest.
		loadsys();
		b.index += sys->utfbytes(buffer[start:], end - start);
		line += string buffer[start:b.index];
	} while(refill(b) > 0);
	return line;
}

getuntil(b: ref Iobuf, sep: int): string
{
	line := "";
	while((c := b.getc()) >= 0) {
		line[len line] = c;
		if(c == sep)
			break;
	}
	return line;
}

Iobuf.gett(b: self ref Iobuf, sep: string): string
{
	token := "";
	while((c := b.getc()) >= 0) {
		token[len token] = c;
		for(i := 0; i < len sep; i++)
			if(c == sep[i])
				return token;
	}
	return token;
}

Iobuf.read(b: self ref Iobuf, a: array of byte, n: int): int
{
	if(!isreading(b) && (first := refill(b)) < 0)
		return first;
	if(n > len a)
		n = len a;
	done := 0;
	while(done < n) {
		if(b.index >= b.size && (status := refill(b)) < 0) {
			if(status == ERROR && done == 0)
				return ERROR;
			break;
		}
		part := min(n - done, b.size - b.index);
		a[done:] = b.buffer[b.index:b.index+part];
		b.index += part;
		done += part;
	}
	return done;
}

Iobuf.ungetb(b: self ref Iobuf): int
{
	if(!isreading(b))
		return ERROR;
	if(b.index > 0 && b.lastop != NOTHING)
		b.index--;
	return 1;
}

Iobuf.ungetc(b: self ref Iobuf): int
{
	end := b.index;
	if(end == 0 || b.lastop != OREAD)
		return ERROR;
	if(int b.buffer[--b.index] >= ONEBYTE) {
		# A stray byte was read alone, so it goes back alone.
		start := laststart(b.buffer, 0, end);
		(nil, width, nil) := sys->byte2char(b.buffer[start:end], 0);
		if(start + width == end)
			b.index = start;
	}
	return 1;
}

isreading(b: ref Iobuf): int
{
	return b.lastop == OREAD || b.lastop == NOTHING;
}

# Where the last character of buffer[start:end] begins.
laststart(buffer: array of byte, start, end: int): int
{
	for(i := end - 1; i >= start && i >= end - Sys->UTFmax; i--)
		if((int buffer[i] & 16rc0) != 16r80)
			return i;
	return end - 1;
}

# Reads more input after what the buffer holds. Returns how much, or EOF, or ERROR.
refill(b: ref Iobuf): int
{
	if((b.mode & ACCESS) == OWRITE || b.dirty && b.flush() < 0)
		return ERROR;
	b.lastop = OREAD;
	if(b.fd != nil)
		return readblock(b);
	if((n := callfiller(b)) < 0)
		b.lastop = NOTHING;
	return n;
}

readblock(b: ref Iobuf): int
{
	discard(b, b.index);
	loadsys();
	reposition(b, b.bufpos + big b.size);	# a pipe cannot seek, and has no need to
	n := sys->read(b.fd, b.buffer[b.size:], BLOCK);
	if(n < 0)
		return ERROR;
	if(n == 0)
		return EOF;
	b.size += n;
	b.filpos = b.bufpos + big b.size;
	return n;
}

# Drops the first n bytes, which have been read or written.
discard(b: ref Iobuf, n: int)
{
	if(n <= 0)
		return;
	b.buffer[0:] = b.buffer[n:b.size];
	b.bufpos += big n;
	b.index -= n;
	b.size -= n;
}

Iobuf.setfill(b: self ref Iobuf, f: BufioFill)
{
	others: list of (ref Iobuf, BufioFill);
	for(; fillers != nil; fillers = tl fillers)
		if((hd fillers).t0 != b)
			others = hd fillers :: others;
	fillers = others;
	if(f != nil)
		fillers = (b, f) :: fillers;
}

filler(b: ref Iobuf): BufioFill
{
	for(l := fillers; l != nil; l = tl l)
		if((hd l).t0 == b)
			return (hd l).t1;
	return nil;
}

# A filler is not asked again once it has said EOF.
callfiller(b: ref Iobuf): int
{
	if((source := filler(b)) == nil)
		return EOF;
	discard(b, b.index);
	before := b.size;
	n := source->fill(b);
	if(n == EOF)
		b.setfill(nil);
	if(n >= 0 && b.size <= before)
		return EOF;
	return n;
}

Iobuf.putb(b: self ref Iobuf, c: byte): int
{
	if(!b.dirty && startwriting(b) < 0)
		return ERROR;
	b.buffer[b.index] = c;
	if((b.size = ++b.index) >= BLOCK)
		return drain(b);
	return 0;
}

Iobuf.putc(b: self ref Iobuf, c: int): int
{
	if(!b.dirty && startwriting(b) < 0)
		return ERROR;
	if(c < ONEBYTE)
		b.buffer[b.index++] = byte c;
	else
		b.index += sys->char2byte(c, b.buffer, b.index);
	if((b.size = b.index) >= BLOCK)
		return drain(b);
	return 0;
}

Iobuf.puts(b: self ref Iobuf, s: string): int
{
	bytes := array of byte s;
	if(b.dirty && b.index + len bytes < BLOCK) {
		b.buffer[b.index:] = bytes;
		b.size = b.index += len bytes;
	} else if(b.write(bytes, len bytes) < 0)
		return ERROR;
	return len s;
}

Iobuf.write(b: self ref Iobuf, a: array of byte, n: int): int
{
	if(n > len a)
		n = len a;
	if(!b.dirty && startwriting(b) < 0)
		return ERROR;
	for(done := 0; done < n;) {
		part := min(n - done, BLOCK - b.index);
		b.buffer[b.index:] = a[done:done+part];
		b.size = b.index += part;
		done += part;
		if(b.size == BLOCK && drain(b) < 0)
			return ERROR;
	}
	b.dirty = b.size > 0;
	return n;
}

# Leaves the buffer empty and facing outwards.
startwriting(b: ref Iobuf): int
{
	if((b.mode & ACCESS) == OREAD || b.flush() < 0)
		return ERROR;
	loadsys();
	b.lastop = OWRITE;
	b.dirty = 1;
	return 0;
}

# Writes at most a block. If the file refuses it, it is dropped.
drain(b: ref Iobuf): int
{
	loadsys();
	n := min(b.size, BLOCK);
	reposition(b, b.bufpos);
	written := sys->write(b.fd, b.buffer, n);
	discard(b, n);
	b.filpos = b.bufpos;
	b.dirty = b.size > 0;
	if(written != n)
		return ERROR;
	return 0;
}

Iobuf.flush(b: self ref Iobuf): int
{
	if(b.fd == nil)
		return ERROR;
	while(b.dirty)
		if(drain(b) < 0)
			return ERROR;
	restart(b, b.offset());
	return 0;
}

Iobuf.close(b: self ref Iobuf)
{
	b.setfill(nil);
	if(b.fd == nil)
		return;
	b.flush();
	b.fd = nil;
	b.buffer = nil;
	restart(b, b.offset());
}

Iobuf.offset(b: self ref Iobuf): big
{
	return b.bufpos + big b.index;
}

Iobuf.seek(b: self ref Iobuf, n: big, where: int): big
{
	if(b.dirty && b.flush() < 0 || b.fd == nil && filler(b) != nil)
		return big ERROR;
	case where {
	SEEKSTART =>
		;
	SEEKRELA =>
		n += b.offset();
	SEEKEND =>
		if((end := length(b)) < big 0)
			return big ERROR;
		n += end;
	* =>
		return big ERROR;
	}
	last := b.bufpos + big b.size;
	if(n >= b.bufpos && (n < last || n == last && b.fd == nil))
		b.index = int (n - b.bufpos);
	else if(b.fd != nil && reposition(b, n))
		restart(b, n);
	else
		return big ERROR;
	if(b.lastop == NOTHING)
		b.lastop = OREAD;
	return n;
}

length(b: ref Iobuf): big
{
	if(b.fd == nil)
		return b.bufpos + big b.size;
	end := sys->seek(b.fd, big 0, SEEKEND);
	if(end >= big 0)
		b.filpos = end;
	return end;
}

# Moves the file to an offset unless it is there already; says whether it now is.
reposition(b: ref Iobuf, offset: big): int
{
	if(offset != b.filpos && sys->seek(b.fd, offset, SEEKSTART) < big 0)
		return 0;
	b.filpos = offset;
	return 1;
}

restart(b: ref Iobuf, offset: big)
{
	b.bufpos = offset;
	b.index = 0;
	b.size = 0;
}

min(a, b: int): int
{
	if(a < b)
		return a;
	return b;
}
