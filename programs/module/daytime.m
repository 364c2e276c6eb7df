# Dates. A time is a number of seconds since the start of 1970, GMT.
Daytime: module
{
	PATH: con "/dis/lib/daytime.dis";

	Tm: adt
	{
		sec, min, hour: int;
		mday: int;	# from 1
		mon: int;	# January is 0
		year: int;	# since 1900
		wday: int;	# Sunday is 0
		yday: int;	# from 0
		zone: string;
		tzoff: int;	# seconds ahead of GMT
	};

	now:	fn(): int;
	gmt:	fn(tim: int): ref Tm;
	local:	fn(tim: int): ref Tm;	# by /env/timezone or /locale/timezone, else GMT
	tm2epoch:	fn(tm: ref Tm): int;

	text:	fn(tm: ref Tm): string;	# Sat Jan 01 13:00:00 GMT 2000
	time:	fn(): string;	# text(local(now()))
	filet:	fn(now, file: int): string;	# Jan 01 13:00, or with the year if over six months old
	string2tm:	fn(date: string): ref Tm;	# reads text's form, RFC 1123 and RFC 850; else nil
};
