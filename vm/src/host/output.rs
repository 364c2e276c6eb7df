//! Standard output and standard error.
//!
//! A write waits for a slow reader, so that the order of a program's threads does not depend on
//! that reader. Only the stop flag ends the wait.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::stream::{Stream, is_ready};
use super::{Direction, STOP_INTERVAL, platform};

pub(super) type ErrorHook = Box<dyn FnMut(&io::Error) + Send>;

const BUFFER_SIZE: usize = 32 * 1024;
/// How long a reader is given to catch up, in all, once the stop flag is set.
const PATIENCE: Duration = Duration::from_millis(200);

/// A stream that can be written until its first error, and never after.
pub(super) struct Output {
    state: Result<Sink, ErrorKind>,
    unsent: Vec<u8>,
    is_buffered: bool,
    pub on_error: Option<ErrorHook>,
    pub stop: Option<Arc<AtomicBool>>,
    /// How much of [`PATIENCE`] is used up.
    waited: Duration,
}

struct Sink {
    writer: Box<dyn Write + Send>,
    /// The file behind `writer`, if it has one. It is written in its place.
    stream: Option<Stream>,
}

impl Default for Output {
    fn default() -> Output {
        Output {
            state: Err(ErrorKind::PermissionDenied),
            unsent: Vec::new(),
            is_buffered: false,
            on_error: None,
            stop: None,
            waited: Duration::ZERO,
        }
    }
}

impl Output {
    pub fn connect(&mut self, writer: impl Write + Send + 'static, is_buffered: bool) {
        let stream = platform::file_behind(&writer).map(platform::for_output).map(Stream::new);
        self.state = Ok(Sink { writer: Box::new(writer), stream });
        self.is_buffered = is_buffered;
    }

    /// The file that it goes to, if it goes to one.
    pub fn stream(&self) -> Option<&Stream> {
        self.state.as_ref().ok()?.stream.as_ref()
    }

    pub fn stream_mut(&mut self) -> Option<&mut Stream> {
        self.state.as_mut().ok()?.stream.as_mut()
    }

    /// Takes all of `data`, unless the stop flag is set and the reader has stalled.
    pub fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.state.as_ref().map_err(|kind| *kind)?;
        let mut taken = 0;
        for part in data.chunks(BUFFER_SIZE) {
            if self.unsent.len() + part.len() > BUFFER_SIZE && !self.flush()? {
                return if taken > 0 { Ok(taken) } else { Err(ErrorKind::WouldBlock.into()) };
            }
            self.unsent.extend_from_slice(part);
            taken += part.len();
        }
        if !self.is_buffered {
            self.flush()?;
        }
        Ok(taken)
    }

    /// Says whether all was sent. A failure also reaches the program at its next write.
    pub fn flush(&mut self) -> io::Result<bool> {
        if self.unsent.is_empty() {
            return Ok(true);
        }
        self.send().inspect_err(|error| {
            (self.state, self.unsent) = (Err(error.kind()), Vec::new());
            if let Some(hook) = &mut self.on_error {
                hook(error);
            }
        })
    }

    fn send(&mut self) -> io::Result<bool> {
        let Sink { writer, stream } = self.state.as_mut().map_err(|kind| *kind)?;
        // Whatever the host wrote to it earlier goes first.
        writer.flush()?;
        let file = match stream {
            Some(Stream::Slow(file)) => file,
            Some(Stream::Regular(file)) => return send_all(file, &mut self.unsent),
            _ => return send_all(writer, &mut self.unsent),
        };
        let (mut rest, most) = (&self.unsent[..], platform::ready_bytes(file));
        while !rest.is_empty() {
            let must_stop = self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed));
            if !must_stop {
                self.waited = Duration::ZERO;
            }
            if !is_ready(file, Direction::Write, Duration::ZERO) {
                if self.waited >= PATIENCE {
                    break;
                }
                let began = Instant::now();
                is_ready(file, Direction::Write, STOP_INTERVAL);
                self.waited += if must_stop { began.elapsed() } else { Duration::ZERO };
                continue;
            }
            match file.write(&rest[..rest.len().min(most)]) {
                Ok(count) => rest = &rest[count..],
                Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(error) => return Err(error),
            }
        }
        self.unsent.drain(..self.unsent.len() - rest.len());
        Ok(self.unsent.is_empty())
    }
}

fn send_all(writer: &mut impl Write, unsent: &mut Vec<u8>) -> io::Result<bool> {
    writer.write_all(unsent)?;
    unsent.clear();
    writer.flush().map(|()| true)
}

impl Drop for Output {
    fn drop(&mut self) {
        // A reader that was given up on is not waited for again.
        if self.waited < PATIENCE {
            let _ = self.flush();
        }
    }
}
