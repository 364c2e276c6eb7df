//! `cost check`.

use super::arguments::SourceArgs;
use super::status::{Problem, Result, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Limbo files; each is checked, whatever is wrong with the others
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> Result {
    let sources = args.source.sources();
    let mut refused = 0;
    for error in args.files.iter().filter_map(|file| sources.module(file).err()) {
        Problem::from(error).show();
        refused += 1;
    }
    match (refused, args.files.len()) {
        (0, _) => Ok(Status::Success),
        (_, 1) => Ok(Status::Refused),
        (_, all) => Err(Problem::new(format_args!("{refused} of {all} files did not compile"))),
    }
}
