//! Which threads there have been, and how many opcodes each ran. Both are exact in every mode.

use super::tree::Stack;
use crate::profile::Thread;
use cost_vm::ThreadId;

/// Threads after this many share one entry.
const NAMED: usize = 32;

/// What the profiler knows of the thread in one slot.
#[derive(Default)]
pub(super) struct Shadow {
    /// Its id, which is never 0.
    id: u32,
    pub stack: Stack,
    /// The [`Threads::era`] in which the stack was last right.
    era: u64,
}

#[derive(Default)]
pub(super) struct Threads {
    entries: Vec<Thread>,
    /// The opcodes of each entry.
    steps: Vec<u64>,
    shadows: Vec<Shadow>,
    /// The entry of the thread that ran last, and the step at which it began to.
    running: (u32, u64),
    /// Goes up whenever a thread may have called or returned unseen.
    era: u64,
}

impl Threads {
    /// Counts a thread, if it is new, and then gives its entry.
    #[inline]
    pub fn meet(&mut self, ThreadId { id, slot }: ThreadId) -> Option<u32> {
        if self.shadows.len() <= slot as usize {
            self.shadows.resize_with(slot as usize + 1, Shadow::default);
        }
        let shadow = &mut self.shadows[slot as usize];
        if shadow.id == id {
            return None;
        }
        match self.entries.get_mut(NAMED) {
            Some(others) => others.threads += 1,
            None => self.entries.push(Thread { id, threads: 1, steps: None }),
        }
        self.steps.resize(self.entries.len(), 0);
        let entry = self.entries.len() as u32 - 1;
        (shadow.id, shadow.stack.thread, shadow.era) = (id, entry, self.era.wrapping_sub(1));
        Some(entry)
    }

    #[inline(always)]
    pub fn knows(&self, thread: ThreadId) -> bool {
        self.shadows.get(thread.slot as usize).is_some_and(|shadow| shadow.id == thread.id)
    }

    pub fn is_named(entry: u32) -> bool {
        (entry as usize) < NAMED
    }

    /// Notes that a thread, which has been met, runs from this step on.
    #[inline(always)]
    pub fn run(&mut self, thread: ThreadId, step: u64) {
        let next = (self.shadows[thread.slot as usize].stack.thread, step);
        let (entry, since) = std::mem::replace(&mut self.running, next);
        self.steps[entry as usize] += step - since;
    }

    /// The threads as they stand at this step.
    pub fn entries(&mut self, step: u64) -> Vec<Thread> {
        if let Some(steps) = self.steps.get_mut(self.running.0 as usize) {
            *steps += step - std::mem::replace(&mut self.running.1, step);
        }
        let counted = |(entry, &steps): (&Thread, &u64)| Thread { steps: Some(steps), ..*entry };
        self.entries.iter().zip(&self.steps).map(counted).collect()
    }

    #[inline]
    pub fn lose_track(&mut self) {
        self.era += 1;
    }

    #[inline]
    pub fn stack(&mut self, thread: ThreadId) -> &mut Stack {
        &mut self.shadows[thread.slot as usize].stack
    }

    /// Whether track was lost of a thread's stack, which the caller must then find again.
    #[inline]
    pub fn was_lost(&mut self, thread: ThreadId) -> bool {
        std::mem::replace(&mut self.shadows[thread.slot as usize].era, self.era) != self.era
    }
}
