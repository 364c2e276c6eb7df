# A setting is honoured or refused, and never ignored.
implement Settings;

include "sys.m";
	sys: Sys;
include "draw.m";
include "math.m";

Settings: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	math := load Math Math->PATH;
	for(i := 0; i < 4; i++) {
		case i {
		0 =>	sys->print("%d\n", math->FPcontrol(math->FPcontrol(Math->RND_NR, ~0), ~0));
		1 =>	math->FPcontrol(Math->RND_PINF, Math->RND_MASK);
		2 =>	math->FPcontrol(Math->ZDIV, Math->ZDIV);
		3 =>	math->getFPstatus();
		}
	} exception e {
	"*" =>
		sys->print("%s\n", e);
	}
	sys->print("%d %r\n", sys->create("log", Sys->OWRITE, Sys->DMAPPEND | 8r644) == nil);

	sys->create("cell", Sys->OREAD, Sys->DMDIR | 8r755);
	sys->create("cell/inside", Sys->OWRITE, 8r644);
	sys->create("outside", Sys->OWRITE, 8r644);
	sys->chdir("cell");
	sys->pctl(Sys->NEWNS, nil);
	paths := array[] of {"/inside", "../inside", "../outside", "/dev/null", "#c/null"};
	for(i = 0; i < len paths; i++)
		sys->print("%s %d\n", paths[i], sys->stat(paths[i]).t0);
	sys->pctl(Sys->NODEVS, nil);
	sys->print("%d %r\n", sys->stat("#c/null").t0);
}
