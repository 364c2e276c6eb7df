implement Calls;

include "sys.m";
include "host.m";
	host: Host;

Calls: module
{
	ticks: int;
	title: string;
	table: array of int;
	events: chan of int;

	init: fn();
	sum: fn(n: int): int;
	spin: fn();
	spawner: fn();
	awaitflag: fn(): int;
	nap: fn(ms: int): int;
	listen: fn(): int;
	fire: fn(n: int);
	stick: fn();
	fail: fn();
	ask: fn(question: string): string;
	adder: fn(): ref fn(n: int): int;
	apply: fn(f: ref fn(n: int): int): int;
	serve: fn(requests: chan of string): chan of (string, int);
	fill: fn(rounds: int): int;
	renew: fn();
	copy: fn();
	pid: fn(): int;
};

sys: Sys;
secret, flag: int;

init()
{
	sys = load Sys Sys->PATH;
	host = load Host Host->PATH;
	events = chan of int;
	renew();
}

sum(n: int): int
{
	for(total := 0; n > 0; n--) {
		total += n * 3 - n - n;
		ticks++;
	}
	return total;
}

spin() { for(;;) ticks++; }
spawner() { spawn spin(); spin(); }
setflag() { flag = 1; }

awaitflag(): int
{
	spawn setflag();
	while(!flag)
		;
	return flag;
}

nap(ms: int): int { sys->sleep(ms); return ms; }
listen(): int { return <-events; }
fire(n: int) { events <-= n; }
stick() { <-chan of int; }
fail() { raise "failed"; }

ask(question: string): string
{
	{
		return host->ask(question);
	} exception e {
	"*" => return "raised " + e;
	}
}

add(n: int): int { return ticks += n; }
adder(): ref fn(n: int): int { return add; }
apply(f: ref fn(n: int): int): int { return f(100); }

measure(requests: chan of string, replies: chan of (string, int))
{
	for(;;) {
		word := <-requests;
		replies <-= (word, len word);
	}
}

serve(requests: chan of string): chan of (string, int)
{
	spawn measure(requests, replies := chan of (string, int));
	return replies;
}

fill(rounds: int): int
{
	for(i := 0; i < rounds; i++)
		table[i % 2] = -1;
	return rounds;
}

renew() { table = array[2] of {* => 0}; }

copy()
{
	block := array[1 << 20] of byte;
	for(;; ticks++)
		block[0:] = block[1:];
}

pid(): int { return sys->pctl(0, nil); }
