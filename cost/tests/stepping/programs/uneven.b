# One call of `double` has millions of times as much to copy as the others.
implement Uneven;

include "draw.m";

Uneven: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

double(size: int): string
{
	text := string array[size] of byte;

	return text + text;
}

init(nil: ref Draw->Context, nil: list of string)
{
	for(i := 0; i < 9; i++)
		if(i == 5)
			double(20000000);
		else
			double(2);
}
