# Sys pctl: FORKFD and NEWFD give a thread its own descriptors, and FORKNS its own directory.
implement PctlDescriptors;

include "sys.m";
	sys: Sys;
include "draw.m";

PctlDescriptors: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

Top: con "pctl_descriptors.tmp";

forked(sink: int, done: chan of int)
{
	sys->pctl(Sys->FORKFD, nil);
	sys->dup(sink, 1);
	sys->print("redirected");
	done <-= 0;
}

fresh(kept, lost: int, done: chan of int)
{
	sys->pctl(Sys->NEWFD, 1 :: kept :: nil);
	sys->print("kept %d lost %d\n", sys->fildes(kept) != nil, sys->fildes(lost) == nil);
	done <-= 0;
}

mover(flags: int, done: chan of int)
{
	sys->pctl(flags, nil);
	done <-= sys->chdir(Top);
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	done := chan of int;
	p := array[2] of ref Sys->FD;
	sys->pipe(p);
	spawn forked(p[0].fd, done);
	<-done;
	buf := array[40] of byte;
	sys->print("the pipe got [%s]\n", string buf[0:sys->read(p[1], buf, len buf)]);
	spawn fresh(p[0].fd, p[1].fd, done);
	<-done;
	sys->print("still open here %d\n", sys->fildes(p[1].fd) != nil);

	sys->create(Top, Sys->OREAD, Sys->DMDIR|8r755);
	spawn mover(Sys->FORKNS, done);
	<-done;
	sys->print("moved by a forked thread %d\n", sys->stat(Top).t0 < 0);
	spawn mover(0, done);
	<-done;
	sys->print("moved by a sharing thread %d\n", sys->stat(Top).t0 < 0);
	sys->chdir("..");
	sys->print("remove %d\n", sys->remove(Top));
}
