# Implementation used by exception_mismatch.b, whose Box holds a string.
implement Part;

Part: module
{
	Box: adt { content: big; };
	Boxed: exception(ref Box);
	open: fn() raises Boxed;
};

open() raises Boxed
{
	raise Boxed(ref Box(big 12345));
}
