//! Why a move ended.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// It went as far as it was meant to.
    Done,
    /// At the breakpoint or watchpoint of this number.
    Breakpoint(u64),
    /// The next opcode fails.
    Fault,
    Start,
    End,
    Interrupted,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    pub reason: Reason,
    /// What there is to say of it, if anything.
    pub note: String,
}

impl Stop {
    pub(super) fn new(reason: Reason, note: impl Into<String>) -> Stop {
        Stop { reason, note: note.into() }
    }

    pub(super) fn done() -> Stop {
        Stop::new(Reason::Done, "")
    }

    pub(super) fn interrupted() -> Stop {
        Stop::new(Reason::Interrupted, "interrupted")
    }
}
