//! The world as a program in a browser sees it: typed input, printed output, a clock, and no files.

use std::io::{Cursor, Read};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cost::vm::host::{Handle, Host, NOT_FOUND, Reply, Request, Status};

use crate::page::{now_ms, random_byte};

pub const OUTPUT_LIMIT: usize = 1 << 20;

/// What the program has done that the page must know of.
#[derive(Default)]
pub struct Effects {
    /// What was written to standard output, and to standard error, up to [`OUTPUT_LIMIT`].
    pub output: [Vec<u8>; 2],
    pub output_overflowed: bool,
    /// The reading of [`now_ms`] before which no thread can run.
    pub asleep_until: f64,
}

#[derive(Clone, Default)]
pub struct SharedEffects(Arc<Mutex<Effects>>);

impl SharedEffects {
    pub fn lock(&self) -> MutexGuard<'_, Effects> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A worker cannot block, so there are two ways to sleep.
#[derive(Clone, Copy)]
pub enum Sleep {
    /// Set the stop flag, and leave the waiting to the page.
    Stop,
    /// Put the program's clock forward.
    Skip,
}

pub struct PageHost {
    /// The reading of the clock at which the program's own read zero.
    origin: f64,
    sleep: Sleep,
    input: Cursor<Vec<u8>>,
    pub effects: SharedEffects,
}

impl PageHost {
    pub fn new(sleep: Sleep, input: &str) -> PageHost {
        let input = Cursor::new(input.into());
        PageHost { origin: now_ms(), sleep, input, effects: SharedEffects::default() }
    }

    fn elapsed_ms(&self) -> f64 {
        now_ms() - self.origin
    }

    fn write(&mut self, stream: usize, data: &[u8]) -> Reply {
        let mut effects = self.effects.lock();
        let room = OUTPUT_LIMIT - effects.output.iter().map(Vec::len).sum::<usize>();
        effects.output[stream].extend(&data[..data.len().min(room)]);
        effects.output_overflowed |= data.len() > room;
        Reply::Number(data.len() as u64)
    }
}

impl Host for PageHost {
    fn request(&mut self, request: Request<'_>) -> Reply {
        match request {
            Request::Write { file: Handle::STDOUT, data, .. } => self.write(0, data),
            Request::Write { file: Handle::STDERR, data, .. } => self.write(1, data),
            Request::Read { file: Handle::STDIN, count, .. } => {
                Reply::Data(self.input.by_ref().bytes().take(count).flatten().collect())
            }
            Request::Wait { until, stop, .. } => {
                let left = until.map_or(0.0, |ns| ns as f64 / 1e6 - self.elapsed_ms()).max(0.0);
                match self.sleep {
                    Sleep::Skip => self.origin -= left,
                    Sleep::Stop => {
                        self.effects.lock().asleep_until = now_ms() + left;
                        stop.store(true, Ordering::Relaxed);
                    }
                }
                Reply::Ready(Vec::new())
            }
            Request::Elapsed => Reply::Number((self.elapsed_ms() * 1e6) as u64),
            Request::TimeOfDay => Reply::Number((now_ms() * 1e3) as u64),
            Request::Random(count) => Reply::Data((0..count).map(|_| random_byte()).collect()),
            Request::Witness(text) => Reply::Text(text.into()),
            Request::WorkingDirectory => Reply::Text("/".into()),
            Request::Environment => Reply::Variables(Vec::new()),
            Request::Flush | Request::Close(_) => Reply::Done,
            Request::StatOpen(_) => {
                Reply::Status(Status { permissions: 0o666, ..Status::default() }.into())
            }
            Request::Seek { .. } => Reply::Failed("seek on a stream".into()),
            Request::Open { access, .. } if access.create.is_none() => {
                Reply::Failed(NOT_FOUND.into())
            }
            Request::Stat(_) => Reply::Failed(NOT_FOUND.into()),
            _ => Reply::Failed("the playground has no files".into()),
        }
    }
}
