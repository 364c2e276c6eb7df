# One spawned thread faults and another raises; neither is caught. A good implementation reports
# both on standard error, ends only those threads, and finishes with the expected output.
implement ThreadFault;

include "sys.m";
	sys: Sys;
include "draw.m";

ThreadFault: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

worker(id: int, started, results: chan of int)
{
	table := array[] of {100, 200, 300};
	started <-= id;
	if(id == 1)
		raise "worker gave up";
	results <-= table[id];
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	started := chan of int;
	results := chan of int;
	for(id := 0; id < 4; id++){
		spawn worker(id, started, results);
		sys->print("started %d\n", <-started);
	}
	sys->sleep(100);
	sum := <-results;
	sum += <-results;
	sys->print("the two sound workers gave %d\n", sum);
}

# stderr: thread_fault.b:19: uncaught exception: worker gave up
# stderr: thread_fault.b:20: uncaught exception: array bounds error
