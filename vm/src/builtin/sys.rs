//! `$Sys`: each member's type, and its translation into a call on the [`System`].

use super::call::{Fd, OwnedFd, at_path, attempt, count, number, owned, status, transfer};
use super::dir::{self, Dir};
use super::strings;
use crate::host::Status;
use crate::native::{Array, Context, List, NativeModule, Opaque, Stop};
use crate::system::System;

/// The most that one read or write is sure to move whole.
const ATOMICIO: i32 = 8192;

pub(super) fn module() -> NativeModule {
    let members = [strings::add_to, transfers, descriptors, files, threads, unsupported];
    members.iter().fold(NativeModule::new("$Sys"), |module, add| add(module))
}

pub(super) fn read(cx: &mut Context, fd: Fd, buffer: Array<u8>, n: i32) -> Result<i32, Stop> {
    transfer(cx, buffer, n, |system, thread, bytes| system.read(thread, number(&fd), bytes, None))
}

fn transfers(module: NativeModule) -> NativeModule {
    module
        .function("read", read)
        .function("readn", |cx: &mut Context, fd: Fd, buffer: Array<u8>, n: i32| {
            transfer(cx, buffer, n, |system, thread, bytes| {
                system.read_fully(thread, number(&fd), bytes)
            })
        })
        .function("pread", |cx: &mut Context, fd: Fd, buffer: Array<u8>, n: i32, at: i64| {
            transfer(cx, buffer, n, |system, thread, bytes| {
                system.read(thread, number(&fd), bytes, Some(at))
            })
        })
        .function("write", |cx: &mut Context, fd: Fd, buffer: Array<u8>, n: i32| {
            transfer(cx, buffer, n, |system, thread, bytes| {
                system.write(thread, number(&fd), bytes, None)
            })
        })
        .function("pwrite", |cx: &mut Context, fd: Fd, buffer: Array<u8>, n: i32, at: i64| {
            transfer(cx, buffer, n, |system, thread, bytes| {
                system.write(thread, number(&fd), bytes, Some(at))
            })
        })
        .function("stream", |cx: &mut Context, source: Fd, sink: Fd, chunk: i32| {
            let (source, sink, chunk) = (number(&source), number(&sink), chunk.max(0) as usize);
            count(cx, |cx| cx.system.stream(cx.thread, source, sink, chunk))
        })
        .function("seek", |cx: &mut Context, fd: Fd, offset: i64, origin: i32| {
            let place = attempt(cx, |cx| cx.system.seek(cx.thread, number(&fd), offset, origin))?;
            Ok(place.unwrap_or(-1))
        })
}

fn descriptors(module: NativeModule) -> NativeModule {
    module
        .function("fildes", |cx: &mut Context, number: i32| {
            attempt(cx, |cx| cx.system.fildes(cx.thread, number)).map(owned)
        })
        .function("dup", |cx: &mut Context, old: i32, new: i32| {
            Ok(attempt(cx, |cx| cx.system.dup(cx.thread, old, new))?.unwrap_or(-1))
        })
        .function("pipe", pipe)
        .function("fd2path", |cx: &mut Context, fd: Fd| {
            Ok(attempt(cx, |cx| cx.system.path_of(cx.thread, number(&fd)))?.unwrap_or_default())
        })
        .function("iounit", |cx: &mut Context, fd: Fd| {
            Ok(attempt(cx, |cx| cx.system.path_of(cx.thread, number(&fd)))?
                .map_or(-1, |_| ATOMICIO))
        })
}

fn pipe(cx: &mut Context, fds: Array<OwnedFd>) -> Result<i32, Stop> {
    if cx.memory.len(fds) < 2 {
        cx.system.set_error(cx.thread, "pipe needs an array of two descriptors");
        return Ok(-1);
    }
    let Some(ends) = attempt(cx, |cx| cx.system.pipe(cx.thread))? else { return Ok(-1) };
    for (index, end) in ends.into_iter().enumerate() {
        cx.memory.set(fds, index, owned(Some(end)))?;
    }
    Ok(0)
}

fn files(module: NativeModule) -> NativeModule {
    module
        .function("open", |cx: &mut Context, path: String, mode: i32| {
            at_path(cx, &path, |system, thread, path| system.open(thread, path, mode)).map(owned)
        })
        .function("create", create)
        .function("remove", |cx: &mut Context, path: String| {
            at_path(cx, &path, System::remove).map(status)
        })
        .function("chdir", |cx: &mut Context, path: String| {
            at_path(cx, &path, System::chdir).map(status)
        })
        .function("stat", |cx: &mut Context, path: String| {
            at_path(cx, &path, System::stat).map(described)
        })
        .function("fstat", |cx: &mut Context, fd: Fd| {
            attempt(cx, |cx| cx.system.stat_open(cx.thread, number(&fd))).map(described)
        })
        .function("wstat", |cx: &mut Context, path: String, wanted: Dir| {
            at_path(cx, &path, |system, thread, path| {
                system.change(thread, path, &dir::to_changes(&wanted)?)
            })
            .map(status)
        })
        .function("fwstat", |cx: &mut Context, fd: Fd, wanted: Dir| {
            attempt(cx, |cx| {
                cx.system.change_open(cx.thread, number(&fd), &dir::to_changes(&wanted)?)
            })
            .map(status)
        })
        .function("dirread", |cx: &mut Context, fd: Fd| {
            let listing = attempt(cx, |cx| cx.system.list(cx.thread, number(&fd)))?;
            let count = listing.as_ref().map_or(-1, |listing| listing.len() as i32);
            Ok((count, listing.into_iter().flatten().map(dir::from_status).collect::<Vec<_>>()))
        })
}

fn create(cx: &mut Context, path: String, mode: i32, bits: i32) -> Result<OwnedFd, Stop> {
    let make = if bits & dir::DMDIR != 0 { System::create_directory } else { System::create };
    at_path(cx, &path, |system, thread, path| {
        make(system, thread, path, mode, dir::permissions(bits)?)
    })
    .map(owned)
}

fn described(status: Option<Status>) -> (i32, Dir) {
    status.map_or((-1, Dir::default()), |status| (0, dir::from_status(status)))
}

fn threads(module: NativeModule) -> NativeModule {
    module
        .function("werrstr", |cx: &mut Context, message: String| {
            cx.system.set_error(cx.thread, &message);
            0
        })
        .function("millisec", |cx: &mut Context| (cx.system.elapsed() / 1_000_000) as i32)
        .function("sleep", |cx: &mut Context, period: i32| {
            attempt(cx, |cx| cx.system.sleep(cx.thread, period)).map(status)
        })
        .function("pctl", |cx: &mut Context, flags: i32, numbers: List<i32>| {
            let done = attempt(cx, |cx| cx.system.pctl(cx.thread, flags, &numbers.0))?;
            Ok(done.map_or(-1, |()| cx.thread as i32))
        })
}

/// Name spaces and networks.
fn unsupported(module: NativeModule) -> NativeModule {
    type Connection = (Fd, Fd, String);

    fn refuse<T>(cx: &mut Context, name: &str, result: T) -> T {
        cx.system.set_error(cx.thread, &format!("{name} is not supported here"));
        result
    }

    macro_rules! refused {
        ($($name:ident($($parameter:ty),*) => $result:expr;)*) => {
            module$(.function(stringify!($name), |cx: &mut Context, $(_: $parameter),*| {
                refuse(cx, stringify!($name), $result)
            }))*
        };
    }
    refused! {
        bind(String, String, i32) => -1;
        mount(Fd, Fd, String, i32, String) => -1;
        unmount(String, String) => -1;
        export(Fd, String, i32) => -1;
        file2chan(String, String) => Opaque;
        fauth(Fd, String) => Fd::default();
        fversion(Fd, i32, String) => (-1, String::new());
        dial(String, String) => (-1, Connection::default());
        announce(String) => (-1, Connection::default());
        listen(Connection) => (-1, Connection::default());
    }
}
