//! The options of a report, and the part of a profile that they select.

mod options;

use std::path::Path;

use crate::profile::{CallTree, Names, Profile, Totals};
pub use options::{Format, ReportError, ReportOptions, Sort, View};

/// A profile with the options resolved against it: what every view and export starts from.
pub(crate) struct Report<'a> {
    pub profile: &'a Profile,
    pub options: &'a ReportOptions,
    pub totals: Totals<'a>,
    pub names: Names<'a>,
    /// The files that were asked for, in that order.
    pub files: Vec<usize>,
    /// The place in [`Profile::threads`] of the thread that was asked for.
    pub thread: Option<usize>,
}

impl<'a> Report<'a> {
    pub fn new(profile: &'a Profile, options: &'a ReportOptions) -> Result<Self, ReportError> {
        options.check()?;
        let files = options.files.iter().map(|name| profile.find_file(name));
        let files = files.collect::<Result<indexmap::IndexSet<_>, _>>()?.into_iter().collect();
        let thread = options.thread.map(|id| find_thread(profile, id)).transpose()?;
        Ok(Report { files, thread, ..Report::whole(profile, options) })
    }

    /// A report on all files and threads.
    pub fn whole(profile: &'a Profile, options: &'a ReportOptions) -> Self {
        let (totals, names) = (Totals::new(profile), Names::new(profile));
        Report { profile, options, totals, names, files: Vec::new(), thread: None }
    }

    pub fn shows(&self, file: usize) -> bool {
        self.files.is_empty() || self.files.contains(&file)
    }

    pub fn tree(&self) -> CallTree {
        CallTree::new(&self.totals, self.thread)
    }

    /// Where an instruction is, such as `bench.b:71`.
    pub fn place_of(&self, instruction: usize) -> String {
        let instruction = &self.profile.instructions[instruction];
        self.names.place(instruction.file, instruction.line)
    }

    /// The command that was profiled, without the program's folder.
    pub fn title(&self) -> String {
        let mut words = self.profile.command.iter().map(String::as_str);
        let program = words.next().or(self.profile.files.first().map(|main| &*main.path));
        let name = program.and_then(|path| Path::new(path).file_name()?.to_str());
        name.into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }
}

fn find_thread(profile: &Profile, id: u32) -> Result<usize, ReportError> {
    profile.threads.iter().position(|thread| thread.id == id).ok_or_else(|| {
        let known: Vec<String> = profile.threads.iter().map(ToString::to_string).collect();
        ReportError::NoSuchThread { id, known: known.join(", ") }
    })
}
