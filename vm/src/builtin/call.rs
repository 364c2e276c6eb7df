//! How the outcome of a system call reaches the program that made it.

use crate::budget::Charge;
use crate::host::{NO_DESCRIPTORS, NOT_FOUND};
use crate::native::{Array, Context, Record, Resource, Stop};
use crate::system::{Descriptor, Order, SysError, SysResult, System};
use crate::work;

/// The most of a path that an error string shows, so that there is room for the cause.
const MAX_NAMED_PATH: usize = 96;

/// A `ref Sys->FD` as a parameter.
pub(super) type Fd = Record<(i32,)>;
/// A `ref Sys->FD` as a result, which closes its descriptor when it is freed.
pub(super) type OwnedFd = Resource<(i32,)>;

pub(super) fn number(fd: &Fd) -> i32 {
    fd.0.map_or(-1, |(number,)| number)
}

pub(super) fn owned(descriptor: Option<Descriptor>) -> OwnedFd {
    Resource(descriptor.map(|descriptor| ((descriptor.number,), descriptor.resource)))
}

pub(super) fn out_of_bounds() -> Stop {
    Stop::Raise(crate::Fault::Bounds.to_string())
}

pub(super) fn invalid_math() -> Stop {
    Stop::Raise("invalid math argument".into())
}

/// Makes a system call. `None` means that it failed, and has set the error string.
///
/// A call that lacks memory or descriptors is made once more, after garbage has been collected.
#[inline]
pub(super) fn attempt<T>(
    cx: &mut Context,
    mut call: impl FnMut(&mut Context) -> SysResult<T>,
) -> Result<Option<T>, Stop> {
    let mut has_collected = false;
    loop {
        let result = call(cx);
        while let Some(order) = cx.system.next_order() {
            match order {
                Order::Kill(thread) => cx.kill(thread),
                Order::Profile(command) => cx.profile_region(command),
            }
        }
        let cause = match result {
            Ok(value) => return Ok(Some(value)),
            Err(SysError::OutOfMemory | SysError::NoDescriptors) if !has_collected => {
                collect_garbage(cx);
                has_collected = true;
                continue;
            }
            Err(SysError::NeedsProfile) => {
                let table = cx.profile_table()?;
                cx.system.supply_profile(table);
                continue;
            }
            Err(SysError::Failed(cause)) => cause,
            Err(SysError::NoDescriptors) => NO_DESCRIPTORS.into(),
            Err(SysError::Parked) => return Err(Stop::Block),
            Err(SysError::Paused) => return Err(Stop::Pause),
            Err(SysError::OutOfMemory) => return Err(Stop::OutOfMemory),
            Err(SysError::ClosedPipe) => return Err(Stop::Raise("write on closed pipe".into())),
        };
        cx.system.fail_call(cx.thread, &cause);
        return Ok(None);
    }
}

#[cold]
fn collect_garbage(cx: &mut Context) {
    cx.memory.transfer.heap.collect();
    cx.release_resources();
}

/// Pays for `bytes` of working memory, for as long as the result is kept.
pub(super) fn charge(cx: &mut Context, bytes: usize) -> Result<Charge, Stop> {
    attempt(cx, |cx| Ok(cx.system.budget.charge(bytes)?))?.ok_or(Stop::OutOfMemory)
}

/// Makes a call on a path, which is named in the error string if nothing is there.
pub(super) fn at_path<T>(
    cx: &mut Context,
    path: &str,
    call: impl Fn(&mut System, u32, &str) -> SysResult<T>,
) -> Result<Option<T>, Stop> {
    attempt(cx, |cx| match call(cx.system, cx.thread, path) {
        Err(SysError::Failed(cause)) if cause == NOT_FOUND => {
            let start = path.ceil_char_boundary(path.len().saturating_sub(MAX_NAMED_PATH));
            let dots = if start > 0 { "..." } else { "" };
            Err(SysError::Failed(format!("'{dots}{}' {cause}", &path[start..]).into()))
        }
        outcome => outcome,
    })
}

/// 0 for success and -1 for failure.
pub(super) fn status(result: Option<()>) -> i32 {
    result.map_or(-1, |()| 0)
}

/// Makes a call that gives a number of bytes or -1.
#[inline]
pub(super) fn count(
    cx: &mut Context,
    call: impl FnMut(&mut Context) -> SysResult<usize>,
) -> Result<i32, Stop> {
    let Some(count) = attempt(cx, call)? else { return Ok(-1) };
    cx.add_work(work::TRANSFERRED_BYTE.of(count));
    Ok(count as i32)
}

/// Makes a call on at most `n` bytes of `buffer`. With no buffer or a negative `n` it gives 0.
#[inline]
pub(super) fn transfer(
    cx: &mut Context,
    buffer: Array<u8>,
    n: i32,
    call: impl Fn(&mut System, u32, &mut [u8]) -> SysResult<usize>,
) -> Result<i32, Stop> {
    if n < 0 || cx.memory.is_nil(buffer) {
        return Ok(0);
    }
    count(cx, |cx| {
        let bytes = cx.memory.slice_mut(buffer);
        let length = bytes.len().min(n as usize);
        call(cx.system, cx.thread, &mut bytes[..length])
    })
}
