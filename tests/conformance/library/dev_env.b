# Variables under /env are files, shared by threads until pctl parts them.
implement DevEnv;

include "sys.m";
	sys: Sys;
include "draw.m";

DevEnv: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

Name: con "/env/dev_env_colour";

show(who: string)
{
	buf := array[20] of byte;
	fd := sys->open(Name, Sys->OREAD);
	if(fd == nil)
		sys->print("%s: unset\n", who);
	else
		sys->print("%s: %s, length %bd\n", who, string buf[0:sys->read(fd, buf, len buf)], sys->fstat(fd).t1.length);
}

set(value: string)
{
	sys->fprint(sys->create(Name, Sys->OWRITE, 8r600), "%s", value);
}

child(who: string, flags: int, done: chan of int)
{
	sys->pctl(flags, nil);
	show(who);
	set(who);
	done <-= 0;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	show("at first");
	set("ultramarine");
	done := chan of int;
	for(l := list of {("forked", Sys->FORKENV), ("new", Sys->NEWENV), ("sharing", 0)}; l != nil; l = tl l){
		spawn child((hd l).t0, (hd l).t1, done);
		<-done;
		show("parent");
	}
	sys->print("remove %d\n", sys->remove(Name));
	show("at last");
}
