# Repeatable pseudo-random numbers from 0 to modulus-1. Not for cryptography.
Rand: module
{
	PATH: con "/dis/lib/rand.dis";

	init:	fn(seed: int);
	rand:	fn(modulus: int): int;
	bigrand:	fn(modulus: big): big;	# for a modulus below 2**53
};
