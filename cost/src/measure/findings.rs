//! All that has been learnt of a run so far, and how a tape adds to it.

use super::code::Code;
use super::moments::Spent;
use super::observations::Observations;
use super::replays::Replays;
use super::spreads::Spreads;
use super::stamps::{Reading, Stamps};
use super::tape::Tape;
use super::threads::Threads;
use super::tree::{Stack, Tree};
use super::waits::{Waited, Waits};
use crate::profile::ActivityKind;
use cost_vm::code::Flow;
use cost_vm::{ThreadId, Vm};
use indexmap::IndexMap;

pub(super) struct Findings {
    pub stamps: Stamps,
    pub spreads: Spreads,
    pub observations: Observations,
    pub replays: Replays,
    pub tree: Tree,
    pub threads: Threads,
    pub waits: Waits,
    /// The chores that were timed by the clock, and the profiler's own.
    pub activities: IndexMap<ActivityKind, Spent>,
    pub switches: u64,
    /// How long the stamped stretches took, with the reading of their tapes.
    pub stamping_ns: f64,
    /// [`Vm::objects_freed`] at the start.
    pub freed_before: u64,
}

impl Findings {
    pub fn new(tape: &Tape, freed_before: u64) -> Findings {
        Findings {
            stamps: Stamps::new(tape),
            spreads: Spreads::default(),
            observations: Observations::default(),
            replays: Replays::default(),
            tree: Tree::default(),
            threads: Threads::default(),
            waits: Waits::default(),
            activities: IndexMap::new(),
            switches: 0,
            stamping_ns: 0.0,
            freed_before,
        }
    }

    pub fn spend(&mut self, kind: ActivityKind, ns: f64) {
        self.activities.entry(kind).or_default().add(ns);
    }

    /// Counts a thread and its first call, if it is new. Gives its entry then.
    #[inline]
    pub fn meet(&mut self, thread: ThreadId, vm: &Vm, code: &Code) -> Option<u32> {
        let entry = self.threads.meet(thread)?;
        if let Some(first) =
            vm.outermost_site(thread).map(|site| &code[site]).filter(|first| first.is_entry)
        {
            self.tree.start(entry, first.function);
        }
        Some(entry)
    }

    /// Makes ready for a tape of this thread, on which each execution stands for `weight` of them.
    /// Gives the number of frames that had to be walked.
    pub fn prepare(&mut self, thread: ThreadId, weight: f64, vm: &Vm, code: &Code) -> usize {
        self.tree.weight = weight;
        match self.threads.was_lost(thread) {
            true => self.tree.locate(self.threads.stack(thread), thread.id, vm, code),
            false => 0,
        }
    }

    /// Adds each execution on a thread's tape to its instruction, its line and its node of the tree.
    pub fn read(&mut self, reading: &Reading, thread: ThreadId) {
        let stack = self.threads.stack(thread);
        self.stamps.count += reading.tape.stamps.len().saturating_sub(1) as u64;
        let mut executions = reading.tape.executions().enumerate().peekable();
        while let Some(&(start, (first, _))) = executions.peek() {
            self.tree.arrive(stack, &reading.code[first.site]);
            let (mut pass, mut steps, mut spent_ns) = (stack.top.pass, 0, 0.0);
            for (place, (stamp, ns)) in &mut executions {
                let facts = &reading.code[stamp.site];
                let ns = self.stamps.add(reading, place, ns - reading.null_ns);
                self.spreads.enter(&mut pass, facts);
                (pass.ns, steps, spent_ns) = (pass.ns + ns, steps + 1, spent_ns + ns);
                match facts.flow {
                    Flow::Next | Flow::Branch | Flow::Jump | Flow::Case | Flow::Abort => continue,
                    Flow::Call => stack.begin_call(stamp.site),
                    Flow::Return => {
                        self.spreads.finish(&mut pass);
                        stack.begin_return();
                    }
                }
                break;
            }
            stack.top.pass = pass;
            let stamps = &reading.tape.stamps[start..];
            let work = u64::from(steps) + stamps[steps as usize].work - stamps[0].work;
            self.tree.charge(stack.top.node, steps, work, spent_ns);
        }
    }

    /// Follows an exception that a thread caught after unwinding this many frames.
    pub fn unwind(&mut self, thread: ThreadId, frames: usize) {
        let stack = self.threads.stack(thread);
        self.spreads.finish(&mut stack.top.pass);
        stack.unwind(frames);
    }

    /// The node of the tree that a thread is in, found by walking its stack.
    pub fn node_of(&mut self, thread: ThreadId, vm: &Vm, code: &Code) -> Option<usize> {
        let mut stack = Stack::of(self.threads.stack(thread).thread);
        (self.tree.locate(&mut stack, thread.id, vm, code) > 0).then_some(stack.top.node as usize)
    }

    #[cold]
    pub fn charge_wait(&mut self, thread: ThreadId, waited: Waited, vm: &Vm, code: &Code) {
        if let Some(node) = self.node_of(thread, vm, code) {
            self.tree.nodes[node].waited.add(waited);
        }
    }
}
