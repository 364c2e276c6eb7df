//! A log of the calls and returns in one stretch, for a probe that follows them at nearly full speed.

use super::cell::Cell;
use super::cpu::Cpu;
use super::probe::Site;
use std::ops::Range;

/// A call of a compiled function, or a return to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub from: Site,
    pub to: Site,
    /// How many instructions had run, with the one that made it.
    pub step: u64,
    /// [`Vm::work`](crate::Vm::work) at that point.
    pub work: u64,
}

/// What one thread did between two choices of pace.
#[derive(Default)]
pub struct Stretch {
    /// [`Vm::steps`](crate::Vm::steps) before and after.
    pub steps: Range<u64>,
    /// [`Vm::work`](crate::Vm::work) before and after.
    pub work: Range<u64>,
    /// The step at which the fuel would have run out.
    fuel_end: u64,
    /// Each transfer's two cells, with [`Cpu::limit`] before it and the heap's meter of work. They
    /// are logged as they are, so that a handler needs no more registers. There is no room unless
    /// one is wanted.
    log: Vec<(*mut Cell, *mut Cell, isize, u64)>,
}

impl Stretch {
    #[inline]
    pub fn transfers(&self) -> impl Iterator<Item = Transfer> {
        self.log.iter().map(|&(ip, to, limit, metered)| {
            let fuel = Cpu { ip, limit, ..Cpu::IDLE }.fuel();
            let step = self.fuel_end.wrapping_add_signed(1 - fuel as i64);
            // SAFETY: a stretch with a log is only ever borrowed from the VM that has these cells.
            let (from, to) = unsafe { ((*ip).site, (*to).site) };
            Transfer { from, to, step, work: step + metered }
        })
    }

    /// Makes room for this many transfers. With none, they are not logged.
    #[inline]
    pub(super) fn make_room(&mut self, transfers: usize) {
        if (self.log.capacity() == 0) != (transfers == 0) {
            self.log = Vec::with_capacity(transfers);
        }
    }

    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        self.log.len() < self.log.capacity()
    }

    #[inline(always)]
    pub(super) fn log(&mut self, from: *mut Cell, to: *mut Cell, limit: isize, metered: u64) {
        if self.has_room() {
            self.log.push((from, to, limit, metered));
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, step: u64, fuel: isize, work: u64) {
        self.log.clear();
        self.work.start = work;
        (self.steps.start, self.fuel_end) = (step, step + fuel as u64);
    }
}
