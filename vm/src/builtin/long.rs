//! Library calls that can take many seconds and cannot be told to stop.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::call::charge;
use crate::budget::Charge;
use crate::native::{Context, Stop};

/// How long the VM goes without looking at the stop flag.
const STOP_INTERVAL: Duration = Duration::from_millis(20);

/// What a job needs.
pub(super) struct Needs {
    /// Whether it may take more than a few hundredths of a second.
    pub is_long: bool,
    /// Its working memory.
    pub bytes: usize,
    pub work: u64,
}

/// Runs the job that `prepare` makes, and gives its result.
///
/// A long job runs on a thread of its own while the VM waits, so that the stop flag is heard. The
/// call then pauses, and takes up the same job when it is made again.
pub(super) fn interruptibly<T: Send + 'static, Job: FnOnce() -> T + Send + 'static>(
    cx: &mut Context,
    needs: Needs,
    prepare: impl FnOnce(&Context) -> Result<Job, Stop>,
) -> Result<T, Stop> {
    cx.add_work(needs.work);
    let (result, charge): (Receiver<T>, Charge) = match cx.system.take_progress(cx.thread) {
        Some(started) => started,
        None => {
            let (charge, job) = (charge(cx, needs.bytes)?, prepare(cx)?);
            if !needs.is_long || cfg!(target_family = "wasm") {
                return Ok(job());
            }
            let (sender, result) = mpsc::channel();
            let thread = std::thread::Builder::new().spawn(move || sender.send(job()).is_ok());
            thread.map_err(|_| Stop::OutOfMemory)?;
            (result, charge)
        }
    };
    loop {
        match result.recv_timeout(STOP_INTERVAL) {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) if !cx.system.must_stop() => {}
            Err(RecvTimeoutError::Timeout) => {
                cx.system.keep_progress(cx.thread, (result, charge));
                return Err(Stop::Pause);
            }
            Err(RecvTimeoutError::Disconnected) => panic!("a built-in function's job panicked"),
        }
    }
}
