//! Which instructions allocated what the heap holds.

use super::cell::Detail;
use super::{Site, Vm};
use crate::heap::{Allocations, Origin};
use std::collections::BTreeMap;

/// The live objects that one instruction allocated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holding {
    pub now: Allocations,
    /// When the heap held [`Vm::peak_heap_bytes`].
    pub at_peak: Allocations,
}

impl Vm {
    /// From now on, notes which instruction allocates each object.
    #[inline]
    pub fn track_allocations(&mut self) {
        if !self.heap.shapes.keeps_accounts() {
            self.heap.open_accounts();
        }
    }

    /// What each instruction holds. `None` has what the host made, and all that is older than the
    /// call of [`track_allocations`](Self::track_allocations).
    pub fn holdings(&self) -> BTreeMap<Option<Site>, Holding> {
        let mut holdings = BTreeMap::<_, Holding>::new();
        for (origin, [now, at_peak]) in self.heap.shapes.balances(self.heap.peak_bytes) {
            if now.count + at_peak.count > 0 {
                let holding = holdings.entry(site_of(origin)).or_default();
                holding.now += now;
                holding.at_peak += at_peak;
            }
        }
        holdings
    }

    /// `new` and `cons` copy a header from their cell, so theirs must name them in advance.
    #[inline]
    pub(super) fn mark_new_headers(&mut self) {
        if self.program.marked_sites < self.program.sites.len() && self.heap.shapes.keeps_accounts()
        {
            self.mark_headers();
        }
    }

    #[cold]
    fn mark_headers(&mut self) {
        let first = std::mem::replace(&mut self.program.marked_sites, self.program.sites.len());
        for site in &self.program.sites[first..] {
            // SAFETY: cells last as long as the VM, and none is running.
            let cell = unsafe { &mut *site.cell };
            if let (Some(_), Detail::Type(info)) = (cell.slots_allocated(), &mut cell.detail) {
                info.header.shape =
                    self.heap.shapes.copy_for(Origin(cell.site.0), info.header.shape);
            }
        }
    }
}

pub(super) fn site_of(origin: Origin) -> Option<Site> {
    (origin != Origin::HOST).then_some(Site(origin.0))
}
