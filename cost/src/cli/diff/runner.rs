//! Running two programs again and again: a fresh VM each time, the same input, and no output.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cost_vm::host::{Handle, Host, OsHost, Reply, Request};
use rustix::time::{ClockId, clock_gettime};

use super::Args;
use crate::cli::input::Input;
use crate::cli::output;
use crate::cli::progress::Progress;
use crate::cli::status::{Problem, Status};
use crate::cli::supervise::Supervisor;
use crate::diff::Runner;
use crate::measure::Settings;
use crate::profile::{Mode, Profile};
use crate::view::format::counted;
use crate::{Program, Script};

pub enum Halt {
    /// A run failed or was interrupted, and the user has been told.
    Ended(Status),
    Problem(Problem),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Halt {
        Halt::Problem(problem)
    }
}

pub struct Programs<'a> {
    programs: [Program; 2],
    args: &'a Args,
    supervisor: Supervisor,
    progress: Option<Progress>,
    shared: Arc<Shared>,
    started: Instant,
    runs: u64,
}

impl<'a> Programs<'a> {
    pub fn new(programs: [Program; 2], args: &'a Args) -> Result<Self, Problem> {
        Ok(Programs {
            programs,
            args,
            supervisor: Supervisor::new(&args.limits)?,
            progress: Progress::on_terminal(Mode::Count),
            shared: Arc::default(),
            started: Instant::now(),
            runs: 0,
        })
    }

    /// Only a side's first run may write to standard error, so that a complaint is seen once.
    fn start(&self, side: usize) -> Result<Script, Problem> {
        let Args { before, after, arguments, source, limits, .. } = self.args;
        let host = source.host()?.stdout(io::sink()).stdin_bytes([]);
        let host = if self.runs < 2 { host } else { host.stderr(io::sink()) };
        let host = Repeatable { host, shared: self.shared.clone(), has_input: false };
        let argv = [&[[before, after][side].clone()], &arguments[..]].concat();
        limits.start(self.supervisor.builder().host(host), &self.programs[side], &argv)
    }

    fn finish(&mut self, script: &mut Script, side: usize) -> Result<(), Halt> {
        let end = self.supervisor.run(script)?;
        self.runs += 1;
        if end.status == Status::Success {
            return Ok(());
        }
        self.progress.iter().for_each(Progress::hide);
        end.show();
        output::note(format_args!("no comparison: {} did not finish", self.programs[side].path()));
        Err(Halt::Ended(end.status))
    }

    fn show_progress(&self) {
        if let Some(progress) = self.progress.as_ref().filter(|_| self.runs >= 2) {
            progress.say(self.elapsed(), &counted(self.runs, "run"));
        }
    }
}

impl Runner for Programs<'_> {
    type Error = Halt;

    /// Time on the processor and time asleep. Time that the system gave to others is left out.
    fn time(&mut self, side: usize) -> Result<f64, Halt> {
        self.show_progress();
        let mut script = self.start(side)?;
        self.shared.waited_ns.store(0, Relaxed);
        let before = processor_ns();
        self.finish(&mut script, side)?;
        Ok(processor_ns() - before + self.shared.waited_ns.load(Relaxed) as f64)
    }

    fn profile(&mut self, side: usize, mode: Mode) -> Result<Profile, Halt> {
        self.show_progress();
        let mut script = self.start(side)?;
        script.start_profiling(Settings { mode, ..Settings::default() }).map_err(Problem::from)?;
        self.finish(&mut script, side)?;
        Ok(script.profile().unwrap_or_default())
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}

impl Drop for Programs<'_> {
    fn drop(&mut self) {
        self.progress.iter().for_each(Progress::hide);
    }
}

fn processor_ns() -> f64 {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.tv_sec as f64 * 1e9 + now.tv_nsec as f64
}

#[derive(Default)]
struct Shared {
    /// Read only when a program asks for it: a pipe that nobody closes must not stall the others.
    input: OnceLock<Result<Vec<u8>, String>>,
    waited_ns: AtomicU64,
}

/// A host that gives every run the same standard input, and times its waits.
struct Repeatable {
    host: OsHost,
    shared: Arc<Shared>,
    has_input: bool,
}

impl Repeatable {
    fn now(&mut self) -> u64 {
        match self.host.request(Request::Elapsed) {
            Reply::Number(ns) => ns,
            _ => 0,
        }
    }
}

impl Host for Repeatable {
    fn request(&mut self, request: Request<'_>) -> Reply {
        match request {
            Request::Read { file: Handle::STDIN, .. } if !self.has_input => {
                match self.shared.input.get_or_init(whole_input) {
                    Ok(input) => self.host = std::mem::take(&mut self.host).stdin_bytes(&**input),
                    Err(cause) => return Reply::Failed(cause.clone()),
                }
                self.has_input = true;
                self.host.request(request)
            }
            Request::Wait { until, .. } => {
                let began = self.now();
                let reply = self.host.request(request);
                // How late the system wakes a sleeper is none of the program's doing.
                let ended = self.now().min(until.unwrap_or(u64::MAX));
                self.shared.waited_ns.fetch_add(ended.saturating_sub(began), Relaxed);
                reply
            }
            _ => self.host.request(request),
        }
    }
}

fn whole_input() -> Result<Vec<u8>, String> {
    if io::stdin().is_terminal() {
        output::note("the programs read standard input, and get none; redirect it from a file");
        return Ok(Vec::new());
    }
    Input::read("-".as_ref()).map(|input| input.bytes).map_err(|problem| {
        problem.show();
        "standard input could not be kept".into()
    })
}
