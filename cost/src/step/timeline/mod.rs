//! Moving a replay to any step, or on to a goal.
//!
//! A VM only goes forward and cannot be copied, so an earlier step is reached by a new replay.
//! The meter has to see every opcode, which is some ten times slower than running free, so a long
//! move is metered only near its ends.

mod meter;
mod probes;
mod spare;

use std::collections::BTreeMap;
use std::rc::Rc;

use cost_vm::{Failure, Outcome, Vm};

use super::code::Code;
use crate::replay::{Recording, Replay};
pub use meter::{Meter, Reading, Readings};
pub use probes::{Arrival, Follow, Goal, Trap};
use probes::{FullSpeed, Leg, Metered};
use spare::Spares;

/// How many steps are metered at each end of a long move.
const METERED: u64 = 1 << 17;
/// The steps at full speed between two chances to give up.
const LEG: u64 = 1 << 20;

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

pub struct Timeline<'p> {
    recording: &'p Recording,
    code: Rc<Code<'p>>,
    end: u64,
    replay: Replay,
    /// How many replays came before this one. Addresses mean the same only within one.
    generation: u64,
    meter: Meter,
    spares: Spares,
    /// The uncaught faults met so far, by the step before each.
    faults: BTreeMap<u64, Failure>,
}

impl<'p> Timeline<'p> {
    /// A timeline at step 0, for a run whose heap grew to `peak_bytes`.
    pub fn new(recording: &'p Recording, code: Rc<Code<'p>>, peak_bytes: u64) -> Self {
        let last_fault = recording.last_fault().map(|fault| (recording.end() - 1, fault.clone()));
        let mut timeline = Timeline {
            recording,
            code,
            end: recording.end(),
            replay: recording.replay(),
            generation: 0,
            meter: Meter::default(),
            spares: Spares::new(peak_bytes),
            faults: last_fault.into_iter().collect(),
        };
        timeline.settle();
        timeline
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

    /// The last step that can be visited.
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many bytes the program has written so far.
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
        if self.step() > step {
            let spare = self.spares.take(step.saturating_sub(METERED));
            self.replay = spare.unwrap_or_else(|| self.recording.replay());
            (self.generation, self.meter) = (self.generation + 1, Meter::default());
        }
        self.search(&mut Goal::default(), step, patience);
    }

    /// Runs on to the goal, but not past `bound`.
    pub fn search(&mut self, goal: &mut Goal, bound: u64, patience: Patience) -> Halt {
        let known = self.faults.range(self.step() + 1..).next().map(|(&step, _)| step);
        let fault = known.filter(|_| goal.stops_at_faults).unwrap_or(u64::MAX);
        let bound = bound.min(fault).min(self.end);
        let overrun = self.code.facts.len() as u64;
        let free = match goal.follow.is_some() || goal.needs_meter {
            true => 0..0,
            false => self.step() + METERED..bound.saturating_sub(METERED + overrun),
        };
        let halt = loop {
            let (step, faults) = (self.step(), self.faults.len());
            if step >= bound.min(self.end) {
                break if bound == fault { Halt::Fault } else { Halt::Bound };
            }
            let has_arrived = match free.contains(&step) {
                true => self.run_leg(goal, free.end.min(step + LEG), false),
                false => self.run_leg(goal, bound.min(step + METERED), true),
            };
            if goal.stops_at_faults && self.faults.len() > faults {
                self.seek(self.step() - 1);
                break Halt::Fault;
            } else if has_arrived {
                break Halt::Goal;
            } else if self.step() < bound && !patience(self.step()) {
                break Halt::GivenUp;
            }
        };
        self.settle();
        halt
    }

    /// Gets ready, in the background, to go back to `step` or a little after.
    pub fn anticipate(&mut self, step: u64) {
        self.spares.gather_at(step.saturating_sub(2 * METERED) / LEG * LEG, self.recording);
    }

    /// Brings the meter to the VM's step.
    fn settle(&mut self) {
        if !self.meter.stands_at(self.step()) {
            self.run_leg(&mut Goal::default(), self.step(), true);
        }
    }

    /// Runs until about `until`, and says whether the goal was met.
    fn run_leg(&mut self, goal: &mut Goal, until: u64, is_metered: bool) -> bool {
        let (mut leg, vm) = (Leg::new(goal, self.step(), until), &mut self.replay.vm);
        let outcome = match is_metered {
            true => {
                let (meter, code) = (&mut self.meter, &*self.code);
                vm.run(&mut Metered { leg: &mut leg, meter, code }, u64::MAX)
            }
            false => vm.run(&mut FullSpeed { leg: &mut leg, is_armed: false }, u64::MAX),
        };
        let step = self.step();
        self.faults.extend(leg.fault.map(|fault| (step - 1, fault)));
        if outcome != Outcome::Paused {
            debug_assert_eq!(step, self.end, "a replay ends where its run did");
            self.end = step;
        }
        leg.has_arrived
    }
}
