implement Rand;

include "rand.m";

# A linear congruential generator with the constants of the C standard's example.
# A seed gives the same numbers as on Inferno.
MULTIPLIER: con big 1103515245;
INCREMENT: con big 12345;
WEAKBITS: con 10;	# the low bits repeat with a short period
BITS53: con (big 1 << 53) - big 1;

state: big;

init(seed: int)
{
	state = big seed;
}

rand(modulus: int): int
{
	return int bigrand(big modulus);
}

bigrand(modulus: big): big
{
	state = state*MULTIPLIER + INCREMENT;
	if(modulus <= big 0)
		return big 0;
	return (state >> WEAKBITS & BITS53) % modulus;
}
