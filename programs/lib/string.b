implement String;

include "string.m";

MAXBASE: con 36;
INFINITY: con 1e400;
NAN: con 0.0 / 0.0;

in(c: int, cl: string): int
{
	negated := cl != nil && cl[0] == '^';
	n := len cl;
	for(i := negated; i < n; i++) {
		low := high := cl[i];
		if(low == '-' && i > negated && i + 1 < n) {
			low = cl[i-1];
			high = cl[++i];
		}
		if(c >= low && c <= high)
			return !negated;
	}
	return negated;
}

# How many characters at the start of s are in the class, or are out of it.
span(s, cl: string, inside: int): int
{
	for(i := 0; i < len s && in(s[i], cl) == inside; i++)
		;
	return i;
}

take(s, cl: string): string
{
	return s[0:span(s, cl, 1)];
}

drop(s, cl: string): string
{
	return s[span(s, cl, 1):];
}

splitl(s, cl: string): (string, string)
{
	i := span(s, cl, 0);
	return (s[0:i], s[i:]);
}

splitr(s, cl: string): (string, string)
{
	for(i := len s; i > 0 && !in(s[i-1], cl); i--)
		;
	return (s[0:i], s[i:]);
}

# Whether t stands at s[at], where the caller has seen that it would fit.
matches(s: string, at: int, t: string): int
{
	for(i := 0; i < len t; i++)
		if(s[at+i] != t[i])
			return 0;
	return 1;
}

prefix(pre, s: string): int
{
	return len pre <= len s && matches(s, 0, pre);
}

splitstrl(s, t: string): (string, string)
{
	if(t == nil)
		return (nil, s);
	first := t[0];
	last := len s - len t;
	for(i := 0; i <= last; i++)
		if(s[i] == first && matches(s, i, t))
			return (s[0:i], s[i:]);
	return (s, nil);
}

splitstrr(s, t: string): (string, string)
{
	if(t == nil)
		return (s, nil);
	first := t[0];
	for(i := len s - len t; i >= 0; i--)
		if(s[i] == first && matches(s, i, t))
			return (s[0:i+len t], s[i+len t:]);
	return (nil, s);
}

tolower(s: string): string
{
	return shift(s, 'A', 'Z', 'a' - 'A');
}

toupper(s: string): string
{
	return shift(s, 'a', 'z', 'A' - 'a');
}

shift(s: string, low, high, by: int): string
{
	for(i := 0; i < len s; i++)
		if((c := s[i]) >= low && c <= high)
			s[i] = c + by;
	return s;
}

toint(s: string, base: int): (int, string)
{
	(n, rest) := tobig(s, base);
	return (int n, rest);
}

tobig(s: string, base: int): (big, string)
{
	(negative, start) := sign(s, skipspace(s, 0));
	if(base == 0)
		(base, start) = radix(s, start);
	if(base < 2 || base > MAXBASE)
		return (big 0, s);
	(n, end) := digits(s, start, base);
	if(end == start)
		return (big 0, s);
	if(negative)
		n = -n;
	return (n, s[end:]);
}

toreal(s: string, base: int): (real, string)
{
	(negative, start) := sign(s, skipspace(s, 0));
	if(base == 0)
		(base, start) = radix(s, start);
	if(base < 2 || base > MAXBASE)
		return (0.0, s);
	(x, end) := word(s, start);
	if(end == start)
		(x, end) = magnitude(s, start, base);
	if(end == start)
		return (0.0, s);
	if(negative)
		x = -x;
	return (x, s[end:]);
}

# Each scanner below reads at s[at] and returns a value and where it stopped.

sign(s: string, at: int): (int, int)
{
	if(at < len s && (s[at] == '-' || s[at] == '+'))
		return (s[at] == '-', at + 1);
	return (0, at);
}

# The 16r of 16rff; without one, numbers are decimal.
radix(s: string, at: int): (int, int)
{
	(base, end) := digits(s, at, 10);
	if(end > at && end <= at + 2 && end < len s && s[end] == 'r')
		return (int base, end + 1);
	return (10, at);
}

digits(s: string, at, base: int): (big, int)
{
	n := big 0;
	for(; at < len s && (d := digit(s[at])) < base; at++)
		n = n*big base + big d;
	return (n, at);
}

word(s: string, at: int): (real, int)
{
	if(at + 8 <= len s && tolower(s[at:at+8]) == "infinity")
		return (INFINITY, at + 8);
	if(at + 3 <= len s && tolower(s[at:at+3]) == "nan")
		return (NAN, at + 3);
	return (0.0, at);
}

# Digits with an optional point and an optional exponent, which is a power of the base.
# As on Inferno, a digit must come first: .5 is not a number.
magnitude(s: string, at, base: int): (real, int)
{
	if(at == len s || digit(s[at]) >= base)
		return (0.0, at);
	x := 0.0;
	point := places := 0;
	for(end := at; end < len s; end++)
		if((d := digit(s[end])) < base) {
			x = x*real base + real d;
			places += point;
		} else if(s[end] == '.' && !point)
			point = 1;
		else
			break;
	power: int;
	(power, end) = exponent(s, end);
	if(base == 10)
		return (real s[at:end], end);	# the cast rounds correctly
	if(power < places)
		return (x / real base ** (places - power), end);
	return (x * real base ** (power - places), end);
}

exponent(s: string, at: int): (int, int)
{
	if(at < len s && (s[at] == 'e' || s[at] == 'E')) {
		(nil, start) := sign(s, at + 1);
		(nil, end) := digits(s, start, 10);
		if(end > start)
			return (int s[at+1:end], end);
	}
	return (0, at);
}

digit(c: int): int
{
	case c {
	'0' to '9' =>	return c - '0';
	'a' to 'z' =>	return c - 'a' + 10;
	'A' to 'Z' =>	return c - 'A' + 10;
	}
	return MAXBASE;
}

isspace(c: int): int
{
	return c == ' ' || c == '\t' || c == '\n';
}

skipspace(s: string, at: int): int
{
	while(at < len s && isspace(s[at]))
		at++;
	return at;
}

append(s: string, l: list of string): list of string
{
	return reverse(s :: reverse(l));
}

reverse(l: list of string): list of string
{
	reversed: list of string;
	for(; l != nil; l = tl l)
		reversed = hd l :: reversed;
	return reversed;
}

quoted(argv: list of string): string
{
	return quotedc(argv, nil);
}

quotedc(argv: list of string, cl: string): string
{
	line := "";
	for(; argv != nil; argv = tl argv) {
		if(line != nil)
			line[len line] = ' ';
		line += quote(hd argv, cl);
	}
	return line;
}

quote(s, cl: string): string
{
	for(i := 0; i < len s; i++)
		if(isspace(s[i]) || s[i] == '\'' || cl != nil && in(s[i], cl))
			break;
	if(i == len s && s != nil)
		return s;
	q := "'";
	for(i = 0; i < len s; i++) {
		if(s[i] == '\'')
			q[len q] = '\'';
		q[len q] = s[i];
	}
	return q + "'";
}

unquoted(args: string): list of string
{
	words: list of string;
	for(i := skipspace(args, 0); i < len args; i = skipspace(args, i)) {
		text := "";
		for(quoting := 0; i < len args && (quoting || !isspace(args[i])); i++)
			if(args[i] != '\'')
				text[len text] = args[i];
			else if(quoting && i + 1 < len args && args[i+1] == '\'')
				text[len text] = args[++i];
			else
				quoting = !quoting;
		words = text :: words;
	}
	return reverse(words);
}
