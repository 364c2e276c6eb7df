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

GMT: con Zone("GMT", 0);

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
	return calendar(tim, GMT);
}

local(tim: int): ref Tm
{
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
	mon := tm.mon * (tm.mon > 0);
	days := daysto(tm.year + 1900 + mon/12, mon%12) + tm.mday - 1;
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

# What is left of a date that is being read.
Scanner: adt
{
	rest: string;

	word:	fn(s: self ref Scanner): string;
	number:	fn(s: self ref Scanner): int;
	clock:	fn(s: self ref Scanner, tm: ref Tm);
};

# After the weekday, the three forms differ only in order. Any punctuation separates their parts.
#	06 Nov 1994 08:49:37 GMT
#	06-Nov-94 08:49:37 GMT
#	Nov  6 08:49:37 GMT 1994
string2tm(date: string): ref Tm
{
	s := ref Scanner(date);
	tm := ref Tm(0, 0, 0, 0, 0, 0, weekday(s.word()), 0, nil, 0);
	zone: Zone;
	afterweekday := s.rest;
	if((tm.mon = month(s.word())) >= 0) {
		tm.mday = s.number();
		s.clock(tm);
		# text prints any local zone's name, so an unknown one is no error here.
		if((zone = zonenamed(zonebeforeyear(s))).name == nil)
			zone = GMT;
		tm.year = s.number();
	} else {
		s.rest = afterweekday;
		tm.mday = s.number();
		tm.mon = month(s.word());
		tm.year = s.number();
		s.clock(tm);
		zone = zonenamed(s.rest);
	}
	if(tm.wday < 0 || tm.mon < 0 || tm.mday < 1 || tm.mday > 31 || zone.name == nil)
		return nil;
	if(tm.hour > 23 || tm.min > 59 || tm.sec > 59)
		return nil;
	if(tm.year > 1900)
		tm.year -= 1900;
	(tm.zone, tm.tzoff) = zone;
	return tm;
}

# Takes the next run of characters that belong, passing over any before it that do not.
nextrun(s: ref Scanner, belongs: ref fn(c: int): int): string
{
	for(start := 0; start < len s.rest && !belongs(s.rest[start]); start++)
		;
	for(end := start; end < len s.rest && belongs(s.rest[end]); end++)
		;
	run := s.rest[start:end];
	s.rest = s.rest[end:];
	return run;
}

Scanner.word(s: self ref Scanner): string
{
	return nextrun(s, isalphanumeric);
}

# A missing number is 0.
Scanner.number(s: self ref Scanner): int
{
	return int nextrun(s, isdigit);
}

Scanner.clock(s: self ref Scanner, tm: ref Tm)
{
	tm.hour = s.number();
	tm.min = s.number();
	tm.sec = s.number();
}

# Takes the next word if it is no number and more follows it.
zonebeforeyear(s: ref Scanner): string
{
	ahead := ref *s;
	word := nextrun(ahead, isnotspace);
	if(word == nil || isdigit(word[0]) || ahead.rest == nil)
		return nil;
	*s = *ahead;
	return word;
}

isdigit(c: int): int
{
	return c >= '0' && c <= '9';
}

isalphanumeric(c: int): int
{
	return isdigit(c) || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z';
}

isnotspace(c: int): int
{
	return c != ' ';
}

# An unknown zone comes back without a name.
zonenamed(name: string): Zone
{
	while(name != nil && (name[0] == ' ' || name[0] == '\t'))
		name = name[1:];
	while(name != nil && (name[len name - 1] == ' ' || name[len name - 1] == '\t'))
		name = name[:len name - 1];
	case name {
	"" or "GMT" or "UTC" or "UT" or "Z" =>	return GMT;
	"EDT" =>	return (name, -4*HOUR);
	"EST" or "CDT" =>	return (name, -5*HOUR);
	"CST" or "MDT" =>	return (name, -6*HOUR);
	"MST" or "PDT" =>	return (name, -7*HOUR);
	"PST" =>	return (name, -8*HOUR);
	}
	if(len name == len "+hhmm" && (name[0] == '+' || name[0] == '-')) {
		(hours, minutes) := (int name[1:3], int name[3:]);
		if(hours < 24 && minutes < 60)
			return ("GMT", int (name[:1] + "1") * (hours*HOUR + minutes*MINUTE));
	}
	readzones();
	if(name == standard.name)
		return standard;
	if(name == summer.name)
		return summer;
	if(name == "BST")
		return (name, HOUR);
	return (nil, 0);
}

# These two give -1 for a word that is not what they look for.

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

# The table holds two names, each with its offset, then the start and end of every summer.
# The variable or the file may hold the table's path instead.
readzones()
{
	if(standard.name != nil)
		return;
	standard = GMT;
	if((table := contents("/env/timezone")) == nil)
		table = contents("/locale/timezone");
	(n, words) := sys->tokenize(table, " \t\r\n");
	if(n > 0 && (table[0] == '/' || table[0] == '#'))
		(n, words) = sys->tokenize(contents(hd words), " \t\r\n");
	for(i := 0; n >= 4 && i + 1 < n; i += 2) {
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
