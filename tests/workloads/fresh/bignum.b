# Stresses big and byte arithmetic: a factorial in long multiplication, and its Adler-32 sum.
implement Bignum;

include "sys.m";
	sys: Sys;
include "draw.m";

Bignum: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

N: con 2500;
RADIX: con big 1000000;

# Limbs of six decimal digits, least significant first.
factorial(n: int): array of int
{
	limbs := array[n] of int;
	limbs[0] = 1;
	used := 1;
	for(k := 2; k <= n; k++){
		carry := big 0;
		for(i := 0; i < used; i++){
			t := big limbs[i] * big k + carry;
			limbs[i] = int (t % RADIX);
			carry = t / RADIX;
		}
		if(carry > big 0)
			limbs[used++] = int carry;
	}
	return limbs[0:used];
}

decimal(limbs: array of int): array of byte
{
	text := array[6 * len limbs] of byte;
	at := len text;
	for(i := 0; i < len limbs; i++){
		limb := limbs[i];
		for(j := 0; j < 6; j++){
			text[--at] = byte ('0' + limb % 10);
			limb /= 10;
		}
	}
	return text;
}

adler(text: array of byte): big
{
	a := 1;
	b := 0;
	for(i := 0; i < len text; i++){
		a = (a + int text[i]) % 65521;
		b = (b + a) % 65521;
	}
	return big b << 16 | big a;
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	check := big 0;
	for(rep := 0; rep < reps; rep++)
		check = (check * big 31 + adler(decimal(factorial(N + rep % 10)))) % big 1000003;
	sys->print("bignum %bd\n", check);
}
