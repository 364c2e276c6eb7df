# Builds a string at its end, where it grows in place.
implement Strings;

include "sys.m";
	sys: Sys;
include "draw.m";

Strings: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

LENGTH: con 20000;
ROUNDS: con 10;

reverse(s: string): string
{
	reversed := "";
	for(i := len s - 1; i >= 0; i--)
		reversed[len reversed] = s[i];
	return reversed;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	text := "";
	for(i := 0; i < LENGTH; i++)
		text[i] = 'a' + i%26;
	for(round := 0; round < ROUNDS; round++)
		text = reverse(text);
	sys->print("%d characters, from %s\n", len text, text[0:10]);
}
