//! The profiler: a probe that turns a run into a [`Profile`]. `docs/accuracy.md` has the method.
//!
//! The `recorder` paces the VM and stamps each traced opcode on a `tape`. Off the clock, the tape
//! is digested into `timings`, line `spreads`, the call `tree` and `outliers`. `calibration` says
//! how much of a stamp is the probe's own, `anchor` ties samples to the time that really passed,
//! and `assemble` joins it all to the VM's exact counts.

mod anchor;
mod assemble;
mod calibration;
mod chains;
mod clock;
mod compare;
mod fine;
mod moments;
mod outliers;
mod pacing;
mod recorder;
mod region;
mod spreads;
mod tape;
mod timings;
mod tree;
mod waits;

pub use clock::{Clock, ClockError, ClockKind};
pub use compare::compare_clocks;

use crate::profile::{ActivityKind, Mode, Profile};
use calibration::Calibrator;
use cost_vm::{Outcome, Vm};
use recorder::Recorder;

/// How to measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub mode: Mode,
    /// Leave the probe's overhead in the times.
    pub raw: bool,
    /// By default, the best that this machine has.
    pub clock: Option<ClockKind>,
}

/// Profiles the runs of one VM.
pub struct Profiler {
    recorder: Recorder,
    calibrator: Option<Calibrator>,
}

impl Profiler {
    /// Chooses and calibrates a clock, unless the mode needs none.
    pub fn new(settings: Settings) -> Result<Profiler, ClockError> {
        let clock = match settings.mode {
            Mode::Count => Clock::stopped(),
            _ => Clock::new(settings.clock.unwrap_or_else(|| ClockKind::best().0))?,
        };
        Ok(Profiler::with_clock(settings, clock))
    }

    /// A profiler that reads this clock, whatever `settings` names.
    pub fn with_clock(settings: Settings, clock: Clock) -> Profiler {
        let calibrator = (settings.mode != Mode::Count).then(|| Calibrator::new(&clock));
        let mut profiler = Profiler { recorder: Recorder::new(settings, clock), calibrator };
        profiler.calibrate(calibration::FIRST_ROUNDS);
        profiler
    }

    /// Like [`Vm::run`]. It may be called any number of times, and the time between calls is not
    /// measured. Counts are the VM's own from the first call on, so they take in any plain runs
    /// that come between.
    pub fn run(&mut self, vm: &mut Vm, budget: u64) -> Outcome {
        let end = vm.steps().saturating_add(budget);
        self.recorder.resume(vm);
        loop {
            let outcome = vm.run(&mut self.recorder, end - vm.steps());
            if outcome != Outcome::Paused || vm.steps() == end {
                self.recorder.suspend();
                return outcome;
            }
            self.calibrate(1);
        }
    }

    /// The profile so far. The caller knows the command and how the run ended.
    pub fn profile(&mut self, vm: &Vm) -> Profile {
        self.recorder.share_out(vm);
        self.recorder.profile(vm)
    }

    fn calibrate(&mut self, rounds: usize) {
        let Some(calibrator) = &mut self.calibrator else { return };
        let began = self.recorder.clock.read();
        (0..rounds).for_each(|_| calibrator.measure());
        self.recorder.calibrated(calibrator.correction());
        self.recorder.spent(ActivityKind::Calibration, began);
    }
}
