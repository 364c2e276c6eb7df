//! Source text: asking the host for included files, and naming places in it.

use crate::diagnostic::{Diagnostic, Diagnostics, Label};
use crate::limits;
use cost_vm::code::SourceFile;
use std::sync::{Arc, OnceLock};

/// Where the files named by `include` come from.
pub trait Includes {
    /// The file that `include "name";` means when it stands in `from`.
    fn include(&mut self, name: &str, from: &SourceFile) -> Result<Arc<SourceFile>, IncludeError>;
}

/// Why a file cannot be included.
#[derive(Clone, Debug)]
pub enum IncludeError {
    /// There is no such file. The text, unless empty, is shown as help: say where was searched.
    NotFound(String),
    /// It cannot be read, for this reason.
    Unreadable(String),
    /// [`decode`](crate::decode) refused it.
    Invalid(Diagnostics),
}

/// A fixed set of files, found by their paths.
impl Includes for Vec<Arc<SourceFile>> {
    fn include(&mut self, name: &str, _: &SourceFile) -> Result<Arc<SourceFile>, IncludeError> {
        self.iter()
            .find(|file| file.path == name)
            .cloned()
            .ok_or(IncludeError::NotFound(String::new()))
    }
}

pub(crate) fn too_large(path: &str) -> Diagnostic {
    Diagnostic::unplaced(format!(
        "{path}: the source is larger than the limit of {} MiB",
        limits::SOURCE_BYTES >> 20
    ))
}

/// A range of bytes. All the files of a compilation are numbered as one, so it also names its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// From the start of this to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }

    /// Its last byte: the closing brace of a block.
    pub fn last(self) -> Span {
        Span::new(self.end.saturating_sub(1), self.end)
    }
}

/// One reading of a file.
pub(crate) struct Source {
    pub file: Arc<SourceFile>,
    /// The number of its first byte.
    pub base: u32,
    /// The directive that included it.
    pub included_at: Option<Span>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn line(&self, offset: u32) -> u32 {
        let starts = self.line_starts.get_or_init(|| {
            self.file
                .text
                .match_indices('\n')
                .map(|(index, _)| self.base + index as u32 + 1)
                .collect()
        });
        starts.partition_point(|&start| start <= offset) as u32 + 1
    }
}

/// The files of one compilation, the main one first.
#[derive(Default)]
pub(crate) struct Sources(Vec<Source>);

impl Sources {
    /// Adds a file and gives the number of its first byte, unless that makes too much source.
    pub fn add(&mut self, file: Arc<SourceFile>, included_at: Option<Span>) -> Option<u32> {
        let base = self.0.last().map_or(0, |last| last.base + last.file.text.len() as u32 + 1);
        (base as usize + file.text.len() <= limits::SOURCE_BYTES).then(|| {
            self.0.push(Source { file, base, included_at, line_starts: OnceLock::new() });
            base
        })
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn holding(&self, span: Span) -> &Source {
        &self.0[self.0.partition_point(|source| source.base <= span.start) - 1]
    }

    pub fn text(&self, span: Span) -> &str {
        let label = self.holding(span);
        let range = (span.start - label.base) as usize..(span.end - label.base) as usize;
        label.file.text.get(range).unwrap_or_default()
    }

    pub fn label(&self, span: Span, text: String) -> Label {
        let source = self.holding(span);
        let start = (span.start - source.base) as usize;
        Label { file: source.file.clone(), range: start..start + self.text(span).len(), text }
    }

    /// The directives that led to the file holding `span`, innermost first.
    pub fn include_chain(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::successors(self.holding(span).included_at, |&at| self.holding(at).included_at)
    }
}
