# Every thread, the main one too, waits on a channel that nobody will use. A good implementation
# prints "waiting", then stops at once with a clear deadlock message and a failing status.
implement Deadlock;

include "sys.m";
	sys: Sys;
include "draw.m";

Deadlock: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

partner(take, give: chan of int)
{
	give <-= <-take;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	a := chan of int;
	b := chan of int;
	done := chan of int;
	spawn partner(a, b);
	spawn partner(b, a);
	sys->print("waiting\n");
	<-done;
	sys->print("not reached\n");
}

# status: 1
# stderr: deadlock
# stderr: thread 1:
# stderr: init at deadlock.b:28
# stderr: thread 2:
# stderr: thread 3:
# stderr: partner at deadlock.b:16
