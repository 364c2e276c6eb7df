//! The two probes of a replay. One shows every opcode to the meter. The other runs at full speed,
//! and is stopped only by the instructions that a goal names.

use cost_vm::{Control, Event, Failure, Pace, Probe, Site, Vm};

use super::meter::Meter;
use crate::step::code::Code;

/// The running thread stands before an instruction.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub site: usize,
    /// Whether it came by a call. Only the meter can tell.
    pub by_call: Option<bool>,
}

/// A call whose return, or next line, is waited for.
#[derive(Clone, Copy)]
pub struct Follow {
    pub thread: u32,
    /// How many calls the thread has in progress, with this one.
    pub depth: usize,
    /// A new line stops it in a call no deeper than this.
    pub line_depth: usize,
}

/// What a goal wants of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trap {
    None,
    /// To be asked about it, if it follows a `Break`.
    After,
    /// To be asked about it always, which takes it out of full speed.
    Break,
}

/// Says whether to stop at a trap.
type Accept<'a> = &'a mut dyn FnMut(&Vm, Arrival) -> bool;

/// Where to stop.
#[derive(Default)]
pub struct Goal<'a> {
    /// By site, when to ask `accept`. It may be short.
    pub traps: &'a [Trap],
    pub accept: Option<Accept<'a>>,
    pub follow: Option<Follow>,
    /// Whether `accept` must know of calls, which rules out full speed.
    pub needs_meter: bool,
    pub stops_at_faults: bool,
    /// Whether the step that the search sets out from counts.
    pub includes_start: bool,
}

impl Goal<'_> {
    #[inline(always)]
    fn trap(&self, site: Site) -> Trap {
        self.traps.get(site.index()).copied().unwrap_or(Trap::None)
    }

    #[inline(always)]
    fn is_trap(&self, site: Site) -> bool {
        self.trap(site) != Trap::None
    }
}

/// One leg of a search: what both probes share.
pub struct Leg<'a, 'g> {
    goal: &'a mut Goal<'g>,
    until: u64,
    /// The first step that has not been offered to the goal.
    unchecked: u64,
    pub has_arrived: bool,
    /// A thread's uncaught exception, which ends the leg.
    pub fault: Option<Failure>,
}

impl<'a, 'g> Leg<'a, 'g> {
    pub fn new(goal: &'a mut Goal<'g>, from: u64, until: u64) -> Self {
        let unchecked = from + u64::from(!std::mem::take(&mut goal.includes_start));
        Leg { goal, until, unchecked, has_arrived: false, fault: None }
    }

    /// Asks the goal about this step. Gives the steps still to run, or `None` to pause.
    fn check(&mut self, vm: &Control, is_followed: bool, by_call: Option<bool>) -> Option<u64> {
        if vm.steps() >= self.unchecked {
            self.unchecked = vm.steps() + 1;
            let (site, is_trap) = (vm.next_site().index(), self.goal.is_trap(vm.next_site()));
            let accept = self.goal.accept.as_mut().filter(|_| is_trap);
            let is_accepted = accept.is_some_and(|accept| accept(vm, Arrival { site, by_call }));
            self.has_arrived |= is_accepted || is_followed;
        }
        let goes_on = !self.has_arrived && self.fault.is_none();
        self.until.checked_sub(vm.steps()).filter(|&left| left > 0 && goes_on)
    }

    fn note(&mut self, event: Event) {
        if let Event::Uncaught(failure) = event {
            self.fault = Some(failure.clone());
        }
    }
}

/// Runs at full speed, and may pass the leg's end by as much as a function is long.
pub struct FullSpeed<'l, 'a, 'g> {
    pub leg: &'l mut Leg<'a, 'g>,
    /// Whether the VM watches the traps. It forgets them when it loads a module.
    pub is_armed: bool,
}

impl Probe for FullSpeed<'_, '_, '_> {
    fn pace(&mut self, vm: &mut Control) -> Pace {
        if !std::mem::replace(&mut self.is_armed, true) {
            let sites = (0..vm.site_count() as u32).map(Site);
            sites
                .filter(|&site| self.leg.goal.trap(site) == Trap::Break)
                .for_each(|site| vm.watch(site));
        }
        match self.leg.check(vm, false, None) {
            Some(_) if vm.is_at_watched() => Pace::Traced(1),
            Some(steps) => Pace::Free(steps),
            None => Pace::Pause,
        }
    }

    fn event(&mut self, event: Event, _: &Vm) {
        self.is_armed &= !matches!(event, Event::Loaded);
        self.leg.note(event);
    }
}

/// Runs one opcode at a time, and ends the leg exactly.
pub struct Metered<'l, 'a, 'g> {
    pub leg: &'l mut Leg<'a, 'g>,
    pub meter: &'l mut Meter,
    pub code: &'l Code<'l>,
}

impl Metered<'_, '_, '_> {
    /// Tells the meter of the next instruction, and says whether the followed call stops there.
    #[inline(always)]
    fn arrive(&mut self, site: Site) -> bool {
        let facts = &self.code.facts[site.index()];
        self.meter.arrive(facts);
        let (thread, depth) = self.meter.running();
        self.leg.goal.follow.is_some_and(|call| {
            let is_next_line = facts.begins_line && depth <= call.line_depth;
            thread == call.thread && (depth < call.depth || is_next_line)
        })
    }
}

impl Probe for Metered<'_, '_, '_> {
    fn pace(&mut self, vm: &mut Control) -> Pace {
        self.meter.catch_up(vm, self.code);
        let is_followed = self.arrive(vm.next_site());
        let left = self.leg.check(vm, is_followed, Some(self.meter.has_called()));
        left.map_or(Pace::Pause, Pace::Traced)
    }

    #[inline(always)]
    fn executed(&mut self, site: Site, _: &Vm) {
        self.meter.charge(site.index(), &self.code.facts[site.index()]);
    }

    #[inline(always)]
    fn stops_before(&mut self, site: Site) -> bool {
        self.arrive(site) || self.leg.goal.is_trap(site)
    }

    fn event(&mut self, event: Event, vm: &Vm) {
        match event {
            Event::Switched(thread) => self.meter.switch_to(thread, vm, self.code),
            Event::Caught { frames } => self.meter.unwind(frames),
            Event::Ended(thread) => {
                let follow = self.leg.goal.follow;
                self.leg.has_arrived |= follow.is_some_and(|call| call.thread == thread.id);
            }
            other => self.leg.note(other),
        }
    }
}
