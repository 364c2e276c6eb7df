# Lists: empty and single lists, the order of calls, and the faults.
implement ListsEdges;

include "sys.m";
	sys: Sys;
include "draw.m";
include "lists.m";
	lists: Lists;

ListsEdges: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

show(what: string, l: list of string)
{
	sys->print("%s:", what);
	for(; l != nil; l = tl l)
		sys->print(" %s", hd l);
	sys->print("\n");
}

noisy(s: string): int
{
	sys->print("(%s)", s);
	return s != "b";
}

loud(s: string): string
{
	noisy(s);
	return s + "!";
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	lists = load Lists Lists->PATH;
	none: list of string;
	abc := list of {"a", "b", "c"};
	show("reverse", lists->reverse(none));
	show("concat", lists->concat(none, abc));
	show("concat", lists->concat(abc, none));
	show("combine", lists->combine(abc, list of {"x", "y"}));
	show("combine", lists->combine(list of {"x", "y"}, abc));
	show("combine", lists->combine(abc, none));
	show("combine", lists->combine(none, abc));
	show("map", lists->map(loud, abc));
	show("map", lists->map(loud, none));
	show("filter", lists->filter(noisy, abc));
	show("partition", lists->partition(noisy, abc).t1);
	sys->print("allsat %d\n", lists->allsat(noisy, abc));
	sys->print("anysat %d\n", lists->anysat(noisy, abc));
	sys->print("last %s\n", lists->last("only" :: nil));
	sys->print("pairs %d\n", len lists->pair(none, none));
	{
		lists->last(none);
	} exception {
	"*" =>
		sys->print("last of nothing faults\n");
	}
	{
		lists->pair(abc, tl abc);
	} exception {
	"*" =>
		sys->print("a longer first list faults\n");
	}
	{
		lists->pair(tl abc, abc);
	} exception {
	"*" =>
		sys->print("a longer second list faults\n");
	}
}
