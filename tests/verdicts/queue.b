# No line of the loop changes or runs more often, but one walks a longer list.
implement Queue;

include "draw.m";

Queue: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

EXTRA: con 0;

init(nil: ref Draw->Context, nil: list of string)
{
	backlog: list of int;
	for(i := 0; i < 50 + EXTRA; i++)
		backlog = i :: backlog;
	jobs := chan of int;
	spawn produce(jobs);
	waiting := 0;
	while((job := <-jobs) >= 0)
		if(job % 64 == 0)
			waiting += len backlog;	# SLOWED
}

produce(jobs: chan of int)
{
	for(job := 0; job < 300000; job++)
		jobs <-= job;
	jobs <-= -1;
}
