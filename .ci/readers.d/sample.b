# Recursion, direct and mutual; a thread; a bundled library; dead code; and text that looks like HTML.
implement Sample;

include "sys.m";
	sys: Sys;
include "draw.m";
include "string.m";
	str: String;

Sample: module
{
	init: fn(nil: ref Draw->Context, nil: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	str = load String String->PATH;
	results := chan of int;
	spawn worker(results);
	markup := "</script><!--<img src=x onerror=alert(1)> 世界";
	n := fib(18) + even(300) + <-results;
	if(n < 0)
		raise "fail:negative";
	sys->print("%d %s\n", n, str->toupper(markup));
}

worker(results: chan of int)
{
	results <-= fib(10);
}

fib(n: int): int
{
	if(n < 2)
		return n;
	return fib(n-1) + fib(n-2);
}

even(n: int): int
{
	if(n == 0)
		return 1;
	return odd(n-1);
}

odd(n: int): int
{
	if(n == 0)
		return 0;
	return even(n-1);
}
