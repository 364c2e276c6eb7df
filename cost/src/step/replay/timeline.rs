//! Moving a replay to any step, or on to a goal.
//!
//! The meter has to see every opcode, which is several times slower than running free. So it is
//! saved now and then, and a replay runs free as far as the last saved meter.

use std::collections::BTreeMap;

use cost_vm::{Failure, Outcome, Vm};

use super::meter::{Facts, Goal, Meter, Watch};
use super::spare::Spares;
use crate::profile::Totals;
use crate::replay::{Recording, Replay};

/// The steps between two chances to save the meter or to give up.
const LEG: u64 = 1 << 18;
/// What all the saved meters may take; past it, every other one goes.
const CHECKPOINT_BYTES: usize = 32 << 20;
/// Spare VMs, each with a heap of its own, are kept only as far as they fit in this.
const SPARE_BYTES: u64 = 256 << 20;
const MOST_SPARES: u64 = 2;
/// How far the spares may fall behind during a long search.
const SPARE_LAG: u64 = 32 * LEG;

/// Told the step now and then during a long move; says whether to go on.
pub type Patience<'a> = &'a mut dyn FnMut(u64) -> bool;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Goal,
    /// The next opcode fails; see [`Timeline::fault_at`].
    Fault,
    /// The last step that was allowed, or the end of the recording.
    Bound,
    GivenUp,
}

pub struct Timeline {
    recording: Recording,
    end: u64,
    facts: Vec<Facts>,
    replay: Replay,
    meter: Meter,
    checkpoints: Checkpoints,
    spares: Spares,
    /// The uncaught faults met so far, by the step before each.
    faults: BTreeMap<u64, Failure>,
}

impl Timeline {
    /// A timeline at step 0. `totals` are of the profile of the recorded run.
    pub fn new(recording: Recording, totals: &Totals) -> Timeline {
        let spares = MOST_SPARES.min(SPARE_BYTES / totals.profile.peak_heap_bytes.max(1));
        let last_fault = recording.last_fault().map(|fault| (recording.end() - 1, fault.clone()));
        let mut timeline = Timeline {
            facts: Facts::of_all(totals),
            replay: recording.replay(),
            meter: Meter::default(),
            checkpoints: Checkpoints::new(),
            spares: Spares::new(spares as usize),
            faults: last_fault.into_iter().collect(),
            end: recording.end(),
            recording,
        };
        timeline.run_leg(Goal::default(), 0);
        timeline
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn vm(&self) -> &Vm {
        &self.replay.vm
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn step(&self) -> u64 {
        self.replay.vm.steps()
    }

    /// What the program has written so far.
    pub fn output_length(&self) -> usize {
        self.replay.output_length()
    }

    /// What the opcode after this step is known to die of.
    pub fn fault_at(&self, step: u64) -> Option<&Failure> {
        self.faults.get(&step)
    }

    /// Goes to `step`, in either direction.
    pub fn seek(&mut self, step: u64) {
        self.travel(step, &mut |_| true);
    }

    /// As [`seek`](Self::seek), but it may be given up on the way.
    pub fn travel(&mut self, step: u64, patience: Patience) {
        let step = step.min(self.end);
        let (saved, meter) = self.checkpoints.before(step);
        if !(saved..=step).contains(&self.step()) {
            if self.step() > step {
                self.replay = self.spares.take(saved).unwrap_or_else(|| self.recording.replay());
            }
            self.replay.run_to(saved);
            self.meter = meter.clone();
            self.run_leg(Goal::default(), saved);
        }
        while self.step() < step {
            self.run_leg(Goal::default(), step);
            if self.step() < step && !patience(self.step()) {
                break;
            }
        }
    }

    /// Runs on to the goal, but neither past `bound` nor, if `heeds_faults`, through a fault.
    pub fn search(
        &mut self,
        goal: Goal,
        bound: u64,
        heeds_faults: bool,
        patience: Patience,
    ) -> Halt {
        let known = self.faults.range(self.step() + 1..).next().map(|(&step, _)| step);
        let fault = known.filter(|_| heeds_faults).unwrap_or(u64::MAX);
        let bound = bound.min(fault).min(self.end);
        while self.step() < bound {
            let faults = self.faults.len();
            let has_arrived = self.run_leg(goal, bound);
            if heeds_faults && self.faults.len() > faults {
                self.seek(self.step() - 1);
                return Halt::Fault;
            } else if has_arrived {
                return Halt::Goal;
            } else if self.step() < bound && !patience(self.step()) {
                return Halt::GivenUp;
            } else if self.step().is_multiple_of(SPARE_LAG) {
                self.anticipate(self.step() - LEG);
            }
        }
        if bound == fault { Halt::Fault } else { Halt::Bound }
    }

    /// Gets ready, in the background, to go to `step` or a little after.
    pub fn anticipate(&mut self, step: u64) {
        let has_huge_stacks = self.meter.bytes() > CHECKPOINT_BYTES;
        let goal = if has_huge_stacks { 0 } else { self.checkpoints.before(step).0 };
        self.spares.gather_at(goal, &self.recording);
    }

    /// Runs towards `bound` for at most a leg, and says whether the goal was met.
    fn run_leg(&mut self, goal: Goal, bound: u64) -> bool {
        let until = bound.min((self.step() + 1).next_multiple_of(LEG));
        let (meter, facts) = (&mut self.meter, &self.facts[..]);
        let mut watch = Watch { meter, facts, goal, until, has_arrived: false, fault: None };
        let outcome = self.replay.vm.run(&mut watch, u64::MAX);
        let Watch { has_arrived, fault, .. } = watch;
        let step = self.step();
        self.faults.extend(fault.map(|fault| (step - 1, fault)));
        if outcome == Outcome::Paused {
            self.checkpoints.offer(step, &self.meter);
        } else {
            debug_assert_eq!(step, self.end, "a replay ends where its run did");
            self.end = step;
        }
        has_arrived
    }
}

/// Saved meters, evenly spaced and in bounded memory.
struct Checkpoints {
    meters: BTreeMap<u64, Meter>,
    interval: u64,
    bytes: usize,
}

impl Checkpoints {
    fn new() -> Checkpoints {
        Checkpoints { meters: [(0, Meter::default())].into(), interval: LEG, bytes: 0 }
    }

    fn before(&self, step: u64) -> (u64, &Meter) {
        let (&step, meter) = self.meters.range(..=step).next_back().expect("step 0 is kept");
        (step, meter)
    }

    fn offer(&mut self, step: u64, meter: &Meter) {
        if !step.is_multiple_of(self.interval) || self.meters.contains_key(&step) {
            return;
        }
        // One moment of very deep recursion must not crowd out the rest.
        let bytes = meter.bytes();
        if bytes > CHECKPOINT_BYTES / 4 {
            return;
        }
        self.meters.insert(step, meter.clone());
        self.bytes += bytes;
        while self.bytes > CHECKPOINT_BYTES {
            self.interval *= 2;
            self.meters.retain(|step, _| step.is_multiple_of(self.interval));
            self.bytes = self.meters.values().map(Meter::bytes).sum();
        }
    }
}
