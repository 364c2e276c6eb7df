# Functions for a host to call.
implement Script;

include "sys.m";
	sys: Sys;
include "shop.m";
	shop: Shop;

Script: module
{
	init: fn();
	grow: fn(i: int, b: big, r: real, s: string, a: array of byte, l: list of (string, int)):
		(int, big, real, string, array of byte, list of (string, int));
	bill: fn(item: string): real;
	sign: fn(): string;
	sum: fn(n: int): int;
	relay: fn(n: int): int;
	next: fn(): int;
	stick: fn();
	hoard: fn();
	fetch: fn(path: string): string;
	say: fn(text: string): int;
	loads: fn(path: string): int;
};

Any: module {};

calls := 0;

init()
{
	sys = load Sys Sys->PATH;
	shop = load Shop Shop->PATH;
}

grow(i: int, b: big, r: real, s: string, a: array of byte, l: list of (string, int)):
	(int, big, real, string, array of byte, list of (string, int))
{
	return (i + 1, b + b, r + 1.0, s + "日", a[1:], (s, i) :: l);
}

bill(item: string): real
{
	return 2.0 * shop->price(item);
}

sign(): string
{
	(item, count) := hd shop->stock();
	return sys->sprint("%s has %bd %s", shop->owner().t0, count, item);
}

sum(n: int): int
{
	total := 0;
	for(i := 0; i < n; i++)
		total += i;
	return total;
}

count(n: int, c: chan of int)
{
	for(i := 0; i < n; i++)
		c <-= i;
}

# The same sum, from another thread.
relay(n: int): int
{
	spawn count(n, c := chan of int);
	for(total := 0; n > 0; n--)
		total += <-c;
	return total;
}

next(): int
{
	return ++calls;
}

stick()
{
	c := chan of int;
	<-c;
}

hoard()
{
	blocks: list of array of byte;
	for(;;)
		blocks = array[100000] of byte :: blocks;
}

fetch(path: string): string
{
	buf := array[100] of byte;
	fd := sys->open(path, Sys->OREAD);
	if(fd == nil || (n := sys->read(fd, buf, len buf)) < 0)
		return nil;
	return string buf[:n];
}

say(text: string): int
{
	return sys->print("%s", text);
}

loads(path: string): int
{
	return (load Any path) != nil;
}
