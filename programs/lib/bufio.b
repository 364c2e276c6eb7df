implement Bufio;

# A buffer faces one way at a time. Reading, buffer[index:size] is the input still
# to come. Writing, dirty is set, buffer[0:index] is the output and size is 0. So each
# direction's quick test fails in the other, and only the slow paths turn a buffer round.

include "sys.m";
	sys: Sys;
include "bufio.m";

BLOCK: con Sys->ATOMICIO;	# bytes in one read or write of the file
KEPT: con Sys->UTFmax;	# old bytes that survive a refill, for ungetc
NOTHING: con -1;	# lastop after a read that met the end, which cannot be undone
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
	mode &= OWRITE | ORDWR;
	return ref Iobuf(fd, array[BLOCK + 2*KEPT] of byte, 0, 0, 0, at, at, OREAD, mode);
}

sopen(input: string): ref Iobuf
{
	return aopen(array of byte input);
}

aopen(input: array of byte): ref Iobuf
{
	loadsys();
	return ref Iobuf(nil, input, 0, len input, 0, big 0, big len input, OREAD, OREAD);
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
		if((status := refill(b)) < 0) {
			b.index = b.size;
			return status;
		}
	}
}

Iobuf.gets(b: self ref Iobuf, sep: int): string
{
	if(sep < 0 || sep >= ONEBYTE)
		return getuntil(b, sep);
	stop := byte sep;
	line := "";
	while(b.index < b.size || refill(b) > 0) {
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

		# The line goes on. Leave the last character to getc: it may be cut short.
		b.index = laststart(buffer, start, end);
		line += string buffer[start:b.index];
		if((c := b.getc()) < 0)
			break;
		line[len line] = c;
	}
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
	if(b.mode == OWRITE)
		return ERROR;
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
	if(b.mode == OWRITE || b.lastop != OREAD)
		return ERROR;
	if(b.index > 0)
		b.index--;
	return 1;
}

Iobuf.ungetc(b: self ref Iobuf): int
{
	end := b.index;
	if(b.ungetb() < 0)
		return ERROR;
	if(end > 0 && int b.buffer[b.index] >= ONEBYTE) {
		# A stray byte was read alone, so it goes back alone.
		start := laststart(b.buffer, 0, end);
		(nil, width, nil) := sys->byte2char(b.buffer[start:end], 0);
		if(start + width == end)
			b.index = start;
	}
	return 1;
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
	if(b.mode == OWRITE || b.dirty && drain(b) < 0)
		return ERROR;
	n: int;
	if(b.fd == nil)
		n = callfiller(b);
	else
		n = readblock(b);
	b.lastop = OREAD;
	if(n < 0)
		b.lastop = NOTHING;
	return n;
}

readblock(b: ref Iobuf): int
{
	discard(b, b.index - KEPT);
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

# Drops the first n bytes of input, which have been read, to make room.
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

callfiller(b: ref Iobuf): int
{
	for(l := fillers; l != nil; l = tl l) {
		(owner, filler) := hd l;
		if(owner == b) {
			discard(b, b.index);
			before := b.size;
			if(filler->fill(b) > 0 && b.size > before)
				return b.size - before;
		}
	}
	return EOF;
}

Iobuf.putb(b: self ref Iobuf, c: byte): int
{
	if((!b.dirty || b.index >= BLOCK) && makeroom(b) < 0)
		return ERROR;
	b.buffer[b.index++] = c;
	return 0;
}

Iobuf.putc(b: self ref Iobuf, c: int): int
{
	if((!b.dirty || b.index >= BLOCK) && makeroom(b) < 0)
		return ERROR;
	if(c < ONEBYTE)
		b.buffer[b.index++] = byte c;
	else
		b.index += sys->char2byte(c, b.buffer, b.index);	# the buffer has room past BLOCK
	return 0;
}

Iobuf.puts(b: self ref Iobuf, s: string): int
{
	bytes := array of byte s;
	if(b.dirty && b.index + len bytes <= BLOCK) {
		b.buffer[b.index:] = bytes;
		b.index += len bytes;
	} else if(b.write(bytes, len bytes) < 0)
		return ERROR;
	return len s;
}

Iobuf.write(b: self ref Iobuf, a: array of byte, n: int): int
{
	if(b.mode == OREAD)
		return ERROR;
	if(n > len a)
		n = len a;
	done := 0;
	while(done < n) {
		if((!b.dirty || b.index >= BLOCK) && makeroom(b) < 0)
			return ERROR;
		part := min(n - done, BLOCK - b.index);
		b.buffer[b.index:] = a[done:done+part];
		b.index += part;
		done += part;
	}
	return done;
}

# Leaves the buffer empty and facing outwards.
makeroom(b: ref Iobuf): int
{
	if(b.mode == OREAD || b.fd == nil || b.flush() < 0)
		return ERROR;
	loadsys();
	b.lastop = OWRITE;
	b.dirty = 1;
	return 0;
}

drain(b: ref Iobuf): int
{
	loadsys();
	reposition(b, b.bufpos);
	if(sys->write(b.fd, b.buffer, b.index) != b.index)
		return ERROR;
	b.dirty = 0;
	b.filpos = b.bufpos + big b.index;
	restart(b, b.filpos);
	return 0;
}

Iobuf.flush(b: self ref Iobuf): int
{
	if(b.fd == nil)
		return ERROR;
	if(b.dirty)
		return drain(b);
	restart(b, b.offset());
	return 0;
}

Iobuf.close(b: self ref Iobuf)
{
	if(b.dirty)
		drain(b);
	b.setfill(nil);
	b.fd = nil;
	b.buffer = nil;
	b.dirty = 0;
	restart(b, b.offset());
}

Iobuf.offset(b: self ref Iobuf): big
{
	return b.bufpos + big b.index;
}

Iobuf.seek(b: self ref Iobuf, n: big, where: int): big
{
	if(b.dirty && drain(b) < 0)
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
	if(n >= b.bufpos && n <= b.bufpos + big b.size)
		b.index = int (n - b.bufpos);
	else if(b.fd != nil && reposition(b, n))
		restart(b, n);
	else
		return big ERROR;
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
