//! `cost explain`: an opcode in plain words, or a line taken apart.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::ValueHint;

use super::arguments::{Limits, SourceArgs};
use super::output;
use super::profile::MeasureArgs;
use super::recorded::Recorded;
use super::report::read_profile;
use super::status::{Problem, Result, Status};
use super::supervise::Supervisor;
use crate::explain::{self, Subject, split_place};
use crate::profile::Profile;
use crate::report::{Format, ReportOptions};

const EXAMPLES: &str = "\
Examples:
  cost explain                      list the opcodes
  cost explain blew
  cost explain dispatch             also fused, frame, heap and work
  cost explain prog.b:12            run prog.b, and take its line 12 apart
  cost explain lib.b:20 prog.b 10   a line of a library, under a program
  cost explain prog.b:12 p.json     from a saved profile";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An opcode, a topic or a line
    #[arg(value_name = "WORD|FILE:LINE")]
    what: Option<String>,
    /// A program and its arguments, or a saved profile [default: FILE]
    #[arg(value_names = ["PROGRAM", "ARG"], num_args = 1..)]
    #[arg(trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    argv: Vec<String>,
    /// Start this program
    #[arg(short, value_name = "PROGRAM", value_hint = ValueHint::FilePath)]
    start: Option<String>,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: Args) -> Result {
    let stdout = io::stdout();
    let (colour, width) = (output::has_colour(&stdout), output::columns(&stdout));
    let options = ReportOptions { colour, width, ..ReportOptions::default() };
    let mut words: Vec<String> = args.what.iter().chain(&args.argv).cloned().collect();
    // The line may come before or after the program.
    let place = words.iter().position(|word| split_place(word).is_some());
    let (text, status) = match place.map(|index| words.remove(index)) {
        Some(place) => {
            line(&place, args.start.iter().cloned().chain(words).collect(), &args, &options)?
        }
        None if words.is_empty() => (explain::glossary(&options), Status::Success),
        None => (explain_words(&words, &options)?, Status::Success),
    };
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(status)
}

fn explain_words(names: &[String], options: &ReportOptions) -> Result<String> {
    let explained = names.iter().map(|name| match explain::word(name, options) {
        Ok(text) => Ok(text),
        Err(_) if name.contains(['.', ':', '/']) => Err(Problem::new(format_args!(
            "`{name}` names no line; give FILE:LINE, as in `cost explain prog.b:12`"
        ))),
        Err(mistake) => Err(Problem::new(mistake)),
    });
    Ok(explained.collect::<Result<Vec<_>>>()?.join("\n"))
}

fn line(
    place: &str,
    mut argv: Vec<String>,
    args: &Args,
    options: &ReportOptions,
) -> Result<(String, Status)> {
    if argv.is_empty() {
        argv.extend(split_place(place).map(|(file, _)| file.to_owned()));
    }
    let is_saved =
        |name: &str| name == "-" || Format::from_path(Path::new(name)) == Some(Format::Json);
    let (profile, status, gap) = match &argv[..] {
        [path] if is_saved(path) => (read_profile(Path::new(path))?, Status::Success, ""),
        [path, more, ..] if is_saved(path) => {
            return Err(Problem::new(format_args!("`{more}` cannot follow a saved profile")));
        }
        _ => measure(&argv, args).map(|(profile, status)| (profile, status, "\n"))?,
    };
    let subject = Subject::new(&profile);
    let (file, line) = subject.find_line(place, 0).map_err(Problem::new)?.expect("it is FILE:LINE");
    Ok((
        gap.to_owned() + &explain::line(&subject, file, line, options).map_err(Problem::new)?,
        status,
    ))
}

fn measure(argv: &[String], args: &Args) -> Result<(Profile, Status)> {
    let program = args.source.compile(&argv[0])?;
    let supervisor = Supervisor::with_progress(&args.limits, args.measure.mode)?;
    let host = supervisor.attend(args.source.host()?, io::stdout().is_terminal());
    let settings = args.measure.settings();
    let recorded = Recorded::start((&supervisor, &args.limits), (&program, argv), host, settings)?;
    let (profile, end, _) = recorded.profile(&supervisor)?;
    end.show();
    Ok((profile, end.status))
}
