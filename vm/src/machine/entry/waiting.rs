//! What happens when no thread is ready: wait, give control back, or report a deadlock.

use super::calls::Running;
use super::{CallError, Pending};
use crate::heap::Object;
use crate::machine::{Chore, Event, Probe, ThreadState, Vm};
use crate::outcome::{Cause, Outcome};
use crate::system::Wait;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// How often to look at what cannot be waited for together with a host function's answer.
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The search for a deadlock gives up after this many references, so that waiting stays cheap.
const MOST_REFERENCES: usize = 1000;

/// When a suspended call is next worth resuming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// At once.
    Ready,
    /// After this long, or sooner for any of the reasons of `Waiting`.
    Sleeping(Duration),
    /// After a host function's answer, a use of one of its channels, or another call.
    Waiting,
}

/// What could let a call's threads go on, apart from the host's own acts.
#[derive(Default)]
struct Prospects {
    is_ready: bool,
    /// The first reading of the host's clock at which one wakes.
    deadline: Option<u64>,
    awaits_file: bool,
    awaits_answer: bool,
}

impl Vm {
    /// When a call is next worth resuming.
    pub fn status<R>(&mut self, call: &Pending<R>) -> Result<Status, CallError> {
        let number = self.live_call(call)?;
        self.wake_threads();
        let Prospects { is_ready, deadline, awaits_file, .. } = self.prospects(number);
        let sleep =
            deadline.map(|at| Duration::from_nanos(at.saturating_sub(self.system.elapsed())));
        Ok(match sleep.into_iter().chain(awaits_file.then_some(POLL_INTERVAL)).min() {
            _ if is_ready => Status::Ready,
            Some(Duration::ZERO) => Status::Ready,
            Some(time) => Status::Sleeping(time),
            None => Status::Waiting,
        })
    }

    /// The slots of the threads that may run during a call.
    fn threads_during(&mut self, call: u32) -> Vec<u32> {
        self.calls.threads(call).chain(self.threads.unowned()).collect()
    }

    fn prospects(&mut self, call: u32) -> Prospects {
        let mut prospects = Prospects::default();
        for slot in self.threads_during(call) {
            let thread = self.threads.get(slot);
            prospects.is_ready |= thread.state == ThreadState::Ready;
            prospects.awaits_answer |= self.bridge.awaited.contains_key(&thread.id);
            match self.system.wait_of(thread.id) {
                Some(Wait::Time(at)) => {
                    prospects.deadline = Some(prospects.deadline.map_or(at, |first| first.min(at)))
                }
                Some(Wait::Host(..)) => prospects.awaits_file = true,
                Some(Wait::Pipe(..)) | None => {}
            }
        }
        prospects
    }

    /// No thread is ready. `Ok` means that one may be now.
    #[cold]
    pub(in crate::machine) fn idle<P: Probe>(&mut self, probe: &mut P) -> Result<(), Outcome> {
        self.read_messages();
        if self.threads.any_ready() {
            return Ok(());
        }
        match self.calls.running {
            Some(call) if !self.calls.is_live(call.number) => Err(Outcome::Finished),
            Some(call) if call.blocks() => self.wait_in_call(call.number, probe),
            None if let Some(first) = self.schedule.command => self.wait_in_command(first, probe),
            call => self.give_control_back(call),
        }
    }

    fn give_control_back(&mut self, call: Option<Running>) -> Result<(), Outcome> {
        self.system.poll();
        if self.system.has_woken() {
            return Ok(());
        }
        match call {
            Some(call) if call.since != self.steps() && self.is_stuck(call.number) => {
                Err(self.deadlock(self.calls.threads(call.number)))
            }
            _ => Err(Outcome::Finished),
        }
    }

    fn wait_in_call<P: Probe>(&mut self, call: u32, probe: &mut P) -> Result<(), Outcome> {
        let Prospects { deadline, awaits_file, awaits_answer, .. } = self.prospects(call);
        if deadline.is_some() || awaits_file || awaits_answer {
            self.wait(awaits_answer, probe)?;
        } else if !self.close_garbage_files() {
            let threads = self.threads_during(call);
            return Err(self.deadlock(threads.into_iter()));
        }
        Ok(())
    }

    fn wait_in_command<P: Probe>(&mut self, first: u32, probe: &mut P) -> Result<(), Outcome> {
        if self.wait(!self.bridge.awaited.is_empty(), probe)? || self.close_garbage_files() {
            return Ok(());
        }
        Err(match self.threads.slot_of(first) {
            Some(_) => self.deadlock(self.threads.live().map(|thread| thread.slot)),
            None => Outcome::Finished,
        })
    }

    /// Blocks until a thread may be ready. False if that can never happen.
    fn wait<P: Probe>(&mut self, for_answer: bool, probe: &mut P) -> Result<bool, Outcome> {
        probe.event(Event::Began(Chore::Idle), self);
        let may_wake = if for_answer {
            self.system.flush();
            self.bridge.mailbox.wait(POLL_INTERVAL);
            self.system.poll();
            true
        } else {
            self.system.wait(&self.stop)
        };
        probe.event(Event::Finished(Chore::Idle), self);
        if self.stop.load(Ordering::Relaxed) && !self.system.has_woken() {
            return Err(Outcome::Stopped);
        }
        Ok(may_wake)
    }

    fn deadlock(&self, slots: impl Iterator<Item = u32>) -> Outcome {
        Outcome::Failed(self.failure(Cause::Deadlock, slots.map(|slot| self.threads.get(slot))))
    }

    /// A reader may be waiting for the end of a pipe that only a cycle holds open. Says whether
    /// closing such files woke a thread.
    fn close_garbage_files(&mut self) -> bool {
        if self.threads.live().any(|thread| thread.state == ThreadState::Waiting) {
            self.heap.collect();
            self.release_resources();
        }
        self.system.has_woken()
    }

    /// Whether a call's threads all wait on channels that nothing else can reach, so that neither
    /// the host nor a later call can wake them.
    ///
    /// An object is theirs alone if its whole count comes from their frames and offers, or from
    /// other such objects.
    fn is_stuck(&mut self, call: u32) -> bool {
        let (mut channels, mut references) = (Vec::new(), Vec::new());
        for thread in self.calls.threads(call).map(|slot| self.threads.get(slot)) {
            if thread.state != ThreadState::Communicating {
                return false;
            }
            channels.extend(self.waiters.channels(thread.waiter));
            for frame in thread.activations().take(MOST_REFERENCES) {
                let offsets = self.program.function_at(frame.site()).pointers.iter();
                // SAFETY: those are the places of the frame's pointers.
                let read =
                    |&offset: &u32| unsafe { *frame.fp.add(offset as usize).cast::<Object>() };
                references.extend(offsets.map(read));
            }
        }
        references.extend(&channels);
        let mut counts = FxHashMap::<*mut u8, u32>::default();
        // SAFETY: each object was reached through counted references.
        unsafe {
            for _ in 0..MOST_REFERENCES + references.len() {
                let Some(object) = references.pop() else { break };
                let count = counts.entry(object.0).or_default();
                *count += 1;
                let is_theirs = !object.is_nil() && *count == object.header().references;
                if is_theirs && self.heap.size_of(object) <= MOST_REFERENCES {
                    self.heap.for_each_child(object, |_, child| references.push(*child));
                }
            }
            channels.iter().all(|c| counts.get(&c.0) == Some(&c.header().references))
        }
    }
}
