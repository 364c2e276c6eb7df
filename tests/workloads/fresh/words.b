# Stresses sprint, tokenize and string comparison: word frequencies in a search tree.
implement Words;

include "sys.m";
	sys: Sys;
include "draw.m";

Words: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

LINES: con 12000;

Word: adt
{
	text: string;
	count: int;
	left, right: cyclic ref Word;
};

stems := array[] of {"alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "yew"};

tally(root: ref Word, text: string)
{
	for(w := root; text != w.text;)
		if(text < w.text){
			if(w.left == nil)
				w.left = ref Word(text, 0, nil, nil);
			w = w.left;
		}else{
			if(w.right == nil)
				w.right = ref Word(text, 0, nil, nil);
			w = w.right;
		}
	w.count++;
}

digest(w: ref Word, check: int): int
{
	if(w == nil)
		return check;
	check = digest(w.left, check);
	return digest(w.right, (check * 31 + w.count * len w.text) % 1000003);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := 0;
	seed := 1;
	for(rep := 0; rep < reps; rep++){
		root := ref Word("m", 0, nil, nil);
		for(i := 0; i < LINES; i++){
			seed = seed * 75 % 65537;
			line := sys->sprint("%s %s%d, %x and %s.", stems[seed % 11], stems[seed % 7], seed % 50, seed % 251, stems[i % 11]);
			for((nil, l) := sys->tokenize(line, " ,."); l != nil; l = tl l)
				tally(root, hd l);
		}
		check = digest(root, check);
	}
	sys->print("words %d\n", check);
}
