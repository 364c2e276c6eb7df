//! The interface through which a profiler, debugger or tracer watches a run.
//!
//! A run is a series of stretches, each by one thread. Before each, the probe chooses a [`Pace`]:
//! free, at full speed and unseen, or traced, one instruction at a time. Neither the program's
//! results nor its scheduling depend on that choice.

use super::{Control, Stretch, Vm};
use crate::native::Region;
use crate::outcome::Failure;

/// An instruction among all that a VM has loaded. Sites are numbered from 0, in the order of
/// [`Vm::modules`], their functions and their instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

impl Site {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Something that was called; [`Vm::callee_name`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A compiled function, numbered like sites.
    Function(u32),
    Native(u32),
}

/// A thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId {
    /// The number that programs know it by. The first thread is 1.
    pub id: u32,
    /// A small number that no other live thread has, for indexing tables.
    pub slot: u32,
}

/// How to run the next stretch. Any stretch may end early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// At full speed, until the first jump after this many instructions.
    Free(u64),
    /// Calling [`Probe::executed`] after each, for this many instructions.
    Traced(u64),
    /// Not at all: the run ends with [`Outcome::Paused`](crate::Outcome::Paused).
    Pause,
}

/// Something that happened between stretches.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// There may be new modules. Every run begins with this.
    Loaded,
    /// This thread runs now.
    Switched(ThreadId),
    /// The running thread must wait, at this instruction.
    Blocked(ThreadId, Site),
    /// A thread has finished, failed or been killed. Its frames can still be seen.
    Ended(ThreadId),
    /// The running thread has caught an exception, after unwinding this many frames.
    Caught {
        frames: usize,
    },
    /// A thread other than the first has failed, and is about to end.
    Uncaught(&'a Failure),
    /// The heap or a stack has taken this many bytes from the host.
    Grew(u64),
    Began(Chore),
    Finished(Chore),
    /// The program wrote to `/dev/kpctl`.
    Region(Region),
}

/// Work that belongs to no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chore {
    /// Searching for cycles.
    Collect,
    /// Finding, compiling and linking a module.
    Load,
    /// Waiting, with no thread able to run.
    Idle,
}

/// Watches a run. Every method has a default that does nothing and costs nothing.
#[allow(unused_variables)]
pub trait Probe {
    /// Whether each instruction starts out watched: a free stretch stops before it, until
    /// [`Control::unwatch`].
    #[inline(always)]
    fn watches_new_code(&self) -> bool {
        false
    }

    /// Whether to log calls and returns, and give them to [`followed`](Self::followed).
    #[inline(always)]
    fn follows_calls(&self) -> bool {
        false
    }

    /// The current thread has run a stretch, at either pace.
    #[inline(always)]
    fn followed(&mut self, stretch: &Stretch, vm: &Vm) {}

    /// Chooses how to run the next stretch.
    #[inline(always)]
    fn pace(&mut self, vm: &mut Control) -> Pace {
        Pace::Free(u64::MAX)
    }

    /// The first instruction of a traced stretch is about to run.
    #[inline(always)]
    fn begin_trace(&mut self, vm: &Vm) {}

    /// An instruction of a traced stretch is about to run. The VM does nothing else between this
    /// and [`executed`](Self::executed).
    #[inline(always)]
    fn executing(&mut self) {}

    /// An instruction of a traced stretch has run, blocked or failed.
    #[inline(always)]
    fn executed(&mut self, site: Site, vm: &Vm) {}

    /// Whether a traced stretch should end before this instruction. Not asked for its first.
    #[inline(always)]
    fn stops_before(&mut self, site: Site) -> bool {
        false
    }

    #[inline(always)]
    fn end_trace(&mut self, vm: &Vm) {}

    #[inline(always)]
    fn event(&mut self, event: Event, vm: &Vm) {}

    /// What the program reads from `/dev/kpdata`.
    fn table(&mut self, vm: &Vm) -> String {
        String::new()
    }
}

/// The probe of a plain run.
pub struct NoProbe;

impl Probe for NoProbe {}
