//! `cost step`: profile and record a run, then step through it.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use clap::ValueHint;
use cost_vm::host::OsHost;
use signal_hook::consts::SIGINT;

use super::arguments::{Limits, SourceArgs, size};
use super::output;
use super::profile::MeasureArgs;
use super::recorded::Recorded;
use super::status::{Problem, Result, Status};
use super::supervise::Supervisor;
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
    /// Keep at most this much of what the program reads and prints
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "256M")]
    max_recording: u64,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: Args) -> Result {
    let supervisor = Supervisor::with_progress(&args.limits, args.measure.mode)?;
    let (run, status) = first_pass(&args, &supervisor)?;
    let status = match status {
        Status::Interrupted(SIGINT) => {
            supervisor.take_signal();
            Status::Success
        }
        Status::Interrupted(_) => return Ok(status),
        _ => status,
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

/// The one run that has effects.
fn first_pass(args: &Args, supervisor: &Supervisor) -> Result<(Run, Status)> {
    let program = args.source.compile(&args.argv[0])?;
    let host = supervisor.attend(host(args)?, io::stdout().is_terminal());
    let (command, settings) = ((&program, &args.argv[..]), args.measure.settings());
    let recorded =
        Recorded::keeping(args.max_recording, (supervisor, &args.limits), command, host, settings)?;
    let (run, end) = recorded.into_run(supervisor)?;
    if end.status == Status::Failed {
        end.show();
    }
    Ok((run, end.status))
}

fn host(args: &Args) -> Result<OsHost> {
    let host = args.source.host()?;
    Ok(match &args.stdin {
        Some(path) if path.is_dir() => return Err(Problem::with_file(path, "it is a folder")),
        Some(path) => {
            host.stdin_file(File::open(path).map_err(|cause| Problem::with_file(path, cause))?)
        }
        None if io::stdin().is_terminal() => host,
        None => host.stdin_bytes([]),
    })
}
