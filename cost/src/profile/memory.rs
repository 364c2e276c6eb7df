//! What a run held on the heap. These types are part of the saved format.

use serde::{Deserialize, Serialize};

/// What one run held. A merged profile keeps that of the run with the highest peak.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// `(work done so far, bytes on the heap)`, in order, from the start to the end.
    pub timeline: Vec<(u64, u64)>,
    /// What was live when the heap was largest, most bytes first.
    pub peak: Vec<Holding>,
    /// What was live at the end, before the program's globals were dropped, most bytes first.
    pub end: Vec<Holding>,
    /// The threads that were still waiting at the end, most threads first.
    pub blocked: Vec<BlockedThreads>,
}

/// The live objects that one instruction allocated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holding {
    /// `None` for what no instruction allocated, such as constants and arguments.
    pub instruction: Option<usize>,
    pub objects: u64,
    pub bytes: u64,
    /// How a global or a thread reaches them, root first. Only the largest holdings have one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
}

/// The threads that one instruction spawned and that wait at one instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BlockedThreads {
    /// `None` for a thread that the host started.
    pub spawned: Option<usize>,
    pub waiting: usize,
    pub threads: u64,
}

impl Memory {
    /// Every reference to an instruction.
    pub(super) fn instructions_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let holdings = self.peak.iter_mut().chain(&mut self.end);
        let blocked = self.blocked.iter_mut();
        (holdings.filter_map(|holding| holding.instruction.as_mut()))
            .chain(blocked.flat_map(|group| group.spawned.iter_mut().chain([&mut group.waiting])))
    }

    /// Every count of objects, bytes or threads.
    pub(super) fn counts(&self) -> impl Iterator<Item = u64> {
        let holdings = self.peak.iter().chain(&self.end);
        (holdings.flat_map(|holding| [holding.objects, holding.bytes]))
            .chain(self.blocked.iter().map(|group| group.threads))
    }
}
