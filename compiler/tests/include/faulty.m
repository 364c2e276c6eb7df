Faulty: module
{
	size: fn(s: strnig): int;
};
