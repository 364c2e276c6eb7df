//! What the observer saw, by instruction.

use super::observer::{Observed, Sightings};
use cost_vm::{Doing, Site, Vm};
use rustc_hash::FxHashMap;

/// What was seen of one instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts {
    /// All of it, with the two parts below.
    pub whole: Observed,
    pub freeing_ns: f64,
    pub switching_ns: f64,
}

#[derive(Default)]
pub(super) struct Observations {
    instructions: FxHashMap<Site, Parts>,
    /// The ends of time slices, which are no instruction's.
    pub preempting: Observed,
    pub total: Observed,
    pub wall_ns: f64,
}

impl Observations {
    /// Adds what was seen of this VM.
    pub fn add(&mut self, sightings: Sightings, vm: &Vm) {
        self.wall_ns += sightings.wall_ns;
        for (mark, whole) in sightings.marks {
            let Some((site, doing)) = vm.marked(mark) else { continue };
            self.total += whole;
            if doing == Doing::Preempting {
                self.preempting += whole;
                continue;
            }
            let parts = self.instructions.entry(site).or_default();
            parts.whole += whole;
            match doing {
                Doing::Freeing => parts.freeing_ns += whole.ns,
                Doing::Switching => parts.switching_ns += whole.ns,
                Doing::Running | Doing::Native | Doing::Preempting => {}
            }
        }
    }

    pub fn of(&self, site: Site) -> Parts {
        self.instructions.get(&site).copied().unwrap_or_default()
    }
}
