# The digests of "abc", given whole and in pieces.
implement Digests;

include "sys.m";
	sys: Sys;
include "draw.m";
include "keyring.m";
	keyring: Keyring;
	DigestState: import keyring;

Digests: module
{
	init: fn(nil: ref Draw->Context, argv: list of string);
};

hash(kind: int, text: string, digest: array of byte, state: ref DigestState): ref DigestState
{
	bytes := array of byte text;
	case kind {
	0 =>	return keyring->md5(bytes, len bytes, digest, state);
	1 =>	return keyring->sha1(bytes, len bytes, digest, state);
	2 =>	return keyring->sha224(bytes, len bytes, digest, state);
	3 =>	return keyring->sha256(bytes, len bytes, digest, state);
	4 =>	return keyring->sha384(bytes, len bytes, digest, state);
	}
	return keyring->sha512(bytes, len bytes, digest, state);
}

finish(kind: int, text: string, state: ref DigestState): string
{
	lengths := array[] of {Keyring->MD5dlen, Keyring->SHA1dlen, Keyring->SHA224dlen,
		Keyring->SHA256dlen, Keyring->SHA384dlen, Keyring->SHA512dlen};
	digest := array[lengths[kind]] of byte;
	hash(kind, text, digest, state);
	hex := "";
	for(i := 0; i < len digest; i++)
		hex += sys->sprint("%.2x", int digest[i]);
	return hex;
}

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	keyring = load Keyring Keyring->PATH;
	for(kind := 0; kind < 6; kind++) {
		whole := finish(kind, "abc", nil);
		state := hash(kind, "a", nil, nil);
		fork := state.copy();
		same := hash(kind, "b", nil, state) == state;
		sys->print("%s %d %d %d\n", whole, same, finish(kind, "c", state) == whole, finish(kind, "bc", fork) == whole);
	}
	{
		hash(0, "abc", array[15] of byte, nil);
	} exception e {
	"*" =>
		sys->print("%s\n", e);
	}
}
