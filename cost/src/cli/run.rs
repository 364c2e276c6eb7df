//! `cost run`.

use clap::ValueHint;

use super::arguments::{Limits, SourceArgs};
use super::status::Result;
use super::supervise::Supervisor;

#[derive(clap::Args)]
pub struct Args {
    /// A Limbo file or a bundled program, then its own arguments
    #[arg(value_names = ["PROGRAM", "ARG"], num_args = 1.., required = true)]
    #[arg(trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    argv: Vec<String>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: Args) -> Result {
    let program = args.source.compile(&args.argv[0])?;
    let supervisor = Supervisor::new(&args.limits)?;
    let builder = supervisor.builder().host(supervisor.watch_output(args.source.host()?));
    let mut script = args.limits.start(builder, &program, &args.argv)?;
    let end = supervisor.run(&mut script)?;
    end.show();
    // The system takes the heap back faster than it could be freed.
    std::mem::forget(script);
    Ok(end.status)
}
