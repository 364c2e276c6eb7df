# The clock devices, Bench, and the other small files under /dev.
implement DevClocks;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";

DevClocks: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

number(fd: ref Sys->FD): big
{
	buf := array[32] of byte;
	return big string buf[0:sys->read(fd, buf, len buf)];
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bench := load Bench Bench->PATH;
	micro := sys->open("/dev/busec", Sys->ORDWR);
	nano := sys->open("/dev/bnsec", Sys->OREAD);
	sys->print("reset %d\n", sys->write(micro, array[1] of byte, 1));
	sys->sleep(2);
	a := number(micro);
	b := number(nano);
	c := bench->nanosec();
	d := bench->microsec();
	e := number(micro);
	sys->print("the sleep shows %d\n", a >= big 2000);
	sys->print("one stopwatch %d\n", a * big 1000 <= b && b <= c && c / big 1000 <= d && d <= e);
	sys->print("after 2020 %d\n", number(sys->open("/dev/time", Sys->OREAD)) > big 1577836800000000);

	null := sys->open("/dev/null", Sys->ORDWR);
	sys->print("null takes %d", sys->fprint(null, "gone"));
	sys->print(" and gives %d\n", sys->read(null, array[1] of byte, 1));
	sys->fprint(sys->open("/dev/cons", Sys->OWRITE), "through /dev/cons\n");
	sys->fprint(sys->open("/fd/1", Sys->OWRITE), "through /fd/1\n");
	n := sys->fprint(sys->open("/dev/kpctl", Sys->OWRITE), "faster");
	sys->print("kpctl %d: %r\n", n);
}
