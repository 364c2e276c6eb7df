//! Reading, writing and seeking.

use std::io::SeekFrom;

use super::device::Device;
use super::file::Target;
use super::waiters::Wait;
use super::{BAD_ARGUMENT, SysError, SysResult, System, WRONG_USE, error};
use crate::budget::Charge;
use crate::host::{Direction, Handle, Reply, Request};
use crate::work;

/// The most that `stream` moves at a time.
const MAX_STREAM_CHUNK: usize = 1 << 16;
/// The most that the host is asked to move at once, so that its copy is small and a stop is heard.
const MAX_REQUEST: usize = 1 << 20;

const NEGATIVE_OFFSET: SysError = error("negative i/o offset");

/// How far a call has got that may park or pause more than once.
#[derive(Default)]
struct Progress {
    done: usize,
    /// What `stream` has read but not yet written.
    unwritten: Vec<u8>,
    charge: Option<Charge>,
}

/// Copies as much as fits, and says how much that was.
pub(super) fn copy_prefix(source: &[u8], buffer: &mut [u8]) -> usize {
    let count = source.len().min(buffer.len());
    buffer[..count].copy_from_slice(&source[..count]);
    count
}

fn checked(offset: Option<i64>) -> SysResult<Option<u64>> {
    offset.map(u64::try_from).transpose().map_err(|_| NEGATIVE_OFFSET)
}

/// An `offset` of `None` uses the file's own and moves it on.
impl System {
    pub(crate) fn read(
        &mut self,
        thread: u32,
        number: i32,
        buffer: &mut [u8],
        offset: Option<i64>,
    ) -> SysResult<usize> {
        let offset = checked(offset)?;
        let is_pipe = |file| matches!(self.files[file].target, Target::Pipe(_));
        if buffer.len() <= MAX_REQUEST || is_pipe(self.file_at(thread, number)?) {
            return self.read_some(thread, number, buffer, offset);
        }
        self.repeat(thread, |system, progress| {
            let offset = offset.map(|offset| offset + progress.done as u64);
            let count = system.read_some(thread, number, &mut buffer[progress.done..], offset)?;
            progress.done += count;
            Ok(count == MAX_REQUEST)
        })
    }

    fn read_some(
        &mut self,
        thread: u32,
        number: i32,
        buffer: &mut [u8],
        offset: Option<u64>,
    ) -> SysResult<usize> {
        let id = self.file_at(thread, number)?;
        let (file, most) = (&self.files[id], buffer.len().min(MAX_REQUEST));
        match file.target {
            _ if !file.access.read => Err(WRONG_USE),
            _ if buffer.is_empty() => Ok(0),
            Target::Host(handle) => self.read_host(thread, handle, &mut buffer[..most], offset),
            Target::Device(Device::Console) => {
                self.read_host(thread, Handle::STDIN, &mut buffer[..most], None)
            }
            Target::Pipe(end) => (self.pipes.read(end, buffer, &mut self.waiters))
                .ok_or_else(|| self.park(thread, Wait::Pipe(end, Direction::Read))),
            Target::Device(device) => {
                let at = offset.unwrap_or(file.offset);
                let count = self.read_device(thread, device, id, &mut buffer[..most], at)?;
                self.files[id].offset += if offset.is_none() { count as u64 } else { 0 };
                Ok(count)
            }
        }
    }

    fn read_host(
        &mut self,
        thread: u32,
        file: Handle,
        buffer: &mut [u8],
        offset: Option<u64>,
    ) -> SysResult<usize> {
        match self.host.request(Request::Read { file, count: buffer.len(), offset }) {
            Reply::Data(data) => {
                self.work += work::HOST_TRANSFER.of(1);
                Ok(copy_prefix(&data, buffer))
            }
            Reply::WouldBlock => Err(self.park(thread, Wait::Host(file, Direction::Read))),
            other => Err(other.into()),
        }
    }

    /// Reads until `buffer` is full or the file ends.
    pub(crate) fn read_fully(
        &mut self,
        thread: u32,
        number: i32,
        buffer: &mut [u8],
    ) -> SysResult<usize> {
        self.repeat(thread, |system, progress| {
            let count = system.read_some(thread, number, &mut buffer[progress.done..], None)?;
            progress.done += count;
            Ok(count > 0 && progress.done < buffer.len())
        })
    }

    pub(crate) fn write(
        &mut self,
        thread: u32,
        number: i32,
        data: &[u8],
        offset: Option<i64>,
    ) -> SysResult<usize> {
        self.repeat(thread, |system, progress| {
            let offset = checked(offset)?.map(|offset| offset + progress.done as u64);
            let rest = data.get(progress.done..).unwrap_or_default();
            let count = system.write_some(thread, number, rest, offset)?;
            progress.done += count;
            Ok(count > 0 && progress.done < data.len())
        })
    }

    fn write_some(
        &mut self,
        thread: u32,
        number: i32,
        data: &[u8],
        offset: Option<u64>,
    ) -> SysResult<usize> {
        let id = self.file_at(thread, number)?;
        let file = &self.files[id];
        match file.target {
            _ if !file.access.write => Err(WRONG_USE),
            Target::Host(handle) => self.write_host(thread, handle, data, offset),
            Target::Device(Device::Console) => self.write_host(thread, Handle::STDOUT, data, None),
            Target::Pipe(end) if self.pipes.is_full(end) => {
                Err(self.park(thread, Wait::Pipe(end, Direction::Write)))
            }
            Target::Pipe(end) => self.pipes.write(end, data, &mut self.waiters),
            Target::Device(device) => {
                self.write_device(thread, device, id, data, offset.unwrap_or(file.offset))?;
                self.files[id].offset += if offset.is_none() { data.len() as u64 } else { 0 };
                Ok(data.len())
            }
        }
    }

    fn write_host(
        &mut self,
        thread: u32,
        file: Handle,
        data: &[u8],
        offset: Option<u64>,
    ) -> SysResult<usize> {
        self.unflushed |= file == Handle::STDOUT;
        let data = &data[..data.len().min(MAX_REQUEST)];
        match self.host.request(Request::Write { file, data, offset }) {
            Reply::Number(count) => {
                // A write that the host takes in pieces weighs no more for that.
                let is_whole = count as usize >= data.len();
                self.work += work::HOST_TRANSFER.of((is_whole && file != Handle::STDOUT).into());
                Ok(data.len().min(count as usize))
            }
            Reply::WouldBlock => Err(self.park(thread, Wait::Host(file, Direction::Write))),
            other => Err(other.into()),
        }
    }

    /// Copies `source` to `sink` until it ends, `chunk` bytes at a time.
    pub(crate) fn stream(
        &mut self,
        thread: u32,
        source: i32,
        sink: i32,
        chunk: usize,
    ) -> SysResult<usize> {
        self.repeat(thread, |system, progress| {
            if progress.unwritten.is_empty() {
                let chunk = chunk.min(MAX_STREAM_CHUNK);
                let charge = system.budget.charge(chunk)?;
                let mut buffer = vec![0; chunk];
                let count = system.read_some(thread, source, &mut buffer, None)?;
                if count == 0 {
                    return Ok(false);
                }
                buffer.truncate(count);
                (progress.unwritten, progress.charge) = (buffer, Some(charge));
            }
            let count = system.write_some(thread, sink, &progress.unwritten, None)?;
            progress.unwritten.drain(..count);
            progress.done += count;
            // A source that never ends must not hold up the other threads, or a limit.
            if count > 0 { Err(system.give_way(thread)) } else { Ok(false) }
        })
    }

    /// Repeats `step` while it says that there is more to do, and gives the bytes moved.
    /// Progress is kept until the call is made again. An error after some progress only ends it.
    fn repeat(
        &mut self,
        thread: u32,
        mut step: impl FnMut(&mut System, &mut Progress) -> SysResult<bool>,
    ) -> SysResult<usize> {
        let mut progress: Progress = self.take_progress(thread).unwrap_or_default();
        let reason = loop {
            match step(self, &mut progress) {
                Ok(true) if self.must_stop() => break SysError::Paused,
                Ok(true) => {}
                Ok(false) => return Ok(progress.done),
                Err(SysError::Failed(cause)) if progress.done > 0 => {
                    self.set_error(thread, &cause);
                    return Ok(progress.done);
                }
                Err(end @ (SysError::Failed(_) | SysError::ClosedPipe)) => return Err(end),
                Err(reason) => break reason,
            }
        };
        self.keep_progress(thread, progress);
        Err(reason)
    }

    /// `origin` is `SEEKSTART`, `SEEKRELA` or `SEEKEND`.
    pub(crate) fn seek(
        &mut self,
        thread: u32,
        number: i32,
        offset: i64,
        origin: i32,
    ) -> SysResult<i64> {
        let id = self.file_at(thread, number)?;
        let to = match origin {
            0 => SeekFrom::Start(offset.try_into().map_err(|_| NEGATIVE_OFFSET)?),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(BAD_ARGUMENT),
        };
        match self.files[id].target {
            Target::Pipe(_) => Err(error("seek on a stream")),
            Target::Host(file) => {
                // This rewinds a directory.
                self.files[id].offset = 0;
                Ok(self.ask_number(Request::Seek { file, to })? as i64)
            }
            Target::Device(_) => {
                let base = match to {
                    SeekFrom::Start(_) => 0,
                    SeekFrom::Current(_) => self.files[id].offset,
                    SeekFrom::End(_) => self.stat_open(thread, number)?.length,
                };
                let place = (base as i64).checked_add(offset).filter(|&place| place >= 0);
                self.files[id].offset = place.ok_or(NEGATIVE_OFFSET)? as u64;
                Ok(self.files[id].offset as i64)
            }
        }
    }
}
