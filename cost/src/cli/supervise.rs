//! Running a program to its end: under limits, open to signals, and with a progress line.
//!
//! Whatever wants attention sets the VM's stop flag, and one loop looks at why.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cost_vm::host::{Host, OsHost};
use cost_vm::{Failure, Outcome, Trace, Vm};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::arguments::Limits;
use super::output;
use super::progress::Progress;
use super::status::{Result, Status};
use crate::profile::{Ending, Mode};
use crate::view::format::counted;
use crate::{Builder, Profile, Script, Settings};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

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

/// Catches Ctrl-C and SIGTERM from its making, and watches over any number of runs.
pub struct Supervisor {
    limits: Limits,
    stop: Arc<AtomicBool>,
    /// The signal that has come and not been dealt with, or 0.
    signal: Arc<AtomicUsize>,
    /// Whether signals end the process again.
    released: Arc<AtomicBool>,
    output_error: Arc<OnceLock<ErrorKind>>,
    progress: Option<Progress>,
    /// How long a program may go on once nobody reads its output.
    pub grace: Duration,
}

impl Supervisor {
    pub fn new(limits: &Limits) -> Result<Supervisor> {
        let supervisor = Supervisor {
            limits: limits.clone(),
            stop: Arc::default(),
            signal: Arc::default(),
            released: Arc::default(),
            output_error: Arc::default(),
            progress: None,
            grace: Duration::ZERO,
        };
        supervisor.catch([SIGINT, SIGTERM])?;
        Ok(supervisor)
    }

    /// One that shows how a profile in `mode` is getting on, if there is a terminal.
    pub fn with_progress(limits: &Limits, mode: Mode) -> Result<Supervisor> {
        Ok(Supervisor { progress: Progress::on_terminal(mode), ..Supervisor::new(limits)? })
    }

    pub fn catch(&self, signals: [i32; 2]) -> Result<()> {
        for signal in signals {
            flag::register_conditional_default(signal, self.released.clone())?;
            flag::register_usize(signal, self.signal.clone(), signal as usize)?;
            flag::register(signal, self.stop.clone())?;
        }
        Ok(())
    }

    pub fn has_signal(&self) -> bool {
        self.signal.load(SeqCst) != 0
    }

    /// The signal that has come and not been dealt with.
    pub fn take_signal(&self) -> Option<i32> {
        Some(self.signal.swap(0, SeqCst) as i32).filter(|&signal| signal != 0)
    }

    /// For a script that this is to run.
    pub fn builder(&self) -> Builder {
        Script::builder().stop_flag(self.stop.clone())
    }

    /// Makes a run end when `host`'s standard output has lost its reader.
    pub fn watch_output(&self, host: OsHost) -> OsHost {
        let (error, stop) = (self.output_error.clone(), self.stop.clone());
        host.on_stdout_error(move |cause| {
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

    /// As [`run`](Self::run), under the profiler.
    pub fn profile(&self, script: &mut Script, settings: Settings) -> Result<(Profile, End)> {
        script.start_profiling(settings)?;
        let end = self.run(script)?;
        Ok((Profile { ending: end.ending.clone(), ..script.profile().unwrap_or_default() }, end))
    }

    /// Runs a script, made from [`builder`](Self::builder) and started, plain or profiled.
    pub fn run(&self, script: &mut Script) -> Result<End> {
        let end = self.run_to_end(script);
        self.progress.iter().for_each(Progress::hide);
        let mut end = end?;
        if let Some(&cause) = self.output_error.get().filter(|&&e| e != ErrorKind::BrokenPipe) {
            let status = output::cannot_print(cause).show();
            end.status = if end.status == Status::Success { status } else { end.status };
        }
        Ok(end)
    }

    fn run_to_end(&self, script: &mut Script) -> Result<End> {
        let (started, first_step) = (Instant::now(), script.vm().steps());
        let max_steps = self.limits.max_steps.unwrap_or(u64::MAX);
        let _deadline = self.limits.timeout.map(|timeout| self.alarm(timeout)).transpose()?;
        let _ticks = self.progress.as_ref().map(|_| self.alarm(PROGRESS_INTERVAL)).transpose()?;
        let mut unread_since = None;
        loop {
            match script.run(max_steps - (script.vm().steps() - first_step)) {
                Outcome::Stopped => self.stop.store(false, SeqCst),
                Outcome::Finished => return Ok(End::quiet(Ending::Finished)),
                Outcome::Paused => {
                    let limit = counted(max_steps, "opcode");
                    let reason = format!("the step limit of {limit} was reached (--max-steps)");
                    return Ok(End::cut_short(script.vm(), &reason, Status::Failed));
                }
                Outcome::Failed(failure) => {
                    let (ending, message) =
                        (Ending::Failed(failure.headline()), failure.to_string());
                    let (message, failure) = (Some(message), Some(failure));
                    return Ok(End { ending, status: Status::Failed, message, failure });
                }
            }
            if let Some(end) = self.interruption(script.vm(), started.elapsed()) {
                return Ok(end);
            }
            if self.output_error.get() == Some(&ErrorKind::BrokenPipe) {
                if unread_since.as_ref().map_or(Duration::ZERO, |(at, _)| Instant::elapsed(at))
                    >= self.grace
                {
                    return Ok(End::quiet(Ending::Interrupted("SIGPIPE".into())));
                }
                if unread_since.is_none() {
                    unread_since = Some((Instant::now(), self.alarm(self.grace)?));
                }
            }
            if let Some(progress) = &self.progress {
                progress.show(started.elapsed(), script.vm().steps() - first_step);
            }
        }
    }

    /// The end that a signal or the time limit calls for.
    fn interruption(&self, vm: &Vm, elapsed: Duration) -> Option<End> {
        if let Some(signal) = self.take_signal() {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            let reason = format!("interrupted by {name}");
            let end = End::cut_short(vm, &reason, Status::Interrupted(signal));
            return Some(End { ending: Ending::Interrupted(name.into()), ..end });
        }
        let seconds = self.limits.timeout.filter(|&timeout| elapsed >= timeout)?.as_secs_f64();
        let reason = format!("the time limit of {seconds} s was reached (--timeout)");
        Some(End::cut_short(vm, &reason, Status::Failed))
    }

    /// Sets the stop flag at every `interval`, until the result is dropped.
    fn alarm(&self, interval: Duration) -> io::Result<mpsc::Sender<()>> {
        let ((sender, dropped), stop) = (mpsc::channel(), self.stop.clone());
        std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
            while dropped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                stop.store(true, SeqCst);
            }
        })?;
        Ok(sender)
    }

    /// Lets Ctrl-C and SIGTERM end the process again.
    pub fn release(self) {
        self.released.store(true, SeqCst);
    }
}
