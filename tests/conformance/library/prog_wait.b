# Reading /prog/N/wait gives one report for each child, with the exception that ended it.
implement ProgWait;

include "sys.m";
	sys: Sys;
include "draw.m";

ProgWait: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

child(how: string, ids: chan of int)
{
	ids <-= sys->pctl(0, nil);
	case how {
	"raises" =>
		raise "fail:on purpose";
	"is killed" =>
		<-chan of int;
	}
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	wait := sys->open(sys->sprint("#p/%d/wait", sys->pctl(0, nil)), Sys->OREAD);
	ids := chan of int;
	buf := array[Sys->WAITLEN] of byte;
	for(l := list of {"returns", "raises", "is killed"}; l != nil; l = tl l){
		spawn child(hd l, ids);
		pid := <-ids;
		if(hd l == "is killed")
			sys->fprint(sys->open(sys->sprint("#p/%d/ctl", pid), Sys->OWRITE), "kill");
		report := string buf[0:sys->read(wait, buf, len buf)];
		for(i := 0; report[i] != ':'; i++)
			;
		sys->print("%s: its id %d, status [%s]\n", hd l, int report == pid, report[i+1:]);
	}
}
