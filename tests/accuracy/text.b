# Ground truth for the profiler, in the form of phases.b: strings and bytes.
implement Text;

include "sys.m";
	sys: Sys;
include "draw.m";
include "bench.m";
	bench: Bench;

Text: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

ROUNDS: con 1000000;
SENTENCE: con "the quick brown fox jumps over the lazy dog";

sink: int;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	bench = load Bench Bench->PATH;

	measure("appends", appends);
	measure("scans", scans);
	measure("compares", compares);
	measure("slices", slices);
	measure("prints", prints);
	measure("tokenizes", tokenizes);
	measure("encodes", encodes);
	measure("dispatches", dispatches);
}

measure(name: string, phase: ref fn(): int)
{
	start := bench->microsec();
	sink += phase();
	sys->print("%s %bd\n", name, bench->microsec() - start);
}

appends(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/500; i++) {
		s := "";
		for(j := 0; j < 1000; j++)
			s[len s] = 'a' + (j & 15);
		n += len s;
	}
	return n;
}

scans(): int
{
	s := SENTENCE;
	spaces := 0;
	for(i := 0; i < ROUNDS/10; i++)
		for(j := 0; j < len s; j++)
			if(s[j] == ' ')
				spaces++;
	return spaces;
}

compares(): int
{
	words := array[] of {"profile", "profiler", "profiled", "program"};
	n := 0;
	for(i := 0; i < ROUNDS; i++)
		if(words[i & 3] < words[i>>2 & 3])
			n++;
	return n;
}

slices(): int
{
	s := SENTENCE;
	n := 0;
	for(i := 0; i < ROUNDS/2; i++)
		n += len (s[i & 15:] + s[0:i & 15]);
	return n;
}

prints(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/10; i++)
		n += len sys->sprint("%5d %s %.2f", i, "item", real i / 8.0);
	return n;
}

tokenizes(): int
{
	n := 0;
	for(i := 0; i < ROUNDS/20; i++)
		n += sys->tokenize(SENTENCE, " ").t0;
	return n;
}

encodes(): int
{
	s := "größe → 語";
	for(i := 0; i < ROUNDS/4; i++)
		s = string array of byte s;
	return len s;
}

dispatches(): int
{
	words := array[] of {"if", "else", "while", "name", "return"};
	n := 0;
	for(i := 0; i < ROUNDS; i++)
		case words[i % 5] {
		"if" or "else" =>	n += 1;
		"for" or "while" =>	n += 2;
		"return" =>	n += 3;
		}
	return n;
}
