implement Test;

include "io.m";
	io: Io;

Test: module {};

Shape: adt { pick { Dot => at: int; Label => text: string; } };
Box: adt[T] { held: T; };

picks(a, b: ref Shape, dots: array of ref Shape.Dot)
{
	*a = *b;
	copy := *a;
	a.text = nil;
	shapes: array of ref Shape = dots;
	pick it := a {
	Dot => it = b;
	}
}

variables[T](x: T, box: ref Box[string]): string
{
	numbers: Box[int];
	box.held = x;
	Escape: exception(T);
	wrong: list of ref Shape = "text" :: nil :: nil;
	return variables(1, box);
}

gather(format: string, *)
{
	{
		exit;
	} exception e {
	* => format = e;
	}
}
