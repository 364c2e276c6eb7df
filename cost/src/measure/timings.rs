//! Running statistics for each instruction.

use super::calibration::{Correction, Overlap};
use super::fine::{Fine, Squares};
use super::spreads::Spreads;
use super::tape::Stamp;
use cost_vm::code::{Family, Instruction, Op};
use cost_vm::{Site, Vm};

/// Slow executions up to this long may be page faults, on a new array or a deep stack.
const PAGE_FAULT_NS: f64 = 100_000.0;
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
    sum: Fine,
    squares: Squares,
    min: Fine,
    max: Fine,
}

impl Moments {
    const NONE: Moments = Moments {
        count: 0,
        sum: Fine::ZERO,
        squares: Squares::ZERO,
        min: Fine::MOST,
        max: Fine::LEAST,
    };

    #[inline(always)]
    fn add(&mut self, time: Fine) {
        self.merge(&Moments { count: 1, sum: time, squares: time.squared(), min: time, max: time });
    }

    #[inline(always)]
    fn merge(&mut self, other: &Moments) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
    }
}

#[derive(Clone, Copy)]
struct Cold {
    first: f64,
    /// The time of the executions that freed something.
    freeing: Fine,
    set_aside: u64,
    /// Those of the executions set aside that may have been page faults.
    faults: Moments,
    overlap: Overlap,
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
    facts: Vec<Facts>,
    kept: Vec<Moments>,
    cold: Vec<Cold>,
    functions: u32,
    modules: usize,
}

impl Timings {
    /// Makes room for the modules that are new.
    pub fn extend(&mut self, vm: &Vm, spreads: &mut Spreads) {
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
                    let is_branch =
                        instruction.op.family() == Family::Branch && facts.work == Work::Fixed;
                    let is_fused = vm.is_fused(Site(self.facts.len() as u32));
                    self.facts.push(facts);
                    self.kept.push(Moments::NONE);
                    self.cold.push(Cold {
                        first: 0.0,
                        freeing: Fine::ZERO,
                        set_aside: 0,
                        faults: Moments::NONE,
                        overlap: if is_branch { Overlap::None } else { Overlap::Some },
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
        self.facts[site.index()]
    }

    pub fn work(&self, site: Site) -> Work {
        self.facts(site).work
    }

    /// Adds the executions that follow the first of `stamps`, for as long as `measure` finds them
    /// ordinary and none is its instruction's first. Gives how many, with their times in `times`.
    #[inline(always)]
    pub fn add_ordinary(
        &mut self,
        stamps: &[Stamp],
        times: &mut [Fine],
        measure: impl Fn(&Stamp, &Stamp) -> Option<Fine>,
    ) -> usize {
        let (kept, all) = (&mut self.kept[..], times.len());
        let is_unusual = |([before, stamp], noted): (&[Stamp; 2], &mut Fine)| {
            let kept = &mut kept[stamp.site.index()];
            let time = measure(before, stamp).filter(|_| kept.count > 0);
            time.inspect(|&time| kept.add(time)).map(|time| *noted = time).is_none()
        };
        stamps.array_windows().zip(times).position(is_unusual).unwrap_or(all)
    }

    pub fn add(&mut self, site: Site, time: Fine, freed: bool) {
        let (kept, cold) = (&mut self.kept[site.index()], &mut self.cold[site.index()]);
        if kept.count == 0 {
            cold.first = time.ns();
        }
        if freed {
            cold.freeing += time;
        }
        kept.add(time);
    }

    pub fn set_aside(&mut self, site: Site, ns: f64) {
        let may_be_fault = ns < PAGE_FAULT_NS;
        let cold = &mut self.cold[site.index()];
        cold.set_aside += 1;
        if may_be_fault {
            cold.faults.add(Fine::of(ns));
        }
    }

    /// How many executions have been timed, with those set aside.
    pub fn timed(&self, site: Site) -> u64 {
        self.kept[site.index()].count + self.cold[site.index()].set_aside
    }

    pub fn measured(&self, site: Site) -> Option<Measured> {
        let (mut kept, cold) = (self.kept[site.index()], self.cold[site.index()]);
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
            kept.add(Fine::ZERO);
        }
        let sum = kept.sum.ns();
        let mean = sum / kept.count as f64;
        Some(Measured {
            kept: count,
            set_aside,
            first: cold.first,
            usual: if count > 1 { (sum - cold.first) / (count - 1) as f64 } else { mean },
            mean,
            min: kept.min.ns(),
            max: kept.max.ns(),
            variance: (kept.squares.ns_squared() / kept.count as f64 - mean * mean).max(0.0),
            freeing: if sum > 0.0 { (cold.freeing.ns() / sum).clamp(0.0, 1.0) } else { 0.0 },
            faults: (faults.count, faults.sum.ns()),
        })
    }

    /// What one execution that measures `ns` is expected to take in a plain run.
    pub fn plain_ns(&self, site: Site, ns: f64, correction: &Correction) -> f64 {
        let Cold { overlap, is_fused, .. } = self.cold[site.index()];
        correction.plain_ns(ns, overlap, is_fused)
    }
}
