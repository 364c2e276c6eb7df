implement Test;

Test: module {};

count(words: list of string, a: array of int)
{
	int n = 0;
	total = a.length;
	done := false;
	mean: float;
	words.next = NULL;
	sys->print("hello");
}
