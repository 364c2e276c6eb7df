# The benchmarks of "Reliable Benchmarking with Limbo on Inferno" (Bates, 2000).
# With no arguments this is the paper's run: BASE, the time it takes to time nothing.
implement Benchmarks;

include "sys.m";
	sys: Sys;
include "draw.m";
include "arg.m";
include "bench.m";
	bench: Bench;
include "bufio.m";
	bufio: Bufio;
	Iobuf: import bufio;
include "sample.m";
	samples: Samples;
	Sample: import samples;

Benchmarks: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

USAGE: con "bench [-s] [-o] [-n] [TEST...]\n" +
	"  -s       print a summary: count, mean, minimum, maximum, deviation (the default)\n" +
	"  -o       print every observation\n" +
	"  -n       time in nanoseconds, not microseconds\n" +
	"  BASE     two reads of /dev/busec, back to back (the default)\n" +
	"  BUILTIN  the same through bench->microsec()\n" +
	"  NOGC     that, with the cycle collector held off\n" +
	"  SLEEP    sys->sleep(0), less the base\n" +
	"  GC       the cycle collector's pauses\n" +
	"  ALL      each of these";

NREP: con 100;
NOBS: con NREP*10;

sflag, oflag, nflag: int;
iob: ref Iobuf;
tsfd: ref Sys->FD;
base: big;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	bufio = load Bufio Bufio->PATH;
	samples = load Samples Samples->PATH;
	iob = bufio->fopen(sys->fildes(1), Bufio->OWRITE);
	for(tests := options(argv); tests != nil; tests = tl tests)
		(hd tests)();
}

# BASE: two timestamps with nothing between them.
basetest()
{
	t0, t1: big;

	treset();
	s := Sample.new(NREP*10);
	for(i:=0; i<NREP*10; i++) {
		t0 = tstamp();
		t1 = tstamp();
		s.add(t1-t0);
	}
	(nil, nil, base, nil, nil) = s.stat();
	if(nflag) {
		report("BASE", s);
		return;
	}
	if(sflag)
		iob.puts("BASE:summary:Sample:n:Time:us " + s.str() + "\n");
	if(oflag)
		iob.puts(s.series("BASE", "Time:us"));
	iob.flush();
}

# return timestamp in microseconds, or nanoseconds with -n
tstamp(): big
{
	buf := array[128] of byte;
	n := sys->read(tsfd, buf, len buf);
	if(n < 0)
		return big 0;

	return big string buf[0:n];
}

# Writing anything to the clock sets it to zero.
treset()
{
	clock := "/dev/busec";
	if(nflag)
		clock = "/dev/bnsec";
	tsfd = sys->open(clock, Sys->ORDWR);
	if(tsfd == nil || sys->fprint(tsfd, "0") < 0) {
		sys->fprint(sys->fildes(2), "bench: cannot reset %s: %r\n", clock);
		raise "fail:clock";
	}
}

# The same timestamp from a built-in function: no file, no buffer, no text.
xstamp(): big
{
	if(nflag)
		return bench->nanosec();
	return bench->microsec();
}

builtinbase(): ref Sample
{
	s := Sample.new(NOBS);
	for(i := 0; i < NOBS; i++) {
		start := xstamp();
		s.add(xstamp() - start);
	}
	return s;
}

builtintest()
{
	report("BUILTIN", builtinbase());
}

nogctest()
{
	bench->disablegc();
	s := builtinbase();
	bench->enablegc();
	report("NOGC", s);
}

# SLEEP: giving up the processor, less the least that the timestamps cost.
sleeptest()
{
	(nil, nil, least, nil, nil) := builtinbase().stat();
	s := Sample.new(NOBS);
	for(i := 0; i < NOBS; i++) {
		start := xstamp();
		sys->sleep(0);
		s.add(xstamp() - start - least);
	}
	report("SLEEP", s);
}

# Counting references never frees a ring, so only the cycle collector can.
Ring: adt
{
	next: cyclic ref Ring;
	ballast: array of byte;
};

NPAUSE: con 20;
RINGBYTES: con 1024;
NRING: con 16384;	# enough garbage that the collector has to run

# GC: a program cannot see the collector, only that one step took far longer than
# the others. Each observation is the longest step while making NRING rings.
gctest()
{
	s := Sample.new(NPAUSE);
	for(i := 0; i < NPAUSE; i++) {
		longest := big 0;
		before := xstamp();
		for(j := 0; j < NRING; j++) {
			ring := ref Ring(nil, array[RINGBYTES] of byte);
			ring.next = ring;
			after := xstamp();
			if(after - before > longest)
				longest = after - before;
			before = after;
		}
		s.add(longest);
	}
	report("GC", s);
}

report(name: string, s: ref Sample)
{
	quantity := "Time:us";
	if(nflag)
		quantity = "Time:ns";
	if(sflag != 0)
		sys->print("%s", s.summary(name, quantity));
	if(oflag != 0)
		sys->print("%s", s.series(name, quantity));
}

# Sets the flags and returns the tests to run, so that a mistake is found before any starts.
options(argv: list of string): list of ref fn()
{
	arg := load Arg Arg->PATH;
	arg->init(argv);
	arg->setusage(USAGE);
	while((c := arg->opt()) != 0)
		case c {
		's' =>	sflag = 1;
		'o' =>	oflag = 1;
		'n' =>	nflag = 1;
		* =>	arg->usage();
		}
	if(!oflag)
		sflag = 1;
	names := arg->argv();
	if(names == nil)
		names = "BASE" :: nil;
	return named(arg, names);
}

named(arg: Arg, names: list of string): list of ref fn()
{
	if(names == nil)
		return nil;
	rest := named(arg, tl names);
	case hd names {
	"BASE" or "base" =>	return basetest :: rest;
	"BUILTIN" or "builtin" =>	return builtintest :: rest;
	"NOGC" or "nogc" =>	return nogctest :: rest;
	"SLEEP" or "sleep" =>	return sleeptest :: rest;
	"GC" or "gc" =>	return gctest :: rest;
	"ALL" or "all" =>	return basetest :: builtintest :: nogctest :: sleeptest :: gctest :: rest;
	}
	sys->fprint(sys->fildes(2), "bench: no test is called %s\n", hd names);
	arg->usage();
	return nil;
}
