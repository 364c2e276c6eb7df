//! Why the host cannot have what it asked of a VM.

use crate::heap::OutOfMemory;
use crate::native::ValueError;
use std::fmt;

/// Why a call could not be started or has no result, or why a global or channel cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallError {
    /// The module exports no function of this name.
    NoSuchFunction(String),
    /// The module exports no global of this name.
    NoSuchGlobal(String),
    /// The name of the function or global, and the type that it really has.
    WrongType {
        function: String,
        declared: String,
    },
    /// The instance was released, or belongs to another VM.
    NoSuchInstance,
    /// The function reference leads to a built-in function, which only a script can call.
    BuiltIn,
    OutOfMemory,
    /// The call is over: it failed, its thread was ended, or its result has been taken.
    NoResult,
    /// The call or the function belonged to code that has been replaced.
    Reloaded,
    /// A host function or a probe panicked, and the VM cannot run again.
    Poisoned,
    Value(ValueError),
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CallError::NoSuchFunction(name) => write!(f, "the module exports no function `{name}`"),
            CallError::NoSuchGlobal(name) => write!(f, "the module exports no global `{name}`"),
            CallError::WrongType { function, declared } => {
                write!(f, "`{function}` cannot be used that way: it is {declared}")
            }
            CallError::NoSuchInstance => f.write_str("this VM has no such instance"),
            CallError::BuiltIn => f.write_str("only a script can call a built-in function"),
            CallError::OutOfMemory => f.write_str("the data passes the memory limit"),
            CallError::NoResult => f.write_str("the call is over, and has no result to give"),
            CallError::Reloaded => f.write_str("that code was replaced by a reload"),
            CallError::Poisoned => crate::outcome::Cause::Poisoned.fmt(f),
            CallError::Value(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for CallError {}

impl From<OutOfMemory> for CallError {
    fn from(_: OutOfMemory) -> CallError {
        CallError::OutOfMemory
    }
}

impl From<ValueError> for CallError {
    fn from(error: ValueError) -> CallError {
        match error {
            ValueError::OutOfMemory => CallError::OutOfMemory,
            error => CallError::Value(error),
        }
    }
}
