//! The meter of work and allocations, which charges them to the instruction in progress.

use super::{Allocations, Origin};

/// What one instruction has been charged with. What is the same for each of its executions, such
/// as the record that `new` makes, is left out, since its count says that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub allocations: Allocations,
    pub work: u64,
}

pub(crate) struct Meter {
    /// The instruction to charge. Any that can be charged sets this first.
    pub origin: Origin,
    /// All work so far, beyond the one unit that each instruction is.
    pub work: u64,
    /// The scheduler wants to hear when `work` reaches this.
    pub alarm: u64,
    pub by_origin: Vec<Usage>,
}

impl Meter {
    pub(super) fn new() -> Meter {
        Meter { origin: Origin::HOST, work: 0, alarm: 0, by_origin: Vec::new() }
    }

    #[inline(always)]
    fn usage(&mut self) -> Option<&mut Usage> {
        self.by_origin.get_mut(self.origin.0 as usize)
    }

    #[inline(always)]
    pub fn add_work(&mut self, work: u64) {
        if work != 0 {
            self.work += work;
            self.usage().into_iter().for_each(|usage| usage.work += work);
        }
    }

    #[inline(always)]
    pub(super) fn add_allocation(&mut self, bytes: u64, work: u64) {
        self.work += work;
        if let Some(usage) = self.usage() {
            usage.allocations += Allocations { count: 1, bytes };
            usage.work += work;
        }
    }

    /// Takes back what has been charged to this origin since `work` read `before`, and gives that.
    pub fn refund(&mut self, before: u64) -> u64 {
        let work = std::mem::replace(&mut self.work, before) - before;
        self.usage().into_iter().for_each(|usage| usage.work -= work);
        work
    }

    #[inline(always)]
    pub fn is_ringing(&self) -> bool {
        self.work >= self.alarm
    }
}
