# Searching, splitting, quoting and reading numbers.
String: module
{
	PATH: con "/dis/lib/string.dis";

	# A class cl lists characters and ranges, as in "a-z_"; a leading ^ negates it.
	in:	fn(c: int, cl: string): int;
	take:	fn(s, cl: string): string;	# the longest prefix within cl
	drop:	fn(s, cl: string): string;	# what follows that prefix
	splitl:	fn(s, cl: string): (string, string);	# before the first member, or (s, "")
	splitr:	fn(s, cl: string): (string, string);	# after the last member, or ("", s)

	prefix:	fn(pre, s: string): int;
	splitstrl:	fn(s, t: string): (string, string);	# before the first t, or (s, "")
	splitstrr:	fn(s, t: string): (string, string);	# after the last t, or ("", s)

	# Only ASCII letters change.
	tolower:	fn(s: string): string;
	toupper:	fn(s: string): string;

	# The number that s starts with, and the rest of s. Base 0 takes the base from s, as in 16rff.
	toint:	fn(s: string, base: int): (int, string);
	tobig:	fn(s: string, base: int): (big, string);
	toreal:	fn(s: string, base: int): (real, string);

	append:	fn(s: string, l: list of string): list of string;

	# Words to a line with the shell's single quotes, and back. Members of cl force quotes too.
	quoted:	fn(argv: list of string): string;
	quotedc:	fn(argv: list of string, cl: string): string;
	unquoted:	fn(args: string): list of string;
};
