implement Samples;

include "sys.m";
	sys: Sys;
include "math.m";
	math: Math;
include "sample.m";

Sample.new(room: int): ref Sample
{
	return ref Sample(array[room] of big, 0, 1);
}

Sample.add(s: self ref Sample, value: big)
{
	if(s.n == len s.values)
		s.values = (array[2*s.n + 16] of big)[0:] = s.values;
	s.values[s.n++] = value;
}

Sample.stat(s: self ref Sample): (int, big, big, big, big)
{
	(min, max) := range(s);
	(mean, deviation) := moments(s);
	return (s.n, big mean, min, max, big deviation);
}

Sample.str(s: self ref Sample): string
{
	(min, max) := range(s);
	(mean, deviation) := moments(s);
	return string s.n + " " + estimate(s, mean) + " " + figure(s, min) + " " + figure(s, max)
		+ " " + estimate(s, deviation);
}

Sample.obs(s: self ref Sample): string
{
	text := "";
	for(i := 0; i < s.n; i++) {
		if(i > 0)
			text[len text] = ' ';
		text += figure(s, s.values[i]);
	}
	return text;
}

Sample.summary(s: self ref Sample, name, quantity: string): string
{
	return name + ":summary:Sample:n:" + quantity + " " + s.str() + "\n";
}

Sample.series(s: self ref Sample, name, quantity: string): string
{
	return name + ":1l:Observation::" + quantity + " " + s.obs() + "\n";
}

range(s: ref Sample): (big, big)
{
	if(s.n == 0)
		return (big 0, big 0);
	values := s.values[0:s.n];
	min := max := values[0];
	for(i := 1; i < len values; i++) {
		v := values[i];
		if(v < min)
			min = v;
		else if(v > max)
			max = v;
	}
	return (min, max);
}

# The mean and the sample standard deviation. Two passes, because a sum of
# squares loses the spread of values that are large and close together.
moments(s: ref Sample): (real, real)
{
	if(s.n == 0)
		return (0.0, 0.0);
	values := s.values[0:s.n];
	sum := 0.0;
	for(i := 0; i < len values; i++)
		sum += real values[i];
	mean := sum / real s.n;
	if(s.n == 1)
		return (mean, 0.0);

	squares := 0.0;
	for(i = 0; i < len values; i++) {
		gap := real values[i] - mean;
		squares += gap * gap;
	}
	if(math == nil)
		math = load Math Math->PATH;
	return (mean, math->sqrt(squares / real (s.n - 1)));
}

figure(s: ref Sample, value: big): string
{
	if(s.per > 1)
		return estimate(s, real value);
	return string value;
}

# A batch of operations resolves more finely than the clock, so it earns decimals.
estimate(s: ref Sample, value: real): string
{
	if(s.per <= 1)
		return string big value;
	if(sys == nil)
		sys = load Sys Sys->PATH;
	return sys->sprint("%.2f", value / real s.per);
}
