//! The options of a report, and the part of a profile that they select.

mod options;

use std::borrow::Cow;
use std::path::Path;

use indexmap::IndexSet;

use crate::profile::{CallTree, FileError, LineTotal, Measure, Names, Profile, Totals};
pub use options::{Format, ReportError, ReportOptions, Sort, View};

/// The profile to report on: this one, with its libraries folded if the options ask for that.
pub(crate) fn prepare<'p>(
    profile: &'p Profile,
    options: &ReportOptions,
) -> Result<Cow<'p, Profile>, ReportError> {
    if !options.folds_libraries() {
        return Ok(Cow::Borrowed(profile));
    }
    let named = Focus::new(profile, &options.files)?.files;
    let is_own = |file| match named.is_empty() {
        true => !profile.is_library(file),
        false => file == 0 || named.contains(&file),
    };
    Ok(Cow::Owned(profile.fold_libraries(is_own)))
}

/// The code that `-f` names. The default is all of it.
#[derive(Default)]
struct Focus {
    /// Each file that was named, or that holds a function that was, in that order.
    files: IndexSet<usize>,
    whole_files: IndexSet<usize>,
    functions: IndexSet<usize>,
}

impl Focus {
    fn new(profile: &Profile, names: &[String]) -> Result<Focus, FileError> {
        let mut focus = Focus::default();
        for name in names {
            match profile.find_file(name) {
                Ok(file) => {
                    focus.files.insert(file);
                    focus.whole_files.insert(file);
                }
                Err(error) => {
                    let functions = profile.find_functions(name);
                    if functions.is_empty() {
                        return Err(near_function(profile, name).unwrap_or(error));
                    }
                    focus.files.extend(functions.iter().map(|&f| profile.functions[f].file));
                    focus.functions.extend(functions);
                }
            }
        }
        Ok(focus)
    }
}

fn near_function(profile: &Profile, name: &str) -> Option<FileError> {
    let functions = profile.functions.iter().map(|function| &*function.name);
    let function = crate::suggest::closest(name, functions).filter(|_| !name.ends_with(".b"))?;
    Some(FileError::NearFunction { name: name.into(), function: function.into() })
}

/// A profile with the options resolved against it: what every view and export starts from.
pub(crate) struct Report<'a> {
    pub profile: &'a Profile,
    pub options: &'a ReportOptions,
    pub totals: Totals<'a>,
    pub names: Names<'a>,
    /// The files that were asked for, wholly or in part, in that order.
    pub files: Vec<usize>,
    /// The place in [`Profile::threads`] of the thread that was asked for.
    pub thread: Option<usize>,
    focus: Focus,
}

impl<'a> Report<'a> {
    /// `profile` is what [`prepare`] gave.
    pub fn new(profile: &'a Profile, options: &'a ReportOptions) -> Result<Self, ReportError> {
        options.check()?;
        let focus = Focus::new(profile, &options.files)?;
        let files = focus.files.iter().copied().collect();
        let thread = options.thread.map(|id| find_thread(profile, id)).transpose()?;
        let mut report = Report { files, thread, focus, ..Report::whole(profile, options) };
        match options.measure.filter(|_| options.ranks_costs()) {
            Some(measure) if measure.is_time() && !report.totals.is_timed() => {
                return Err(ReportError::NoTimes);
            }
            Some(Measure::Work) if !report.totals.has_work() => return Err(ReportError::NoWork),
            Some(measure) => report.totals.measure = measure,
            None => {}
        }
        Ok(report)
    }

    /// A report on all files and threads.
    pub fn whole(profile: &'a Profile, options: &'a ReportOptions) -> Self {
        let (totals, names, focus) = (Totals::new(profile), Names::new(profile), Focus::default());
        Report { profile, options, totals, names, files: Vec::new(), thread: None, focus }
    }

    pub fn shows_whole_file(&self, file: usize) -> bool {
        self.files.is_empty() || self.focus.whole_files.contains(&file)
    }

    pub fn shows_function(&self, function: usize) -> bool {
        self.shows_whole_file(self.profile.functions[function].file)
            || self.focus.functions.contains(&function)
    }

    pub fn shows_instruction(&self, instruction: usize) -> bool {
        self.shows_whole_file(self.profile.instructions[instruction].file)
            || self.focus.functions.contains(&self.totals.function_of[instruction])
    }

    pub fn shows_line(&self, line: &LineTotal) -> bool {
        line.instructions.iter().any(|&instruction| self.shows_instruction(instruction))
    }

    /// The lines with code that are shown, by file and then by line.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &LineTotal<'a>> + Clone {
        self.totals.lines.iter().filter(|line| self.shows_line(line))
    }

    /// The call tree, in which the cost of a built-in function is its caller's own.
    pub fn tree(&self) -> CallTree {
        CallTree::new(&self.totals, self.thread)
    }

    /// The call tree, with frames for built-in functions.
    pub fn tree_with_builtins(&self) -> CallTree {
        self.tree().with_builtins(&self.totals)
    }

    /// How many threads the run had.
    pub fn thread_count(&self) -> u64 {
        self.profile.threads.iter().map(|thread| thread.threads).sum()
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
        let command = name.into_iter().chain(words).collect::<Vec<_>>().join(" ");
        match self.profile.other_programs.len() {
            0 => command,
            1 => format!("{command} and 1 other program"),
            others => format!("{command} and {others} other programs"),
        }
    }
}

fn find_thread(profile: &Profile, id: u32) -> Result<usize, ReportError> {
    profile.threads.iter().position(|thread| thread.id == id).ok_or_else(|| {
        let known: Vec<String> = profile.threads.iter().map(ToString::to_string).collect();
        ReportError::NoSuchThread { id, known: known.join(", ") }
    })
}
