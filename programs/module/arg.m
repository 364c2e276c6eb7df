# Command-line options in the style of `prog -ab -f file name...`.
Arg: module
{
	PATH: con "/dis/lib/arg.dis";

	init:	fn(argv: list of string);
	progname:	fn(): string;

	opt:	fn(): int;	# the next option letter, or 0 when there are no more
	arg:	fn(): string;	# that option's value, or nil
	earg:	fn(): string;	# the same, but calls usage when there is none
	argv:	fn(): list of string;	# takes what follows the options; a second call gives nil

	setusage:	fn(usage: string);
	usage:	fn();	# prints that message and raises "fail:usage"
};
