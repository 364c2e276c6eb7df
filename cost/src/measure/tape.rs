//! The stamps of one traced stretch. While the clock runs, nothing else is done.

use super::clock::Clock;
use cost_vm::{Control, Pace, Probe, Site, Vm};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most instructions on one tape, which then stays in the nearest caches.
pub(super) const TAPE: u64 = 1024;

/// The end of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub ticks: u64,
    pub site: Site,
    /// The low bits of [`Vm::objects_freed`].
    pub freed: u32,
    /// [`Vm::recent_growth`].
    pub growth: u64,
    /// [`Vm::work`], which within a stretch leaves out the one unit of each instruction.
    pub work: u64,
}

/// A probe that stamps every instruction. The first stamp only marks the start.
pub(super) struct Tape {
    pub clock: Clock,
    pub stamps: Vec<Stamp>,
    /// How many instructions had run at the start.
    pub first_step: u64,
    /// The time since the start that was the profiler's own, for which the stamps stand still.
    pub hidden_ticks: Arc<AtomicU64>,
}

impl Tape {
    pub fn new(clock: Clock) -> Tape {
        let stamps = Vec::with_capacity(TAPE as usize + 1);
        Tape { clock, stamps, first_step: 0, hidden_ticks: Arc::default() }
    }

    /// The time since the last stamp.
    pub fn overdue_ns(&self) -> f64 {
        let since = |stamp: &Stamp| self.clock.since(stamp.ticks + self.hidden_ticks.load(Relaxed));
        self.stamps.last().map_or(0.0, since)
    }

    /// Each execution, and the time between its stamp and the one before.
    #[inline(always)]
    pub fn executions(&self) -> impl Iterator<Item = (&Stamp, f64)> {
        let pairs = self.stamps.array_windows();
        pairs.map(|[before, stamp]| (stamp, self.clock.between(before.ticks, stamp.ticks)))
    }
}

impl Probe for Tape {
    fn pace(&mut self, _: &mut Control) -> Pace {
        Pace::Traced(TAPE)
    }

    #[inline(always)]
    fn begin_trace(&mut self, vm: &Vm) {
        self.stamps.clear();
        self.first_step = vm.steps();
        self.hidden_ticks.store(0, Relaxed);
        self.executed(Site(0), vm);
    }

    #[inline(always)]
    fn executing(&mut self) {
        self.clock.end_read();
    }

    #[inline(always)]
    fn executed(&mut self, site: Site, vm: &Vm) {
        let ticks = self.clock.begin_read().wrapping_sub(self.hidden_ticks.load(Relaxed));
        let (freed, growth) = (vm.objects_freed() as u32, vm.recent_growth());
        self.stamps.push(Stamp { ticks, site, freed, growth, work: vm.work() });
    }
}
