//! The signals that end a run, and the one that asks for a report.
//!
//! The first of the ending signals is only noted, so that the report can be written. A second ends
//! the process at once. A signal that was ignored when `cost` started, as under `nohup`, stays so.
#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1};
use signal_hook::low_level::{emulate_default_handler, register};

const ENDING: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
/// `timeout` signals a process and then its group. The same signal this soon is not a second one.
const ECHO: Duration = Duration::from_millis(50);

/// What the handlers have noted.
#[derive(Default)]
pub struct Signals {
    /// The ending signal that has come and not been taken, or 0.
    pending: AtomicI32,
    /// The latest ending signal, and until when it may echo, in nanoseconds.
    latest: (AtomicI32, AtomicU64),
    /// Whether even the first ending signal ends the process.
    is_released: AtomicBool,
    wants_report: AtomicBool,
}

impl Signals {
    /// Catches the ending signals from now on. Each sets all of `flags`, in order.
    pub fn catch(flags: [Arc<AtomicBool>; 2]) -> io::Result<Arc<Signals>> {
        let (signals, start) = (Arc::new(Signals::default()), Instant::now());
        for signal in ENDING.into_iter().filter(|&signal| !is_ignored(signal)) {
            let (signals, flags) = (signals.clone(), flags.clone());
            let handler = move || {
                if signals.note(signal, start.elapsed()) {
                    flags.iter().for_each(|flag| flag.store(true, SeqCst));
                }
            };
            // SAFETY: the handler only uses atomics, reads the clock and raises a signal, all of
            // which are async-signal-safe.
            unsafe { register(signal, handler)? };
        }
        Ok(signals)
    }

    /// Says whether the signal is news.
    fn note(&self, signal: i32, now: Duration) -> bool {
        let (latest, echoes_until) = &self.latest;
        if latest.swap(signal, SeqCst) == signal
            && now.as_nanos() < echoes_until.load(SeqCst).into()
        {
            return false;
        }
        if self.is_released.load(SeqCst) || self.pending.swap(signal, SeqCst) != 0 {
            die_of(signal);
        }
        echoes_until.store((now + ECHO).as_nanos() as u64, SeqCst);
        true
    }

    /// Catches SIGUSR1 too, which sets `flag`.
    pub fn catch_report_requests(self: &Arc<Signals>, flag: Arc<AtomicBool>) -> io::Result<()> {
        let signals = self.clone();
        let handler =
            move || [&signals.wants_report, &flag].iter().for_each(|it| it.store(true, SeqCst));
        if !is_ignored(SIGUSR1) {
            // SAFETY: the handler only uses atomics.
            unsafe { register(SIGUSR1, handler)? };
        }
        Ok(())
    }

    /// Notes a Ctrl-C that did not come as a signal.
    pub fn interrupt(&self) {
        self.pending.store(SIGINT, SeqCst);
    }

    pub fn pending(&self) -> Option<i32> {
        Some(self.pending.load(SeqCst)).filter(|&signal| signal != 0)
    }

    /// Gives the pending signal. The next one then counts as a first.
    pub fn take(&self) -> Option<i32> {
        Some(self.pending.swap(0, SeqCst)).filter(|&signal| signal != 0)
    }

    pub fn take_report_request(&self) -> bool {
        self.wants_report.swap(false, SeqCst)
    }

    /// Lets any ending signal end the process again.
    pub fn release(&self) {
        self.is_released.store(true, SeqCst);
    }
}

/// Ends the process as if `signal` had never been caught. A shell can then tell that its command
/// was interrupted, and stops the loop that it is in.
pub fn die_of(signal: i32) {
    let _ = emulate_default_handler(signal);
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
