//! Running two programs again and again: a fresh VM each time, the same input, and no output shown.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cost_vm::host::{Handle, Host, OsHost, Reply, Request};
use cost_vm::native::Region;
use cost_vm::{Event, Probe, Vm};
use rustix::time::{ClockId, clock_gettime};

use crate::Program;
use crate::cli::arguments::{Limits, SourceArgs};
use crate::cli::input::Input;
use crate::cli::output::{self, Destination, Printed, Watch};
use crate::cli::progress::Progress;
use crate::cli::recorded::Recorded;
use crate::cli::status::{Problem, Status};
use crate::cli::supervise::{End, Supervisor};
use crate::diff::Runner;
use crate::measure::Settings;
use crate::profile::{Ending, Mode, Profile};
use crate::view::format::counted;

pub enum Halt {
    /// By a signal, or by a failure that the side's first run did not have. The user has been told.
    Interrupted(Status),
    Problem(Problem),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Halt {
        Halt::Problem(problem)
    }
}

/// What one side runs.
pub struct Command {
    pub program: Program,
    pub source: SourceArgs,
    pub argv: Vec<String>,
}

pub struct Programs<'a> {
    commands: &'a [Command; 2],
    limits: &'a Limits,
    destination: &'a Destination,
    supervisor: Supervisor,
    progress: Option<Progress>,
    shared: Arc<Shared>,
    /// Of each side's latest run in count mode.
    printed: [Printed; 2],
    /// Whether each side's first run finished, once it has been made.
    finishes: [Option<bool>; 2],
    started: Instant,
    runs: u64,
}

impl<'a> Programs<'a> {
    pub fn new(
        commands: &'a [Command; 2],
        limits: &'a Limits,
        destination: &'a Destination,
    ) -> Result<Self, Problem> {
        Ok(Programs {
            commands,
            limits,
            destination,
            supervisor: Supervisor::new(limits)?,
            progress: Progress::on_terminal(Mode::Count),
            shared: Arc::default(),
            printed: Default::default(),
            finishes: [None; 2],
            started: Instant::now(),
            runs: 0,
        })
    }

    /// Only a side's first run may write to standard error, so that a complaint is seen once.
    fn host(&self, side: usize) -> Result<Repeatable, Problem> {
        if let Some(progress) = self.progress.as_ref().filter(|_| self.runs >= 2) {
            progress.say(self.elapsed(), &counted(self.runs, "run"));
        }
        let host = self.commands[side].source.host()?.stdout(io::sink()).stdin_bytes([]);
        let host = if self.finishes[side].is_none() { host } else { host.stderr(io::sink()) };
        Ok(Repeatable { host, shared: self.shared.clone(), has_input: false })
    }

    /// A first run may fail, and the comparison says so. Later runs must end as it did.
    fn ended(&mut self, side: usize, end: &End) -> Result<(), Halt> {
        self.runs += 1;
        let (finishes, is_first) = (end.ending == Ending::Finished, self.finishes[side].is_none());
        let is_signal = matches!(end.status, Status::Interrupted(_));
        let is_halt = is_signal || *self.finishes[side].get_or_insert(finishes) != finishes;
        if is_halt || is_first && !finishes {
            self.progress.iter().for_each(Progress::hide);
            end.show();
        }
        if is_halt {
            let why =
                if is_signal { "was interrupted" } else { "does not always end the same way" };
            output::note(format_args!(
                "no comparison: {} {why}",
                self.commands[side].program.path()
            ));
            return Err(Halt::Interrupted(if is_signal { end.status } else { Status::Failed }));
        }
        Ok(())
    }
}

impl Runner for Programs<'_> {
    type Error = Halt;

    fn time(&mut self, side: usize) -> Result<f64, Halt> {
        let Command { program, argv, .. } = &self.commands[side];
        let builder = self.supervisor.builder().host(self.host(side)?);
        let mut script = self.limits.start(builder, program, argv)?;
        let mut stopwatch = Stopwatch::start(self.shared.clone());
        let end = (self.supervisor)
            .run_with(&mut script, |script, budget| script.vm_mut().run(&mut stopwatch, budget))?;
        stopwatch.stop();
        self.ended(side, &end)?;
        Ok(stopwatch.total_ns)
    }

    fn profile(&mut self, side: usize, mode: Mode) -> Result<Profile, Halt> {
        let Command { program, argv, .. } = &self.commands[side];
        let printed = (mode == Mode::Count).then(Printed::default);
        let host = Watch::new(self.host(side)?, self.destination, printed.clone());
        let settings = Settings { mode, ..Settings::default() };
        let run =
            Recorded::start((&self.supervisor, self.limits), (program, argv), host, settings)?;
        let (mut profile, end, _) = run.profile(&self.supervisor)?;
        self.ended(side, &end)?;
        if let Some(printed) = printed {
            profile.output_crc32 = Some(printed.crc32());
            self.printed[side] = printed;
        }
        Ok(profile)
    }

    fn output(&self, side: usize) -> Vec<u8> {
        self.printed[side].opening()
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

/// Times a run at full speed, and obeys what the program writes to `/dev/kpctl`. It counts time on
/// the processor and time asleep, and leaves out time that the system gave to others.
struct Stopwatch {
    shared: Arc<Shared>,
    running_since: Option<f64>,
    total_ns: f64,
}

impl Stopwatch {
    fn start(shared: Arc<Shared>) -> Stopwatch {
        let stopped = Stopwatch { shared, running_since: None, total_ns: 0.0 };
        Stopwatch { running_since: Some(stopped.now()), ..stopped }
    }

    fn now(&self) -> f64 {
        processor_ns() + self.shared.waited_ns.load(Relaxed) as f64
    }

    fn stop(&mut self) {
        if let Some(since) = self.running_since.take() {
            self.total_ns += self.now() - since;
        }
    }
}

impl Probe for Stopwatch {
    fn event(&mut self, event: Event, _: &Vm) {
        let Event::Region(region) = event else { return };
        match region {
            Region::ClearAndStart => (self.running_since, self.total_ns) = (Some(self.now()), 0.0),
            Region::Start => self.running_since = self.running_since.or(Some(self.now())),
            Region::Stop => self.stop(),
        }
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
    fn set_stop_flag(&mut self, flag: &Arc<AtomicBool>) {
        self.host.set_stop_flag(flag);
    }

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
