//! What [`OsHost`](super::OsHost) needs of Unix. `portable.rs` stands in for it elsewhere.

mod files;

use std::any::Any;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::time::Duration;

use rustix::event::{FdSetElement, FdSetIter, fd_set_insert, fd_set_num_elements, select};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, getrlimit};

use super::Direction;
pub(super) use files::Files;

/// Descriptors that a program must leave to the process, for loading modules and for the report.
const SPARE_DESCRIPTORS: u64 = 16;

/// How many files a program may have open.
pub(super) fn max_open_files() -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    limit.saturating_sub(SPARE_DESCRIPTORS).max(limit / 2).try_into().unwrap_or(usize::MAX)
}

/// A descriptor of its own for `stream`, if that is one of the standard library's files, pipes,
/// sockets or standard streams. Only such a stream can be asked whether it is ready.
pub(super) fn file_behind(stream: &dyn Any) -> Option<File> {
    fn duplicate<T: AsFd + 'static>(stream: &dyn Any) -> Option<File> {
        stream.downcast_ref::<T>()?.as_fd().try_clone_to_owned().ok().map(File::from)
    }
    let kinds = [
        duplicate::<File>,
        duplicate::<io::Stdin>,
        duplicate::<io::Stdout>,
        duplicate::<io::Stderr>,
        duplicate::<io::PipeWriter>,
        duplicate::<std::net::TcpStream>,
        duplicate::<std::os::unix::net::UnixStream>,
        duplicate::<std::process::ChildStdin>,
    ];
    kinds.iter().find_map(|duplicate| duplicate(stream))
}

/// Opens a terminal or a pipe again, if that can be done, so that writing it never blocks. Setting
/// that flag on `file` itself would set it for every process that shares the file.
pub(super) fn for_output(file: File) -> File {
    let name = if file.is_terminal() {
        let name = rustix::termios::ttyname(&file, Vec::new()).ok();
        // Opening the master side of a pseudo-terminal would make a new one.
        name.and_then(|name| name.into_string().ok()).filter(|name| !name.ends_with("ptmx"))
    } else {
        let is_pipe = file.metadata().is_ok_and(|found| found.file_type().is_fifo());
        (is_pipe && cfg!(target_os = "linux"))
            .then(|| format!("/proc/self/fd/{}", file.as_raw_fd()))
    };
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    name.and_then(|name| rustix::fs::open(name, flags, Mode::empty()).ok()).map_or(file, File::from)
}

/// The most that can be written without blocking, once `file` is ready.
pub(super) fn ready_bytes(file: &File) -> usize {
    let never_blocks = rustix::fs::fcntl_getfl(file).is_ok_and(|it| it.contains(OFlags::NONBLOCK));
    if never_blocks { usize::MAX } else { rustix::pipe::PIPE_BUF }
}

/// Whether reading or writing it can wait without end, as with a pipe or a terminal.
pub(super) fn is_slow(file: &File) -> bool {
    let kind = file.metadata().map(|found| found.file_type());
    kind.is_ok_and(|kind| kind.is_fifo() || kind.is_socket()) || file.is_terminal()
}

/// Waits at most `timeout` for one of `files` to be ready, and says of each whether it is.
///
/// This uses `select`, because `poll` on macOS does not work on terminals or `/dev/null`.
#[allow(unsafe_code)]
pub(super) fn ready(files: &[(&File, Direction)], timeout: Duration) -> Vec<bool> {
    let bound = files.iter().map(|(file, _)| file.as_raw_fd() + 1).max().unwrap_or(0);
    let empty = || vec![FdSetElement::default(); fd_set_num_elements(files.len(), bound)];
    let (mut readers, mut writers) = (empty(), empty());
    for &(file, direction) in files {
        let set = if direction == Direction::Read { &mut readers } else { &mut writers };
        fd_set_insert(set, file.as_raw_fd());
    }
    let timeout = timeout.try_into().unwrap_or_default();
    // SAFETY: the sets hold only the descriptors of `files`, which are open while borrowed.
    let count =
        unsafe { select(bound, Some(&mut readers), Some(&mut writers), None, Some(&timeout)) };
    let is_ready = |&(file, direction): &(&File, Direction)| {
        let set = if direction == Direction::Read { &readers } else { &writers };
        count.is_ok() && FdSetIter::new(set).any(|descriptor| descriptor == file.as_raw_fd())
    };
    files.iter().map(is_ready).collect()
}

pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub(super) fn write_at(file: &File, data: &[u8], offset: u64) -> io::Result<usize> {
    file.write_at(data, offset)
}

pub(super) fn fill_random(buffer: &mut [u8]) -> io::Result<()> {
    getrandom::fill(buffer).map_err(|cause| io::Error::other(cause.to_string()))
}

/// Whether the process or the system has run out of descriptors.
pub(super) fn is_out_of_descriptors(error: &io::Error) -> bool {
    use rustix::io::Errno;
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}
