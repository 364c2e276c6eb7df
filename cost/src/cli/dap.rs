//! `cost dap`: the stepper as a debug adapter, on standard input and output.

use std::io::{self, BufReader};

use signal_hook::consts::SIGINT;

use super::signals::die_of;
use super::status::{Problem, Result, Status};
use super::step::{RecordArgs, with_input};
use super::supervise::Supervisor;
use crate::dap::{self, Client, Configuration};
use crate::step::Run;

#[derive(clap::Args)]
#[command(after_help = "An editor starts this. Its launch configuration gives `program` and, if \
    wanted, `args`, `stopOnEntry`, `cwd` and `stdin`.")]
pub struct Args {
    #[command(flatten)]
    record: RecordArgs,
}

pub fn run(args: Args) -> Result {
    let supervisor = Supervisor::new(&args.record.limits)?;
    let client =
        Client::connect(BufReader::new(io::stdin()), io::stdout(), supervisor.interrupter())?;
    dap::serve(client, |configuration| {
        launch(configuration, &args.record, &supervisor).map_err(|problem| problem.text(false))
    })?;
    Ok(Status::Success)
}

fn launch(
    configuration: &Configuration,
    args: &RecordArgs,
    supervisor: &Supervisor,
) -> Result<Run> {
    if let Some(folder) = &configuration.cwd {
        std::env::set_current_dir(folder).map_err(|cause| Problem::with_file(folder, cause))?;
    }
    let argv = [std::slice::from_ref(&configuration.program), &configuration.args].concat();
    // The standard streams are the editor's. It is sent the program's output from the recording.
    let host = args.source.host()?.stdin_bytes([]).stdout(io::sink()).stderr(io::sink());
    let host = with_input(host, configuration.stdin.as_deref())?;
    let (run, end) = args.record(supervisor, &argv, host)?;
    if let Status::Interrupted(signal) = end.status
        && signal != SIGINT
    {
        die_of(signal);
    }
    supervisor.release();
    Ok(run)
}
