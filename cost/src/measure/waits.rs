//! Time that threads spend blocked, by the instruction that blocked.

use super::clock::Clock;
use cost_vm::code::Op;
use cost_vm::{Site, ThreadId, Vm};

/// A wait on a channel lasts while other threads run, which the probe slows down. So it is kept as
/// the opcodes that they ran, and priced later. Sleeps, reads and idleness take real time.
#[derive(Clone, Copy, Default)]
pub(super) struct Waited {
    pub steps: u64,
    pub ns: f64,
}

#[derive(Clone, Copy)]
enum Since {
    Ticks(u64),
    Progress(Waited),
}

#[derive(Default)]
pub(super) struct Waits {
    totals: Vec<Waited>,
    is_native: Vec<bool>,
    /// By thread slot.
    waiting: Vec<Option<(Site, Since)>>,
    /// How long no thread could run.
    pub idle_ns: f64,
}

impl Waits {
    pub fn extend(&mut self, vm: &Vm) {
        let new = (self.totals.len()..vm.site_count()).map(|site| Site(site as u32));
        self.is_native.extend(new.map(|site| vm.instruction(site).op == Op::Mcall));
        self.totals.resize(vm.site_count(), Waited::default());
    }

    #[inline]
    pub fn begin(&mut self, thread: ThreadId, site: Site, clock: &Clock, vm: &Vm) {
        let slot = thread.slot as usize;
        if self.waiting.len() <= slot {
            self.waiting.resize(slot + 1, None);
        }
        let since = match self.is_native[site.index()] {
            true => Since::Ticks(clock.read()),
            false => Since::Progress(Waited { steps: vm.steps(), ns: self.idle_ns }),
        };
        self.waiting[slot] = Some((site, since));
    }

    #[inline]
    pub fn end(&mut self, thread: ThreadId, clock: &Clock, vm: &Vm) {
        if let Some((site, since)) =
            self.waiting.get_mut(thread.slot as usize).and_then(Option::take)
        {
            let waited = self.so_far(since, clock, vm);
            self.totals[site.index()].add(waited);
        }
    }

    #[inline]
    fn so_far(&self, since: Since, clock: &Clock, vm: &Vm) -> Waited {
        match since {
            Since::Ticks(ticks) => Waited { steps: 0, ns: clock.since(ticks) },
            Since::Progress(then) => {
                Waited { steps: vm.steps() - then.steps, ns: self.idle_ns - then.ns }
            }
        }
    }

    /// The total for each site, with the waits that are still going on.
    pub fn totals(&self, clock: &Clock, vm: &Vm) -> Vec<Waited> {
        let mut totals = self.totals.clone();
        for &(site, since) in self.waiting.iter().flatten() {
            totals[site.index()].add(self.so_far(since, clock, vm));
        }
        totals
    }
}

impl Waited {
    #[inline]
    fn add(&mut self, other: Waited) {
        self.steps += other.steps;
        self.ns += other.ns;
    }
}
