//! `cost PROGRAM`: run under the profiler, and report.

use std::io::{self, IsTerminal};
use std::rc::Rc;
use std::time::Duration;

use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use cost_vm::host::Host;

use super::arguments::{Limits, SourceArgs};
use super::output::{self, Printed, Watch};
use super::recorded::Recorded;
use super::report::{ReportArgs, Reporter};
use super::status::{Problem, Result, Status};
use super::supervise::Supervisor;
use crate::measure::{ClockKind, Settings};
use crate::profile::Mode;

/// How long a program whose output has lost its reader may go on, so that its report is whole.
const GRACE_FOR_A_FILE: Duration = Duration::from_secs(2);
/// In bytes, and in instructions.
const LARGE_HEAP: u64 = 16 << 20;
const LARGE_PROGRAM: usize = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// A Limbo file or a bundled program, then its own arguments
    #[arg(value_names = ["PROGRAM", "ARG"], num_args = 1..)]
    #[arg(trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    argv: Vec<String>,
    /// Start this program [default: the first -f file]
    #[arg(short, value_names = ["PROGRAM", "ARG"], num_args = 1.., allow_hyphen_values = true)]
    #[arg(value_hint = ValueHint::FilePath)]
    pub(super) start: Vec<String>,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

/// How a run is measured.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct MeasureArgs {
    /// How much of the run to timestamp
    #[arg(long, value_parser = modes(), default_value = "auto")]
    pub mode: Mode,
    /// Leave the clock's own cost in the times, as in 1999
    #[arg(long)]
    pub raw: bool,
    /// Time with this clock, rather than the best of `cost clock`
    #[arg(long, value_enum, value_name = "NAME")]
    pub clock: Option<ClockKind>,
}

pub fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new([
        PossibleValue::new("auto").help("All of a short run; a long one's opening, then bursts"),
        PossibleValue::new("exact").help("Every opcode"),
        PossibleValue::new("sample").help("Only short bursts"),
        PossibleValue::new("count").help("Nothing; no clock is read"),
    ])
    .map(|name| serde_json::from_value(name.into()).unwrap_or(Mode::Auto))
}

impl MeasureArgs {
    pub fn settings(&self) -> Settings {
        Settings { mode: self.mode, raw: self.raw, clock: self.clock }
    }
}

impl Args {
    /// The program's name, then its arguments.
    fn argv(&self) -> Result<Vec<String>> {
        let mut argv = [&self.start[..], &self.argv[..]].concat();
        if self.start.get(1).is_some_and(|word| word == "--") {
            argv.remove(1);
        }
        if argv.is_empty() {
            let none =
                || Problem::new("name a program to run, as in `cost prog.b`; see `cost --help`");
            argv.push(self.report.files.first().ok_or_else(none)?.clone());
        }
        Ok(argv)
    }

    fn warn_of_unused(&self, reporter: &Reporter) {
        let names_program = self.start.is_empty() && self.argv.is_empty();
        reporter.warn_of_unused(if names_program { &["-f"] } else { &[] });
        let MeasureArgs { mode, raw, clock } = self.measure;
        for (option, is_given) in [("--raw", raw), ("--clock", clock.is_some())] {
            if is_given && mode == Mode::Count {
                output::warning(format_args!("{option} has no effect with --mode count"));
            }
        }
    }
}

pub fn run(args: Args) -> Result {
    let argv = args.argv()?;
    let program = args.source.compile(&argv[0])?;
    let reporter = Rc::new(args.report.open()?);
    reporter.destination.refuse_sources(&program.sources().files_read())?;
    reporter.destination.keep(&argv[1..], "an argument of the program");
    args.warn_of_unused(&reporter);

    let mut supervisor = Supervisor::with_progress(&args.limits, args.measure.mode)?;
    if !reporter.uses_stdout() {
        supervisor.grace = GRACE_FOR_A_FILE;
    }
    supervisor.report_on_request({
        let (reporter, program) = (reporter.clone(), program.clone());
        move |profile| {
            reporter.destination.keep(&program.sources().files_read(), "a source file");
            let _ = reporter.write(profile).map_err(|problem| problem.show());
        }
    })?;
    let (host, settings) = (host(&args, &supervisor, &reporter)?, args.measure.settings());
    let printed = reporter.saves_profile().then(Printed::default);
    let host = Watch::new(host, &reporter.destination, printed.clone());
    let recorded = Recorded::start((&supervisor, &args.limits), (&program, &argv), host, settings)?;
    let (mut profile, end, script) = recorded.profile(&supervisor)?;
    profile.output_crc32 = printed.as_ref().map(Printed::crc32);
    end.show();
    // A file is finished before a signal is obeyed. A reader may keep the report waiting for ever.
    if reporter.uses_stdout() {
        supervisor.release();
    }

    // The report can use the room that the code took. The system takes back a large heap, and the
    // profile, faster than they could be freed.
    match script.vm().heap_bytes() < LARGE_HEAP && script.vm().site_count() > LARGE_PROGRAM {
        true => drop(script),
        false => std::mem::forget(script),
    }
    reporter.destination.keep(&program.sources().files_read(), "a source file");
    reporter.write(&profile)?;
    std::mem::forget(profile);
    Ok(supervisor.take_signal().map_or(end.status, Status::Interrupted))
}

fn host(args: &Args, supervisor: &Supervisor, reporter: &Reporter) -> Result<Box<dyn Host>> {
    let mut host = args.source.host()?;
    if reporter.needs_stdout_alone() {
        host = host.stdout(io::stderr());
    }
    let prints_on_terminal = reporter.needs_stdout_alone() || io::stdout().is_terminal();
    Ok(supervisor.attend(host, prints_on_terminal))
}
