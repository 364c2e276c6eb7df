# Daytime: the dates that string2tm accepts, file times, and a sweep of the calendar.
implement DaytimeForms;

include "sys.m";
	sys: Sys;
include "draw.m";
include "daytime.m";
	daytime: Daytime;
	Tm: import daytime;

DaytimeForms: module
{
	init: fn(nil: ref Draw->Context, args: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	daytime = load Daytime Daytime->PATH;
	dates := list of {
		"Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 6 Nov 1994 08:49:37", "Sunday, 06-Nov-94 08:49:37",
		"Sunday, 06-Nov-1994 08:49:37 GMT", "Sun Nov  6 08:49:37 1994", "Sun Nov  6 08:49:37 GMT 1994",
		"Sun, 06 Nov 1994 08:49:37 EST", "Sun, 06 Nov 1994 08:49:37 PDT", "Sun, 06 Nov 1994 08:49:37 +0130",
		"Sun, 06 Nov 1994 08:49:37 -0500", "Sun Nov  6 08:49:37 BST 1994", "Sun, 06 Nov 1994 08:49:37 XYZ",
		"Sun Nov  6 08:49:37 CET 1994", "Sun, 06 Nov 1994 08:49:37 CET", "Sun, 06 Nov 1994 08:49:37 UT",
		"Sun, 06 Nov 1994 08:49:37 Z", "Sun, 06 Nov 1994 08:49:37 MDT", "Sun, 06 Nov 1994 08:49:37 UTC",
		"Mon, 06 Nov 1994 08:49:37 GMT", "06 Nov 1994 08:49:37 GMT", "sun, 06 nov 1994 08:49:37 GMT",
		"Sun, 06 November 1994 08:49:37 GMT", "Sun, 06 Nov 1994 08:49 GMT", "Sun, 06 Nov 1994 24:00:00 GMT",
		"Sun, 06 Nov 1994 08:49:60 GMT", "Sun, 32 Nov 1994 08:49:37 GMT", "Sun, 00 Nov 1994 08:49:37 GMT",
		"Sun, 06 Nox 1994 08:49:37 GMT", "Xyz, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-05 08:49:37 GMT",
		"Sun, 06 Nov 94 08:49:37 GMT", "Sun, 06 Nov 1994", "Sun",
	};
	for(; dates != nil; dates = tl dates){
		tm := daytime->string2tm(hd dates);
		if(tm == nil)
			sys->print("[%s] rejected\n", hd dates);
		else
			sys->print("[%s] %s, offset %d, %d\n", hd dates, daytime->text(tm), tm.tzoff, daytime->tm2epoch(tm));
	}

	# In January, local time is GMT both here and in Inferno's default zone.
	Winter: con 1421000000;
	for(ages := list of {-1000, 0, 179, 180, 181, 183, 400}; ages != nil; ages = tl ages)
		sys->print("%d days old: %s\n", hd ages, daytime->filet(Winter + hd ages*86400, Winter));
	sys->print("%s\n", daytime->filet(947000000, 946684800));
	sys->print("%s\n", daytime->text(daytime->local(Winter)));
	sys->print("%d\n", daytime->tm2epoch(ref Tm(70, 61, 25, 32, 11, 99, 0, 0, "CET", 3600)));
	sys->print("the clock is past 2020: %d\n", daytime->now() > 1577836800 && len daytime->time() == 28);

	digest := 0;
	for(t := 0; t < 2140000000; t += 86399){
		tm := daytime->gmt(t);
		digest = digest*31 + tm.year*7 + tm.mon*5 + tm.mday*3 + tm.wday*11 + tm.yday + daytime->tm2epoch(tm);
	}
	sys->print("sweep %d\n", digest);
	for(early := list of {-1, -86400, -86401, -1000000000}; early != nil; early = tl early)
		sys->print("%s\n", daytime->text(daytime->gmt(hd early)));
}
