//! `cost report`, and the options that choose a report for it or for a live run.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};

use super::input::Input;
use super::output::{self, Destination};
use super::status::{Problem, Result, Status};
use crate::profile::{File, Measure, Profile};
use crate::selection::{self, Format, Report, ReportError, ReportOptions, Sort, View};

#[derive(clap::Args)]
pub struct Args {
    /// Saved by `cost -o FILE.json`; several are added together, even of different programs
    #[arg(value_name = "PROFILE.json", required = true, value_hint = ValueHint::FilePath)]
    profiles: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// List this source file or function, or keep only its rows; may repeat
    #[arg(short = 'f', value_name = "FILE|FUNCTION", value_hint = ValueHint::FilePath)]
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
    /// Order rows by
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// The measure to rank by
    #[arg(long, value_enum, value_name = "MEASURE")]
    by: Option<Measure>,
    /// Charge library code and built-ins to your line that called them
    #[arg(long)]
    fold_libraries: bool,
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
            measure: self.by,
            fold_libraries: self.fold_libraries,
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

    pub fn saves_profile(&self) -> bool {
        self.options.format == Format::Json
    }

    /// Whether nothing else may go to standard output.
    pub fn needs_stdout_alone(&self) -> bool {
        self.uses_stdout() && self.options.format.is_machine()
    }

    /// Warns of each option that this report has no use for, apart from those that were `used`.
    pub fn warn_of_unused(&self, used: &[&str]) {
        let report = match self.options.format {
            Format::Text => format!("--view {}", name_of(self.options.view())),
            format => format!("--format {}", name_of(format)),
        };
        for option in self.options.unused().iter().filter(|option| !used.contains(option)) {
            output::warning(format_args!("{option} has no effect with {report}"));
        }
    }

    pub fn write(&self, whole: &Profile) -> Result<()> {
        // A saved profile serves any later options, so a mistyped one need not lose the run.
        let refuse = |error: ReportError| match self.options.format {
            Format::Json if !self.uses_stdout() => {
                self.destination.write(|out| whole.write_json(out)).err().unwrap_or(error.into())
            }
            _ => error.into(),
        };
        let profile = selection::prepare(whole, &self.options).map_err(refuse)?;
        let report = Report::new(&profile, &self.options).map_err(refuse)?;
        self.warn_of_namesakes(whole);
        self.destination.write(|out| crate::export::write(&report, out))
    }

    /// Warns where `-f` names a file here, but found a library of that name in its place.
    fn warn_of_namesakes(&self, profile: &Profile) {
        for name in self.options.files.iter().filter(|name| Path::new(name).is_file()) {
            let Ok(file) = profile.find_file(name) else { continue };
            let File { path, bundled, .. } = &profile.files[file];
            let is_same = !bundled && fs::canonicalize(path).ok() == fs::canonicalize(name).ok();
            if profile.is_library(file) && !is_same {
                let which = if *bundled { "the bundled " } else { "" };
                output::warning(format_args!("the run used {which}{path}, and not your {name}"));
            }
        }
    }
}

/// What the command line calls a value.
fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or(String::new(), |value| value.get_name().into())
}

pub fn run(args: Args) -> Result {
    let reporter = args.report.open()?;
    reporter.warn_of_unused(&[]);
    // Runs may be added to a saved profile in place, since their sum holds all that it did.
    if reporter.options.format != Format::Json || reporter.options.fold_libraries {
        reporter.destination.keep(&args.profiles, "a profile that is being read");
    }
    let sum = read_sum(&args.profiles)?;
    let sources = sum.files.iter().filter(|file| !file.bundled).map(|file| &file.path);
    reporter.destination.keep(&sources.collect::<Vec<_>>(), "a source file");
    reporter.write(&sum)?;
    std::mem::forget(sum);
    Ok(Status::Success)
}

fn read_sum(paths: &[PathBuf]) -> Result<Profile> {
    let mut sum = read_profile(&paths[0])?;
    let mut files = sum.files.len();
    for path in &paths[1..] {
        let profile = read_profile(path)?;
        files += profile.files.len();
        sum = sum.merge(&profile).map_err(|cause| Problem::with_file(path, cause))?;
    }
    if paths.len() > 1 && files == sum.files.len() && !sum.other_programs.is_empty() {
        return Err(Problem::new(
            "the profiles are of different programs that share no file; `cost diff` compares profiles",
        ));
    }
    Ok(sum)
}

/// Opens a saved profile; `-` is standard input.
pub fn read_profile(path: &Path) -> Result<Profile> {
    Input::read(path)?.profile()
}
