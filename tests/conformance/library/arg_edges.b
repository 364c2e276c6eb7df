# Arg: empty words, no words, and calls after the options have ended.
implement ArgEdges;

include "sys.m";
	sys: Sys;
include "draw.m";
include "arg.m";
	arg: Arg;

ArgEdges: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

parse(words: list of string)
{
	arg->init(words);
	sys->print("[%s]", arg->progname());
	{
		while((c := arg->opt()) != 0){
			sys->print(" %c", c);
			if(c == 'f')
				sys->print("=[%s]", arg->arg());
			if(c == 'e')
				sys->print("=[%s]", arg->earg());
		}
		sys->print(" again %d", arg->opt());
		sys->print(" arg [%s]", arg->arg());
		sys->print(" left %d", len arg->argv());
		sys->print(" then %d\n", len arg->argv());
	} exception e {
	"fail:*" =>
		sys->print(" %s\n", e);
	}
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	arg = load Arg Arg->PATH;
	sys->dup(1, 2);	# complaints are part of the output
	parse(nil);
	parse(list of {"p", "", "-a"});
	parse(list of {"p", "-f", "", "x"});
	parse(list of {"p", "-e", "", "x"});
	parse(list of {"p", "-ab", "-c", "x", "y"});
	parse(list of {"p", "--", "-a", "x"});
	parse(list of {"p", "-a-", "x"});
	parse(list of {"p", "--x", "x"});
	parse(list of {"p", "-", "x"});
	parse(list of {"p", "-e"});
}
