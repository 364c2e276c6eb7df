//! Running statistics for each instruction.

use super::calibration::{Correction, Overlap};
use super::chains::{chained, reads_element};
use super::fine::{Fine, Scale};
use super::moments::{Moments, Recent};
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
    /// Whether it only carries on its line: it begins nothing, and neither calls nor returns.
    pub is_plain: bool,
    work: Work,
}

#[derive(Clone, Copy)]
struct Cold {
    kept: Moments,
    first: f64,
    /// The time of the executions that freed something.
    freeing: Fine,
    set_aside: u64,
    /// Those of the executions set aside that may have been page faults.
    faults: Moments,
    overlap: Overlap,
    /// Whether it reads an array at places that do not depend on what it read before.
    gathers: bool,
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
    recent: Vec<Recent>,
    cold: Vec<Cold>,
    functions: u32,
    modules: usize,
}

impl Timings {
    /// Makes room for the modules that are new.
    pub fn extend(&mut self, vm: &Vm, spreads: &mut Spreads) {
        for (place, module) in vm.modules().enumerate().skip(self.modules) {
            for function in &module.functions {
                for ((pc, instruction), is_chained) in
                    function.instructions.iter().enumerate().zip(chained(function))
                {
                    let flow = match instruction.op {
                        Op::Call | Op::Mcall => Flow::Calls,
                        Op::Ret => Flow::Returns,
                        _ => Flow::Straight,
                    };
                    let carries_on = !instruction.begins_statement
                        && pc > 0
                        && function.instructions[pc - 1].position == instruction.position;
                    let facts = Facts {
                        function: self.functions,
                        line: spreads.line(place, instruction.position),
                        flow,
                        is_plain: carries_on && flow == Flow::Straight,
                        is_entry: pc == 0,
                        begins_statement: instruction.begins_statement,
                        work: Work::of(instruction),
                    };
                    let overlap = match (facts.work, instruction.op.family()) {
                        (Work::Fixed, Family::Branch) => Overlap::None,
                        _ if is_chained => Overlap::Dispatch,
                        (Work::Fixed, _) => Overlap::Some,
                        _ => Overlap::More,
                    };
                    let is_fused = vm.is_fused(Site(self.facts.len() as u32));
                    self.facts.push(facts);
                    self.recent.push(Recent::default());
                    self.cold.push(Cold {
                        kept: Moments::NONE,
                        first: 0.0,
                        freeing: Fine::ZERO,
                        set_aside: 0,
                        faults: Moments::NONE,
                        overlap,
                        gathers: !is_chained
                            && facts.work == Work::Fixed
                            && reads_element(function, pc),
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

    pub fn all_facts(&self) -> &[Facts] {
        &self.facts
    }

    pub fn work(&self, site: Site) -> Work {
        self.facts(site).work
    }

    /// Adds the executions that follow the first of `stamps`, for as long as they are much like
    /// earlier ones. Gives how many, with their times in `times`.
    #[inline(never)]
    pub fn add_ordinary(
        &mut self,
        stamps: &[Stamp],
        times: &mut [Fine],
        (scale, removed): (Scale, Fine),
    ) -> usize {
        let (recent, all) = (&mut self.recent[..], times.len());
        let is_unusual = |([before, stamp], time): (&[Stamp; 2], &mut Fine)| {
            *time = scale.between(before.ticks, stamp.ticks) - removed;
            let is_added = recent[stamp.site.index()].add(*time);
            if is_added && stamp.freed != before.freed {
                self.cold[stamp.site.index()].freeing += *time;
            }
            !is_added
        };
        stamps.array_windows().zip(times).position(is_unusual).unwrap_or(all)
    }

    /// Adds any execution. Later ones up to `notable` may then be ordinary.
    pub fn add(&mut self, site: Site, time: Fine, freed: bool, notable: Fine) {
        let mut kept = self.kept(site);
        let cold = &mut self.cold[site.index()];
        if kept.count == 0 {
            cold.first = time.ns();
        }
        if freed {
            cold.freeing += time;
        }
        kept.add(time);
        cold.kept = kept;
        self.recent[site.index()] = Recent::between(kept.min, kept.max.min(notable));
    }

    fn kept(&self, site: Site) -> Moments {
        let mut kept = self.cold[site.index()].kept;
        kept.merge(&self.recent[site.index()].moments());
        kept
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
        let cold = &self.cold[site.index()];
        cold.kept.count + self.recent[site.index()].count() + cold.set_aside
    }

    pub fn measured(&self, site: Site) -> Option<Measured> {
        let (mut kept, cold) = (self.kept(site), self.cold[site.index()]);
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
        let (sum, mean) = (kept.sum.ns(), kept.mean_ns());
        Some(Measured {
            kept: count,
            set_aside,
            first: cold.first,
            usual: if count > 1 { (sum - cold.first) / (count - 1) as f64 } else { mean },
            mean,
            min: kept.min.ns(),
            max: kept.max.ns(),
            variance: kept.variance(),
            freeing: if sum > 0.0 { (cold.freeing.ns() / sum).clamp(0.0, 1.0) } else { 0.0 },
            faults: (faults.count, faults.sum.ns()),
        })
    }

    /// What one execution that measures `ns` is expected to take in a plain run.
    pub fn plain_ns(&self, site: Site, ns: f64, correction: &Correction) -> f64 {
        let Cold { overlap, gathers, is_fused, .. } = self.cold[site.index()];
        let ns = if gathers { correction.with_misses_shared(ns) } else { ns };
        correction.plain_ns(ns, overlap, is_fused)
    }
}
