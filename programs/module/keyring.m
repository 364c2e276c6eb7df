# There is no cryptography here: loading Keyring gives nil.
# This much lets a program try, and carry on without it.
Keyring: module
{
	PATH: con "$Keyring";

	DigestState: adt
	{
		x: int;
	};

	MD5dlen:	con 16;
	SHA1dlen:	con 20;

	md5, sha1: fn(buf: array of byte, n: int, digest: array of byte, state: ref DigestState): ref DigestState;
};
