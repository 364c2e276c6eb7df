implement Daytime;

include "sys.m";
	sys: Sys;
include "daytime.m";

MINUTE: con 60;
HOUR: con 60*MINUTE;
DAY: con 24*HOUR;
THURSDAY: con 4;	# the first day of 1970

weekdays := array[] of {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
months := array[] of {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
daysbefore := array[] of {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};

Zone: adt
{
	name: string;
	offset: int;
};

standard, summer: Zone;
summers: list of (int, int);	# when each starts and ends, in standard time

now(): int
{
	return int (big contents("/dev/time") / big 1000000);
}

time(): string
{
	return text(local(now()));
}

gmt(tim: int): ref Tm
{
	return calendar(tim, Zone("GMT", 0));
}

local(tim: int): ref Tm
{
	if(standard.name == nil)
		readzones();
	t := tim + standard.offset;
	for(l := summers; l != nil; l = tl l) {
		(start, end) := hd l;
		if(t >= start && t < end)
			return calendar(tim, summer);
	}
	return calendar(tim, standard);
}

calendar(tim: int, zone: Zone): ref Tm
{
	seconds := big tim + big zone.offset;
	days := int (seconds / big DAY);
	clock := int (seconds % big DAY);
	if(clock < 0) {
		clock += DAY;
		days--;
	}
	for(year := 1970 + days/365; daysto(year, 0) > days; year--)
		;
	for(mon := 11; daysto(year, mon) > days; mon--)
		;
	mday := days - daysto(year, mon) + 1;
	wday := (days%7 + 7 + THURSDAY) % 7;
	yday := days - daysto(year, 0);
	return ref Tm(clock%MINUTE, clock/MINUTE%60, clock/HOUR, mday, mon, year - 1900, wday, yday,
		zone.name, zone.offset);
}

# Days from the start of 1970 to the start of a month.
daysto(year, mon: int): int
{
	return (year - 1970)*365 + leapyears(year - (mon < 2)) - leapyears(1969) + daysbefore[mon];
}

leapyears(through: int): int
{
	return through/4 - through/100 + through/400;
}

tm2epoch(tm: ref Tm): int
{
	days := daysto(tm.year + 1900, tm.mon) + tm.mday - 1;
	return days*DAY + tm.hour*HOUR + tm.min*MINUTE + tm.sec - tm.tzoff;
}

text(tm: ref Tm): string
{
	loadsys();
	return sys->sprint("%.3s %s %.2d %.2d:%.2d:%.2d %s %d", weekdays[tm.wday], months[tm.mon], tm.mday,
		tm.hour, tm.min, tm.sec, tm.zone, tm.year + 1900);
}

filet(now, file: int): string
{
	tm := local(file);
	if(now - file < 6*30*DAY)
		return sys->sprint("%s %.2d %.2d:%.2d", months[tm.mon], tm.mday, tm.hour, tm.min);
	return sys->sprint("%s %.2d  %d", months[tm.mon], tm.mday, tm.year + 1900);
}

# After the weekday, the three forms differ only in order:
#	06 Nov 1994 08:49:37 GMT
#	06-Nov-94 08:49:37 GMT
#	Nov  6 08:49:37 GMT 1994
string2tm(date: string): ref Tm
{
	loadsys();
	(n, words) := sys->tokenize(date, " \t\n,");
	if(n < 3)
		return nil;
	wday := weekday(hd words);
	words = tl words;
	(nparts, parts) := sys->tokenize(hd words, "-");
	if(nparts == 3)
		words = hd parts :: hd tl parts :: hd tl tl parts :: tl words;
	f := array[5] of {* => ""};
	for(n = 0; n < len f && words != nil; words = tl words)
		f[n++] = hd words;

	tm: ref Tm;
	if(month(f[0]) < 0)
		tm = assemble(f[0], f[1], f[2], f[3], f[4]);
	else if(number(f[3]) >= 0)
		tm = assemble(f[1], f[0], f[3], f[2], f[4]);
	else if(zonenamed(f[3]).name == nil)	# text prints any local zone's name
		tm = assemble(f[1], f[0], f[4], f[2], nil);
	else
		tm = assemble(f[1], f[0], f[4], f[2], f[3]);
	if(tm == nil || wday < 0)
		return nil;
	tm.wday = wday;
	return tm;
}

assemble(dayword, monthword, yearword, clock, zoneword: string): ref Tm
{
	(n, fields) := sys->tokenize(clock, ":");
	if(n == 1 || n > 3)
		return nil;
	hms := array[3] of {* => 0};
	for(i := 0; fields != nil; fields = tl fields)
		hms[i++] = number(hd fields);
	(hour, min, sec) := (hms[0], hms[1], hms[2]);
	zone := zonenamed(zoneword);
	(mday, mon, year) := (number(dayword), month(monthword), number(yearword));
	if(hour < 0 || hour > 23 || min < 0 || min > 59 || sec < 0 || sec > 59)
		return nil;
	if(mday < 1 || mday > 31 || mon < 0 || year < 0 || zone.name == nil)
		return nil;
	if(year >= 1900)
		year -= 1900;
	yday := daysto(year + 1900, mon) + mday - 1 - daysto(year + 1900, 0);
	return ref Tm(sec, min, hour, mday, mon, year, 0, yday, zone.name, zone.offset);
}

# An unknown zone comes back without a name.
zonenamed(name: string): Zone
{
	case name {
	"" or "GMT" or "UTC" or "UT" or "Z" =>	return ("GMT", 0);
	"BST" =>	return (name, HOUR);
	"EDT" =>	return (name, -4*HOUR);
	"EST" or "CDT" =>	return (name, -5*HOUR);
	"CST" or "MDT" =>	return (name, -6*HOUR);
	"MST" or "PDT" =>	return (name, -7*HOUR);
	"PST" =>	return (name, -8*HOUR);
	}
	if(name[0] == '+' || name[0] == '-')
		return ("GMT", int name/100*HOUR + int name%100*MINUTE);
	return (nil, 0);
}

# These three give -1 for a word that is not what they look for.

weekday(word: string): int
{
	for(i := len weekdays - 1; i >= 0 && word != weekdays[i] && word != weekdays[i][0:3]; i--)
		;
	return i;
}

month(word: string): int
{
	for(i := len months - 1; i >= 0 && word != months[i]; i--)
		;
	return i;
}

number(word: string): int
{
	if(word == nil)
		return -1;
	for(i := 0; i < len word; i++)
		if(word[i] < '0' || word[i] > '9')
			return -1;
	return int word;
}

# The file holds two names, each with its offset, then the start and end of every summer.
readzones()
{
	standard = Zone("GMT", 0);
	table := contents("/locale/timezone");
	(n, words) := sys->tokenize(table, " \t\n");
	for(i := 0; i + 1 < n; i += 2) {
		(first, second) := (hd words, hd tl words);
		words = tl tl words;
		case i {
		0 =>	standard = Zone(first, int second);
		2 =>	summer = Zone(first, int second);
		* =>	summers = (int first, int second) :: summers;
		}
	}
}

# The start of a file, or nil if it cannot be read.
contents(path: string): string
{
	loadsys();
	fd := sys->open(path, Sys->OREAD);
	buf := array[Sys->ATOMICIO] of byte;
	if(fd == nil || (n := sys->read(fd, buf, len buf)) < 0)
		return nil;
	return string buf[0:n];
}

loadsys()
{
	if(sys == nil)
		sys = load Sys Sys->PATH;
}
