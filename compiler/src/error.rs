//! Errors as the passes collect them, before their spans are turned into files and ranges.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::limits;
use crate::source::{Sources, Span};
use crate::suggest::closest;

pub struct Error {
    message: String,
    /// The first is where the error is.
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Error {
        Error { message: message.into(), labels: vec![(span, String::new())], help: None }
    }

    pub fn too_deep(span: Span) -> Error {
        Error::new(span, format!("this is nested more than {} deep", limits::NESTING))
            .help("each operator of a chain counts as a level, and so does each `else if`")
    }

    /// Words to show under the faulty text.
    pub fn label(mut self, text: impl Into<String>) -> Error {
        self.labels[0].1 = text.into();
        self
    }

    /// Another place that explains the error.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Error {
        self.labels.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Error {
        self.help = Some(text.into());
        self
    }

    /// Offers the candidate that `name` is most likely a misspelling of, if there is one.
    pub fn suggest<'n>(self, name: &str, candidates: impl IntoIterator<Item = &'n str>) -> Error {
        match closest(name, candidates.into_iter().filter(|&other| other != name)) {
            Some(other) => self.help(format!("did you mean `{other}`?")),
            None => self,
        }
    }

    fn into_diagnostic(self, sources: &Sources) -> Diagnostic {
        let notes = sources.include_chain(self.labels[0].0).map(|at| {
            let source = sources.holding(at);
            format!("in the file included at {}:{}", source.file.path, source.line(at.start))
        });
        Diagnostic {
            message: self.message,
            notes: notes.collect(),
            labels: self.labels.into_iter().map(|(span, text)| sources.label(span, text)).collect(),
            help: self.help,
        }
    }
}

/// The errors of one pass.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    /// Keeps an error, unless there are enough already or one that starts at the same place.
    pub fn report(&mut self, error: Error) {
        if !self.are_full()
            && self.0.iter().all(|other| other.labels[0].0.start != error.labels[0].0.start)
        {
            self.0.push(error);
        }
    }

    pub fn are_full(&self) -> bool {
        self.0.len() > limits::ERRORS
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_diagnostics(mut self, sources: &Sources) -> Diagnostics {
        let more = self
            .are_full()
            .then(|| Diagnostic::unplaced(format!("stopped after {} errors", limits::ERRORS)));
        self.0.truncate(limits::ERRORS);
        self.0.sort_by_cached_key(|error| {
            let span = error.labels[0].0;
            (sources.include_chain(span).last().unwrap_or(span).start, span.start)
        });
        Diagnostics(
            self.0.into_iter().map(|error| error.into_diagnostic(sources)).chain(more).collect(),
        )
    }
}

/// A count with its noun: "1 argument", "2 arguments".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
