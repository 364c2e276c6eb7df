implement Test;

include "io.m";
	io: Io;

Test: module {};

a := "one\qtwo";
b := 8r179;
c := 'ab';
d := 99999999999999999999;
e := 1e+;
f()
{
	s := "no end;
	s = nil;
	s[0] = 'x;
	s[1] = 'y';
}
