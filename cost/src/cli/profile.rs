//! `cost PROGRAM`: run under the profiler, and report.

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::arguments::{Limits, SourceArgs};
use super::report::{ReportArgs, Reporter};
use super::status::{Problem, Result, Status};
use super::supervise::Supervisor;
use crate::Builder;
use crate::measure::{ClockKind, Settings};
use crate::profile::Mode;

/// How long a program whose output has lost its reader may go on, so that its report is whole.
const GRACE_FOR_A_FILE: Duration = Duration::from_secs(2);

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
    /// Time every opcode, time random bursts, or only count
    #[arg(long, value_parser = modes(), default_value = "exact")]
    pub mode: Mode,
    /// Leave the clock's own cost in the times, as in 1999
    #[arg(long)]
    pub raw: bool,
    /// Time with this clock, rather than the best of `cost clock`
    #[arg(long, value_enum, value_name = "NAME")]
    pub clock: Option<ClockKind>,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new([
        PossibleValue::new("exact").help("Timestamp every opcode"),
        PossibleValue::new("sample").help("Exact counts, with sampled times"),
        PossibleValue::new("count").help("Counts only; no clock is read"),
    ])
    .try_map(|name| serde_json::from_value(name.into()))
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
}

pub fn run(args: Args) -> Result {
    let argv = args.argv()?;
    let program = args.source.compile(&argv[0])?;
    let reporter = args.report.open()?;
    reporter.destination.spare(&program.sources().files_read(), "a source file")?;

    let mut supervisor = Supervisor::with_progress(&args.limits, args.measure.mode)?;
    if !reporter.uses_stdout() {
        supervisor.grace = GRACE_FOR_A_FILE;
    }
    let builder = builder(&args, &supervisor, &reporter)?;
    let mut script = args.limits.start(builder, &program, &argv)?;
    let (profile, end) = supervisor.profile(&mut script, args.measure.settings())?;
    end.show();
    // Tools such as `timeout` send a signal twice, and the second must not cost the report.
    if !matches!(end.status, Status::Interrupted(_)) {
        supervisor.release();
    }

    reporter.destination.spare(&program.sources().files_read(), "a source file")?;
    reporter.write(&profile)?;
    // The system takes all this back faster than it could be freed.
    std::mem::forget((script, profile));
    Ok(end.status)
}

fn builder(args: &Args, supervisor: &Supervisor, reporter: &Reporter) -> Result<Builder> {
    let mut host = args.source.host()?;
    if reporter.needs_stdout_alone() {
        host = host.stdout(io::stderr());
    }
    let prints_on_terminal = reporter.needs_stdout_alone() || io::stdout().is_terminal();
    Ok(supervisor.builder().host(supervisor.attend(host, prints_on_terminal)))
}
