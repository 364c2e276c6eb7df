//! The reasons for which an instruction does not simply lead on to the next.

use crate::heap::OutOfMemory;
use crate::outcome::Fault;

/// What an opcode's function gives.
pub type OpResult<T = ()> = Result<T, Trap>;

/// A request from an opcode's function, which `slow_path.rs` serves. Leaving rare work to that
/// file keeps the handlers free of calls, so they have no registers to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// Free the object in `Vm::held`. The instruction is then complete.
    Free,
    /// Free the object in `Vm::held`, then run the instruction again.
    FreeAndRetry,
    /// Free the objects that were given to `Heap::release_later`. The instruction is then complete.
    FreeLater,
    /// Give the heap a free object of the size that the instruction makes, then run it again.
    Refill,
    /// Make the stack large enough for this call, then run it again.
    GrowStack,
    /// An `mcall` did not find its callee in its cache. The handle is in `Vm::held`.
    CacheMiss,
    /// Go back to the scheduler.
    Exit(Exit),
}

/// Why a dispatch loop stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// There is nothing to report, and the thread can go on.
    Next,
    /// The thread has jumped with no fuel left.
    Checkpoint,
    /// The scheduler has something to see to, such as a collection or a woken thread.
    Attention,

    /// The thread must wait.
    Blocked,
    /// A built-in function heard the stop flag. The thread stays current, and will call it again.
    Paused,
    /// The exception in `Vm::held` is raised.
    Raise,
    Fault(Fault),
    /// The thread has returned from its first function, or run `exit`.
    Finished,
    OutOfMemory,
    StackOverflow,

    /// A `load` needs its module to be found and linked first.
    Fetch,
    /// A probe is watching for this instruction.
    Watched,
    /// The scheduler must come first: the stop flag is set, or a collection is due.
    Interrupted,
}

/// How far the last instruction had got at an [`Exit`].
#[derive(PartialEq, Eq)]
enum Progress {
    NotStarted,
    Midway,
    Complete,
}

impl Exit {
    #[inline(always)]
    fn progress(self) -> Progress {
        use Exit::*;
        match self {
            Next | Checkpoint | Attention => Progress::Complete,
            Blocked | Paused | Raise | Fault(_) | Finished | OutOfMemory | StackOverflow => {
                Progress::Midway
            }
            Fetch | Watched | Interrupted => Progress::NotStarted,
        }
    }

    /// Whether the instruction counts as run.
    #[inline(always)]
    pub fn has_run(self) -> bool {
        self.progress() != Progress::NotStarted
    }

    /// Whether the instruction ran but has not led on to another. The thread then stands just past it.
    #[inline(always)]
    pub fn is_midway(self) -> bool {
        self.progress() == Progress::Midway
    }
}

impl Trap {
    /// Whether the instruction has yet to count as run.
    #[inline(always)]
    pub fn is_before_running(self) -> bool {
        match self {
            Trap::Free | Trap::FreeLater => false,
            Trap::FreeAndRetry | Trap::Refill | Trap::GrowStack | Trap::CacheMiss => true,
            Trap::Exit(exit) => !exit.has_run(),
        }
    }
}

impl From<OutOfMemory> for Trap {
    #[inline]
    fn from(_: OutOfMemory) -> Trap {
        Trap::Exit(Exit::OutOfMemory)
    }
}

/// Leaves an opcode's function by a path that the processor should not expect.
#[inline(always)]
pub fn trap<T>(trap: Trap) -> OpResult<T> {
    std::hint::cold_path();
    Err(trap)
}

#[inline(always)]
pub fn fault<T>(fault: Fault) -> OpResult<T> {
    trap(Trap::Exit(Exit::Fault(fault)))
}
