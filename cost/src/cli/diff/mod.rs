//! `cost diff`.

mod runner;
mod side;

use std::io;
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use clap::{ValueEnum, ValueHint};

use super::arguments::{Limits, SourceArgs};
use super::output::{self, Destination};
use super::profile::modes;
use super::status::{Problem, Result, Status};
use crate::diff::{
    CodeDiff, Comparison, Layout, Limit, Outcome, Plan, ResultsDiff, Rules, compare_programs,
};
use crate::profile::Mode;
use runner::{Command, Halt, Programs};
use side::Side;

const MOST_RUNS: u64 = 10_000;

#[derive(clap::Args)]
#[command(override_usage = "cost diff [OPTIONS] BEFORE AFTER [-- ARG...]\n       \
                            cost diff [OPTIONS] BEFORE... --against AFTER...")]
pub struct Args {
    /// Two programs, saved profiles or files of result lines: before, then after
    #[arg(value_name = "BEFORE AFTER", required = true, value_hint = ValueHint::FilePath)]
    sides: Vec<String>,
    /// The profiles or results of the side after, where a side has several
    #[arg(long, value_name = "AFTER", num_args = 1.., value_hint = ValueHint::FilePath)]
    against: Vec<String>,
    /// Arguments for both programs
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
    /// Exit with status 1 if AFTER is worse by more than this, such as 5%; may repeat. WHAT is time,
    /// work, opcodes, allocations, allocated (bytes) or peak-heap [default: time for programs that
    /// are timed, else work]
    #[arg(long, value_name = "[WHAT=]PERCENT")]
    fail_over: Vec<Limit>,
    /// The sides are meant to print different output or end differently
    #[arg(long)]
    may_differ: bool,
    /// Show this many functions and lines; 0 shows all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Write the comparison there
    #[arg(short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// By default, as the ending of -o says
    #[arg(long, value_enum, value_name = "NAME")]
    format: Option<Format>,
    #[command(flatten)]
    running: RunArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Programs")]
struct RunArgs {
    /// How to time functions and lines; count times nothing and runs each side once [default: sample]
    #[arg(long, value_parser = modes())]
    mode: Option<Mode>,
    /// Time each program this often [default: until the verdict is clear]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_RUNS))]
    runs: Option<usize>,
    /// An argument for BEFORE alone, ahead of those for both; may repeat
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    before_arg: Vec<String>,
    /// The same for AFTER
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    after_arg: Vec<String>,
    /// --root for BEFORE alone
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    before_root: Option<PathBuf>,
    /// --root for AFTER alone
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    after_root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
    /// One page, with both sources and a differential flame graph
    Html,
}

impl Args {
    fn names(&self) -> Result<[&[String]; 2]> {
        match (self.sides.len(), self.against.len()) {
            (2, 0) => Ok([&self.sides[..1], &self.sides[1..]]),
            (_, 1..) => Ok([&self.sides, &self.against]),
            _ => Err(Problem::new(
                "name two sides, as in `cost diff old.b new.b`, or several files a side, as in \
                 `cost diff old*.json --against new*.json`",
            )),
        }
    }

    fn format(&self) -> Format {
        let ending = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let ending = ending.to_string_lossy().to_lowercase();
        let by_ending = Format::from_str(if ending == "htm" { "html" } else { &ending }, false);
        self.format.or(by_ending.ok()).unwrap_or(Format::Text)
    }

    /// Where one side's source is found.
    fn source(&self, side: usize) -> Result<SourceArgs> {
        let root = [&self.running.before_root, &self.running.after_root][side].as_ref();
        if let Some(root) = root.filter(|root| !root.is_dir()) {
            return Err(Problem::with_file(root, "it is not a folder"));
        }
        Ok(SourceArgs { root: root.or(self.source.root.as_ref()).cloned(), ..self.source.clone() })
    }

    fn own_arguments(&self, side: usize) -> &[String] {
        [&self.running.before_arg, &self.running.after_arg][side]
    }

    /// Refuses the options that these sides have no use for.
    fn check(&self, sides: &[Side; 2]) -> Result<()> {
        let (name, kind) = (&self.sides[0], sides[0].kind());
        let refuse = |why: &str| Err(Problem::new(why));
        let is_program = matches!(sides[0], Side::Program(_));
        if !is_program && (self.running != RunArgs::default() || !self.arguments.is_empty()) {
            let options = "--mode, --runs, roots and arguments";
            return refuse(&format!("{options} are for programs, and {name} is {kind}"));
        }
        if self.running.mode == Some(Mode::Count) && self.running.runs.is_some() {
            return refuse("--mode count runs each side once, so it takes no --runs");
        }
        match sides[0] {
            Side::Results(_) if self.format() == Format::Html => {
                refuse("the HTML page shows source, which result lines lack; use markdown or json")
            }
            Side::Results(_) if !self.fail_over.iter().all(|limit| limit.is_on_time()) => {
                refuse("result lines hold only their own figures; give a plain limit, such as 5%")
            }
            _ => Ok(()),
        }
    }

    fn layout(&self, destination: &Destination) -> Result<Layout> {
        let names = self.names()?;
        let name = |side: usize| {
            let more = names[side].len() - 1;
            let more = (more > 0).then(|| format!("(+{more})"));
            let words = names[side][..1].iter().chain(self.own_arguments(side)).chain(&more);
            words.map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        Ok(Layout {
            names: [0, 1].map(name),
            top: self.top,
            colour: destination.is_terminal() && output::has_colour(&io::stdout()),
            width: output::columns(io::stdout()).filter(|_| destination.is_terminal()),
        })
    }
}

pub fn run(args: Args) -> Result {
    let names = args.names()?;
    let destination = Destination::open(args.output.as_deref())?;
    destination.keep(&names.concat(), "one of the sides");
    let sources = [args.source(0)?, args.source(1)?];
    let sides = [Side::open(names[0], &sources[0])?, Side::open(names[1], &sources[1])?];
    args.check(&sides)?;
    let rules = Rules { limits: args.fail_over.clone(), may_differ: args.may_differ };
    let (diff, status) = match sides {
        [Side::Program(before), Side::Program(after)] => {
            let [source_before, source_after] = sources;
            let command = |side: usize, program, source| {
                let argv = [names[side], args.own_arguments(side), &args.arguments].concat();
                Command { program, source, argv }
            };
            let commands = [command(0, before, source_before), command(1, after, source_after)];
            match run_programs(&commands, &args, &destination, rules) {
                Ok(diff) if diff.has_failure() && !args.may_differ => (diff, Status::Failed),
                Ok(diff) => (diff, Status::Success),
                Err(Halt::Interrupted(status)) => return Ok(status),
                Err(Halt::Problem(problem)) => return Err(problem),
            }
        }
        [Side::Profiles(before), Side::Profiles(after)] => {
            (CodeDiff::of_profiles([&before, &after], rules)?, Status::Success)
        }
        [Side::Results(before), Side::Results(after)] => {
            let diff = ResultsDiff::new([&before, &after], rules);
            write(&diff, &args, &destination)?;
            return Ok(gated(&diff, Status::Success));
        }
        [before, after] => {
            return Err(Side::mixed([(&names[0][0], &before), (&names[1][0], &after)]));
        }
    };
    if args.format() == Format::Html {
        let layout = args.layout(&destination)?;
        destination.write(|out| diff.write_html(&layout, out))?;
        tell_answer(&diff, &layout, &destination)?;
    } else {
        write(&diff, &args, &destination)?;
    }
    Ok(gated(&diff, status))
}

fn run_programs(
    commands: &[Command; 2],
    args: &Args,
    destination: &Destination,
    rules: Rules,
) -> std::result::Result<CodeDiff, Halt> {
    let sources = || commands.iter().map(|command| command.program.sources().files_read());
    sources().try_for_each(|files| destination.refuse_sources(&files))?;
    commands
        .iter()
        .for_each(|command| destination.keep(&command.argv, "an argument of the program"));
    let plan = Plan { mode: args.running.mode.unwrap_or(Mode::Sample), runs: args.running.runs };
    let diff = compare_programs(Programs::new(commands, &args.limits, destination)?, plan, rules)?;
    sources().for_each(|files| destination.keep(&files, "a source file"));
    Ok(diff)
}

fn write(diff: &impl Comparison, args: &Args, destination: &Destination) -> Result<()> {
    let layout = args.layout(destination)?;
    let text = match args.format() {
        Format::Json => diff.json(&layout),
        Format::Markdown => diff.markdown(&layout),
        Format::Text | Format::Html => diff.text(&layout),
    };
    destination.write(|out| out.write_all(text.as_bytes()))?;
    tell_answer(diff, &layout, destination)
}

/// Prints the answer of a comparison that went to a file, so that a log shows why a gate failed.
fn tell_answer(diff: &impl Comparison, layout: &Layout, destination: &Destination) -> Result<()> {
    if let Destination::File(_) = destination {
        output::print(|out| out.write_all(diff.brief(layout).as_bytes()))?;
    }
    Ok(())
}

fn gated(diff: &impl Comparison, otherwise: Status) -> Status {
    match diff.outcome() {
        Some(Outcome::Failed) => Status::Failed,
        Some(Outcome::Undecided) => Status::Refused,
        Some(Outcome::Passed) | None => otherwise,
    }
}
