//! Compile errors as data, and the one way in which they are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cost_vm::code::SourceFile;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Why a compilation failed: at least one error, in source order. `Display` shows them without colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

/// One error.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    /// Where the error is, then any other places that explain it.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

/// A remark on some source text.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub file: Arc<SourceFile>,
    /// Bytes of the file's text.
    pub range: Range<usize>,
    pub text: String,
}

impl Label {
    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.before().matches('\n').count() + 1
    }

    /// The character of that line at which it starts, counted from 1.
    pub fn column(&self) -> usize {
        self.before().chars().rev().take_while(|&c| c != '\n').count() + 1
    }

    fn before(&self) -> &str {
        &self.file.text[..self.range.start]
    }

    /// As much of the range as lies on its first line.
    fn first_line(&self) -> Range<usize> {
        let text = &self.file.text[self.range.clone()];
        self.range.start..self.range.start + text.find('\n').unwrap_or(text.len())
    }

    /// The bytes of the line on which it starts.
    fn whole_line(&self) -> Range<usize> {
        let rest = &self.file.text[self.range.start..];
        self.before().rfind('\n').map_or(0, |end| end + 1)
            ..self.range.start + rest.find('\n').unwrap_or(rest.len())
    }
}

impl Diagnostic {
    pub(crate) fn unplaced(message: String) -> Diagnostic {
        Diagnostic { message, labels: Vec::new(), notes: Vec::new(), help: None }
    }

    fn group(&self) -> Group<'_> {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let mut kind = AnnotationKind::Primary;
        for labels in self.labels.chunk_by(|a, b| a.file.path == b.file.path) {
            let Some(top) = labels.iter().min_by_key(|label| label.range.start) else { continue };
            let start = top.whole_line().start;
            let end = labels.iter().map(|label| label.whole_line().end).max().unwrap_or(start);
            let mut snippet = Snippet::source(&top.file.text[start..end])
                .path(&top.file.path)
                .line_start(top.line());
            for label in labels {
                let range = label.first_line();
                let text = (!label.text.is_empty()).then_some(&label.text);
                snippet = snippet
                    .annotation(kind.span(range.start - start..range.end - start).label(text));
                kind = AnnotationKind::Context;
            }
            group = group.element(snippet);
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        group.elements(notes.chain(self.help.iter().map(|help| Level::HELP.message(help))))
    }
}

impl Diagnostics {
    /// The errors with their source lines, for a terminal. There is no final line feed.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let shown: Vec<String> =
            self.0.iter().map(|error| renderer.render(&[error.group()])).collect();
        shown.join("\n\n")
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Diagnostics {
        Diagnostics(vec![only])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}
