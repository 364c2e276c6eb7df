//! Leaving out of the counts what ran before the profile, or outside the regions that a program
//! marks through `/dev/kpctl`.

use cost_vm::{Tally, Vm};

/// The VM counts all the time; this keeps what must be taken off.
#[derive(Default)]
pub(super) struct Regions {
    /// Whether the program has marked any.
    pub are_used: bool,
    /// The counts made outside the profile, up to the last start.
    excluded: Vec<Tally>,
    /// The counts within it, while it is stopped.
    frozen: Option<Vec<Tally>>,
}

impl Regions {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.frozen.is_some()
    }

    /// Leaves out all that has run so far.
    pub fn forget(&mut self, vm: &Vm) {
        (self.excluded, self.frozen) = (vm.tallies(), None);
    }

    /// Follows a program's `start` or `stop`.
    pub fn mark(&mut self, starts: bool, vm: &Vm) {
        self.are_used = true;
        if !starts {
            self.frozen = Some(self.tallies(vm));
        } else if let Some(within) = self.frozen.take() {
            self.excluded = less(vm.tallies(), &within);
        }
    }

    /// The counts within the profile, for every site.
    pub fn tallies(&self, vm: &Vm) -> Vec<Tally> {
        let mut within = self.frozen.clone().unwrap_or_else(|| less(vm.tallies(), &self.excluded));
        within.resize(vm.site_count(), Tally::default());
        within
    }
}

fn less(mut tallies: Vec<Tally>, parts: &[Tally]) -> Vec<Tally> {
    for (tally, part) in tallies.iter_mut().zip(parts) {
        tally.count -= part.count;
        tally.taken = tally.taken.map(|taken| taken - part.taken.unwrap_or(0));
        tally.allocations.count -= part.allocations.count;
        tally.allocations.bytes -= part.allocations.bytes;
        for (callee, count) in &mut tally.calls {
            *count -= part.calls.iter().find(|call| call.0 == *callee).map_or(0, |call| call.1);
        }
    }
    tallies
}
