//! The profiler: a probe that turns a run into a [`Profile`]. `docs/accuracy.md` has the method.
//!
//! There are two instruments. The `recorder` stamps some opcodes on a `tape`, and `stamps` keeps
//! their spread. Meanwhile the `observer` watches the rest run at full speed, or watches `replays`.
//! `means` turns both into each instruction's time, and `assemble` joins that to the VM's counts.

mod assemble;
mod cadence;
mod clock;
mod code;
mod cpu_time;
mod findings;
mod means;
mod memory;
mod moments;
mod null;
mod observations;
mod observer;
mod outliers;
mod overhead;
mod pacing;
mod paged;
mod recorder;
mod region;
mod replays;
mod split;
mod spreads;
mod stamps;
mod tape;
mod threads;
mod times;
mod tree;
mod waits;

pub use clock::{Clock, ClockError, ClockKind};
pub use overhead::Overhead;

use crate::profile::{ActivityKind, Mode, Profile};
use crate::replay::Recording;
use cost_vm::{Outcome, Vm};
use cpu_time::Moment;
use recorder::Recorder;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// A run that was observed this often needs no replay.
const ENOUGH_OBSERVATIONS: f64 = 5_000.0;
/// A run whose instructions ran fewer times than this each is not replayed: that would only warm them.
const FEW_EXECUTIONS: u64 = 4;
/// A run that had the processor for longer is replayed only if it was stamped whole.
const SHORT_RUN: Duration = Duration::from_millis(100);
/// Replays after the first may take this long, or a quarter as long as the run.
const REPLAY_BUDGET: Duration = Duration::from_millis(20);

/// How to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub mode: Mode,
    /// Give the stamps as they are, with the probe's overhead in them.
    pub raw: bool,
    /// By default, the best that this machine has.
    pub clock: Option<ClockKind>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { mode: Mode::Auto, raw: false, clock: None }
    }
}

/// Profiles the runs of one VM.
pub struct Profiler {
    recorder: Recorder,
    /// When its first run began.
    began: Option<Moment>,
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
        Profiler { recorder: Recorder::new(settings, clock), began: None }
    }

    /// Has `table` write what the program reads from `/dev/kpdata`, from the profile so far.
    pub fn with_table(mut self, table: fn(&Profile) -> String) -> Profiler {
        self.recorder.table = table;
        self
    }

    /// What to do the recording of a run under, so that it takes no part in the run's times.
    pub fn overhead(&self) -> Overhead {
        let Recorder { observer, tape, .. } = &self.recorder;
        Overhead {
            observer: observer.shared.clone(),
            clock: tape.clock.clone(),
            reading_ticks: tape.clock.reading_ticks(),
            hidden_ticks: tape.hidden_ticks.clone(),
        }
    }

    /// Like [`Vm::run`]. It may be called any number of times, and the time between calls is not
    /// measured. Counts are the VM's own from the first call on, so they take in any plain runs
    /// that come between.
    #[inline]
    pub fn run(&mut self, vm: &mut Vm, budget: u64) -> Outcome {
        self.begin(vm);
        vm.track_allocations();
        vm.set_marker(self.recorder.observer.marker());
        self.recorder.resume();
        let outcome = vm.run(&mut self.recorder, budget);
        self.recorder.suspend();
        outcome
    }

    #[inline]
    fn begin(&mut self, vm: &Vm) {
        if self.began.is_none() {
            self.recorder.begin(vm);
            self.began = Some(Moment::now(&self.recorder.tape.clock));
        }
    }

    /// Lets the observer watch replays of the run that `vm` has just made, if that was short or
    /// stamped whole. `recording` is called only then. Setting `stop` ends them.
    pub fn replay(
        &mut self,
        vm: &Vm,
        stop: &AtomicBool,
        recording: impl FnOnce() -> Option<Recording>,
    ) {
        let (recorder, Some(began)) = (&mut self.recorder, self.began) else { return };
        recorder.gather(vm);
        let clock = &recorder.tape.clock;
        let now = Moment::now(clock);
        let busy = Duration::from_nanos(now.busy_since(began, clock) as u64);
        let has_time = busy < SHORT_RUN || recorder.settings.mode == Mode::Exact;
        let is_wanted = recorder.observes()
            && recorder.findings.observations.total.count() < ENOUGH_OBSERVATIONS
            && vm.steps() >= FEW_EXECUTIONS * vm.site_count() as u64;
        let Some(recording) = (has_time && is_wanted).then(recording).flatten() else { return };
        let Recorder { findings, observer, tape, .. } = recorder;
        findings.replays.run(&recording, observer, REPLAY_BUDGET.max(busy / 4), stop);
        observer.stop();
        findings.spend(ActivityKind::Replay, tape.clock.since(now.ticks));
    }

    /// The profile so far. The caller knows the command and how the run ended.
    pub fn profile(&mut self, vm: &Vm) -> Profile {
        self.begin(vm);
        self.recorder.profile(vm)
    }

    /// The profile so far, which the next then leaves out.
    pub fn take(&mut self, vm: &Vm) -> Profile {
        let profile = self.profile(vm);
        self.recorder.regions.forget(vm);
        self.recorder.findings.activities.clear();
        self.recorder.forget(vm);
        profile
    }
}
