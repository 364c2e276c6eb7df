//! What can go wrong between source text and a returned value.

use cost_compiler::Diagnostics;
use cost_vm::native::ValueError;
use cost_vm::{CallError, Failure};

use crate::measure::ClockError;

/// Why there is no program, script or result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No program has this name, though one has a name like it.
    #[error("cannot find {name}{}", suggestion(.similar))]
    NotFound { name: String, similar: Option<String> },
    /// There is a compiled `.dis` file at this path, but not the source that it came from.
    #[error("{0} has no .b source beside it; cost runs source, not compiled .dis files")]
    NoSource(String),
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: std::io::Error },
    /// The source has errors. They are data, and `Display` shows them with their lines.
    #[error(transparent)]
    Compile(#[from] Diagnostics),
    /// The function is missing, has another type, or ended without returning.
    #[error(transparent)]
    Call(#[from] CallError),
    /// An uncaught exception, a deadlock or the memory limit, with stack traces.
    #[error(transparent)]
    Failed(#[from] Failure),
    /// The call ran the most opcodes that [`Builder::max_steps`](crate::Builder::max_steps) allows.
    #[error("the call did not return within its limit of {0} opcodes")]
    StepLimit(u64),
    /// The flag of [`Builder::stop_flag`](crate::Builder::stop_flag) is set.
    #[error("the call was stopped")]
    Stopped,
    /// The clock that was asked for cannot be used on this machine.
    #[error(transparent)]
    Clock(#[from] ClockError),
}

impl From<ValueError> for Error {
    fn from(error: ValueError) -> Error {
        Error::Call(error.into())
    }
}

fn suggestion(similar: &Option<String>) -> String {
    similar.as_ref().map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}
