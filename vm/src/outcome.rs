//! How a run ends.

use crate::code::Op;
use std::fmt;

/// How many of a stack's innermost and outermost frames a trace keeps.
pub(crate) const INNER_FRAMES: usize = 12;
pub(crate) const OUTER_FRAMES: usize = 4;
/// How many threads of a deadlock are shown with their whole stacks, rather than one line.
const FULL_TRACES: usize = 8;

/// Why [`Vm::run`](crate::Vm::run) returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The call returned, or no thread can run and the VM is not to wait for one.
    Finished,
    /// The budget is spent, or the probe asked for a pause.
    Paused,
    /// The stop flag is set.
    Stopped,
    /// Boxed, so that an outcome fits in registers.
    Failed(Box<Failure>),
}

/// An exception that the VM itself raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    NilDereference,
    Bounds,
    ZeroDivide,
    NegativeSize,
    NilModule,
}

impl Fault {
    /// The string that a handler sees.
    pub fn text(self) -> &'static str {
        match self {
            Fault::NilDereference => "dereference of nil",
            Fault::Bounds => "array bounds error",
            Fault::ZeroDivide => "zero divide",
            Fault::NegativeSize => "negative array size",
            Fault::NilModule => "module not loaded",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text())
    }
}

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An exception, with this text, that nothing caught.
    Exception(String),
    /// The first thread is blocked, and no thread can run.
    Deadlock,
    OutOfMemory,
    StackOverflow,
    /// A host function or a probe panicked in an earlier run.
    Poisoned,
}

impl Cause {
    /// Whether it is an exception that begins `fail:`. By convention that is how a command gives
    /// its exit status, so it is no crash and needs no trace.
    pub fn is_exit_status(&self) -> bool {
        matches!(self, Cause::Exception(text) if text.starts_with("fail:"))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cause::Exception(text) => write!(f, "uncaught exception: {text}"),
            Cause::Poisoned => f.write_str("the VM cannot run again, since its host panicked"),
            Cause::Deadlock => f.write_str("deadlock: every thread is blocked"),
            Cause::OutOfMemory => f.write_str("out of memory: the memory limit was reached"),
            Cause::StackOverflow => {
                f.write_str("stack overflow: the recursion is too deep for the memory limit")
            }
        }
    }
}

/// A failure, and where the threads concerned stood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub cause: Cause,
    /// What led to it, where the VM knows: for `module not loaded`, the `load` that failed.
    pub reason: Option<String>,
    /// The thread that failed or, for a deadlock, all of them in order.
    pub traces: Vec<Trace>,
}

impl Failure {
    /// The place and the cause, on one line.
    pub fn headline(&self) -> String {
        let top = self.traces.first().and_then(|trace| trace.frames.first());
        let place = top.map(|top| format!("{}:{}: ", top.file, top.line)).unwrap_or_default();
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("{place}{}{reason}", self.cause)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.headline())?;
        for (place, trace) in self.traces.iter().enumerate() {
            match trace.frames.first() {
                Some(top) if place >= FULL_TRACES => write!(f, "\nthread {}: {top}", trace.thread)?,
                _ => write!(f, "\n{trace}")?,
            }
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

/// One thread's stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub thread: u32,
    /// Innermost first. The middle of a deep stack is left out.
    pub frames: Vec<Location>,
    pub omitted: usize,
}

/// An instruction, as a stack trace names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub op: Op,
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "thread {}:", self.thread)?;
        for (depth, frame) in self.frames.iter().enumerate() {
            if depth == INNER_FRAMES && self.omitted > 0 {
                write!(f, "\n    ... {} more frames", self.omitted)?;
            }
            write!(f, "\n    {frame}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {}:{} ({})", self.function, self.file, self.line, self.op.name())
    }
}
