implement Test;

Test: module {};

first(x: real)
{
	n := (int) x;
	a: array[3] of int;
	while n > 0
		n--;
};

second(int n)
{
}

third(n: int) int
{
}
