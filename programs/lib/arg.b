implement Arg;

include "sys.m";
include "arg.m";

program: string;
message: string;
hasmessage := 0;	# setusage has been called, if only with nil
words: list of string;	# the arguments not yet looked at
letters: string;	# what is left of the current group of options

init(argv: list of string)
{
	program = nil;
	letters = nil;
	words = nil;
	if(argv != nil) {
		program = hd argv;
		words = tl argv;
	}
}

progname(): string
{
	return program;
}

opt(): int
{
	if(letters == nil) {
		if(words == nil || len hd words < 2 || (hd words)[0] != '-')
			return 0;
		word := hd words;
		words = tl words;
		if(word == "--")
			return 0;
		letters = word[1:];
	}
	c := letters[0];
	letters = letters[1:];
	return c;
}

arg(): string
{
	value := letters;
	letters = nil;
	if(value == nil && words != nil) {
		value = hd words;
		words = tl words;
	}
	return value;
}

earg(): string
{
	if(letters == nil && words == nil)
		usage();
	return arg();
}

argv(): list of string
{
	rest := words;
	words = nil;
	return rest;
}

setusage(usage: string)
{
	message = usage;
	hasmessage = 1;
}

usage()
{
	if(!hasmessage)
		complain(program + ": argument expected");
	else if(message != nil)
		complain("usage: " + message);
	raise "fail:usage";
}

complain(text: string)
{
	sys := load Sys Sys->PATH;
	sys->fprint(sys->fildes(2), "%s\n", text);
}
