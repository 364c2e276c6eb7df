//! One open file, read and written without ever blocking.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The most that one read of a terminal, pipe or device returns.
const MAX_STREAM_READ: usize = 1 << 16;

pub(super) enum Stream {
    /// A regular file or a directory, which is always ready.
    Stored(File),
    /// A terminal, pipe, socket or device, which may keep its reader waiting.
    Live(File),
    Bytes(Cursor<Vec<u8>>),
}

impl Stream {
    pub fn new(file: File) -> Stream {
        let stored = file.metadata().is_ok_and(|found| found.is_file() || found.is_dir());
        if stored { Stream::Stored(file) } else { Stream::Live(file) }
    }

    pub fn file(&self) -> Option<&File> {
        match self {
            Stream::Stored(file) | Stream::Live(file) => Some(file),
            Stream::Bytes(_) => None,
        }
    }

    pub fn read(&mut self, count: usize, offset: Option<u64>) -> io::Result<Vec<u8>> {
        let count =
            if matches!(self, Stream::Live(_)) { count.min(MAX_STREAM_READ) } else { count };
        let mut data = vec![0; count];
        let length = match (self, offset) {
            // Standard input is shared with other processes, so it cannot be made non-blocking.
            (Stream::Live(file), _) if !is_readable(file) => Err(ErrorKind::WouldBlock.into()),
            (Stream::Stored(file), Some(offset)) => file.read_at(&mut data, offset),
            (Stream::Stored(file) | Stream::Live(file), _) => file.read(&mut data),
            (Stream::Bytes(bytes), Some(offset)) => {
                bytes.get_ref().get(offset as usize..).unwrap_or_default().read(&mut data)
            }
            (Stream::Bytes(bytes), None) => bytes.read(&mut data),
        };
        data.truncate(length?);
        Ok(data)
    }

    pub fn write(&mut self, data: &[u8], offset: Option<u64>) -> io::Result<usize> {
        match (self, offset) {
            (Stream::Stored(file), Some(offset)) => file.write_at(data, offset),
            (Stream::Stored(file) | Stream::Live(file), _) => file.write(data),
            (Stream::Bytes(_), _) => Err(ErrorKind::PermissionDenied.into()),
        }
    }

    pub fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Stream::Stored(file) | Stream::Live(file) => file.seek(to),
            Stream::Bytes(bytes) => bytes.seek(to),
        }
    }
}

fn is_readable(file: &File) -> bool {
    poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&Timespec::default())).is_ok_and(|n| n > 0)
}
