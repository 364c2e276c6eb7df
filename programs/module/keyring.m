# Message digests. Built in. Inferno's ciphers, keys and certificates are not here.
Keyring: module
{
	PATH: con "$Keyring";

	DigestState: adt
	{
		x: int;	# unused; the state is hidden

		copy:	fn(d: self ref DigestState): ref DigestState;
	};

	# Each adds n bytes of buf to state, or to a new state if that is nil, and returns the state.
	# Unless digest is nil, it receives the digest of all the bytes so far.
	md5, sha1, sha224, sha256, sha384, sha512:
		fn(buf: array of byte, n: int, digest: array of byte, state: ref DigestState): ref DigestState;

	# The lengths of the digests, in bytes.
	MD5dlen:	con 16;
	SHA1dlen:	con 20;
	SHA224dlen:	con 28;
	SHA256dlen:	con 32;
	SHA384dlen:	con 48;
	SHA512dlen:	con 64;
};
