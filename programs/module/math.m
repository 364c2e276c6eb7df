# Floating-point functions. Built in.
Math: module
{
	PATH: con "$Math";

	Infinity:	con 1e400;
	NaN:	con 0.0 / 0.0;
	MachEps:	con 2.2204460492503131e-16;
	Pi:	con 3.14159265358979323846;
	Degree:	con Pi / 180.0;

	# Powers and logarithms
	sqrt, cbrt, exp, expm1, log, log10, log1p: fn(x: real): real;
	pow, hypot: fn(x, y: real): real;
	pow10: fn(p: int): real;

	# Circular and hyperbolic functions, in radians
	sin, cos, tan, asin, acos, atan: fn(x: real): real;
	sinh, cosh, tanh, asinh, acosh, atanh: fn(x: real): real;
	atan2: fn(y, x: real): real;

	# Error, gamma and Bessel functions
	erf, erfc, j0, j1, y0, y1: fn(x: real): real;
	jn, yn: fn(n: int, x: real): real;
	lgamma: fn(x: real): (int, real);	# sign, logarithm

	# Rounding, and the parts of a number
	floor, ceil, rint, fabs: fn(x: real): real;
	fmod, remainder, copysign, nextafter, fdim, fmin, fmax: fn(x, y: real): real;
	modf: fn(x: real): (int, real);	# whole part, fraction
	finite, isnan, ilogb: fn(x: real): int;
	scalbn: fn(x: real, n: int): real;

	# Vectors and matrices
	dot: fn(x, y: array of real): real;
	norm1, norm2: fn(x: array of real): real;
	iamax: fn(x: array of real): int;
	sort: fn(x: array of real, pi: array of int);
	gemm: fn(transa, transb, m, n, k: int, alpha: real, a: array of real, lda: int,
		b: array of real, ldb: int, beta: real, c: array of real, ldc: int);

	# To and from big-endian bytes, and IEEE 754 bit patterns
	import_int, export_int: fn(b: array of byte, x: array of int);
	import_real, export_real, import_real32, export_real32: fn(b: array of byte, x: array of real);
	bits32real: fn(b: int): real;
	bits64real: fn(b: big): real;
	realbits32: fn(x: real): int;
	realbits64: fn(x: real): big;

	# The floating-point control and status words
	getFPcontrol, getFPstatus: fn(): int;
	FPcontrol, FPstatus: fn(r, mask: int): int;
	INVAL, ZDIV, OVFL, UNFL, INEX: con 1 << iota;
	RND_NR, RND_NINF, RND_PINF, RND_Z: con iota << 8;
	RND_MASK: con 3 << 8;
};
