# Channel throughput: senders share out N messages, receivers take them from one channel.
implement Chantest;

include "sys.m";
	sys: Sys;
include "draw.m";
include "arg.m";
include "bench.m";
	bench: Bench;
include "sample.m";
	samples: Samples;
	Sample: import samples;

Chantest: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

USAGE: con "chantest [-s] [-o] [-O slots] [-M senders] [-R receivers] [-N messages] [-r runs]\n" +
	"  -s      print a summary: count, mean, minimum, maximum, deviation (the default)\n" +
	"  -o      print every run's rate\n" +
	"  -O      slots in the channel's buffer (0)\n" +
	"  -M, -T  sending threads (1)\n" +
	"  -R      receiving threads (1)\n" +
	"  -N      messages in a run, from all senders together (100000)\n" +
	"  -r      runs (10)";

STOP: con -1;	# messages are numbered from 0

sflag, oflag: int;
slots := 0;
senders := 1;
receivers := 1;
messages := 100000;
runs := 10;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;
	samples = load Samples Samples->PATH;
	options(argv);

	rates := Sample.new(runs);
	for(i := 0; i < runs; i++) {
		arrivals := array[messages] of {* => byte 0};
		nanoseconds := run(arrivals);
		check(arrivals);
		rates.add(big messages * big 1000000000 / nanoseconds);
	}
	name := sys->sprint("CHAN/O=%d/M=%d/R=%d/N=%d", slots, senders, receivers, messages);
	if(sflag)
		sys->print("%s", rates.summary(name, "Rate:msg/s"));
	if(oflag)
		sys->print("%s", rates.series(name, "Rate:msg/s"));
}

# Passes every message and returns the time that took, which is never zero.
run(arrivals: array of byte): big
{
	c := chan[slots] of int;
	done := chan of int;
	start := bench->nanosec();
	for(i := 0; i < receivers; i++)
		spawn receiver(c, arrivals, done);
	for(i = 0; i < senders; i++)
		spawn sender(c, i, done);
	for(i = 0; i < senders; i++)
		<-done;
	for(i = 0; i < receivers; i++) {
		c <-= STOP;
		<-done;
	}
	return bench->nanosec() - start + big 1;
}

sender(c: chan of int, first: int, done: chan of int)
{
	for(m := first; m < messages; m += senders)
		c <-= m;
	done <-= 1;
}

receiver(c: chan of int, arrivals: array of byte, done: chan of int)
{
	while((m := <-c) != STOP)
		arrivals[m]++;
	done <-= 1;
}

check(arrivals: array of byte)
{
	for(m := 0; m < len arrivals; m++)
		if(arrivals[m] != byte 1) {
			sys->fprint(sys->fildes(2), "chantest: message %d arrived %d times\n", m, int arrivals[m]);
			raise "fail:delivery";
		}
}

options(argv: list of string)
{
	arg := load Arg Arg->PATH;
	arg->init(argv);
	arg->setusage(USAGE);
	while((c := arg->opt()) != 0)
		case c {
		's' =>	sflag = 1;
		'o' =>	oflag = 1;
		'O' =>	slots = number(arg, c, 0);
		'M' or 'T' =>	senders = number(arg, c, 1);
		'R' =>	receivers = number(arg, c, 1);
		'N' =>	messages = number(arg, c, 1);
		'r' =>	runs = number(arg, c, 1);
		* =>	arg->usage();
		}
	if(arg->argv() != nil)
		arg->usage();
	if(!oflag)
		sflag = 1;
}

MOST: con 1000000000;	# so that the sum of two of them is still an int

number(arg: Arg, option, least: int): int
{
	word := arg->earg();
	for(i := 0; i < len word && word[i] >= '0' && word[i] <= '9'; i++)
		;
	if(i == 0 || i < len word || real word < real least || real word > real MOST) {
		sys->fprint(sys->fildes(2), "chantest: -%c needs a whole number from %d to %d, not %q\n",
			option, least, MOST, word);
		raise "fail:usage";
	}
	return int word;
}
