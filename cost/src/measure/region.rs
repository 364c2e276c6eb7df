//! Leaving out of the counts what ran before the profile, or outside the regions that a program
//! marks through `/dev/kpctl`.

use cost_vm::native::Region;
use cost_vm::{Site, Tallies, Tally, Vm};
use rustc_hash::FxHashMap;

/// The VM counts all the time. This keeps the part that belongs to the profile.
#[derive(Default)]
pub(super) struct Regions {
    /// Whether the program has marked any.
    pub are_used: bool,
    /// The VM's counts at the last boundary, if there has been one.
    all: Tallies,
    /// The part of them that is in the profile.
    within: FxHashMap<Site, Tally>,
    /// Whether the VM has been back with its host since then.
    pub has_resumed: bool,
    excluded_steps: u64,
    /// The steps within the profile, while it is stopped.
    stopped_at: Option<u64>,
}

impl Regions {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped_at.is_some()
    }

    /// Leaves out all that has run so far.
    pub fn forget(&mut self, vm: &Vm) {
        if vm.steps() > 0 {
            self.settle(vm);
        }
        self.within.clear();
        (self.excluded_steps, self.stopped_at) = (vm.steps(), self.stopped_at.map(|_| 0));
    }

    /// Follows a program's command, and says whether all that came before is now left out.
    pub fn obey(&mut self, command: Region, vm: &Vm) -> bool {
        // The first start leaves out what came before, as the kernel's profiler would.
        let is_first = !std::mem::replace(&mut self.are_used, true);
        let clears = command == Region::ClearAndStart || (command == Region::Start && is_first);
        if clears {
            self.forget(vm);
        } else {
            self.settle(vm);
        }
        let steps = self.steps(vm);
        self.excluded_steps = vm.steps() - steps;
        self.stopped_at = (command == Region::Stop).then_some(steps);
        clears
    }

    /// Takes in what has run since the last boundary, unless the profile is stopped.
    fn settle(&mut self, vm: &Vm) {
        let take_in = |site, earlier: &Tally, later: &Tally| {
            if self.stopped_at.is_none() && earlier != later {
                self.within.entry(site).or_default().add_between(earlier, later);
            }
        };
        match std::mem::take(&mut self.has_resumed) {
            true => self.all.update(vm, take_in),
            false => self.all.update_within_run(vm, take_in),
        }
    }

    /// How many instructions have run within the profile.
    #[inline]
    pub fn steps(&self, vm: &Vm) -> u64 {
        self.stopped_at.unwrap_or(vm.steps() - self.excluded_steps)
    }

    /// The counts within the profile, for every site.
    pub fn tallies(&mut self, vm: &Vm) -> Vec<Tally> {
        if self.all.is_empty() {
            return vm.tallies();
        }
        self.has_resumed = true;
        self.settle(vm);
        let within = |(site, all)| {
            let mut within = self.within.get(&Site(site)).cloned().unwrap_or_default();
            // This adds nothing, but lists the branches and arms that were not reached.
            within.add_between(all, all);
            within
        };
        (0..).zip(&*self.all).map(within).collect()
    }
}
