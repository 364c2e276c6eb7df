//! Running a program to its end: under limits, open to signals, and with a progress line.
//!
//! Whatever wants attention sets the VM's stop flag, and one loop looks at why.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cost_vm::host::{Host, OsHost};
use cost_vm::{Failure, Outcome, Trace, Vm};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::arguments::Limits;
use super::output;
use super::progress::Progress;
use super::signals::Signals;
use super::status::{Result, Status};
use crate::profile::{Ending, Mode};
use crate::view::format::counted;
use crate::{Builder, Profile, Script};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
/// How long a full pipe is given to drain, once a run has been cut short.
const STALLED_AFTER: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// How a run ended.
#[derive(Debug)]
pub struct End {
    /// For the profile.
    pub ending: Ending,
    pub status: Status,
    /// What to tell the user, with stack traces.
    pub message: Option<String>,
    /// What the VM gave, if the program failed of itself.
    pub failure: Option<Failure>,
}

impl End {
    pub fn show(&self) {
        self.message.iter().for_each(output::error);
    }

    fn quiet(ending: Ending) -> End {
        End { ending, status: Status::Success, message: None, failure: None }
    }

    fn failed(failure: Failure) -> End {
        let message = (!failure.cause.is_exit_status()).then(|| failure.to_string());
        let ending = Ending::Failed(failure.headline());
        End { ending, status: Status::Failed, message, failure: Some(failure) }
    }

    /// The run was cut short for this reason, wherever it had got to.
    fn cut_short(vm: &Vm, reason: &str, status: Status) -> End {
        let first = || vm.threads().map(|(thread, _)| thread.id).min();
        let thread = vm.current_thread().map(|thread| thread.id).or_else(first);
        let trace = thread.map(|thread| Trace::of(vm, thread));
        let headline = match trace.as_ref().and_then(|trace| trace.frames.first()) {
            Some(top) => format!("{}:{}: {reason}", top.file, top.line),
            None => reason.into(),
        };
        let message = trace.iter().fold(headline.clone(), |text, trace| format!("{text}\n{trace}"));
        End { ending: Ending::Failed(headline), status, message: Some(message), failure: None }
    }
}

type WriteReport = Box<dyn Fn(&Profile)>;

/// Catches signals from its making, and watches over any number of runs.
pub struct Supervisor {
    limits: Limits,
    stop: Arc<AtomicBool>,
    /// Set with `stop` when the run is to end, and not only to be looked at.
    must_end: Arc<AtomicBool>,
    signals: Arc<Signals>,
    output_error: Arc<OnceLock<ErrorKind>>,
    progress: Option<Progress>,
    report_so_far: Option<WriteReport>,
    /// How long a program may go on once nobody reads its output.
    pub grace: Duration,
}

impl Supervisor {
    pub fn new(limits: &Limits) -> Result<Supervisor> {
        let [stop, must_end]: [Arc<AtomicBool>; 2] = Default::default();
        Ok(Supervisor {
            limits: limits.clone(),
            signals: Signals::catch([must_end.clone(), stop.clone()])?,
            stop,
            must_end,
            output_error: Arc::default(),
            progress: None,
            report_so_far: None,
            grace: Duration::ZERO,
        })
    }

    /// One that shows how a profile in `mode` is getting on, if there is a terminal.
    pub fn with_progress(limits: &Limits, mode: Mode) -> Result<Supervisor> {
        Ok(Supervisor { progress: Progress::on_terminal(mode), ..Supervisor::new(limits)? })
    }

    /// Makes SIGUSR1 hand `write` the profile so far, after which the run goes on.
    pub fn report_on_request(&mut self, write: impl Fn(&Profile) + 'static) -> Result<()> {
        self.report_so_far = Some(Box::new(write));
        Ok(self.signals.catch_report_requests(self.stop.clone())?)
    }

    /// Set once a signal or the time limit has called for the end of a run.
    pub fn must_end(&self) -> &AtomicBool {
        &self.must_end
    }

    /// Lets another thread end the run as Ctrl-C would.
    pub fn interrupter(&self) -> impl Fn() + Send + use<> {
        let (signals, flags) = (self.signals.clone(), [self.must_end.clone(), self.stop.clone()]);
        move || {
            signals.interrupt();
            flags.iter().for_each(|flag| flag.store(true, SeqCst));
        }
    }

    pub fn has_signal(&self) -> bool {
        self.signals.pending().is_some()
    }

    /// The signal that has come. Until it is taken, another ends the process at once.
    pub fn take_signal(&self) -> Option<i32> {
        self.signals.take()
    }

    /// For a script that this is to run.
    pub fn builder(&self) -> Builder {
        Script::builder().stop_flag(self.stop.clone())
    }

    /// Makes a run end when `host`'s standard output has lost its reader, and lets one end
    /// while that reader is stalled.
    pub fn watch_output(&self, host: OsHost) -> OsHost {
        let (error, stop) = (self.output_error.clone(), self.stop.clone());
        host.abandon_output_on(&self.must_end).on_stdout_error(move |cause| {
            error.get_or_init(|| cause.kind());
            stop.store(true, SeqCst);
        })
    }

    /// A host whose output is watched, and which keeps clear of the progress line.
    pub fn attend(&self, host: OsHost, prints_on_terminal: bool) -> Box<dyn Host> {
        let host = self.watch_output(host);
        match &self.progress {
            Some(progress) => Box::new(progress.around(host, prints_on_terminal)),
            None => Box::new(host),
        }
    }

    /// Runs a script, made from [`builder`](Self::builder) and started, plain or profiled.
    pub fn run(&self, script: &mut Script) -> Result<End> {
        self.run_with(script, Script::run)
    }

    /// As [`run`](Self::run), with `advance` in place of [`Script::run`].
    pub fn run_with(
        &self,
        script: &mut Script,
        advance: impl FnMut(&mut Script, u64) -> Outcome,
    ) -> Result<End> {
        let end = self.run_to_end(script, advance);
        script.vm_mut().remove_temporary_files();
        if self.must_end.load(SeqCst) {
            bypass_stalled_readers()?;
        }
        self.progress.iter().for_each(Progress::hide);
        let mut end = end?;
        if let Some(&cause) = self.output_error.get().filter(|&&e| e != ErrorKind::BrokenPipe) {
            let status = output::cannot_print(cause).show();
            end.status = if end.status == Status::Success { status } else { end.status };
        }
        Ok(end)
    }

    fn run_to_end(
        &self,
        script: &mut Script,
        mut advance: impl FnMut(&mut Script, u64) -> Outcome,
    ) -> Result<End> {
        let (started, first_step) = (Instant::now(), script.vm().steps());
        let steps = |script: &Script| script.vm().steps() - first_step;
        let max_steps = self.limits.max_steps.unwrap_or(u64::MAX);
        let _deadline = self
            .limits
            .timeout
            .map(|limit| alarm(limit, &[&self.must_end, &self.stop]))
            .transpose()?;
        let _ticks =
            self.progress.as_ref().map(|_| alarm(PROGRESS_INTERVAL, &[&self.stop])).transpose()?;
        let mut unread_since = None;
        loop {
            let outcome = advance(script, max_steps - steps(script));
            self.stop.store(false, SeqCst);
            // Even a run that has just ended may have had its last output cut off.
            if let Some(end) = self.interruption(script.vm(), started.elapsed()) {
                return Ok(end);
            }
            match outcome {
                Outcome::Stopped => {}
                Outcome::Finished => return Ok(End::quiet(Ending::Finished)),
                Outcome::Failed(failure) => return Ok(End::failed(*failure)),
                Outcome::Paused => {
                    let limit = counted(max_steps, "opcode");
                    let reason = format!("the step limit of {limit} was reached (--max-steps)");
                    return Ok(End::cut_short(script.vm(), &reason, Status::Failed));
                }
            }
            if self.output_error.get() == Some(&ErrorKind::BrokenPipe) {
                let (since, _) = match &unread_since {
                    Some(known) => known,
                    None => {
                        unread_since.insert((Instant::now(), alarm(self.grace, &[&self.stop])?))
                    }
                };
                if since.elapsed() >= self.grace {
                    return Ok(End::quiet(Ending::Interrupted("SIGPIPE".into())));
                }
            }
            if let Some(write) = &self.report_so_far
                && self.signals.take_report_request()
                && let Some(profile) = script.profile()
            {
                self.progress.iter().for_each(Progress::hide);
                write(&Profile { ending: Ending::Interrupted("SIGUSR1".into()), ..profile });
            }
            if let Some(progress) = &self.progress {
                progress.show(started.elapsed(), steps(script));
            }
        }
    }

    /// The end that a signal or the time limit calls for.
    fn interruption(&self, vm: &Vm, elapsed: Duration) -> Option<End> {
        if let Some(signal) = self.signals.pending() {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            let reason = format!("interrupted by {name}");
            let end = End::cut_short(vm, &reason, Status::Interrupted(signal));
            return Some(End { ending: Ending::Interrupted(name.into()), ..end });
        }
        let seconds = self.limits.timeout.filter(|&timeout| elapsed >= timeout)?.as_secs_f64();
        let reason = format!("the time limit of {seconds} s was reached (--timeout)");
        Some(End::cut_short(vm, &reason, Status::Failed))
    }

    /// Lets the first signal end the process again.
    pub fn release(&self) {
        self.signals.release();
    }
}

/// Sets `flags` at every `interval`, until the result is dropped.
fn alarm(interval: Duration, flags: &[&Arc<AtomicBool>]) -> io::Result<mpsc::Sender<()>> {
    let (sender, dropped) = mpsc::channel();
    let flags: Vec<_> = flags.iter().copied().cloned().collect();
    std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        while dropped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
            flags.iter().for_each(|flag| flag.store(true, SeqCst));
        }
    })?;
    Ok(sender)
}

/// A run that has been cut short must not go on to wait for a reader that has stopped reading.
/// Messages for such a reader are dropped, and a report for one goes to standard error.
fn bypass_stalled_readers() -> io::Result<()> {
    fn is_stalled(stream: impl AsFd) -> bool {
        poll(&mut [PollFd::new(&stream, PollFlags::OUT)], Some(&STALLED_AFTER)) == Ok(0)
    }
    if is_stalled(io::stderr()) {
        rustix::stdio::dup2_stderr(std::fs::File::options().write(true).open("/dev/null")?)?;
    } else if is_stalled(io::stdout()) {
        rustix::stdio::dup2_stdout(io::stderr())?;
    }
    Ok(())
}
