//! Charging instructions with their work and allocations. The weights are in [`work`].
//!
//! A step counts as one unit, so most opcodes do nothing here. Whatever weighs more adds the rest
//! to the heap's meter as it runs. Where that varies, the instruction is charged with the
//! difference between two readings; where it is fixed, its count says all.

use super::cell::Cell;
use super::{Site, Vm};
use crate::code::Allocation;
use crate::heap::Usage;
use crate::work;

impl Vm {
    /// The work done so far: a model of cost that is the same on every machine.
    #[inline]
    pub fn work(&self) -> u64 {
        self.steps() + self.heap.usage.work
    }

    /// Makes a run pause once [`work`](Self::work) has reached `total`.
    #[inline]
    pub fn set_work_limit(&mut self, total: u64) {
        self.work_limit = total;
    }

    /// Charges an instruction with what the heap's meter has gained since `before`.
    #[inline(always)]
    pub(super) fn charge(&mut self, at: Site, before: Usage) {
        // Every allocation is work too.
        if self.heap.usage.work != before.work
            && let Some(site) = self.program.sites.get_mut(at.index())
        {
            let (sum, now) = (&mut site.usage, self.heap.usage);
            sum.work += now.work - before.work;
            sum.allocations.count += now.allocations.count - before.allocations.count;
            sum.allocations.bytes += now.allocations.bytes - before.allocations.bytes;
        }
    }

    /// As [`charge`](Self::charge), for what has allocated nothing since the meter read `before`.
    #[inline(always)]
    pub(super) fn charge_work(&mut self, at: Site, before: u64) {
        self.charge(at, Usage { work: before, ..self.heap.usage });
    }
}

impl Cell {
    /// The work that every execution does, whatever its operands hold.
    pub fn fixed_work(&self) -> u64 {
        let cleared = self.slots_allocated().filter(|_| self.op.allocation() == Allocation::Record);
        work::of_opcode(self.op) + work::RECORD_SLOT.of(cleared.unwrap_or(0))
    }
}
