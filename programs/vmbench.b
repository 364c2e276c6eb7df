# What the VM's basic services cost, in the manner of lmbench.
# An observation times a batch of operations, so each figure includes one turn of a loop;
# LOOP measures that turn alone.
implement Vmbench;

include "sys.m";
	sys: Sys;
include "draw.m";
include "arg.m";
include "bench.m";
	bench: Bench;
include "sample.m";
	samples: Samples;
	Sample: import samples;

Vmbench: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
	nothing: fn();
};

# This program again, seen as another module.
Callee: module
{
	nothing: fn();
};

USAGE: con "vmbench [-s] [-o] [TEST...]\n" +
	"  -s  print a summary: count, mean, minimum, maximum, deviation (the default)\n" +
	"  -o  print every observation\n" +
	"The tests are ";

NOBS: con 11;
K: con 1024;
FILE: con ".";	# a real file that is there wherever this runs
CACHELINE: con 16;	# in ints

# A batch does n operations and returns the nanoseconds they took, without its setting up.
# Size is whatever the test varies.
Batch: type ref fn(n, size: int): big;

sflag, oflag: int;
maze: array of int;

TESTS: con "LOOP CALL MCALL BUILTIN OPEN STAT SPAWN SWITCH PIPELAT PIPEBW COPY MEMLAT";

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	samples = load Samples Samples->PATH;
	for(tests := options(argv); tests != nil; tests = tl tests)
		run(hd tests);
}

run(test: string)
{
	case test {
	"LOOP" =>	latency(test, loop, 40000, 0);
	"CALL" =>	latency(test, call, 40000, 0);
	"MCALL" =>	latency(test, modulecall, 40000, 0);
	"BUILTIN" =>	latency(test, builtincall, 20000, 0);
	"OPEN" =>	latency(test, openclose, 500, 0);
	"STAT" =>	latency(test, stat, 500, 0);
	"SPAWN" =>	latency(test, spawning, 4000, 0);
	"SWITCH" =>
		for(threads := list of {2, 8, 16}; threads != nil; threads = tl threads)
			latency("SWITCH/T=" + string hd threads, switching, 16000, hd threads);
	"PIPELAT" =>	latency("PIPELAT/B=1", pipelatency, 1000, 1);
	"PIPEBW" =>	bandwidth("PIPEBW/B=" + string (8*K), pipebandwidth, 500, 8*K);
	"COPY" =>
		for(bytes := 4*K; bytes <= 4*K*K; bytes *= 32)
			bandwidth("COPY/B=" + string bytes, copy, 16*K*K / bytes, bytes);
	"MEMLAT" =>
		for(bytes := 4*K; bytes <= 64*K*K; bytes *= 4)
			latency("MEMLAT/B=" + string bytes, chase, 20000, bytes);
		maze = nil;
	}
}

latency(name: string, batch: Batch, n, size: int)
{
	s := Sample.new(NOBS);
	s.per = n;
	batch(n, size);	# to warm up
	for(i := 0; i < NOBS; i++)
		s.add(batch(n, size));
	report(s, name, "Time:ns");
}

bandwidth(name: string, batch: Batch, n, bytes: int)
{
	s := Sample.new(NOBS);
	batch(n, bytes);
	for(i := 0; i < NOBS; i++)
		s.add(big n * big bytes * big 1000 / (batch(n, bytes) + big 1));
	report(s, name, "Rate:MB/s");
}

report(s: ref Sample, name, quantity: string)
{
	if(sflag)
		sys->print("%s", s.summary(name, quantity));
	if(oflag)
		sys->print("%s", s.series(name, quantity));
}

nothing()
{
}

loop(n, nil: int): big
{
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		;
	return bench->nanosec() - start;
}

call(n, nil: int): big
{
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		nothing();
	return bench->nanosec() - start;
}

modulecall(n, nil: int): big
{
	callee := load Callee SELF;
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		callee->nothing();
	return bench->nanosec() - start;
}

# The collector is already enabled, so this built-in has nothing to do.
builtincall(n, nil: int): big
{
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		bench->enablegc();
	return bench->nanosec() - start;
}

# Dropping the FD closes the file.
openclose(n, nil: int): big
{
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		if(sys->open(FILE, Sys->OREAD) == nil)
			fail("open " + FILE);
	return bench->nanosec() - start;
}

stat(n, nil: int): big
{
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		if(sys->stat(FILE).t0 < 0)
			fail("stat " + FILE);
	return bench->nanosec() - start;
}

# A thread's whole life: it starts, says so and ends.
spawning(n, nil: int): big
{
	started := chan of int;
	start := bench->nanosec();
	for(i := 0; i < n; i++) {
		spawn announce(started);
		<-started;
	}
	return bench->nanosec() - start;
}

announce(c: chan of int)
{
	c <-= 1;
}

# A token goes round a ring of threads, this one among them. An operation is one hop.
switching(n, threads: int): big
{
	laps := n / threads;
	first := last := chan of int;
	for(i := 1; i < threads; i++) {
		next := chan of int;
		spawn relay(last, next, laps);
		last = next;
	}
	start := bench->nanosec();
	for(i = 0; i < laps; i++) {
		first <-= i;
		<-last;
	}
	return bench->nanosec() - start;
}

relay(from, onward: chan of int, laps: int)
{
	for(i := 0; i < laps; i++)
		onward <-= <-from;
}

# An operation is a round trip.
pipelatency(n, bytes: int): big
{
	(near, far) := pipe();
	spawn echo(far, n, bytes);
	buf := array[bytes] of {* => byte 0};
	start := bench->nanosec();
	for(i := 0; i < n; i++) {
		sys->write(near, buf, bytes);
		receive(near, buf);
	}
	return bench->nanosec() - start;
}

echo(fd: ref Sys->FD, n, bytes: int)
{
	buf := array[bytes] of byte;
	for(i := 0; i < n; i++) {
		receive(fd, buf);
		sys->write(fd, buf, bytes);
	}
}

pipebandwidth(n, bytes: int): big
{
	(near, far) := pipe();
	buf := array[bytes] of byte;
	start := bench->nanosec();
	spawn pour(far, n, bytes);
	for(i := 0; i < n; i++)
		receive(near, buf);
	return bench->nanosec() - start;
}

pour(fd: ref Sys->FD, n, bytes: int)
{
	buf := array[bytes] of {* => byte 1};
	for(i := 0; i < n; i++)
		sys->write(fd, buf, bytes);
}

pipe(): (ref Sys->FD, ref Sys->FD)
{
	ends := array[2] of ref Sys->FD;
	if(sys->pipe(ends) < 0)
		fail("make a pipe");
	return (ends[0], ends[1]);
}

receive(fd: ref Sys->FD, buf: array of byte)
{
	if(sys->readn(fd, buf, len buf) != len buf)
		fail("read a pipe");
}

copy(n, bytes: int): big
{
	source := array[bytes] of byte;
	target := array[bytes] of byte;
	# Until it is written, fresh memory may be one shared page of zeros.
	for(i := 0; i < bytes; i += K)
		source[i] = target[i] = byte 1;
	start := bench->nanosec();
	for(i = 0; i < n; i++)
		target[0:] = source;
	return bench->nanosec() - start;
}

# Each load gives the place of the next, so none can start early. A batch carries on
# from where the last one stopped, which maze[1] remembers, or it would find its path cached.
chase(n, bytes: int): big
{
	if(len maze != bytes/4)
		maze = newmaze(bytes/4);
	next := maze;
	at := next[1];
	start := bench->nanosec();
	for(i := 0; i < n; i++)
		at = next[at];
	elapsed := bench->nanosec() - start;
	next[1] = at;
	return elapsed;
}

# One cycle through every cache line, in an order that no prefetcher guesses: modulo a
# power of two, this generator gives each number once before it repeats.
newmaze(ints: int): array of int
{
	next := array[ints] of int;
	lines := ints / CACHELINE;
	for(i := 0; i < lines; i++)
		next[i*CACHELINE] = ((i*1664525 + 1013904223) & (lines - 1)) * CACHELINE;
	next[1] = 0;
	return next;
}

fail(what: string)
{
	sys->fprint(sys->fildes(2), "vmbench: cannot %s: %r\n", what);
	raise "fail:error";
}

# Sets the flags and returns the tests to run: all of them, unless some are named.
options(argv: list of string): list of string
{
	arg := load Arg Arg->PATH;
	arg->init(argv);
	arg->setusage(USAGE + TESTS);
	while((c := arg->opt()) != 0)
		case c {
		's' =>	sflag = 1;
		'o' =>	oflag = 1;
		* =>	arg->usage();
		}
	if(!oflag)
		sflag = 1;

	(nil, known) := sys->tokenize(TESTS, " ");
	names := arg->argv();
	if(names == nil)
		return known;
	for(l := names; l != nil; l = tl l) {
		for(k := known; k != nil && hd k != hd l; k = tl k)
			;
		if(k == nil) {
			sys->fprint(sys->fildes(2), "vmbench: no test is called %s\n", hd l);
			arg->usage();
		}
	}
	return names;
}
