//! Why a value cannot cross, and why a native function gives no result.

use crate::heap::OutOfMemory;
use std::fmt;

/// How many structs and enums a value may have one inside another.
pub(super) const MAX_DEPTH: u32 = 200;

/// Why a value of the right type cannot pass between Rust and Limbo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueError {
    /// It is `nil`, and the Rust type is not an `Option`.
    Nil,
    /// The number does not fit the type on the other side.
    OutOfRange,
    /// The function or channel came from another VM.
    OtherVm,
    /// The script made this `ref` itself, or it stands for a host object of another type.
    NotTheHosts,
    /// This thread has already locked the host object.
    InUse,
    /// It is cyclic, or nested too deeply to copy.
    TooDeep,
    /// It, or a copy of it, passes the memory limit.
    OutOfMemory,
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ValueError::Nil => f.write_str("nil where the host needs a value"),
            ValueError::OutOfRange => f.write_str("the number does not fit its type"),
            ValueError::OtherVm => f.write_str("the value belongs to another VM"),
            ValueError::NotTheHosts => f.write_str("not a host object of that type"),
            ValueError::InUse => f.write_str("the host object is already in use"),
            ValueError::TooDeep => {
                write!(f, "the value is cyclic, or nested more than {MAX_DEPTH} deep")
            }
            ValueError::OutOfMemory => f.write_str("the value passes the memory limit"),
        }
    }
}

impl std::error::Error for ValueError {}

impl From<OutOfMemory> for ValueError {
    fn from(_: OutOfMemory) -> ValueError {
        ValueError::OutOfMemory
    }
}

/// Why a native function gives no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Raise this string exception in the caller.
    Raise(String),
    /// Park the thread. When it is woken, the function is called again with the same arguments.
    /// Only built-in modules can arrange that; a host's function gives a [`Later`](super::Later).
    #[doc(hidden)]
    Block,
    /// End the run with [`Outcome::Stopped`](crate::Outcome::Stopped), because the stop flag is
    /// set. The next run begins by calling the function again with the same arguments.
    #[doc(hidden)]
    Pause,
    /// End the run, as the memory limit does.
    OutOfMemory,
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Stop {
        Stop::OutOfMemory
    }
}

impl From<ValueError> for Stop {
    #[cold]
    fn from(error: ValueError) -> Stop {
        match error {
            ValueError::OutOfMemory => Stop::OutOfMemory,
            error => Stop::Raise(error.to_string()),
        }
    }
}
