//! What a user can ask of a report.

use std::io;
use std::path::Path;

use crate::profile::{FileError, Measure};

/// A text report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum View {
    /// One screen: the hottest lines and opcodes, and what to look at first
    Summary,
    /// The source, with each line's opcodes and their costs under it
    Listing,
    /// Lines, costliest first
    Lines,
    /// Opcodes, costliest first
    Opcodes,
    /// A flat profile of functions
    Functions,
    /// Each function with its callers and callees
    Callgraph,
    /// Lines that never ran, or ran in part
    Coverage,
    /// Allocations by line, and the peak heap
    Memory,
    /// Time by part of the VM
    Vm,
    /// The slowest single executions, and their causes
    Outliers,
}

/// What a report is written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// The chosen view
    #[default]
    Text,
    /// The whole profile, for `cost report` and `cost diff`
    Json,
    /// One page that holds every view
    Html,
    /// A row for each instruction, for spreadsheets
    Csv,
    /// For `go tool pprof`
    Pprof,
    /// For KCachegrind and `callgrind_annotate`
    Callgrind,
    /// Folded stacks, for flame graph tools
    Folded,
    /// For speedscope
    Speedscope,
    /// Coverage, for `genhtml` and editors
    Lcov,
}

impl Format {
    /// File endings and what they stand for. The first that matches counts.
    pub const ENDINGS: &[(&str, Format)] = &[
        (".speedscope.json", Format::Speedscope),
        (".speedscope", Format::Speedscope),
        (".json", Format::Json),
        (".html", Format::Html),
        (".htm", Format::Html),
        (".csv", Format::Csv),
        (".pprof", Format::Pprof),
        (".pb.gz", Format::Pprof),
        (".pprof.gz", Format::Pprof),
        (".callgrind", Format::Callgrind),
        (".folded", Format::Folded),
        (".collapsed", Format::Folded),
        (".lcov", Format::Lcov),
        (".info", Format::Lcov),
        (".txt", Format::Text),
        (".text", Format::Text),
    ];

    /// The format that a file's name asks for, if it asks for one.
    pub fn from_path(path: &Path) -> Option<Format> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let by_ending = Format::ENDINGS.iter().find(|(ending, _)| name.ends_with(ending));
        let valgrind_style = name.starts_with("callgrind.out").then_some(Format::Callgrind);
        by_ending.map(|&(_, format)| format).or(valgrind_style)
    }

    /// Whether a program reads it, so that nothing else may be mixed into it.
    pub fn is_machine(self) -> bool {
        self != Format::Text
    }

    /// Whether it is unfit for a terminal.
    pub fn is_binary(self) -> bool {
        self == Format::Pprof
    }
}

/// The order of a view's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Sort {
    /// Self cost, or bytes in the memory view
    #[default]
    #[cfg_attr(feature = "cli", value(name = "self", aliases = ["time", "bytes", "share"]))]
    Own,
    /// Cost with callees
    #[cfg_attr(feature = "cli", value(alias = "inclusive"))]
    Total,
    /// Executions, calls or allocations
    #[cfg_attr(feature = "cli", value(aliases = ["calls", "allocations"]))]
    Count,
    /// Self cost for each execution, call or allocation
    Mean,
    /// The slowest single opcode
    Max,
    /// By name
    Name,
    /// In source order
    Line,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReportOptions {
    pub format: Format,
    /// For text. The default is the listing if `files` names any, and otherwise the summary.
    pub view: Option<View>,
    /// The files or functions to list, or to keep rows from. A file goes by the end of its path.
    pub files: Vec<String>,
    /// The most rows to show; 0 shows all. Each view has its own default.
    pub top: Option<usize>,
    pub sort: Option<Sort>,
    /// What to rank by. The default is time, or work if nothing was timed.
    pub measure: Option<Measure>,
    /// Whether to charge library code to the line that called it. If `files` names any, then all
    /// others but the program's own count as libraries.
    pub fold_libraries: bool,
    /// The id of the one thread to report on.
    pub thread: Option<u32>,
    /// Whether text may hold ANSI colours.
    pub colour: bool,
    /// The terminal's columns, if the text goes to one.
    pub width: Option<usize>,
}

impl ReportOptions {
    pub fn view(&self) -> View {
        self.view.unwrap_or(if self.files.is_empty() { View::Summary } else { View::Listing })
    }

    /// Finds what is wrong whatever the profile, so that a long run need not be wasted.
    pub fn check(&self) -> Result<(), ReportError> {
        let knows_threads = match self.format {
            Format::Text => {
                matches!(self.view(), View::Functions | View::Callgraph | View::Outliers)
            }
            format => matches!(format, Format::Pprof | Format::Folded | Format::Speedscope),
        };
        if self.thread.is_some() && !knows_threads {
            return Err(ReportError::NotByThread);
        }
        Ok(())
    }

    /// The options, by their names on the command line, that this report has no use for.
    pub fn unused(&self) -> Vec<&'static str> {
        let view = (self.format == Format::Text).then(|| self.view());
        let has_rows = view.is_some_and(|view| view != View::Listing);
        let has_places = view != Some(View::Vm) && self.format != Format::Json;
        let options = [
            ("--view", self.view.is_some(), view.is_some()),
            ("--top", self.top.is_some(), has_rows),
            ("--sort", self.sort.is_some(), has_rows),
            ("--by", self.measure.is_some(), self.ranks_costs()),
            ("-f", !self.files.is_empty(), has_places || self.folds_libraries()),
            ("--fold-libraries", self.fold_libraries, self.folds_libraries()),
        ];
        let unused = options.into_iter().filter(|&(_, is_given, is_used)| is_given && !is_used);
        unused.map(|(name, ..)| name).collect()
    }

    pub(super) fn ranks_costs(&self) -> bool {
        use Format::*;
        match self.format {
            Text => matches!(
                self.view(),
                View::Summary | View::Lines | View::Opcodes | View::Functions | View::Callgraph
            ),
            Html | Pprof | Callgrind | Folded | Speedscope => true,
            Json | Csv | Lcov => false,
        }
    }

    /// The parts of the VM are the same whoever's code ran, so that view has nothing to fold.
    pub(super) fn folds_libraries(&self) -> bool {
        self.fold_libraries && (self.format, self.view()) != (Format::Text, View::Vm)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the profile has no thread {id} of its own; its threads are {known}")]
    NoSuchThread { id: u32, known: String },
    #[error(
        "--thread works with --view functions, callgraph or outliers and with --format pprof, \
         folded or speedscope; lines and opcodes are counted over all threads"
    )]
    NotByThread,
    #[error("the profile has no times to rank by; record one without --mode count")]
    NoTimes,
    #[error("the profile has no work to rank by; record it again")]
    NoWork,
    #[error(transparent)]
    Io(#[from] io::Error),
}
