//! `cost report`, and the options that choose a report for it or for a live run.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::input::Input;
use super::output::{self, Destination};
use super::status::{Problem, Result, Status};
use crate::profile::Profile;
use crate::selection::{Format, Report, ReportOptions, Sort, View};

#[derive(clap::Args)]
pub struct Args {
    /// Saved by `cost -o FILE.json`; several are added together
    #[arg(value_name = "PROFILE.json", required = true, value_hint = ValueHint::FilePath)]
    profiles: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// List this source file, or keep only its rows; may repeat
    #[arg(short = 'f', value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<String>,
    /// What to show
    #[arg(long, value_enum, value_name = "NAME")]
    view: Option<View>,
    /// Write the report there
    #[arg(short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// By default, as the ending of -o says
    #[arg(long, value_enum, value_name = "NAME")]
    format: Option<Format>,
    /// Show this many rows; 0 shows all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The order of rows
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// Keep one thread's calls; the first is 1
    #[arg(long, value_name = "ID")]
    thread: Option<u32>,
}

/// A report that has been asked for, and has somewhere to go.
pub struct Reporter {
    options: ReportOptions,
    pub destination: Destination,
}

impl ReportArgs {
    /// Finds all that can be wrong before there is a profile.
    pub fn open(&self) -> Result<Reporter> {
        let destination = Destination::open(self.output.as_deref())?;
        let by_ending = self.output.as_deref().and_then(Format::from_path);
        let options = ReportOptions {
            format: self.format.or(by_ending).unwrap_or_default(),
            view: self.view,
            files: self.files.clone(),
            top: self.top,
            sort: self.sort,
            thread: self.thread,
            colour: destination.is_terminal() && output::has_colour(&io::stdout()),
            width: output::columns(io::stdout()).filter(|_| destination.is_terminal()),
        };
        options.check()?;
        if options.format.is_binary() && destination.is_terminal() {
            return Err(Problem::new("that format is not text; write it to a file with -o"));
        }
        Ok(Reporter { options, destination })
    }
}

impl Reporter {
    pub fn uses_stdout(&self) -> bool {
        matches!(self.destination, Destination::Stdout)
    }

    /// Whether nothing else may go to standard output.
    pub fn needs_stdout_alone(&self) -> bool {
        self.uses_stdout() && self.options.format.is_machine()
    }

    pub fn write(&self, profile: &Profile) -> Result<()> {
        let report = Report::new(profile, &self.options);
        // A saved profile is whole whatever the options, so a mistyped one need not lose the run.
        if report.is_err() && self.options.format == Format::Json && !self.uses_stdout() {
            self.destination.write(|out| profile.write_json(out))?;
        }
        let report = report?;
        self.destination.write(|out| crate::export::write(&report, out))?;
        if let Destination::File(path) = &self.destination
            && io::stderr().is_terminal()
        {
            output::note(format_args!("wrote {}", path.display()));
        }
        Ok(())
    }
}

pub fn run(args: Args) -> Result {
    let reporter = args.report.open()?;
    if reporter.options.format != Format::Json {
        reporter.destination.spare(&args.profiles, "the profile that is being read")?;
    }
    let mut sum = read_profile(&args.profiles[0])?;
    for path in &args.profiles[1..] {
        sum = sum.merge(&read_profile(path)?).map_err(|cause| Problem::with_file(path, cause))?;
    }
    let sources = sum.files.iter().filter(|file| !file.bundled).map(|file| &file.path);
    reporter.destination.spare(&sources.collect::<Vec<_>>(), "a source file")?;
    reporter.write(&sum)?;
    std::mem::forget(sum);
    Ok(Status::Success)
}

/// Opens a saved profile; `-` is standard input.
pub fn read_profile(path: &Path) -> Result<Profile> {
    Input::read(path)?.profile()
}
