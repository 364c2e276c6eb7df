//! The probe itself: it chooses between stamping and running free, and passes on what happens.

use super::Settings;
use super::clock::Clock;
use super::code::Code;
use super::cpu_time::Moment;
use super::findings::Findings;
use super::memory::HeapWatch;
use super::null::Null;
use super::observer::Observer;
use super::pacing::Pacer;
use super::region::Regions;
use super::stamps::Reading;
use super::tape::Tape;
use super::threads::Threads;
use crate::profile::{ActivityKind, Mode, Profile};
use cost_vm::code::Effort;
use cost_vm::native::Region;
use cost_vm::{Chore, Control, Event, Pace, Probe, Site, Stretch, ThreadId, Vm};

/// Every instruction's first this many executions are stamped, so that each has a spread.
pub(super) const FIRST_EXECUTIONS: u64 = 4;
/// New code, or a new thread, is stamped for this many opcodes.
const FIRST_SIGHT: u64 = 48;

/// What the VM is being run for.
#[derive(Clone, Copy)]
enum Phase {
    /// Nothing that is measured.
    Unmeasured,
    Free,
    Stamping {
        since: u64,
    },
    Chore {
        since: Moment,
    },
}

/// A tape that has been made but not read.
#[derive(Clone, Copy)]
struct Unread {
    thread: ThreadId,
    /// Whether its last instruction went on to block, raise or end its thread.
    has_sequel: bool,
    /// The frames that its exception unwound.
    unwound: Option<usize>,
}

pub(super) struct Recorder {
    pub settings: Settings,
    pub tape: Tape,
    pub code: Code,
    /// `None` if nothing is timed.
    pub null: Option<Null>,
    pub observer: Observer,
    pub regions: Regions,
    pub findings: Findings,
    pub heap: HeapWatch,
    /// Writes what the program reads from `/dev/kpdata`.
    pub table: fn(&Profile) -> String,
    pacer: Pacer,
    phase: Phase,
    unread: Option<Unread>,
    /// The id of the thread that has just blocked, or 0.
    just_blocked: u32,
    /// Whether the running thread has yet to be stamped.
    is_thread_new: bool,
}

impl Recorder {
    pub fn new(settings: Settings, clock: Clock) -> Recorder {
        let began = clock.read();
        let null = (settings.mode != Mode::Count).then(|| Null::new(&clock));
        let tape = Tape::new(clock);
        let mut findings = Findings::new(&tape, 0);
        if null.is_some() {
            findings.spend(ActivityKind::Calibration, tape.clock.since(began));
        }
        Recorder {
            settings,
            tape,
            code: Code::default(),
            null,
            observer: Observer::default(),
            regions: Regions::default(),
            findings,
            heap: HeapWatch::new(),
            table: |_| String::new(),
            pacer: Pacer::new(settings.mode, 0, began),
            phase: Phase::Unmeasured,
            unread: None,
            just_blocked: 0,
            is_thread_new: false,
        }
    }

    /// Whether the means come from the observer. Raw times are the stamps and nothing else.
    pub fn observes(&self) -> bool {
        self.tape.clock.is_real() && !self.settings.raw
    }

    /// Leaves out whatever the VM has run so far, and stamps an opening from here.
    pub fn begin(&mut self, vm: &Vm) {
        self.null.iter_mut().for_each(|null| null.time_dispatch(vm.dispatch()));
        self.regions.forget(vm);
        self.restart(vm);
        self.forget(vm);
    }

    fn restart(&mut self, vm: &Vm) {
        self.pacer = Pacer::new(self.settings.mode, vm.steps(), self.tape.clock.read());
        self.observer.stop();
    }

    /// Forgets what has been measured.
    pub fn forget(&mut self, vm: &Vm) {
        self.enter(Phase::Unmeasured);
        self.observer.take();
        let calibration = self.findings.activities.get(&ActivityKind::Calibration).copied();
        self.findings = Findings::new(&self.tape, vm.objects_freed());
        self.findings
            .activities
            .extend(calibration.map(|spent| (ActivityKind::Calibration, spent)));
        self.code.extend(vm);
        vm.current_thread().into_iter().for_each(|thread| self.switch_to(thread, vm));
    }

    /// Called before each run, since the host may have run the VM itself.
    #[inline]
    pub fn resume(&mut self) {
        self.observer.arrive();
        self.regions.has_resumed = true;
        self.findings.threads.lose_track();
    }

    /// Called after each run. A free stretch goes on in the next, so a short call reads no clock.
    #[inline]
    pub fn suspend(&mut self) {
        match self.phase {
            Phase::Free => self.observer.watch(false),
            _ => self.enter(Phase::Unmeasured),
        }
    }

    /// Brings the findings up to date.
    pub fn gather(&mut self, vm: &Vm) {
        self.enter(Phase::Unmeasured);
        let mut sightings = self.observer.take();
        if !sightings.marks.is_empty() {
            let coverage = self.observer.coverage();
            sightings.marks.values_mut().for_each(|seen| *seen = seen.stretched(1.0 / coverage));
        }
        self.findings.observations.add(sightings, vm);
    }

    /// Ends one phase and begins another.
    fn enter(&mut self, phase: Phase) {
        self.observer.watch(false);
        self.read_tape();
        if let Phase::Stamping { since } = std::mem::replace(&mut self.phase, phase) {
            self.findings.stamping_ns += self.tape.clock.since(since);
        }
    }

    fn null_ns(&self) -> f64 {
        self.null.as_ref().filter(|_| !self.settings.raw).map_or(0.0, |null| null.stamped_ns)
    }

    fn read_tape(&mut self) {
        let Some(Unread { thread, has_sequel, unwound }) = self.unread.take() else { return };
        if has_sequel {
            self.charge_sequel();
        }
        let (tape, code, null_ns) = (&self.tape, &self.code, self.null_ns());
        self.findings.read(&Reading { tape, code, thread: thread.id, null_ns }, thread);
        unwound.into_iter().for_each(|frames| self.findings.unwind(thread, frames));
        if let Some(null) = &mut self.null
            && null.is_due_after(tape.stamps.len())
        {
            let began = tape.clock.read();
            null.measure();
            let ns = tape.clock.since(began);
            self.findings.spend(ActivityKind::Calibration, ns);
            self.findings.stamping_ns -= ns;
        }
    }

    /// Unwinding, ending a thread and switching to another are the work of the instruction that
    /// brought them about, so they go into its stamp.
    fn charge_sequel(&mut self) {
        let Some(null) = &self.null else { return };
        let ns = (self.tape.overdue_ns() - null.stamped_ns).max(0.0);
        let [_, .., last] = &mut self.tape.stamps[..] else { return };
        last.ticks += self.tape.clock.ticks_in(ns);
        self.findings.stamps.unusual_mut(last.site).switching_ns += ns;
    }

    /// The slow way to a pace: anything but more of the same free stretch.
    #[inline(never)]
    fn change_pace(&mut self, vm: &mut Control) -> Pace {
        self.observer.watch(false);
        self.read_tape();
        let site = vm.next_site();
        if self.regions.is_stopped() || self.findings.stamps.timed(site) >= FIRST_EXECUTIONS {
            vm.unwatch(site);
        }
        let Some(thread) = vm.current_thread().filter(|_| !self.regions.is_stopped()) else {
            return Pace::Free(u64::MAX);
        };
        let is_new = std::mem::take(&mut self.is_thread_new) || vm.is_at_watched();
        let (steps, weight) = match self.pacer.free_steps(vm.steps()) {
            Some(steps) if !is_new => return self.run_free(steps),
            Some(_) => (FIRST_SIGHT, 1.0),
            None => self.pacer.burst(vm.steps()),
        };
        if !matches!(self.phase, Phase::Stamping { .. }) {
            self.enter(Phase::Stamping { since: self.tape.clock.read() });
        }
        self.pacer.walked(self.findings.prepare(thread, weight, vm, &self.code));
        self.findings.stamps.prepare(&self.tape);
        self.unread = Some(Unread { thread, has_sequel: false, unwound: None });
        Pace::Traced(steps)
    }

    /// Count mode's one pace: free, with the thread's place in the tree known.
    #[inline]
    fn follow(&mut self, vm: &Control) -> Pace {
        if let Some(thread) = vm.current_thread().filter(|_| !self.regions.is_stopped()) {
            self.findings.prepare(thread, 1.0, vm, &self.code);
            self.findings
                .tree
                .arrive(self.findings.threads.stack(thread), &self.code[vm.next_site()]);
        }
        Pace::Free(self.heap.steps_left(vm))
    }

    fn run_free(&mut self, steps: u64) -> Pace {
        self.enter(Phase::Free);
        self.findings.threads.lose_track();
        if self.observes() {
            self.observer.start();
        }
        self.observer.watch(true);
        Pace::Free(steps)
    }

    #[inline]
    fn switch_to(&mut self, thread: ThreadId, vm: &Vm) {
        let entry = self.findings.meet(thread, vm, &self.code);
        self.is_thread_new = entry.is_some_and(Threads::is_named);
        self.findings.threads.run(thread, self.regions.steps(vm));
    }

    #[inline]
    fn end_wait(&mut self, thread: ThreadId, vm: &Vm) {
        let waited = self.findings.waits.end(thread, self.regions.steps(vm), &self.tape.clock);
        waited
            .into_iter()
            .for_each(|waited| self.findings.charge_wait(thread, waited, vm, &self.code));
    }

    /// Notes that the last instruction on the tape has a sequel. False if there is no such tape.
    #[inline]
    fn begin_sequel(&mut self, unwound: Option<usize>) -> bool {
        let unread = self.unread.as_mut().filter(|unread| !unread.has_sequel);
        unread.map(|unread| (unread.has_sequel, unread.unwound) = (true, unwound)).is_some()
    }

    fn mark_region(&mut self, command: Region, vm: &Vm) {
        self.enter(Phase::Unmeasured);
        let is_first = !self.regions.are_used;
        if self.regions.obey(command, vm) {
            if is_first {
                self.restart(vm);
            }
            self.forget(vm);
        }
        self.findings.threads.lose_track();
        if let Some(thread) = vm.current_thread().filter(|_| !self.regions.is_stopped()) {
            self.switch_to(thread, vm);
        }
    }

    fn finish_chore(&mut self, chore: Chore, vm: &Vm) {
        self.heap.has_waited |= chore == Chore::Idle;
        let (Phase::Chore { since }, clock) = (self.phase, &self.tape.clock) else { return };
        let now = Moment::now(clock);
        let wall_ns = clock.between(since.ticks, now.ticks);
        let busy_ns = now.busy_since(since, clock);
        self.phase = Phase::Unmeasured;
        match chore {
            Chore::Load => self.findings.spend(ActivityKind::Compilation, busy_ns),
            Chore::Idle => {
                self.findings.spend(ActivityKind::Idle, wall_ns);
                self.findings.waits.idle_ns += wall_ns;
                self.observer.arrive();
            }
            Chore::Collect => {
                self.findings.spend(ActivityKind::Collector, busy_ns);
                self.note_pause(since.ticks, busy_ns, vm);
            }
        }
    }

    /// Lists a pause among the outliers, at the instruction that brought it on.
    fn note_pause(&mut self, began: u64, ns: f64, vm: &Vm) {
        let taped_until = self.tape.first_step + self.tape.stamps.len() as u64;
        if taped_until != vm.steps() + 1 {
            self.tape.stamps.clear();
        }
        let thread = vm.current_thread().map_or(0, |thread| thread.id);
        let next = || vm.frames(thread).next().map(|frame| frame.site());
        let Some(site) = self.tape.stamps.last().map(|stamp| stamp.site).or_else(next) else {
            return;
        };
        let reading =
            Reading { tape: &self.tape, code: &self.code, thread, null_ns: self.null_ns() };
        self.findings.stamps.note_pause(&reading, site, began, ns);
    }

    #[inline(always)]
    fn begin_wait(&mut self, thread: ThreadId, site: Site, is_native: bool, vm: &Vm) {
        self.just_blocked = thread.id;
        let clock = is_native.then_some(&self.tape.clock);
        self.findings.waits.begin(thread, site, self.regions.steps(vm), clock);
    }

    /// Going on with the same thread is no switch, or late input would change the count.
    #[inline(always)]
    fn count_switch(&mut self, thread: ThreadId) {
        let blocked = std::mem::take(&mut self.just_blocked);
        self.findings.switches += u64::from(blocked != 0 && blocked != thread.id);
    }

    /// Deals in a few instructions with the commonest events of a full-speed run: those of a switch
    /// on a channel, and of a host's call. False if there is more to do.
    #[inline(always)]
    fn note_quickly(&mut self, event: Event, vm: &Vm) -> bool {
        match event {
            _ if !matches!(self.phase, Phase::Free) => false,
            Event::Blocked(thread, site) if self.code[site].effort != Effort::MayBeBuiltin => {
                self.observer.watch(false);
                self.begin_wait(thread, site, false, vm);
                self.observer.watch(true);
                true
            }
            Event::Switched(thread) if self.findings.threads.knows(thread) => {
                // The next pace follows at once, and has the observer watch again.
                self.observer.watch(false);
                let step = self.regions.steps(vm);
                self.count_switch(thread);
                self.findings.threads.run(thread, step);
                self.findings.waits.skip(thread, step)
            }
            Event::Ended(thread) if self.findings.threads.knows(thread) => {
                self.findings.waits.skip(thread, self.regions.steps(vm))
            }
            Event::Loaded => !self.code.is_behind(vm),
            _ => false,
        }
    }

    #[inline(always)]
    fn note(&mut self, event: Event, vm: &Vm) {
        match event {
            Event::Loaded if self.code.is_behind(vm) => self.code.extend(vm),
            Event::Region(command) => self.mark_region(command, vm),
            Event::Switched(thread) | Event::Ended(thread) if self.regions.is_stopped() => {
                self.end_wait(thread, vm);
            }
            _ if self.regions.is_stopped() => {}
            Event::Blocked(thread, site) => {
                self.begin_sequel(None);
                let is_native = self.code[site].effort == Effort::MayBeBuiltin;
                self.begin_wait(thread, site, is_native, vm);
            }
            Event::Switched(thread) => {
                self.count_switch(thread);
                self.switch_to(thread, vm);
                self.end_wait(thread, vm);
            }
            Event::Ended(thread) => {
                self.begin_sequel(None);
                self.findings.meet(thread, vm, &self.code);
                self.end_wait(thread, vm);
            }
            Event::Caught { frames } if self.follows_calls() => {
                vm.current_thread()
                    .into_iter()
                    .for_each(|thread| self.findings.unwind(thread, frames));
            }
            Event::Caught { frames } => {
                if !self.begin_sequel(Some(frames)) {
                    self.findings.threads.lose_track();
                }
            }
            Event::Began(_) => {
                self.enter(Phase::Unmeasured);
                self.phase = Phase::Chore { since: Moment::now(&self.tape.clock) };
            }
            Event::Finished(chore) => self.finish_chore(chore, vm),
            Event::Loaded | Event::Uncaught(_) | Event::Grew(_) => {}
        }
    }
}

impl Probe for Recorder {
    #[inline(always)]
    fn watches_new_code(&self) -> bool {
        matches!(self.settings.mode, Mode::Auto | Mode::Sample)
    }

    #[inline(always)]
    fn follows_calls(&self) -> bool {
        self.settings.mode == Mode::Count
    }

    #[inline]
    fn followed(&mut self, stretch: &Stretch, vm: &Vm) {
        if let Some(thread) = vm.current_thread().filter(|_| !self.regions.is_stopped()) {
            self.findings.tree.follow(self.findings.threads.stack(thread), stretch, &self.code);
        }
    }

    #[inline(always)]
    fn pace(&mut self, vm: &mut Control) -> Pace {
        if self.heap.is_due(vm) {
            self.observer.watch(false);
            self.read_tape();
            self.heap.look(vm);
        }
        if self.follows_calls() {
            return self.follow(vm);
        }
        let goes_on =
            matches!(self.phase, Phase::Free) && !self.is_thread_new && !vm.is_at_watched();
        match self.pacer.free_steps(vm.steps()).filter(|_| goes_on) {
            Some(steps) => {
                self.observer.watch(true);
                Pace::Free(steps)
            }
            None => self.change_pace(vm),
        }
    }

    #[inline(always)]
    fn begin_trace(&mut self, vm: &Vm) {
        self.tape.begin_trace(vm);
    }

    #[inline(always)]
    fn executing(&mut self) {
        self.tape.executing();
    }

    #[inline(always)]
    fn executed(&mut self, site: Site, vm: &Vm) {
        self.tape.executed(site, vm);
    }

    #[inline(always)]
    fn event(&mut self, event: Event, vm: &Vm) {
        if self.note_quickly(event, vm) {
            return;
        }
        // The profiler's own work is not the program's.
        self.observer.watch(false);
        self.note(event, vm);
        self.observer.watch(matches!(self.phase, Phase::Free));
    }

    fn table(&mut self, vm: &Vm) -> String {
        (self.table)(&self.profile(vm))
    }
}
