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

impl Parts {
    pub fn add(&mut self, other: Parts) {
        self.whole += other.whole;
        self.freeing_ns += other.freeing_ns;
        self.switching_ns += other.switching_ns;
    }
}

#[derive(Default)]
pub(super) struct Observations {
    pub instructions: FxHashMap<Site, Parts>,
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
            let mut add = |freeing_ns, switching_ns| {
                self.instructions.entry(site).or_default().add(Parts {
                    whole,
                    freeing_ns,
                    switching_ns,
                });
            };
            match doing {
                Doing::Running | Doing::Native => add(0.0, 0.0),
                Doing::Freeing => add(whole.ns, 0.0),
                Doing::Switching => add(0.0, whole.ns),
                Doing::Preempting => self.preempting += whole,
            }
        }
    }
}
