//! Leaving out of the counts what ran before the profile, or outside the regions that a program
//! marks through `/dev/kpctl`.

use cost_vm::native::Region;
use cost_vm::{Tally, Vm};

/// The VM counts all the time; this keeps what must be taken off.
#[derive(Default)]
pub(super) struct Regions {
    /// Whether the program has marked any.
    pub are_used: bool,
    /// The counts made outside the profile, up to the last start.
    excluded: Vec<Tally>,
    excluded_steps: u64,
    /// The counts and steps within it, while it is stopped.
    frozen: Option<(Vec<Tally>, u64)>,
}

impl Regions {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.frozen.is_some()
    }

    /// Leaves out all that has run so far.
    pub fn forget(&mut self, vm: &Vm) {
        self.excluded = if vm.steps() == 0 { Vec::new() } else { vm.tallies() };
        self.frozen = self.frozen.as_ref().map(|_| (Vec::new(), 0));
        self.excluded_steps = vm.steps();
    }

    /// Follows a program's command, and says whether all that came before is now left out.
    pub fn obey(&mut self, command: Region, vm: &Vm) -> bool {
        // The first start leaves out what came before, as the kernel's profiler would.
        let is_first = !std::mem::replace(&mut self.are_used, true);
        let clears = command == Region::ClearAndStart || (command == Region::Start && is_first);
        if clears {
            self.frozen = None;
            self.forget(vm);
        } else if command == Region::Stop {
            self.frozen = Some((self.tallies(vm), self.steps(vm)));
        } else if let Some((within, steps)) = self.frozen.take() {
            (self.excluded, self.excluded_steps) =
                (less(vm.tallies(), &within), vm.steps() - steps);
        }
        clears
    }

    /// How many instructions have run within the profile.
    #[inline]
    pub fn steps(&self, vm: &Vm) -> u64 {
        self.frozen.as_ref().map_or(vm.steps() - self.excluded_steps, |frozen| frozen.1)
    }

    /// The counts within the profile, for every site.
    pub fn tallies(&self, vm: &Vm) -> Vec<Tally> {
        let mut within = match &self.frozen {
            Some(frozen) => frozen.0.clone(),
            None => less(vm.tallies(), &self.excluded),
        };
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
