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
    /// By the first instruction of the fused group, which is all that the observer sees.
    groups: FxHashMap<Site, Observed>,
    /// What is known to be one instruction's own.
    singles: FxHashMap<Site, Parts>,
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
            let mut single = |freeing_ns, switching_ns| {
                self.singles.entry(site).or_default().add(Parts {
                    whole,
                    freeing_ns,
                    switching_ns,
                });
            };
            match doing {
                Doing::Running => *self.groups.entry(site).or_default() += whole,
                Doing::Native => single(0.0, 0.0),
                Doing::Freeing => single(whole.ns, 0.0),
                Doing::Switching => single(0.0, whole.ns),
                Doing::Preempting => self.preempting += whole,
            }
        }
    }

    /// Shares each fused group's time among its instructions, by `weight(first, member)`.
    pub fn by_instruction(
        &self,
        vm: &Vm,
        weight: impl Fn(Site, Site) -> f64,
    ) -> FxHashMap<Site, Parts> {
        let mut parts = self.singles.clone();
        for (&first, observed) in &self.groups {
            let weight = |member| weight(first, member).max(f64::EPSILON);
            let whole: f64 = vm.fused_group(first).map(weight).sum();
            for member in vm.fused_group(first) {
                parts.entry(member).or_default().whole += observed.part(weight(member) / whole);
            }
        }
        parts
    }
}
