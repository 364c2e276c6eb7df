//! One open file, read and written without waiting for another process.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use super::{Direction, platform};

/// The most that one read of a terminal, pipe or socket returns.
const MAX_SLOW_READ: usize = 1 << 16;

pub(super) enum Stream {
    /// A file, directory or device that is always ready.
    Regular(File),
    /// A terminal, pipe or socket, which may keep its user waiting.
    Slow(File),
    Bytes(Cursor<Vec<u8>>),
    /// The process's input, on a system where it has no descriptor. Reading it may wait.
    Stdin(io::Stdin),
}

impl Stream {
    pub fn new(file: File) -> Stream {
        if platform::is_slow(&file) { Stream::Slow(file) } else { Stream::Regular(file) }
    }

    pub fn file(&self) -> Option<&File> {
        match self {
            Stream::Regular(file) | Stream::Slow(file) => Some(file),
            Stream::Bytes(_) | Stream::Stdin(_) => None,
        }
    }

    pub fn read(&mut self, count: usize, offset: Option<u64>) -> io::Result<Vec<u8>> {
        let count = if matches!(self, Stream::Slow(_)) { count.min(MAX_SLOW_READ) } else { count };
        let mut data = vec![0; count];
        let length = match (self, offset) {
            // Standard input is shared with other processes, so it cannot be made non-blocking.
            (Stream::Slow(file), _) if !is_ready(file, Direction::Read, Duration::ZERO) => {
                Err(ErrorKind::WouldBlock.into())
            }
            (Stream::Regular(file), Some(offset)) => platform::read_at(file, &mut data, offset),
            (Stream::Regular(file) | Stream::Slow(file), _) => file.read(&mut data),
            (Stream::Bytes(bytes), Some(offset)) => {
                let rest = usize::try_from(offset).ok().and_then(|at| bytes.get_ref().get(at..));
                rest.unwrap_or_default().read(&mut data)
            }
            (Stream::Bytes(bytes), None) => bytes.read(&mut data),
            (Stream::Stdin(stdin), _) => stdin.read(&mut data),
        };
        data.truncate(length?);
        Ok(data)
    }

    pub fn write(&mut self, data: &[u8], offset: Option<u64>) -> io::Result<usize> {
        match (self, offset) {
            (Stream::Regular(file), Some(offset)) => platform::write_at(file, data, offset),
            (Stream::Regular(file) | Stream::Slow(file), _) => file.write(data),
            (Stream::Bytes(_) | Stream::Stdin(_), _) => Err(ErrorKind::PermissionDenied.into()),
        }
    }

    pub fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Stream::Regular(file) | Stream::Slow(file) => file.seek(to),
            Stream::Bytes(bytes) => bytes.seek(to),
            Stream::Stdin(_) => Err(ErrorKind::NotSeekable.into()),
        }
    }
}

pub(super) fn is_ready(file: &File, direction: Direction, timeout: Duration) -> bool {
    platform::ready(&[(file, direction)], timeout) == [true]
}
