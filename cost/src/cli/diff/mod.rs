//! `cost diff`.

mod runner;

use std::io;
use std::path::Path;

use clap::ValueHint;
use clap::builder::RangedU64ValueParser;

use super::arguments::{Limits, SourceArgs};
use super::input::Input;
use super::output;
use super::status::{Problem, Result, Status};
use crate::Program;
use crate::diff::{CodeDiff, Comparison, Layout, Limit, ResultsDiff, compare_programs};
use crate::profile::Profile;
use crate::toolkit::Series;
use runner::{Halt, Programs};

const MOST_RUNS: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// A program, a saved profile or a file of result lines
    #[arg(value_hint = ValueHint::FilePath)]
    before: String,
    /// Another of the same kind
    #[arg(value_hint = ValueHint::FilePath)]
    after: String,
    /// Arguments for both programs
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
    /// Time each program this often [default: until the verdict is clear]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_RUNS))]
    runs: Option<usize>,
    /// Exit with status 1 if AFTER is worse by more than this, such as 5%
    #[arg(long, value_name = "PERCENT")]
    fail_over: Option<Limit>,
    /// Show this many functions and lines; 0 shows all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

enum Side {
    Program(Program),
    Profile(Box<Profile>),
    Results(Vec<Series>),
}

impl Side {
    fn open(name: &str, source: &SourceArgs) -> Result<Side> {
        let path = Path::new(name);
        let is_file = name == "-" || path.metadata().is_ok_and(|found| !found.is_dir());
        let ending = path.extension().and_then(|ending| ending.to_str());
        if matches!(ending, Some("b" | "dis")) || (ending.is_none() && !is_file) {
            return source.compile(name).map(Side::Program);
        }
        let input = Input::read(path)?;
        if ending == Some("json") || input.results()?.is_json() {
            return Ok(Side::Profile(input.profile()?.into()));
        }
        match input.series()? {
            series if series.is_empty() => Err(Problem::with_file(path, "it holds no results")),
            series => Ok(Side::Results(series)),
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Side::Program(_) => "a program",
            Side::Profile(_) => "a profile",
            Side::Results(_) => "a file of result lines",
        }
    }
}

pub fn run(args: Args) -> Result {
    let sides = [Side::open(&args.before, &args.source)?, Side::open(&args.after, &args.source)?];
    let asks_for_runs = args.runs.is_some() || !args.arguments.is_empty();
    if asks_for_runs && !matches!(sides[0], Side::Program(_)) {
        let (name, kind) = (&args.before, sides[0].kind());
        return Err(Problem::new(format_args!(
            "--runs and arguments are for programs, and {name} is {kind}"
        )));
    }
    match sides {
        [Side::Program(before), Side::Program(after)] => {
            let programs = Programs::new([before, after], &args)?;
            match compare_programs(programs, args.runs, args.fail_over) {
                Ok(diff) => show(&diff, args),
                Err(Halt::Ended(status)) => Ok(status),
                Err(Halt::Problem(problem)) => Err(problem),
            }
        }
        [Side::Profile(before), Side::Profile(after)] => {
            show(&CodeDiff::of_profiles([&before, &after], args.fail_over), args)
        }
        [Side::Results(before), Side::Results(after)] => {
            show(&ResultsDiff::new([&before, &after], args.fail_over), args)
        }
        [before, after] => Err(Problem::new(format_args!(
            "{} is {} but {} is {}; compare two of a kind",
            args.before,
            before.kind(),
            args.after,
            after.kind()
        ))),
    }
}

fn show(diff: &impl Comparison, args: Args) -> Result {
    let text = diff.text(&Layout {
        names: [args.before, args.after],
        top: args.top,
        colour: output::has_colour(&io::stdout()),
        width: output::columns(io::stdout()),
    });
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(if diff.is_regression() { Status::Failed } else { Status::Success })
}
