//! The scheduler: which thread runs, for how long, and what happens when it stops.
//!
//! Its decisions depend only on how many instructions have run, never on how a probe had them run.

use super::exit::Exit;
use super::marker::Marking;
use super::probe::{Chore, Event, Pace, Probe};
use super::thread::Threads;
use super::{Control, Doing, ThreadId, ThreadState, Vm};
use crate::code::Flow;
use crate::heap::{Object, Origin};
use crate::outcome::{Cause, Outcome};
use std::convert::Infallible;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering;

/// The instructions in a time slice.
const SLICE: u64 = 1 << 14;

/// A stretch is kept this many times shorter than the work that is left.
const TYPICAL_WEIGHT_BOUND: u64 = 8;

#[derive(Default)]
pub(super) struct Schedule {
    /// The instructions run so far.
    steps: u64,
    slice_end: u64,
    /// The running thread's id, and the step at which it was switched to.
    pub running_id: u32,
    running_since: u64,
    /// A switch made between runs, which the next probe must hear of.
    untold_switch: Option<ThreadId>,
    /// The id of the first thread of the command, if one was started.
    pub command: Option<u32>,
    /// The ids of the threads that have failed, and are kept for the host to look at.
    pub failed: Vec<u32>,
    /// The slot of the thread whose registers a traced stretch is using.
    pub tracing: Option<u32>,
    pub is_poisoned: bool,
}

/// How far the running thread is through its turn, in instructions.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    used: u64,
    left_in_slice: u64,
}

impl Schedule {
    pub fn turn(&self) -> Turn {
        let left_in_slice = self.slice_end.saturating_sub(self.steps);
        Turn { used: self.steps - self.running_since, left_in_slice }
    }

    pub fn restore(&mut self, turn: Turn) {
        self.running_since = self.steps - turn.used;
        self.slice_end = self.steps + turn.left_in_slice;
    }
}

impl Vm {
    /// How many instructions have run.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.schedule.steps
    }

    /// Runs until there is an [`Outcome`], or for exactly `budget` instructions. A run that was
    /// paused or stopped goes on from where it was, as if it had not been.
    ///
    /// # Panics
    ///
    /// If a native function, host or probe does. That leaves a thread halfway through an
    /// instruction, so all threads are lost, and any later run fails with [`Cause::Poisoned`].
    pub fn run<P: Probe>(&mut self, probe: &mut P, budget: u64) -> Outcome {
        if self.schedule.is_poisoned {
            return Outcome::Failed(self.failure(Cause::Poisoned, std::iter::empty()));
        }
        panic::catch_unwind(AssertUnwindSafe(|| self.run_turns(probe, budget))).unwrap_or_else(
            |cause| {
                self.threads = Threads::default();
                (self.schedule.tracing, self.schedule.is_poisoned) = (None, true);
                panic::resume_unwind(cause)
            },
        )
    }

    #[inline]
    fn run_turns<P: Probe>(&mut self, probe: &mut P, budget: u64) -> Outcome {
        if self.calls.running.is_none() {
            self.read_messages();
            self.admit(None);
        }
        self.announce_code(probe);
        let end = self.schedule.steps.saturating_add(budget);
        let Err(outcome) = self.take_turns(probe, end);
        self.heap.meter.origin = Origin::HOST;
        // Closing files at a pause would make the program's course depend on where it was paused.
        if !matches!(outcome, Outcome::Paused | Outcome::Stopped) {
            self.let_go();
        }
        if outcome != Outcome::Paused
            || self.schedule.steps == end
            || self.work() >= self.work_limit
        {
            self.system.flush();
        }
        outcome
    }

    #[inline]
    fn take_turns<P: Probe>(&mut self, probe: &mut P, end: u64) -> Result<Infallible, Outcome> {
        match (self.schedule.untold_switch.take(), self.threads.current) {
            (_, None) => {}
            (Some(thread), Some(slot)) if thread.slot == slot => {
                probe.event(Event::Switched(thread), self)
            }
            _ => {
                if let Some(native) = self.threads.running().repeats_native.take() {
                    self.repeat_native(native, probe)?;
                }
            }
        }
        loop {
            self.take_turn(probe, end)?;
        }
    }

    /// Runs one stretch of one thread, and deals with what ended it.
    #[inline(always)]
    fn take_turn<P: Probe>(&mut self, probe: &mut P, end: u64) -> Result<(), Outcome> {
        while self.threads.current.is_none() {
            self.switch(probe)?;
        }
        let left = end - self.schedule.steps;
        if self.stop.load(Ordering::Relaxed) {
            return Err(Outcome::Stopped);
        }
        let most = self.steps_within_work_limit();
        if left == 0 || most == 0 {
            return Err(Outcome::Paused);
        }
        // Threaded code looks at its fuel only when it jumps, so it may overrun by this much.
        let safe = left.saturating_sub(self.program.longest_function);
        // SAFETY: the registers are those of a ready thread.
        let exit = unsafe {
            match probe.pace(&mut Control(self)) {
                Pace::Pause => return Err(Outcome::Paused),
                Pace::Traced(steps) => self.traced_stretch(probe, steps.clamp(1, left.min(most))),
                Pace::Free(_) if safe == 0 => self.traced_stretch(&mut Marking, left.min(most)),
                Pace::Free(_) if Control(self).is_at_watched() => {
                    self.traced_stretch(&mut Marking, 1)
                }
                Pace::Free(steps) => self.free_stretch(steps.min(safe).min(most)),
            }
        };
        if probe.follows_calls() {
            (self.stretch.steps.end, self.stretch.work.end) = (self.steps(), self.work());
            probe.followed(&self.stretch, self);
        }
        self.after(exit, probe)
    }

    /// How long the next stretch may be. It also sets the alarm that instructions whose work varies
    /// read.
    #[inline(always)]
    fn steps_within_work_limit(&mut self) -> u64 {
        if self.work_limit == u64::MAX {
            self.heap.meter.alarm = u64::MAX;
            return u64::MAX;
        }
        let work_left = self.work_limit.saturating_sub(self.work());
        let most = work_left.div_ceil(TYPICAL_WEIGHT_BOUND);
        self.heap.meter.alarm = self.heap.meter.work.saturating_add(work_left - most);
        most
    }

    /// Gives the registers fuel up to the end of the time slice, or for `most` instructions.
    #[inline(always)]
    fn refuel(&mut self, most: u64) -> isize {
        let fuel = self.schedule.slice_end.saturating_sub(self.schedule.steps).min(most) as isize;
        self.cpu.set_fuel(fuel);
        self.stretch.begin(self.schedule.steps, fuel, self.work());
        fuel
    }

    /// Counts the instructions that used up `fuel`, and saves the thread's registers.
    #[inline(always)]
    fn account(&mut self, fuel: isize, exit: Exit) {
        self.schedule.steps += (fuel - self.cpu.fuel()) as u64;
        let thread = self.threads.running();
        (thread.ip, thread.fp, thread.instance) = (self.cpu.ip, self.cpu.fp, self.instance);
        thread.is_midway = exit.is_midway();
    }

    /// # Safety
    /// The registers are those of the running thread, which stands at an instruction.
    #[inline(always)]
    unsafe fn free_stretch(&mut self, most: u64) -> Exit {
        let fuel = self.refuel(most);
        // SAFETY: the caller's promise.
        let exit = unsafe { self.run_free() };
        self.account(fuel, exit);
        if exit == Exit::Checkpoint {
            self.marker.set(self.cpu.ip, Doing::Preempting);
        } else if exit.is_midway() {
            self.marker.set(self.cpu.ip.wrapping_sub(1), Doing::Switching);
        }
        exit
    }

    /// # Safety
    /// As for [`free_stretch`](Self::free_stretch).
    #[inline(never)]
    unsafe fn traced_stretch<P: Probe>(&mut self, probe: &mut P, steps: u64) -> Exit {
        let fuel = self.refuel(u64::MAX);
        self.schedule.tracing = self.threads.current;
        probe.begin_trace(self);
        // SAFETY: the caller's promise.
        let exit = unsafe { self.run_stamped(probe, steps) };
        self.account(fuel, exit);
        self.schedule.tracing = None;
        probe.end_trace(self);
        exit
    }

    /// Deals with the reason that the running thread stopped.
    #[inline(always)]
    fn after<P: Probe>(&mut self, exit: Exit, probe: &mut P) -> Result<(), Outcome> {
        if exit == Exit::Blocked {
            let thread = self.threads.running();
            // SAFETY: the thread stands just past the instruction that blocked.
            let (identity, site) = (thread.identity(), unsafe { (*thread.ip.sub(1)).site });
            probe.event(Event::Blocked(identity, site), self);
            self.threads.current = None;
        } else if exit == Exit::Finished
            && let Some(thread) = self.return_to_host()
        {
            probe.event(Event::Ended(thread), self);
            return Err(Outcome::Finished);
        } else if exit.is_midway() {
            // Unwinding, or ending a thread, is the work of the instruction that led to it.
            // SAFETY: the thread stands just past that.
            self.heap.meter.origin = Origin(unsafe { (*self.cpu.ip.sub(1)).site.0 });
            self.after_rare(exit, probe)?;
        } else if exit != Exit::Next {
            self.after_rare(exit, probe)?;
        }
        if self.heap.growth != 0 || self.requests.pending {
            self.housekeeping(probe);
        }
        Ok(())
    }

    #[inline(never)]
    fn after_rare<P: Probe>(&mut self, exit: Exit, probe: &mut P) -> Result<(), Outcome> {
        match exit {
            Exit::Checkpoint if self.schedule.steps >= self.schedule.slice_end => self.end_slice(),
            Exit::Attention => self.wake_threads(),
            Exit::Paused => return Err(Outcome::Stopped),
            Exit::Fetch => {
                probe.event(Event::Began(Chore::Load), self);
                let fetched = self.fetch();
                self.announce_code(probe);
                probe.event(Event::Finished(Chore::Load), self);
                fetched.map_err(|_| self.fail(Cause::OutOfMemory))?;
            }
            Exit::Finished => self.finish_thread(probe)?,
            Exit::Raise => self.throw(self.held, probe)?,
            Exit::Fault(fault) => {
                let exception = self.heap.string(fault.text());
                let exception = exception.map_err(|_| self.fail(Cause::OutOfMemory))?;
                self.throw(exception, probe)?;
            }
            Exit::OutOfMemory => return Err(self.fail(Cause::OutOfMemory)),
            Exit::StackOverflow => return Err(self.fail(Cause::StackOverflow)),
            Exit::Next | Exit::Checkpoint | Exit::Blocked | Exit::Watched | Exit::Interrupted => {}
        }
        Ok(())
    }

    fn end_slice(&mut self) {
        let schedule = &mut self.schedule;
        schedule.slice_end = schedule.steps + SLICE;
        let has_had_its_turn = schedule.steps - schedule.running_since >= SLICE;
        self.release_resources();
        self.system.tick();
        self.read_messages();
        self.wake_threads();
        if has_had_its_turn && self.threads.any_ready() {
            let slot = self.threads.running().slot;
            self.threads.current = None;
            self.threads.make_ready(slot);
        }
    }

    pub(super) fn wake_threads(&mut self) {
        while let Some(id) = self.system.next_woken() {
            self.wake(id);
        }
    }

    pub(super) fn wake(&mut self, id: u32) {
        let waits = |&slot: &u32| self.threads.get(slot).state == ThreadState::Waiting;
        if let Some(slot) = self.threads.slot_of(id).filter(waits) {
            self.threads.make_ready(slot);
        }
    }

    /// Picks the next thread, or waits for there to be one.
    #[inline(always)]
    fn switch<P: Probe>(&mut self, probe: &mut P) -> Result<(), Outcome> {
        if !self.heap.released.is_empty() || self.system.has_woken() {
            self.release_resources();
            self.wake_threads();
        }
        let Some(thread) = self.threads.run_next() else { return self.idle(probe) };
        (self.cpu.ip, self.cpu.fp, self.instance) = (thread.ip, thread.fp, thread.instance);
        self.stack_end = thread.stack.start.wrapping_add(thread.stack.bytes);
        let (identity, native) = (thread.identity(), thread.repeats_native.take());
        thread.is_midway = native.is_some();
        self.schedule.running_id = identity.id;
        self.schedule.running_since = self.schedule.steps;
        if let Some(interruption) = thread.interruption.take() {
            self.end_interruption(*interruption);
        }
        probe.event(Event::Switched(identity), self);
        native.map_or(Ok(()), |native| self.repeat_native(native, probe))
    }

    /// Makes a new thread, whose registers have been loaded, the current one.
    #[inline(always)]
    pub(super) fn switch_between_runs(&mut self, thread: ThreadId) {
        (self.threads.current, self.schedule.untold_switch) = (Some(thread.slot), Some(thread));
        (self.schedule.running_id, self.schedule.running_since) = (thread.id, self.schedule.steps);
    }

    #[inline(never)]
    fn repeat_native<P: Probe>(&mut self, native: u32, probe: &mut P) -> Result<(), Outcome> {
        // SAFETY: the thread stands just past the `mcall`, whose frame is as it was.
        let exit = unsafe { self.call_native(native, self.cpu.ip.sub(1), self.cpu.fp) };
        self.threads.running().is_midway = exit.is_midway();
        self.after(exit, probe)?;
        // A call such as `stream` can block and wake for ever, with no instruction in between.
        if self.stop.load(Ordering::Relaxed) { Err(Outcome::Stopped) } else { Ok(()) }
    }

    #[inline(never)]
    fn housekeeping<P: Probe>(&mut self, probe: &mut P) {
        // The meter still charges the instruction that asked for any of this.
        if self.heap.growth != 0 {
            probe.event(Event::Grew(std::mem::take(&mut self.heap.growth) as u64), self);
        }
        if self.heap.collection_is_due() {
            probe.event(Event::Began(Chore::Collect), self);
            let work = self.heap.collect();
            self.heap.add_work(work);
            probe.event(Event::Finished(Chore::Collect), self);
        }
        self.requests.pending = false;
        for region in std::mem::take(&mut self.requests.regions) {
            probe.event(Event::Region(region), self);
        }
        if let Some(id) = self.requests.table_for.take() {
            let table = probe.table(self);
            self.requests.tables.push((id, table));
            self.wake(id);
        }
        for id in std::mem::take(&mut self.requests.kills) {
            if let Some(slot) = self.threads.slot_of(id) {
                self.system.report_exit(id, "killed");
                self.end_thread(slot, probe);
            }
        }
    }

    fn throw<P: Probe>(&mut self, exception: Object, probe: &mut P) -> Result<(), Outcome> {
        let thread = self.threads.running().identity();
        // SAFETY: the thread is midway, with its registers saved, and the exception is ours.
        match unsafe { self.raise(thread.slot, exception) } {
            Ok(frames) => {
                let thread = self.threads.running();
                (self.cpu.ip, self.cpu.fp, self.instance) = (thread.ip, thread.fp, thread.instance);
                probe.event(Event::Caught { frames }, self);
            }
            Err(text)
                if self.schedule.command == Some(thread.id)
                    || self.threads.get(thread.slot).returns.is_some() =>
            {
                return Err(self.fail(Cause::Exception(text)));
            }
            Err(text) => {
                self.system.report_exit(thread.id, &text);
                let failed = [self.threads.get(thread.slot)].into_iter();
                let failure = self.failure(Cause::Exception(text), failed);
                if !failure.cause.is_exit_status() {
                    self.system.write_stderr(&format!("{failure}\n"));
                }
                probe.event(Event::Uncaught(&failure), self);
                self.end_thread(thread.slot, probe);
            }
        }
        Ok(())
    }

    /// Ends the run, leaving the running thread as it is.
    #[cold]
    fn fail(&mut self, cause: Cause) -> Outcome {
        let ThreadId { id, slot } = self.threads.running().identity();
        self.schedule.failed.push(id);
        (self.threads.running().state, self.threads.current) = (ThreadState::Stopped, None);
        Outcome::Failed(self.failure(cause, [self.threads.get(slot)].into_iter()))
    }

    /// If the running thread has just returned from a call by the host, stops it and gives it. It
    /// stays until the host has taken its result.
    #[inline(always)]
    fn return_to_host(&mut self) -> Option<ThreadId> {
        let thread = self.threads.running();
        // SAFETY: the thread stands just past its last instruction.
        let has_returned = unsafe { (*thread.ip.sub(1)).op }.flow() == Flow::Return;
        thread.returns.filter(|_| has_returned)?;
        let identity = thread.identity();
        (thread.state, self.threads.current) = (ThreadState::Stopped, None);
        self.calls.returned = Some(identity);
        Some(identity)
    }

    /// Any other thread has returned from its first function, or a thread has run `exit`.
    fn finish_thread<P: Probe>(&mut self, probe: &mut P) -> Result<(), Outcome> {
        let thread = self.threads.running();
        let (slot, ends_call) = (thread.slot, thread.returns.is_some());
        self.end_thread(slot, probe);
        if ends_call { Err(Outcome::Finished) } else { Ok(()) }
    }

    fn end_thread<P: Probe>(&mut self, slot: u32, probe: &mut P) {
        probe.event(Event::Ended(self.threads.get(slot).identity()), self);
        self.discard_thread(slot);
    }

    #[inline(always)]
    fn announce_code<P: Probe>(&mut self, probe: &mut P) {
        self.mark_new_headers();
        self.watch_new_code(probe.watches_new_code());
        // A stretch ends at the first transfer that finds the time slice over.
        self.stretch.make_room(if probe.follows_calls() { SLICE as usize + 1 } else { 0 });
        probe.event(Event::Loaded, self);
    }
}
