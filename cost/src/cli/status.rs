//! How a command ends.

use std::fmt::Display;
use std::process::ExitCode;

use cost_compiler::Diagnostics;

use super::{output, signals};

/// What a command gives. An error is shown by the caller.
pub type Result<T = Status> = std::result::Result<T, Problem>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    /// The program failed, or a comparison found a regression.
    Failed,
    /// Bad usage, bad input or a compile error.
    Refused,
    /// By the signal of this number.
    Interrupted(i32),
}

impl Status {
    /// What `main` returns. An interrupted command does not return: it dies of its signal.
    pub fn exit(self) -> ExitCode {
        ExitCode::from(match self {
            Status::Success => 0,
            Status::Failed => 1,
            Status::Refused => 2,
            Status::Interrupted(signal) => {
                signals::die_of(signal);
                128 + signal as u8
            }
        })
    }
}

/// Why a command could not do its job. `?` makes one from any error.
#[derive(Debug)]
pub enum Problem {
    Message(String),
    Compile(Diagnostics),
    /// The globals of the program in this file pass the memory limit, so it cannot start.
    OutOfMemory(String),
}

impl Problem {
    pub fn new(message: impl Display) -> Problem {
        Problem::Message(message.to_string())
    }

    /// An error that reads well after the name of a file.
    pub fn with_file(path: &std::path::Path, cause: impl Display) -> Problem {
        Problem::new(format_args!("{}: {cause}", path.display()))
    }

    pub fn text(&self, has_colour: bool) -> String {
        match self {
            Problem::Message(message) => message.clone(),
            Problem::OutOfMemory(file) => format!("{file}: {}", cost_vm::Cause::OutOfMemory),
            Problem::Compile(diagnostics) => diagnostics.render(has_colour),
        }
    }

    /// Prints it, and gives the status to exit with.
    pub fn show(&self) -> Status {
        let text = self.text(output::has_colour(&std::io::stderr()));
        match self {
            Problem::Compile(_) => output::note(text + "\n"),
            Problem::Message(_) | Problem::OutOfMemory(_) => output::error(text),
        }
        if let Problem::OutOfMemory(_) = self { Status::Failed } else { Status::Refused }
    }
}

impl<E: std::error::Error + 'static> From<E> for Problem {
    fn from(error: E) -> Problem {
        match (&error as &dyn std::error::Error).downcast_ref() {
            Some(crate::Error::Compile(diagnostics)) => Problem::Compile(diagnostics.clone()),
            _ => Problem::new(error),
        }
    }
}
