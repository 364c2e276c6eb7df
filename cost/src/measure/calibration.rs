//! Finding, on the machine at hand, what a stamp must lose to predict a plain run.
//!
//! Two small programs are run both traced and free, before the profiled run and all through it. A
//! row of null opcodes gives the probe's own cost, and what a dispatch costs without the probe. A
//! mix of ordinary opcodes gives what such an opcode measures, and what it adds to its dispatch.

use super::Settings;
use super::clock::Clock;
use super::recorder::Recorder;
use cost_compiler::{IncludeError, Includes, SourceFile};
use cost_vm::code::Module;
use cost_vm::host::OsHost;
use cost_vm::{LoadError, Site, Vm};
use std::collections::VecDeque;
use std::sync::Arc;

pub(super) const FIRST_ROUNDS: usize = 5;
/// The probe's cost drifts, so only the latest rounds count for it; the rest changes slowly.
const NULL_ROUNDS: usize = 5;
const ROUNDS: usize = 255;
const TRACED_STEPS: u64 = 400;
/// The start of a trace finds cold predictors, and is left out.
const WARMING_STEPS: usize = 80;
const FREE_STEPS: u64 = 4_000;
/// A plain run goes on to the next few opcodes while one is still working, so nearly all of an
/// opcode's first this many dispatches' worth of latency costs nothing.
const OVERLAP_DISPATCHES: f64 = 2.75;
const OVERLAPPED_SHARE: f64 = 0.9;
/// An opcode that calls out of line also overlaps its entry and exit with its neighbours.
const MORE_OVERLAP_DISPATCHES: f64 = 6.0;
const MORE_OVERLAPPED_SHARE: f64 = 0.5;
/// In a plain run, a mispredicted branch also throws away work that a fence would have finished.
const DISCARDED_SHARE: f64 = 0.25;
/// What an array read takes in this range of dispatches is a cache miss, and a plain run has
/// several under way at once.
const MISS_DISPATCHES: [f64; 2] = [10.0, 400.0];
const MISSES_AT_ONCE: f64 = 6.0;
/// No opcode is reckoned to take less than this part of a dispatch.
const LEAST_WORK: f64 = 0.1;

/// How much of an opcode's latency a plain run can hide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    Some,
    /// For opcodes whose work varies.
    More,
    /// For an opcode that waits for its own last result: only its dispatch runs beside it.
    Dispatch,
    /// A branch is slow when it is mispredicted, and then nothing useful runs beside it.
    None,
}

/// What to make of a measured time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Correction {
    /// Whether to make nothing of it.
    pub raw: bool,
    pub step_ns: f64,
    /// The mean and variance of a traced null opcode.
    pub null_ns: f64,
    pub null_variance: f64,
    /// A null opcode in a plain run.
    pub dispatch_ns: f64,
    /// What an ordinary opcode measures beyond a null one, and takes beyond a dispatch.
    pub ordinary_ns: f64,
    pub work_ns: f64,
}

impl Correction {
    /// What is taken off every stamp.
    #[inline(always)]
    pub fn removed_ns(&self) -> f64 {
        if self.raw { 0.0 } else { self.null_ns }
    }

    /// The part of a variance that is the clock's.
    pub fn removed_variance(&self) -> f64 {
        if self.raw { 0.0 } else { self.null_variance }
    }

    /// The plain time of an instruction that measures `ns` beyond a null opcode.
    pub fn plain_ns(&self, ns: f64, overlap: Overlap, is_fused: bool) -> f64 {
        if self.raw {
            return ns;
        }
        let latency = (ns - self.ordinary_ns).max(0.0);
        let first = latency.min(OVERLAP_DISPATCHES * self.dispatch_ns);
        let next = (latency - first).min(MORE_OVERLAP_DISPATCHES * self.dispatch_ns);
        let hidden = match overlap {
            Overlap::Some => OVERLAPPED_SHARE * first,
            Overlap::More => OVERLAPPED_SHARE * first + MORE_OVERLAPPED_SHARE * next,
            Overlap::Dispatch => OVERLAPPED_SHARE * latency.min(self.dispatch_ns),
            Overlap::None => -DISCARDED_SHARE * latency,
        };
        let dispatch = if is_fused { 0.0 } else { self.dispatch_ns };
        dispatch + self.work_ns + latency - hidden
    }

    /// What an independent read that measures `ns` would measure if fences let misses overlap.
    pub fn with_misses_shared(&self, ns: f64) -> f64 {
        let [least, most] = MISS_DISPATCHES.map(|dispatches| dispatches * self.dispatch_ns);
        let missing = if self.raw { 0.0 } else { ns.clamp(least, most) - least };
        ns - missing + missing / MISSES_AT_ONCE
    }

    /// Roughly, the plain time of some instructions that measure `ns` in all.
    pub fn plain_total(&self, steps: f64, ns: f64) -> f64 {
        if steps > 0.0 { steps * self.plain_ns(ns / steps, Overlap::Some, false) } else { 0.0 }
    }
}

/// One run of a reference program, both ways. All are per instruction.
#[derive(Clone, Copy)]
struct Round {
    traced_ns: f64,
    variance: f64,
    free_ns: f64,
    dispatches: f64,
}

/// A program that never ends, on a VM of its own.
struct Reference {
    vm: Vm,
    rounds: VecDeque<Round>,
}

impl Reference {
    fn start(module: &Module) -> Reference {
        let mut vm =
            Vm::new(Box::new(OsHost::new()), Box::new(|_: &str| Err(LoadError::default())));
        let instance = vm.instantiate(module);
        instance
            .and_then(|instance| vm.start_program(instance, &[]))
            .expect("a reference program starts");
        Reference { vm, rounds: VecDeque::new() }
    }

    /// The probe is a `Recorder` so that the loop is the very code that will run the program.
    fn measure(&mut self, recorder: &mut Recorder) {
        let clock = recorder.clock.clone();
        let stamps = &recorder.rehearse(&mut self.vm, TRACED_STEPS)[WARMING_STEPS..];
        let times = || stamps.windows(2).map(|pair| clock.between(pair[0].ticks, pair[1].ticks));
        let count = times().count() as f64;
        let traced_ns = times().sum::<f64>() / count;
        let variance = times().map(|ns| (ns - traced_ns).powi(2)).sum::<f64>() / count;
        let is_dispatched = |site: Site| !self.vm.is_fused(site);
        let dispatches =
            stamps[1..].iter().filter(|stamp| is_dispatched(stamp.site)).count() as f64;
        let mut timer = FreeTimer::new(&clock);
        self.vm.run(&mut timer, u64::MAX);
        if self.rounds.len() == ROUNDS {
            self.rounds.pop_front();
        }
        let (free_ns, dispatches) = (timer.ns_per_step(), dispatches / count);
        self.rounds.push_back(Round { traced_ns, variance, free_ns, dispatches });
    }

    fn typical(&self, latest: usize, of: impl Fn(&Round) -> f64) -> f64 {
        median(self.rounds.iter().rev().take(latest).map(of))
    }
}

/// Times the second of two free stretches; the first warms up.
struct FreeTimer<'a> {
    clock: &'a Clock,
    /// The step and the time at the start of each stretch, and at the end.
    marks: Vec<(u64, u64)>,
}

impl<'a> FreeTimer<'a> {
    fn new(clock: &'a Clock) -> Self {
        FreeTimer { clock, marks: Vec::with_capacity(3) }
    }

    fn ns_per_step(&self) -> f64 {
        let [.., from, to] = self.marks[..] else { return 0.0 };
        self.clock.between(from.1, to.1) / (to.0 - from.0) as f64
    }
}

impl cost_vm::Probe for FreeTimer<'_> {
    fn pace(&mut self, vm: &mut cost_vm::Control) -> cost_vm::Pace {
        let due = self.marks.last().map_or(0, |mark| mark.0 + FREE_STEPS);
        if vm.steps() < due {
            return cost_vm::Pace::Free(due - vm.steps());
        }
        self.marks.push((vm.steps(), self.clock.read()));
        if self.marks.len() == 3 { cost_vm::Pace::Pause } else { cost_vm::Pace::Free(FREE_STEPS) }
    }
}

/// Compiles a program of our own that includes nothing.
pub(super) fn compile(text: &str) -> Module {
    let source = Arc::new(SourceFile { path: "reference.b".into(), text: text.into() });
    cost_compiler::compile(source, &mut NoIncludes).expect("the reference compiles")
}

struct NoIncludes;

impl Includes for NoIncludes {
    fn include(&mut self, _: &str, _: &SourceFile) -> Result<Arc<SourceFile>, IncludeError> {
        Err(IncludeError::NotFound(String::new()))
    }
}

pub(super) struct Calibrator {
    recorder: Recorder,
    step_ns: f64,
    null: Reference,
    mix: Reference,
}

impl Calibrator {
    pub fn new(clock: &Clock) -> Calibrator {
        let mix = compile(include_str!("reference.b"));
        Calibrator {
            recorder: Recorder::new(Settings::default(), clock.clone()),
            step_ns: clock.step_ns(),
            null: Reference::start(&Module::null_loop()),
            mix: Reference::start(&mix),
        }
    }

    pub fn measure(&mut self) {
        self.null.measure(&mut self.recorder);
        self.mix.measure(&mut self.recorder);
    }

    pub fn correction(&self) -> Correction {
        let dispatch_ns = self.null.typical(ROUNDS, |round| round.free_ns);
        let pairs = || self.mix.rounds.iter().zip(&self.null.rounds);
        let measured = median(pairs().map(|(mix, null)| mix.traced_ns - null.traced_ns));
        let spent = median(pairs().map(|(mix, _)| mix.free_ns - mix.dispatches * dispatch_ns));
        Correction {
            raw: false,
            step_ns: self.step_ns,
            null_ns: self.null.typical(NULL_ROUNDS, |round| round.traced_ns),
            null_variance: self.null.typical(NULL_ROUNDS, |round| round.variance),
            dispatch_ns,
            ordinary_ns: measured,
            work_ns: spent.max(LEAST_WORK * dispatch_ns),
        }
    }
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}
