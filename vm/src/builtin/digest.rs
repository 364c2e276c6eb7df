//! The digests of `$Keyring` and `$Crypt`: MD5, SHA-1 and SHA-2.

use sha2::Digest;

use super::call::attempt;
use crate::Fault;
use crate::native::{Array, Context, NativeModule, Original, Resource, Stop};
use crate::work;

/// How much is hashed between looks at the stop flag.
const CHUNK: usize = 1 << 22;

/// A `ref DigestState`. The system holds its hasher.
type State = Original<(i32,)>;

macro_rules! algorithms {
    ($($name:ident: $variant:ident($hasher:ty),)*) => {
        #[derive(Clone)]
        enum Hasher {
            $($variant($hasher),)*
        }

        impl Hasher {
            fn update(&mut self, data: &[u8]) {
                match self {
                    $(Hasher::$variant(hasher) => hasher.update(data),)*
                }
            }

            /// The digest of all so far.
            fn digest(&self) -> Vec<u8> {
                match self {
                    $(Hasher::$variant(hasher) => hasher.clone().finalize().to_vec(),)*
                }
            }
        }

        pub(super) fn module(path: &str) -> NativeModule {
            NativeModule::new(path).function("DigestState.copy", copy)
            $(.function(
                stringify!($name),
                |cx: &mut Context, data: Array<u8>, n: i32, digest: Array<u8>, state: State| {
                    hash(cx, Hasher::$variant(Digest::new()), data, n, digest, state)
                },
            ))*
        }
    };
}

algorithms! {
    md5: Md5(md5::Md5),
    sha1: Sha1(sha1::Sha1),
    sha224: Sha224(sha2::Sha224),
    sha256: Sha256(sha2::Sha256),
    sha384: Sha384(sha2::Sha384),
    sha512: Sha512(sha2::Sha512),
}

/// Adds `n` bytes of `data` to `state`, or to `fresh` if that is nil, and fills `digest` unless
/// that is nil. Gives the state.
fn hash(
    cx: &mut Context,
    fresh: Hasher,
    data: Array<u8>,
    n: i32,
    digest: Array<u8>,
    state: State,
) -> Result<State, Stop> {
    let raise = |text: &str| Stop::Raise(text.into());
    if n < 0 || n > 0 && cx.memory.is_nil(data) {
        return Err(raise("invalid argument"));
    }
    if !cx.memory.is_nil(digest) && cx.memory.len(digest) < fresh.digest().len() {
        return Err(raise("bad digest value"));
    }
    let before = if state.is_nil() { &fresh } else { hasher(cx, &state)? };
    if std::mem::discriminant(before) != std::mem::discriminant(&fresh) {
        return Err(raise("the digest state is of another algorithm"));
    }
    let before = before.clone();
    let (mut after, mut done) = cx.system.take_progress(cx.thread).unwrap_or((before, 0));
    let end = cx.memory.len(data).min(n as usize);
    while done < end {
        let next = end.min(done + CHUNK);
        after.update(&cx.memory.slice(data)[done..next]);
        done = next;
        if done < end && cx.system.must_stop() {
            cx.system.keep_progress(cx.thread, (after, done));
            return Err(Stop::Pause);
        }
    }
    /// Finishing a digest hashes up to a block more.
    const BLOCK: usize = 64;
    cx.add_work(work::DIGESTED_BYTE.of(end + BLOCK));
    if !cx.memory.is_nil(digest) {
        let bytes = after.digest();
        cx.memory.slice_mut(digest)[..bytes.len()].copy_from_slice(&bytes);
    }
    match state.resource.0.and_then(|(_, resource)| cx.system.held_mut(resource)) {
        Some(held) => *held = after,
        None => return hold(cx, &after),
    }
    Ok(state)
}

fn copy(cx: &mut Context, state: State) -> Result<State, Stop> {
    if state.is_nil() {
        return Ok(state);
    }
    let hasher = hasher(cx, &state)?.clone();
    hold(cx, &hasher)
}

/// A state that the program made itself, with `ref`, has none.
fn hasher<'a>(cx: &'a Context, state: &State) -> Result<&'a Hasher, Stop> {
    let held = state.resource.0.and_then(|(_, resource)| cx.system.held(resource));
    held.ok_or_else(|| Stop::Raise(Fault::NilDereference.to_string()))
}

fn hold(cx: &mut Context, hasher: &Hasher) -> Result<State, Stop> {
    let resource = attempt(cx, |cx| cx.system.hold(hasher.clone(), 0))?;
    Ok(Resource(resource.map(|resource| ((0,), resource))).into())
}
