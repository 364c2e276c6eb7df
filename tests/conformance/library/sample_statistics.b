# Sample: statistics, growth, batches and result lines.
implement SampleStatistics;

include "sys.m";
	sys: Sys;
include "draw.m";
include "sample.m";
	samples: Samples;
	Sample: import samples;

SampleStatistics: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	samples = load Samples Samples->PATH;
	s := Sample.new(0);
	sys->print("none: %s [%s]\n", s.str(), s.obs());
	s.add(big 7);
	sys->print("one: %s [%s]\n", s.str(), s.obs());

	# Mean 5, deviation the root of 32/7.
	s = Sample.new(3);
	for(l := list of {2, 4, 4, 4, 5, 5, 7, 9}; l != nil; l = tl l)
		s.add(big hd l);
	(n, mean, min, max, deviation) := s.stat();
	sys->print("stat: %d %bd %bd %bd %bd\n", n, mean, min, max, deviation);
	sys->print("%s%s", s.summary("T/N=8", "Time:us"), s.series("T/N=8", "Time:us"));
	s.per = 4;
	sys->print("%s%s", s.summary("T", "Time:ns"), s.series("T", "Time:ns"));

	s = Sample.new(3);
	for(i := -10; i <= 10; i += 10)
		s.add(big 1000000000000 + big i);
	sys->print("large and close: %s\n", s.str());
}
