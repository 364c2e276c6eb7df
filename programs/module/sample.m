# A benchmark's observations, their statistics, and the result lines that
# `cost bgrep`, `cost plot` and `cost diff` read.
Samples: module
{
	PATH: con "/dis/lib/sample.dis";

	Sample: adt
	{
		values: array of big;
		n: int;	# values[0:n] are the observations
		per: int;	# operations that one observation covers; printed figures are divided by it

		# Makes room for so many observations, so that add allocates nothing until then.
		new:	fn(room: int): ref Sample;
		add:	fn(s: self ref Sample, value: big);

		# Count, mean, minimum, maximum and standard deviation, to the nearest whole number.
		stat:	fn(s: self ref Sample): (int, big, big, big, big);

		# Those five figures, or every observation, with spaces between.
		str:	fn(s: self ref Sample): string;
		obs:	fn(s: self ref Sample): string;

		# The same as whole result lines. A quantity is a label and a unit, such as "Time:ns".
		summary:	fn(s: self ref Sample, name, quantity: string): string;
		series:	fn(s: self ref Sample, name, quantity: string): string;
	};
};
