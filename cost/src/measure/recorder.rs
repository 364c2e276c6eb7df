//! The probe itself. On the clock it does one thing: stamp the tape.

use super::Settings;
use super::anchor::Anchor;
use super::calibration::Correction;
use super::clock::{Absence, Clock};
use super::pacing::{Pacer, TAPE};
use super::region::Regions;
use super::tape::{Digest, Reading, Stamp, Tape};
use super::tree::Stack;
use super::waits::Waits;
use crate::profile::{ActivityKind, Mode};
use cost_vm::native::Region;
use cost_vm::{Chore, Control, Event, Pace, Probe, Site, ThreadId, Vm};
use indexmap::IndexMap;

/// An instruction's first this many executions are always timed.
const FIRST_EXECUTIONS: u64 = 8;
/// The clock is calibrated again after this many traced instructions.
const CALIBRATION_INTERVAL: u64 = 80_000;
const SAMPLED_CALIBRATION_INTERVAL: u64 = 10_000;

/// What the profiler knows of the thread in one slot.
#[derive(Default)]
struct Shadow {
    id: u32,
    /// Its entry in the tree's threads.
    entry: u32,
    stack: Stack,
    /// The [`Recorder::era`] in which the stack was last right.
    era: u64,
}

/// What followed a tape's last instruction, before anything else ran.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sequel {
    Nothing,
    Switch,
    Catch { frames: usize },
    End,
}

pub(super) struct Recorder {
    pub settings: Settings,
    pub clock: Clock,
    pub correction: Correction,
    tape: Tape,
    /// The slot of the thread that made the tape, until that is digested.
    undigested: Option<u32>,
    sequel: Sequel,
    pub digest: Digest,
    shadows: Vec<Shadow>,
    /// Goes up whenever a thread may have run unseen.
    era: u64,
    pacer: Pacer,
    pub anchor: Anchor,
    pub waits: Waits,
    pub regions: Regions,
    pub activities: IndexMap<ActivityKind, (u64, f64)>,
    pub switches: u64,
    just_blocked: Option<u32>,
    /// The switches that were timed, and what they took.
    pub timed_switches: (u64, f64),
    chore_began: u64,
    freed_before: u64,
    /// The length of the runs so far, and when the current one began.
    wall_ns: f64,
    resumed: Option<u64>,
    has_begun: bool,
    /// The calibration that came before the run.
    pub first_calibration_ns: f64,
    until_calibration: u64,
    /// Whether tapes are for the calibrator, and so are not digested.
    is_rehearsing: bool,
}

impl Recorder {
    pub fn new(settings: Settings, clock: Clock) -> Recorder {
        Recorder {
            settings,
            correction: Correction::default(),
            tape: Tape { stamps: Vec::with_capacity(TAPE as usize + 1), ..Tape::default() },
            undigested: None,
            sequel: Sequel::Nothing,
            digest: Digest::new(&clock),
            shadows: Vec::new(),
            era: 1,
            pacer: Pacer::new(settings.mode, 0),
            anchor: Anchor::new(&clock),
            waits: Waits::default(),
            regions: Regions::default(),
            activities: IndexMap::new(),
            switches: 0,
            just_blocked: None,
            timed_switches: (0, 0.0),
            chore_began: 0,
            freed_before: 0,
            wall_ns: 0.0,
            resumed: None,
            has_begun: false,
            first_calibration_ns: 0.0,
            until_calibration: u64::MAX,
            is_rehearsing: false,
            clock,
        }
    }

    pub fn calibrated(&mut self, correction: Correction) {
        self.correction = Correction { raw: self.settings.raw, ..correction };
        self.until_calibration = match self.settings.mode {
            Mode::Exact => CALIBRATION_INTERVAL,
            _ => SAMPLED_CALIBRATION_INTERVAL,
        };
    }

    /// Charges an activity with the time since `began`, and gives that.
    pub fn spent(&mut self, kind: ActivityKind, began: u64) -> f64 {
        let ns = self.clock.since(began);
        let (count, total) = self.activities.entry(kind).or_default();
        (*count, *total) = (*count + 1, *total + ns);
        ns
    }

    pub fn resume(&mut self, vm: &Vm) {
        if !std::mem::replace(&mut self.has_begun, true) {
            // Whatever the VM has run before is no part of this profile.
            self.clear(vm);
            self.first_calibration_ns = self.activities.values().map(|activity| activity.1).sum();
        }
        self.era += 1;
        self.digest.absence = Absence::from_now(&self.clock);
        self.resumed = Some(self.clock.read());
    }

    pub fn suspend(&mut self) {
        self.settle();
        (self.wall_ns, self.resumed) = (self.wall_ns(), None);
    }

    /// Traces a reference program, and gives the stamps as they are.
    pub fn rehearse(&mut self, vm: &mut Vm, steps: u64) -> &[Stamp] {
        self.is_rehearsing = true;
        self.tape.stamps.clear();
        // A trace also ends with a time slice, and the gap that this leaves is no opcode's.
        while self.tape.stamps.len() as u64 != steps + 1 {
            vm.run(self, steps);
        }
        &self.tape.stamps
    }

    pub fn wall_ns(&self) -> f64 {
        self.wall_ns + self.resumed.map_or(0.0, |since| self.clock.since(since))
    }

    pub fn objects_freed(&self, vm: &Vm) -> u64 {
        vm.objects_freed() - self.freed_before
    }

    /// Ends the free stretch or digests the tape, whichever is under way.
    #[inline]
    fn settle(&mut self) -> f64 {
        if let Some(slot) = self.undigested.take() {
            self.digest_tape(slot);
        }
        self.anchor.end_free(&self.clock)
    }

    #[inline(never)]
    fn digest_tape(&mut self, slot: u32) {
        let sequel = std::mem::replace(&mut self.sequel, Sequel::Nothing);
        if sequel != Sequel::Nothing {
            self.charge_sequel(sequel);
        }
        let reading =
            Reading { tape: &self.tape, clock: &self.clock, correction: &self.correction };
        let shadow = &mut self.shadows[slot as usize];
        if self.settings.mode == Mode::Count {
            self.digest.follow::<false>(&self.tape, &mut shadow.stack);
        } else {
            self.digest.time(&reading);
            self.digest.follow::<true>(&self.tape, &mut shadow.stack);
        }
        if let Sequel::Catch { frames } = sequel {
            self.digest.spreads.finish(&mut shadow.stack.top.pass);
            shadow.stack.unwind(frames);
        }
        let traced = self.tape.stamps.len() as u64 - 1;
        self.until_calibration = self.until_calibration.saturating_sub(traced);
    }

    /// Unwinding, ending a thread and switching to another are the work of the instruction that
    /// brought them about, so they go into its stamp.
    fn charge_sequel(&mut self, sequel: Sequel) {
        let now = self.clock.read();
        let [_, .., last] = &mut self.tape.stamps[..] else { return };
        let ns = (self.clock.between(last.ticks, now) - self.correction.null_ns).max(0.0);
        last.ticks += self.clock.ticks_in(ns);
        if sequel == Sequel::Switch && ns < super::tape::INTERRUPTED_NS {
            self.timed_switches = (self.timed_switches.0 + 1, self.timed_switches.1 + ns);
        }
    }

    pub fn share_out(&mut self, vm: &Vm) {
        if self.settings.mode == Mode::Sample && !self.settings.raw {
            let (timings, tallies) = (&self.digest.timings, || self.regions.tallies(vm));
            self.anchor.share_out(tallies, timings, (&self.clock, &self.correction));
        }
    }

    /// The slow way to a pace: anything but more of the same free stretch.
    #[inline(never)]
    fn change_pace(&mut self, vm: &mut Control) -> Pace {
        if self.is_rehearsing {
            self.tape.stamps.clear();
            return Pace::Traced(TAPE);
        }
        let had_tape = self.undigested.is_some();
        let free_ns = self.settle();
        if had_tape && self.watches_new_code() {
            self.unwatch_known_code(vm);
        }
        if self.regions.is_stopped() {
            self.era += 1;
            return Pace::Free(u64::MAX);
        }
        if self.until_calibration == 0 {
            return Pace::Pause;
        }
        if self.anchor.is_due() {
            self.share_out(vm);
        }
        if let Some(steps) = self.free_steps(vm) {
            self.era += 1;
            self.anchor.begin_free(&self.clock);
            return Pace::Free(steps);
        }
        let (steps, weight) = self.pacer.trace(vm.steps(), free_ns);
        self.prepare_tape(vm, weight);
        Pace::Traced(steps)
    }

    #[inline(always)]
    fn free_steps(&self, vm: &Control) -> Option<u64> {
        self.pacer.free_steps(vm.steps()).filter(|_| !vm.is_at_watched())
    }

    fn unwatch_known_code(&self, vm: &mut Control) {
        for stamp in &self.tape.stamps[1..] {
            let is_known = self.settings.mode == Mode::Count
                || self.digest.timings.timed(stamp.site) >= FIRST_EXECUTIONS;
            if is_known {
                vm.unwatch(stamp.site);
            }
        }
    }

    fn prepare_tape(&mut self, vm: &Vm, weight: f64) {
        let Some(ThreadId { id, slot }) = vm.current_thread() else { return };
        if self.shadows.len() <= slot as usize {
            self.shadows.resize_with(slot as usize + 1, Shadow::default);
        }
        let (shadow, Digest { tree, timings, .. }) =
            (&mut self.shadows[slot as usize], &mut self.digest);
        tree.weight = weight;
        if shadow.id != id {
            (shadow.id, shadow.entry, shadow.era) = (id, tree.add_thread(id), 0);
        }
        if std::mem::replace(&mut shadow.era, self.era) != self.era {
            self.pacer.walked(tree.locate(&mut shadow.stack, (id, shadow.entry), vm, timings));
        }
        self.tape.stamps.clear();
        (self.tape.thread, self.tape.growth, self.undigested) = (id, 0, Some(slot));
    }

    /// Forgets all that has been measured.
    fn clear(&mut self, vm: &Vm) {
        self.regions.forget(vm);
        (self.digest, self.anchor) = (Digest::new(&self.clock), Anchor::new(&self.clock));
        (self.waits, self.pacer) = (Waits::default(), Pacer::new(self.settings.mode, vm.steps()));
        self.activities.retain(|&kind, _| kind == ActivityKind::Calibration);
        (self.switches, self.timed_switches) = (0, (0, 0.0));
        (self.wall_ns, self.resumed) = (0.0, Some(self.clock.read()));
        self.freed_before = vm.objects_freed();
        self.shadows.clear();
        self.extend(vm);
    }

    fn extend(&mut self, vm: &Vm) {
        self.digest.timings.extend(vm, &mut self.digest.spreads);
        self.waits.extend(vm);
    }

    fn mark_region(&mut self, command: Region, vm: &Vm) {
        self.settle();
        self.share_out(vm);
        // The first start leaves out what came before, as the kernel's profiler would.
        if command == Region::ClearAndStart || (command == Region::Start && !self.regions.are_used)
        {
            self.clear(vm);
        }
        self.regions.mark(command != Region::Stop, vm);
    }

    fn finish_chore(&mut self, chore: Chore, vm: &Vm) {
        let began = self.chore_began;
        match chore {
            Chore::Load => _ = self.spent(ActivityKind::Compilation, began),
            Chore::Idle => {
                self.waits.idle_ns += self.spent(ActivityKind::Idle, began);
                self.digest.absence = Absence::from_now(&self.clock);
            }
            Chore::Collect => {
                let ns = self.spent(ActivityKind::Collector, began);
                let thread = vm.current_thread().map(|thread| thread.id);
                let at =
                    thread.and_then(|thread| vm.frames(thread).next()).map(|frame| frame.site());
                let last = self.tape.stamps.last().map(|stamp| stamp.site);
                let Some(site) = last.filter(|_| self.settings.mode == Mode::Exact).or(at).or(last)
                else {
                    return;
                };
                let reading =
                    Reading { tape: &self.tape, clock: &self.clock, correction: &self.correction };
                self.digest.note_pause(&reading, site, began, ns);
            }
        }
    }

    #[inline(never)]
    fn rare_event(&mut self, event: Event, vm: &Vm) {
        match event {
            _ if self.is_rehearsing => {}
            Event::Loaded => self.extend(vm),
            Event::Region(command) => self.mark_region(command, vm),
            _ if self.regions.is_stopped() => {}
            Event::Began(_) => {
                self.settle();
                self.chore_began = self.clock.read();
            }
            Event::Finished(chore) => self.finish_chore(chore, vm),
            Event::Grew(bytes) => self.tape.growth = bytes,
            _ => {}
        }
    }

    #[inline(always)]
    fn follow_tape(&mut self, sequel: Sequel) {
        if self.undigested.is_some() && self.sequel == Sequel::Nothing {
            self.sequel = sequel;
        }
    }
}

impl Probe for Recorder {
    #[inline(always)]
    fn watches_new_code(&self) -> bool {
        self.settings.mode != Mode::Exact
    }

    #[inline(always)]
    fn pace(&mut self, vm: &mut Control) -> Pace {
        match self.anchor.is_running_free().then(|| self.free_steps(vm)) {
            Some(Some(steps)) => Pace::Free(steps),
            _ => self.change_pace(vm),
        }
    }

    #[inline(always)]
    fn begin_trace(&mut self, vm: &Vm) {
        self.executed(Site(0), vm);
    }

    #[inline(always)]
    fn executing(&mut self) {
        self.clock.end_read();
    }

    #[inline(always)]
    fn executed(&mut self, site: Site, vm: &Vm) {
        let ticks = self.clock.begin_read();
        self.tape.stamps.push(Stamp { site, freed: vm.objects_freed() as u32, ticks });
    }

    #[inline(always)]
    fn event(&mut self, event: Event, vm: &Vm) {
        match event {
            Event::Blocked(thread, site) if !self.regions.is_stopped() => {
                self.follow_tape(Sequel::Switch);
                self.just_blocked = Some(thread.id);
                self.waits.begin(thread, site, &self.clock, vm);
            }
            Event::Switched(thread) => {
                // Going on with the same thread is no switch, or late input would change the count.
                let is_switch = self.just_blocked.take().is_some_and(|id| id != thread.id);
                self.switches += u64::from(is_switch);
                self.waits.end(thread, &self.clock, vm);
            }
            Event::Ended(thread) => {
                self.follow_tape(Sequel::End);
                self.waits.end(thread, &self.clock, vm);
            }
            // A native function that is called again can raise outside any tape.
            Event::Caught { .. } if self.undigested.is_none() || self.sequel != Sequel::Nothing => {
                self.era += 1
            }
            Event::Caught { frames } => self.follow_tape(Sequel::Catch { frames }),
            _ => self.rare_event(event, vm),
        }
    }

    fn table(&mut self, vm: &Vm) -> String {
        self.settle();
        self.share_out(vm);
        crate::view::vm_table(&self.profile(vm))
    }
}
