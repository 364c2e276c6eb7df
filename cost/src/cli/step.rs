//! `cost step`: profile and record a run, then step through it.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueHint;
use cost_vm::host::{Host, OsHost};
use signal_hook::consts::SIGINT;

use super::arguments::{Limits, SourceArgs, size};
use super::output;
use super::profile::MeasureArgs;
use super::recorded::Recorded;
use super::status::{Problem, Result, Status};
use super::supervise::{End, Supervisor};
use crate::step::{Run, Stepper, plain, screen};

const EXAMPLES: &str = "\
Examples:
  cost step calls_slow              press h for the hottest opcode, s to step, ? for help
  printf 'break square\\ncontinue\\nprint x\\n' | cost step calls_slow";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Limbo file or a bundled program, then its own arguments
    #[arg(value_names = ["PROGRAM", "ARG"], num_args = 1.., required = true)]
    #[arg(trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    argv: Vec<String>,
    /// The program's standard input [default: the terminal, or nothing under a script]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    stdin: Option<PathBuf>,
    #[command(flatten)]
    record: RecordArgs,
}

/// How the one run that has effects is made.
#[derive(clap::Args)]
pub struct RecordArgs {
    /// Keep at most this much of what the program reads and prints
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "256M")]
    max_recording: u64,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub limits: Limits,
}

impl RecordArgs {
    pub fn record(
        &self,
        supervisor: &Supervisor,
        argv: &[String],
        host: impl Host + 'static,
    ) -> Result<(Run, End)> {
        let (program, settings) = (self.source.compile(&argv[0])?, self.measure.settings());
        let control = (supervisor, &self.limits);
        Recorded::keeping(self.max_recording, control, (&program, argv), host, settings)?
            .into_run(supervisor)
    }
}

pub fn run(args: Args) -> Result {
    let supervisor = Supervisor::with_progress(&args.record.limits, args.record.measure.mode)?;
    let host = args.record.source.host()?;
    let host = if io::stdin().is_terminal() { host } else { host.stdin_bytes([]) };
    let host =
        supervisor.attend(with_input(host, args.stdin.as_deref())?, io::stdout().is_terminal());
    let (run, end) = args.record.record(&supervisor, &args.argv, host)?;
    if end.status == Status::Failed {
        end.show();
    }
    let status = match end.status {
        Status::Interrupted(SIGINT) => {
            supervisor.take_signal();
            Status::Success
        }
        Status::Interrupted(_) => return Ok(end.status),
        other => other,
    };
    let mut stepper = Stepper::new(&run);
    let is_capable = std::env::var("TERM").as_deref() != Ok("dumb");
    if io::stdin().is_terminal() && io::stdout().is_terminal() && is_capable {
        let viewed = screen::run(&mut stepper, &|| supervisor.has_signal());
        return match supervisor.take_signal() {
            Some(signal) => Ok(Status::Interrupted(signal)),
            None => viewed.map(|()| status).map_err(Problem::from),
        };
    }
    supervisor.release();
    let lines = io::stdin().lock().split(b'\n').map_while(io::Result::ok);
    let commands = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
    output::print(|out| plain::run(&mut stepper, commands, out, &mut output::error))?;
    Ok(status)
}

/// `host`, with this file for its standard input if there is one.
pub fn with_input(host: OsHost, file: Option<&Path>) -> Result<OsHost> {
    match file {
        Some(path) if path.is_dir() => Err(Problem::with_file(path, "it is a folder")),
        Some(path) => {
            Ok(host.stdin_file(File::open(path).map_err(|cause| Problem::with_file(path, cause))?))
        }
        None => Ok(host),
    }
}
