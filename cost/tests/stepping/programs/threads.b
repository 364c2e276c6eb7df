# One worker answers, another divides by zero, and the first thread then waits for ever.
implement Command;

include "sys.m";
	sys: Sys;
include "draw.m";

Command: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

worker(divisor: int, answers: chan of int)
{
	answer := 12 / divisor;
	answers <-= answer;
}

init(nil: ref Draw->Context, nil: list of string)
{
	answers := chan of int;
	spawn worker(4, answers);
	first := <-answers;
	spawn worker(0, answers);
	second := <-answers;
	first += second;
}
