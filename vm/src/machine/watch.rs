//! Watched instructions, before which a free stretch stops. They serve as breakpoints.

use super::{Site, Vm};
use std::ops::Deref;

/// A [`Vm`] as a probe sees it when choosing a pace: to look at, and to say what it watches.
pub struct Control<'a>(pub(super) &'a mut Vm);

impl Deref for Control<'_> {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        self.0
    }
}

impl Control<'_> {
    /// Makes free stretches stop before this instruction, even where it is fused with another,
    /// until the run ends or loads a module.
    pub fn watch(&mut self, site: Site) {
        self.0.watches.is_any = true;
        self.0.program.unfuse(site);
        self.0.program.set_watched(site, true);
    }

    /// Lets this instruction run freely from now on. See
    /// [`Probe::watches_new_code`](crate::Probe::watches_new_code).
    pub fn unwatch(&mut self, site: Site) {
        self.0.program.set_watched(site, false);
    }

    /// Whether the next instruction is watched, and so cannot run freely.
    #[inline]
    pub fn is_at_watched(&self) -> bool {
        // SAFETY: a pace is asked for only while a thread stands at an instruction.
        unsafe { self.0.cpu.cell().is_watched }
    }

    /// The instruction that will run next.
    #[inline]
    pub fn next_site(&self) -> Site {
        // SAFETY: as for `is_at_watched`.
        unsafe { self.0.next_site() }
    }
}

#[derive(Default)]
pub(super) struct Watches {
    is_any: bool,
    /// How many sites have been put under watch, for a probe that watches new code.
    seen: usize,
}

impl Vm {
    /// Watches the code that has never been watched, or stops watching any.
    #[inline]
    pub(super) fn watch_new_code(&mut self, watch: bool) {
        if watch || self.watches.is_any {
            let (first, count) = (if watch { self.watches.seen } else { 0 }, self.site_count());
            (first..count).for_each(|site| self.program.set_watched(Site(site as u32), watch));
            self.watches = Watches { is_any: watch, seen: if watch { count } else { 0 } };
        }
    }
}
