//! Instructions added up by line, by opcode and by function.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use cost_vm::code::Op;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{ActivityKind, Instruction, Mode, Profile, Spread};

/// What costs are ranked by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Measure {
    /// Time spent running
    Time,
    /// Time spent running or waiting, summed over threads
    Wall,
    /// A model of cost that is the same in every run
    Work,
    /// Opcodes executed
    Opcodes,
}

impl Measure {
    pub fn is_time(self) -> bool {
        matches!(self, Measure::Time | Measure::Wall)
    }

    /// A cost as one number: nanoseconds, units of work or opcodes.
    pub fn of(self, cost: Cost) -> f64 {
        match self {
            Measure::Time => cost.ns,
            Measure::Wall => cost.ns + cost.blocked_ns,
            Measure::Work => cost.work as f64,
            Measure::Opcodes => cost.steps as f64,
        }
    }

    /// What its amounts are called, as in "5% of the time".
    pub fn noun(self) -> &'static str {
        match self {
            Measure::Time => "time",
            Measure::Wall => "wall time",
            Measure::Work => "work",
            Measure::Opcodes => "opcodes",
        }
    }
}

/// What some code cost, in every measure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Opcodes executed.
    pub steps: u64,
    /// Units of work; 0 in a profile without work.
    pub work: u64,
    pub ns: f64,
    /// Time spent waiting, summed over threads. It is not part of `ns`.
    pub blocked_ns: f64,
}

impl Cost {
    /// The gap between two costs, in each measure.
    pub fn abs_diff(self, other: Cost) -> Cost {
        Cost {
            steps: self.steps.abs_diff(other.steps),
            work: self.work.abs_diff(other.work),
            ns: (self.ns - other.ns).abs(),
            blocked_ns: (self.blocked_ns - other.blocked_ns).abs(),
        }
    }

    /// A part of this cost: one fraction of its opcodes and work, and another of its time.
    pub(crate) fn part(self, counted: f64, timed: f64) -> Cost {
        let part = |whole: u64| (whole as f64 * counted).round() as u64;
        Cost {
            steps: part(self.steps),
            work: part(self.work),
            ns: self.ns * timed,
            blocked_ns: self.blocked_ns * timed,
        }
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            steps: self.steps.saturating_add(other.steps),
            work: self.work.saturating_add(other.work),
            ns: self.ns + other.ns,
            blocked_ns: self.blocked_ns + other.blocked_ns,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        *self = *self + other;
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Cost::add)
    }
}

impl Instruction {
    /// Its row of the opcode table, or `None` if another release saved an opcode that this one lacks.
    pub fn opcode(&self) -> Option<Op> {
        Op::from_name(&self.op)
    }

    pub fn cost(&self) -> Cost {
        Cost {
            steps: self.count + self.library_steps,
            work: self.work.unwrap_or(0),
            ns: self.total_ns.unwrap_or(0.0),
            blocked_ns: self.blocked_ns,
        }
    }
}

impl Spread {
    /// How many passes over the line were timed.
    pub fn passes(&self) -> u64 {
        self.histogram.iter().map(|&(_, passes)| passes).sum()
    }
}

impl Profile {
    /// The work of the whole run, or `None` if work was not recorded.
    pub fn work(&self) -> Option<u64> {
        self.instructions.iter().map(|instruction| instruction.work).sum()
    }

    /// How often a plain run dispatches to an instruction, and the part of its time that takes.
    pub fn dispatch(&self, instruction: &Instruction) -> Cost {
        let each = self.timing.as_ref().map_or(0.0, |timing| timing.dispatch_ns);
        let steps = if instruction.fused { 0 } else { instruction.count };
        Cost { steps, ns: (steps as f64 * each).min(instruction.cost().ns), ..Cost::default() }
    }

    /// Whether the tree's split of each function among its callers was counted, not estimated.
    pub fn has_exact_tree(&self) -> bool {
        self.tree_is_exact || self.mode == Mode::Exact
    }

    /// The part of the run that is in no instruction: collecting cycles, and ending time slices.
    pub fn between_instructions_ns(&self) -> f64 {
        self.activity(ActivityKind::Collector).1 + self.activity(ActivityKind::Preemption).1
    }

    /// The count and time of one named job.
    pub fn activity(&self, kind: ActivityKind) -> (u64, f64) {
        let entries = self.activities.iter().filter(|activity| activity.kind == kind);
        entries.fold((0, 0.0), |(count, ns), activity| {
            (count + activity.count, ns + activity.total_ns.unwrap_or(0.0))
        })
    }
}

/// The sum of some instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub cost: Cost,
    /// How often they ran.
    pub count: u64,
    /// How many instructions were added, and how many of them ran.
    pub instructions: usize,
    pub ran: usize,
    /// How many of those that ran were never timed.
    pub untimed: usize,
    pub min_ns: Option<f64>,
    pub max_ns: Option<f64>,
    pub blocked_ns: f64,
    pub set_aside: u64,
    pub allocations: u64,
    pub allocated_bytes: u64,
}

impl Tally {
    pub fn add(&mut self, instruction: &Instruction) {
        self.cost += instruction.cost();
        self.count += instruction.count;
        self.instructions += 1;
        self.ran += usize::from(instruction.count > 0);
        self.untimed += usize::from(instruction.count > 0 && instruction.total_ns.is_none());
        self.min_ns = self.min_ns.into_iter().chain(instruction.min_ns).reduce(f64::min);
        self.max_ns = self.max_ns.into_iter().chain(instruction.max_ns).reduce(f64::max);
        self.blocked_ns += instruction.blocked_ns;
        self.set_aside += instruction.set_aside;
        self.allocations += instruction.allocations;
        self.allocated_bytes += instruction.allocated_bytes;
    }

    /// Whether any of the instructions was timed.
    pub fn is_timed(&self) -> bool {
        self.ran > self.untimed
    }
}

impl<'p> FromIterator<&'p Instruction> for Tally {
    fn from_iter<I: IntoIterator<Item = &'p Instruction>>(instructions: I) -> Tally {
        let mut tally = Tally::default();
        instructions.into_iter().for_each(|instruction| tally.add(instruction));
        tally
    }
}

/// A line that has code, whether or not it ran.
#[derive(Clone, Debug, PartialEq)]
pub struct LineTotal<'p> {
    pub file: usize,
    pub line: u32,
    /// The function of its first instruction.
    pub function: usize,
    /// The highest count among the instructions that begin its statements, or among all if none does.
    pub count: u64,
    pub tally: Tally,
    /// Its places in [`Profile::instructions`], in code order.
    pub instructions: Vec<usize>,
    pub spread: Option<&'p Spread>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpcodeTotal<'p> {
    pub op: &'p str,
    pub tally: Tally,
}

/// A profile's self costs. [`CallTree`](super::CallTree) adds those of callees.
pub struct Totals<'p> {
    pub profile: &'p Profile,
    /// By default the best that the profile has: time, else work, else opcodes.
    pub measure: Measure,
    /// All the instructions.
    pub run: Tally,
    /// The whole run: the instructions, and the collector and scheduler between them.
    pub whole: Cost,
    /// By file, then by line.
    pub lines: Vec<LineTotal<'p>>,
    /// One for each of [`Profile::functions`].
    pub functions: Vec<Tally>,
    /// For each instruction, its place in `lines`.
    pub line_of: Vec<usize>,
    /// For each instruction, its function.
    pub function_of: Vec<usize>,
}

impl<'p> Totals<'p> {
    pub fn new(profile: &'p Profile) -> Self {
        let code = &profile.instructions;
        let mut function_of = vec![0; code.len()];
        let mut functions = Vec::with_capacity(profile.functions.len());
        for (index, function) in profile.functions.iter().enumerate() {
            function_of[function.instructions.clone()].fill(index);
            functions.push(code[function.instructions.clone()].iter().collect());
        }

        let place = |index: usize| (code[index].file, code[index].line);
        let mut order: Vec<usize> = (0..code.len()).collect();
        order.sort_by_key(|&index| place(index));
        let mut line_of = vec![0; code.len()];
        let mut lines = Vec::new();
        for indices in order.chunk_by(|&a, &b| place(a) == place(b)) {
            indices.iter().for_each(|&index| line_of[index] = lines.len());
            lines.push(line_total(code, indices, function_of[indices[0]]));
        }

        let run: Tally = code.iter().collect();
        let whole = Cost { ns: run.cost.ns + profile.between_instructions_ns(), ..run.cost };
        let measure = match (run.is_timed(), run.cost.work) {
            (true, _) => Measure::Time,
            (false, 1..) => Measure::Work,
            (false, 0) => Measure::Opcodes,
        };
        let mut totals =
            Totals { profile, measure, run, whole, lines, functions, line_of, function_of };
        for spread in &profile.spreads {
            if let Some(index) = totals.line_index(spread.file, spread.line) {
                totals.lines[index].spread = Some(spread);
            }
        }
        totals
    }

    fn line_index(&self, file: usize, line: u32) -> Option<usize> {
        self.lines.binary_search_by_key(&(file, line), |total| (total.file, total.line)).ok()
    }

    pub fn line(&self, file: usize, line: u32) -> Option<&LineTotal<'p>> {
        self.line_index(file, line).map(|index| &self.lines[index])
    }

    /// The lines of one file that have code.
    pub fn lines_in(&self, file: usize) -> &[LineTotal<'p>] {
        let start = self.lines.partition_point(|line| line.file < file);
        &self.lines[start..self.lines.partition_point(|line| line.file <= file)]
    }

    /// The opcodes that ran among the instructions that `keep` accepts, in order of first appearance.
    pub fn opcodes(&self, keep: impl Fn(usize) -> bool) -> Vec<OpcodeTotal<'p>> {
        let mut tallies = IndexMap::<&str, Tally, FxBuildHasher>::default();
        for (index, instruction) in self.profile.instructions.iter().enumerate() {
            if instruction.count > 0 && keep(index) {
                tallies.entry(&instruction.op).or_default().add(instruction);
            }
        }
        tallies.into_iter().map(|(op, tally)| OpcodeTotal { op, tally }).collect()
    }

    /// Whether costs are ranked by time.
    pub fn is_timed(&self) -> bool {
        self.measure.is_time()
    }

    /// Whether work was recorded. If not, opcodes executed stand in for it.
    pub fn has_work(&self) -> bool {
        self.run.cost.work > 0
    }

    /// A cost in the measure that ranks it.
    pub fn weight(&self, cost: Cost) -> f64 {
        self.measure.of(cost)
    }

    /// A cost as a part of the whole run, from 0 to 1.
    pub fn share(&self, cost: Cost) -> f64 {
        fraction(self.weight(cost), self.weight(self.whole))
    }

    /// How far a share of the time may be from the truth, at 95% confidence, given the number of
    /// observations. `None` if shares do not rest on observations, or it would not show.
    pub fn uncertainty(&self, share: f64) -> Option<f64> {
        const DEVIATIONS: f64 = 1.96;
        const LEAST_SHOWN: f64 = 0.001;
        let timing = self.profile.timing.as_ref().filter(|_| self.measure == Measure::Time)?;
        let margin = DEVIATIONS * (share * (1.0 - share) / timing.observations as f64).sqrt();
        (timing.observations > 0 && margin >= LEAST_SHOWN).then_some(margin)
    }
}

/// `part / whole`, kept from 0 to 1; it is 0 if `whole` is.
pub(crate) fn fraction(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}

fn line_total<'p>(code: &[Instruction], indices: &[usize], function: usize) -> LineTotal<'p> {
    let instructions = || indices.iter().map(|&index| &code[index]);
    let statements = instructions().filter(|i| i.begins_statement).map(|i| i.count).max();
    LineTotal {
        file: code[indices[0]].file,
        line: code[indices[0]].line,
        function,
        count: statements.or_else(|| instructions().map(|i| i.count).max()).unwrap_or(0),
        tally: instructions().collect(),
        instructions: indices.to_vec(),
        spread: None,
    }
}
