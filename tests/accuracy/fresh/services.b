# A sort, a queue, a parser, a checksum and a pipeline, each a function.
implement Turns;

include "../turns.m";

Job: adt
{
	size: int;
	name: string;
};

init(nil: ref Draw->Context, argv: list of string)
{
	n := rounds(argv, 20000);
	keys := array[64] of int;
	bytes := array of byte "It was the best of times, it was the worst of times, it was the age of wisdom";
	(into, from) := (chan[8] of int, chan[8] of int);
	spawn pipes_stage(into, from);
	while(n-- > 0) {
		for(i := 0; i < len keys; i++)
			keys[i] = random(1000);
		begin();
		sorts(keys);
		end(1);
		queues(n);
		end(2);
		parses("3141,59265,358,9793,23846,2643,383,27950,288,41971");
		end(3);
		sums(bytes);
		end(4);
		pipes(into, from);
		end(5);
		recurses(12);
		end(6);
	}
	into <-= -1;
	report("sorts" :: "queues" :: "parses" :: "sums" :: "pipes" :: "recurses" :: nil);
}

sorts(keys: array of int)
{
	for(i := 1; i < len keys; i++)
		for(j := i; j > 0 && keys[j - 1] > keys[j]; j--)
			(keys[j - 1], keys[j]) = (keys[j], keys[j - 1]);
}

queues(n: int): int
{
	back, front: list of ref Job;
	for(i := 0; i < 60; i++)
		back = ref Job(i, "job " + string n) :: back;
	for(; back != nil; back = tl back)
		front = hd back :: front;
	for(size := 0; front != nil; front = tl front)
		size += (hd front).size;
	return size;
}

parses(text: string): int
{
	sum := 0;
	for(pass := 0; pass < 10; pass++)
		for((start, i) := (0, 0); i < len text; i++)
			if(text[i] == ',')
				(sum, start) = (sum + int text[start:i], i + 1);
	return sum;
}

sums(bytes: array of byte): int
{
	(low, high) := (1, 0);
	for(pass := 0; pass < 8; pass++)
		for(i := 0; i < len bytes; i++) {
			low = (low + int bytes[i]) % 65521;
			high = (high + low) % 65521;
		}
	return high << 16 | low;
}

pipes(into, from: chan of int)
{
	for(batch := 0; batch < 12; batch++) {
		for(i := 0; i < 6; i++)
			into <-= i;
		for(i = 0; i < 6; i++)
			<-from;
	}
}

pipes_stage(into, from: chan of int)
{
	while((n := <-into) >= 0)
		from <-= n * n;
}

recurses(n: int): int
{
	if(n < 2)
		return 1;
	return recurses(n - 1) + recurses(n - 2);
}
