# Math: gemm with no first matrix or with slices of one array, and arguments that it refuses.
implement MathArguments;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";
	math: Math;

MathArguments: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

show(what: string, v: array of real)
{
	sys->print("%s:", what);
	for(i := 0; i < len v; i++)
		sys->print(" %g", v[i]);
	sys->print("\n");
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	math = load Math Math->PATH;
	v := array[] of {1.0, 2.0, 3.0, 10.0, 20.0, 30.0};
	math->gemm('N', 'N', 3, 1, 3, 2.0, nil, 0, v, 3, 1.0, v[3:], 3);
	show("twice the first half added to the second", v);
	math->gemm('N', 'N', 6, 1, 6, 0.0, nil, 0, nil, 0, 0.5, v, 6);
	show("halved", v);
	for(i := 0; i < 5; i++){
		{
			case i {
			0 =>	math->dot(v, v[1:]);
			1 =>	math->sort(v, array[] of {0, 6});
			2 =>	math->export_real(array[7] of byte, v);
			3 =>	math->gemm('X', 'N', 1, 1, 1, 1.0, v, 1, v, 1, 0.0, v, 1);
			4 =>	math->gemm('N', 'N', 4, 4, 4, 1.0, v, 4, v, 4, 0.0, v, 4);
			}
		} exception e {
		"*" =>
			sys->print("%d: %s\n", i, e);
		}
	}
}
