# Long, deep and crowded runs: `jobs JOB SIZE`.
implement Jobs;

include "sys.m";
include "draw.m";

Jobs: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

Node: adt
{
	next: cyclic ref Node;
};

sys: Sys;
done, never: chan of int;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	(done, never) = (chan of int, chan of int);
	n := int hd tl tl argv;
	case hd tl argv {
	"opcodes" =>
		sum := 0;
		for(i := 0; i < n/4; i++)
			sum += i ^ sum;
	"deep" =>
		deep(n);
	"mutual" =>
		even(n);
	"branching" =>
		left(n);
	"unwinding" =>
		for(; n > 0; n -= 100)
			{ falls(100); } exception { * => ; }
	"rethrowing" =>
		{ rethrows(n); } exception { * => ; }
	"load" =>
		while(n--)
			load Jobs hd argv;
	"missing" =>
		while(n--)
			load Jobs "missing" + string n + ".dis";
	"cycles" =>
		kept: list of ref Node;
		while(n--) {
			node := ref Node;
			node.next = node;
			if(n & 1)
				kept = node :: kept;
		}
	"brief" =>
		while(n--) {
			spawn answers();
			<-done;
		}
	"blocked" =>
		crowd(answers, n);
		await(n);
	"alt" =>
		crowd(chooses, n);
		await(n);
	"sleeping" =>
		crowd(sleeps, n);
		await(n);
	"deadlock" =>
		crowd(answers, n);
		<-never;
	"killgrp" =>
		sys->pctl(Sys->NEWPGRP, nil);
		crowd(chooses, n/2);
		crowd(hibernates, n/2);
		sys->sleep(1);
		kill(sys->pctl(0, nil), "killgrp");
	"kill" =>
		pids: list of int;
		while(n--) {
			spawn reports();
			pids = <-done :: pids;
		}
		for(; pids != nil; pids = tl pids)
			kill(hd pids, "killgrp");
	* =>
		raise "fail:no such job";
	}
}

deep(n: int): int
{
	if(n == 0)
		return 0;
	return deep(n-1) + 1;
}

even(n: int): int
{
	return n == 0 || odd(n-1);
}

odd(n: int): int
{
	return n != 0 && even(n-1);
}

# Every call has a path of its own.
left(n: int): int
{
	if(n < 2)
		return 1;
	return left(n/2) + right(n - n/2);
}

right(n: int): int
{
	return left(n);
}

falls(n: int)
{
	if(n == 0)
		raise "bottom";
	falls(n-1);
}

rethrows(n: int)
{
	if(n == 0)
		raise "bottom";
	{ rethrows(n-1); } exception { * => raise; }
}

crowd(body: ref fn(), n: int)
{
	while(n--)
		spawn body();
}

await(n: int)
{
	while(n--)
		<-done;
}

answers()
{
	done <-= 1;
}

chooses()
{
	alt {
	done <-= 1 => ;
	<-never => ;
	}
}

sleeps()
{
	sys->sleep(1);
	answers();
}

hibernates()
{
	sys->sleep(1000000);
}

reports()
{
	done <-= sys->pctl(Sys->NEWPGRP, nil);
	hibernates();
}

kill(pid: int, how: string)
{
	sys->fprint(sys->open("/prog/" + string pid + "/ctl", Sys->OWRITE), "%s", how);
}
