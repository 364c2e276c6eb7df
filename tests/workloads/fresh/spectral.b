# Stresses small calls, conversions and division: the spectral norm of an infinite matrix.
implement Spectral;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";
	math: Math;

Spectral: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

N: con 150;

entry(i, j: int): real
{
	return 1.0 / (real ((i + j) * (i + j + 1)) * 0.5 + real (i + 1));
}

times(x, y: array of real)
{
	for(i := 0; i < N; i++){
		sum := 0.0;
		for(j := 0; j < N; j++)
			sum += entry(i, j) * x[j];
		y[i] = sum;
	}
}

transposed(x, y: array of real)
{
	for(i := 0; i < N; i++){
		sum := 0.0;
		for(j := 0; j < N; j++)
			sum += entry(j, i) * x[j];
		y[i] = sum;
	}
}

norm(): real
{
	u := array[N] of {* => 1.0};
	v := array[N] of real;
	t := array[N] of real;
	for(i := 0; i < 10; i++){
		times(u, t);
		transposed(t, v);
		times(v, t);
		transposed(t, u);
	}
	uv := vv := 0.0;
	for(i = 0; i < N; i++){
		uv += u[i] * v[i];
		vv += v[i] * v[i];
	}
	return math->sqrt(uv / vv);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	reps := 10;
	if(len argv > 1)
		reps = int hd tl argv;

	math = load Math Math->PATH;
	sum := 0.0;
	for(rep := 0; rep < reps; rep++)
		sum += norm();
	sys->print("spectral %.8f\n", sum);
}
