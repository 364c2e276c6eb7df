# Two levels of type variables could be confused when modules are linked.
implement NestedPolymorphicType;

NestedPolymorphicType: module
{
	init: fn();
};

apply[T](value: T, f: ref fn[U](x: T, y: U): U)	# ERROR
{
}

init()
{
}
