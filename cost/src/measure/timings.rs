//! Running statistics for each instruction.

use super::calibration::Correction;
use super::spreads::Spreads;
use cost_vm::code::{Family, Instruction, Op, Operand};
use cost_vm::{Site, Vm};

/// Slow executions up to this long may be page faults.
const PAGE_FAULT_NS: f64 = 30_000.0;
/// They are taken to be, and so the program's own, if there are this many and they are too
/// frequent for timer interrupts.
const FEWEST_FAULTS: u64 = 16;
const RAREST_FAULT: u64 = 5_000;

/// What an instruction does to the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Straight,
    Calls,
    Returns,
}

/// Whether an opcode can take long by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Fixed,
    /// Fixed, but it may be the first to touch a page of an array.
    Touches,
    Varies,
    MayBeBuiltin,
}

impl Work {
    fn of(instruction: &Instruction) -> Work {
        use Op::*;
        match (instruction.op, instruction.op.family()) {
            (Mcall, _) => Work::MayBeBuiltin,
            (New | Consb | Consw | Consl | Consf | Consp | Consm | Consmp | Movpc, _) => {
                Work::Fixed
            }
            (Lenl | Slicela | Load | Raise | Spawn | Mspawn | Exit | Alt | Nbalt, _) => {
                Work::Varies
            }
            (Beqc | Bnec | Bltc | Blec | Bgtc | Bgec | Casec, _) => Work::Varies,
            (_, Family::Allocation | Family::Text) => Work::Varies,
            _ if instruction.operands.iter().any(|o| matches!(o, Operand::Field { .. })) => {
                Work::Touches
            }
            _ => Work::Fixed,
        }
    }
}

/// What digestion needs to know of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub function: u32,
    /// Its line's place in [`Spreads`].
    pub line: u32,
    pub flow: Flow,
    pub is_entry: bool,
    pub begins_statement: bool,
    work: Work,
}

/// Enough to give the mean, extremes and deviation of some times.
#[derive(Clone, Copy)]
struct Moments {
    count: u64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
}

impl Moments {
    const NONE: Moments =
        Moments { count: 0, sum: 0.0, squares: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY };

    #[inline(always)]
    fn add(&mut self, ns: f64) {
        self.merge(&Moments { count: 1, sum: ns, squares: ns * ns, min: ns, max: ns });
    }

    #[inline(always)]
    fn merge(&mut self, other: &Moments) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        // Plain comparisons, since `f64::min` spends time on NaN.
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = if other.max > self.max { other.max } else { self.max };
    }
}

/// The part that every execution touches, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Hot {
    facts: Facts,
    kept: Moments,
    /// The time of the executions that freed something.
    freeing: f64,
}

#[derive(Clone, Copy)]
struct Cold {
    first: f64,
    set_aside: u64,
    /// Those of the executions set aside that may have been page faults.
    faults: Moments,
    is_fused: bool,
}

/// An instruction's times, as measured beyond a null opcode.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub kept: u64,
    pub set_aside: u64,
    /// The first execution, which finds cold caches, and the mean of the others.
    pub first: f64,
    pub usual: f64,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub variance: f64,
    /// The share of its time that went in executions that freed something.
    pub freeing: f64,
    /// The slow executions that were first set aside, then found to be page faults.
    pub faults: (u64, f64),
}

#[derive(Default)]
pub(super) struct Timings {
    hot: Vec<Hot>,
    cold: Vec<Cold>,
    functions: u32,
    modules: usize,
}

impl Timings {
    /// Makes room for the modules that are new.
    pub fn extend(&mut self, vm: &Vm, spreads: &mut Spreads) {
        self.hot.reserve(vm.site_count() - self.hot.len());
        for (place, module) in vm.modules().enumerate().skip(self.modules) {
            for function in &module.functions {
                for (pc, instruction) in function.instructions.iter().enumerate() {
                    let facts = Facts {
                        function: self.functions,
                        line: spreads.line(place, instruction.position),
                        flow: match instruction.op {
                            Op::Call | Op::Mcall => Flow::Calls,
                            Op::Ret => Flow::Returns,
                            _ => Flow::Straight,
                        },
                        is_entry: pc == 0,
                        begins_statement: instruction.begins_statement,
                        work: Work::of(instruction),
                    };
                    let is_fused = vm.is_fused(Site(self.hot.len() as u32));
                    self.hot.push(Hot { facts, kept: Moments::NONE, freeing: 0.0 });
                    self.cold.push(Cold {
                        first: 0.0,
                        set_aside: 0,
                        faults: Moments::NONE,
                        is_fused,
                    });
                }
                self.functions += 1;
            }
        }
        self.modules = vm.modules().len();
    }

    #[inline(always)]
    pub fn facts(&self, site: Site) -> Facts {
        self.hot[site.index()].facts
    }

    pub fn work(&self, site: Site) -> Work {
        self.facts(site).work
    }

    #[inline(always)]
    pub fn add(&mut self, site: Site, ns: f64, freed: bool) {
        let hot = &mut self.hot[site.index()];
        if hot.kept.count == 0 {
            std::hint::cold_path();
            self.cold[site.index()].first = ns;
        }
        hot.kept.add(ns);
        if freed {
            hot.freeing += ns;
        }
    }

    pub fn set_aside(&mut self, site: Site, ns: f64) {
        let may_be_fault = self.work(site) == Work::Touches && ns < PAGE_FAULT_NS;
        let cold = &mut self.cold[site.index()];
        cold.set_aside += 1;
        if may_be_fault {
            cold.faults.add(ns);
        }
    }

    /// How many executions have been timed, with those set aside.
    pub fn timed(&self, site: Site) -> u64 {
        self.hot[site.index()].kept.count + self.cold[site.index()].set_aside
    }

    pub fn measured(&self, site: Site) -> Option<Measured> {
        let (Hot { mut kept, freeing, .. }, cold) =
            (self.hot[site.index()], self.cold[site.index()]);
        if kept.count + cold.set_aside == 0 {
            return None;
        }
        let are_faults = cold.faults.count >= FEWEST_FAULTS.max(kept.count / RAREST_FAULT);
        let faults = if are_faults { cold.faults } else { Moments::NONE };
        kept.merge(&faults);
        let set_aside = cold.set_aside - faults.count;
        let count = kept.count;
        if count == 0 {
            // Every execution was interrupted, so all that is known is that it is fixed work.
            kept.add(0.0);
        }
        let mean = kept.sum / kept.count as f64;
        Some(Measured {
            kept: count,
            set_aside,
            first: cold.first,
            usual: if count > 1 { (kept.sum - cold.first) / (count - 1) as f64 } else { mean },
            mean,
            min: kept.min,
            max: kept.max,
            variance: (kept.squares / kept.count as f64 - mean * mean).max(0.0),
            freeing: if kept.sum > 0.0 { (freeing / kept.sum).clamp(0.0, 1.0) } else { 0.0 },
            faults: (faults.count, faults.sum),
        })
    }

    /// What one execution that measures `ns` is expected to take in a plain run.
    pub fn plain_ns(&self, site: Site, ns: f64, correction: &Correction) -> f64 {
        correction.plain_ns(ns, self.cold[site.index()].is_fused)
    }
}
