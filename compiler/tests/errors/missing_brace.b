implement Test;

include "io.m";
	io: Io;

Test: module {};

first(n: int)
{
	if(n > 0){
		n--;
}

second(n: int)
{
	n++;
}
