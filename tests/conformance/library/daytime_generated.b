# Generated inputs; an argument gives more rounds. The output is what Inferno's own library prints.
implement DaytimeGenerated;

include "sys.m";
	sys: Sys;
include "draw.m";
include "daytime.m";

DaytimeGenerated: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

seed := big 1;

below(n: int): int
{
	seed = seed * big 6364136223846793005 + big 1442695040888963407;
	return int ((seed >> 33 & big 16r7fffffff) % big n);
}

any(choices: array of string): string
{
	return choices[below(len choices)];
}

rounds(argv: list of string, usual: int): int
{
	if(tl argv == nil)
		return usual;
	return int hd tl argv;
}

show(tm: ref Daytime->Tm): string
{
	if(tm == nil)
		return "nil";
	return sys->sprint("%d %d %d %d %d %d %d %d %s %d", tm.sec, tm.min, tm.hour, tm.mday, tm.mon,
		tm.year, tm.wday, tm.yday, tm.zone, tm.tzoff);
}

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	daytime := load Daytime Daytime->PATH;
	sys->fprint(sys->create("/env/timezone", Sys->OWRITE, 8r666), "CET 3600 CEST 7200\r\n0 1000000000\r\n");
	weekdays := array[] of {"Sun", "Sunday,", "Wed,", " Friday", "Sat", "Tue", "sun"};
	gaps := array[] of {" ", " ", " ", " ", "  ", "-", ", ", "\t"};
	days := array[] of {"6", "06", "31", "29", "1", "1st", "12", "0", "32"};
	months := array[] of {"Jan", "Feb", "Nov", "Dec", "May", "Jul", "June"};
	years := array[] of {"1994", "94", "2024", "1900", "1901", "00", ""};
	clocks := array[] of {"08:49:37", "23:59:59", "0:0:0", "8.49.37", "12:00:01", "08:49", "24:00:00", "1:60:1", ""};
	zones := array[] of {"", "GMT", "UTC", "Z", "EST", "PDT", "CEST", "CET", "+0530", "-0800", "+05:30",
		"+2400", "+5", "XYZ", "gmt", "GMT (x)"};
	ends := array[] of {"", "", "", "", " ", "\n", "\r\n"};
	for(round := rounds(argv, 120); round > 0; round--) {
		order := array[] of {days, months, years, clocks, zones};
		if(below(2))
			order = array[] of {months, days, clocks, zones, years};
		date := any(weekdays);
		for(i := 0; i < len order; i++) {
			date += any(gaps);
			date += any(order[i]);
		}
		date += any(ends);
		sys->print("%q %s\n", date, show(daytime->string2tm(date)));

		time := below(2000000000);
		time -= below(2000000000);
		tm := daytime->local(time);
		line := show(tm) + " " + daytime->text(daytime->gmt(time)) + " " + daytime->filet(0, time);
		tm.mon = below(15) - 2;
		tm.mday += below(100) - 50;
		sys->print("%s %d\n", line, daytime->tm2epoch(tm));
	}
}
