//! The command line. This is the only code that prints, colours and chooses an exit status.
//!
//! Each command is a variant of `Command`, and a file with its `Args` and its `run`. They share:
//!
//! - `arguments`: the options that find a program and limit it, and the VM that they describe;
//! - `supervise`: running to an end under limits and `signals`;
//! - `input`: saved profiles and result lines, from files or standard input;
//! - `output`: standard output, colour, and files that are replaced whole or not at all;
//! - `status`: errors and exit statuses.

mod arguments;
mod input;
mod output;
mod progress;
mod signals;
mod status;
mod supervise;

mod asm;
mod check;
mod clock;
mod dap;
mod diff;
mod explain;
mod filter;
mod lessons;
mod manual;
mod plot;
mod profile;
mod recorded;
mod report;
mod run;
mod step;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use status::Result;

const EXAMPLES: &str = "\
Examples:
  cost prog.b 10                    where did the time go?
  cost -f bench.b -s bench          the paper's report: each opcode under its line
  cost --mode sample -o p.html prog.b
  cost -o p.json prog.b && cost report p.json --view callgraph

All that follows PROGRAM is its own. `cost man | man -l -` is the manual.";

/// Run a Limbo program, and say what every line and opcode cost
#[derive(Parser)]
#[command(
    name = "cost",
    version,
    after_help = EXAMPLES,
    override_usage = "cost [OPTIONS] PROGRAM [ARG]...\n       \
                      cost [OPTIONS] -f FILE [-s PROGRAM [ARG]...]\n       \
                      cost COMMAND ...",
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true,
    disable_help_flag = true,
    max_term_width = 100
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    profile: profile::Args,
    /// Print help
    // Both spellings are brief; the manual page describes each value.
    #[arg(short, long, global = true, action = clap::ArgAction::HelpShort, help_heading = None)]
    help: Option<bool>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program with no instrumentation
    Run(run::Args),
    /// Compile programs, and only report their errors
    Check(check::Args),
    /// Show the instructions under each source line
    Asm(asm::Args),
    /// Give any view or export of saved profiles
    Report(report::Args),
    /// Step through a program's opcodes, forwards and back, with their costs
    Step(step::Args),
    /// Serve the stepper to an editor, by the Debug Adapter Protocol
    Dap(dap::Args),
    /// List the lessons, or write them out to be edited
    Lessons(lessons::Args),
    /// Say what an opcode does, or how a line's cost adds up
    Explain(explain::Args),
    /// Did a change help? Compare two programs, profiles or files of results
    Diff(diff::Args),
    /// Plot a benchmark's observations
    Plot(plot::Args),
    /// Pick result lines by their label
    Bgrep(filter::GrepArgs),
    /// Keep some fields of result lines
    Bcut(filter::CutArgs),
    /// Compare this machine's clocks
    Clock,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

impl Cli {
    fn run(self) -> Result {
        match self.command {
            None => profile::run(self.profile),
            Some(Command::Run(args)) => run::run(args),
            Some(Command::Check(args)) => check::run(args),
            Some(Command::Asm(args)) => asm::run(args),
            Some(Command::Report(args)) => report::run(args),
            Some(Command::Step(args)) => step::run(args),
            Some(Command::Dap(args)) => dap::run(args),
            Some(Command::Lessons(args)) => lessons::run(args),
            Some(Command::Explain(args)) => explain::run(args),
            Some(Command::Diff(args)) => diff::run(args),
            Some(Command::Plot(args)) => plot::run(args),
            Some(Command::Bgrep(args)) => filter::bgrep(args),
            Some(Command::Bcut(args)) => filter::bcut(args),
            Some(Command::Clock) => clock::run(),
            Some(Command::Completions { shell }) => manual::completions(shell),
            Some(Command::Man) => manual::page(),
        }
    }

    /// `-s` takes every later word for the program, unless they are all options of `cost`'s own, as
    /// in `cost -s bench -f bench.b`.
    fn from_words(words: Vec<OsString>) -> clap::error::Result<Cli> {
        let cli = Cli::try_parse_from(&words)?;
        let start = &cli.profile.start;
        if start.len() < 2 || start[1] == "--" {
            return Ok(cli);
        }
        let mut reordered = words;
        let option = reordered.len() - start.len() - 1;
        reordered[option..].rotate_left(2);
        let with_options = Cli::try_parse_from(reordered).ok();
        Ok(with_options.filter(|cli| cli.profile.start.len() == 1).unwrap_or(cli))
    }
}

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    let cli = Cli::from_words(std::env::args_os().collect()).unwrap_or_else(|usage| usage.exit());
    cli.run().unwrap_or_else(|problem| problem.show()).exit()
}

#[test]
fn the_definitions_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
