//! Work as the host sees it. The weights are in [`work`].
//!
//! A step counts as one unit, so most opcodes do nothing more. Whatever weighs more adds the rest
//! to the heap's meter as it runs.

use super::Vm;
use super::cell::Cell;
use crate::code::Allocation;
use crate::work;

impl Vm {
    /// The work done so far: a model of cost that is the same on every machine.
    #[inline]
    pub fn work(&self) -> u64 {
        self.steps() + self.heap.meter.work
    }

    /// Makes a run pause once [`work`](Self::work) has reached `total`.
    #[inline]
    pub fn set_work_limit(&mut self, total: u64) {
        self.work_limit = total;
    }
}

impl Cell {
    /// The work that every execution does, whatever its operands hold.
    pub fn fixed_work(&self) -> u64 {
        let cleared = self.slots_allocated().filter(|_| self.op.allocation() == Allocation::Record);
        work::of_opcode(self.op) + work::RECORD_SLOT.of(cleared.unwrap_or(0))
    }
}
