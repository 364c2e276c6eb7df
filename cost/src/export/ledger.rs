//! Whole-number costs for formats that take no fractions, rounded so that every sum still holds.

use crate::profile::{CallTree, Cost, Measure};
use crate::selection::Report;
use crate::stats::apportion;

/// Opcodes executed, then the measure that the report ranks by.
pub type Amount = [u64; 2];

pub struct Ledger {
    pub tree: CallTree,
    /// One for each instruction. They add up to the run's total, rounded once.
    pub instructions: Vec<Amount>,
    /// The self cost of each frame. A function's frames add up to its instructions.
    pub frames: Vec<Amount>,
    pub frames_by_function: Vec<Vec<usize>>,
}

impl Ledger {
    pub fn new(report: &Report) -> Self {
        let tree = report.tree();
        let instructions = round(report, report.profile.instructions.iter().map(|i| i.cost()));
        let frames_by_function = tree.frames_by_function();
        let mut frames = vec![[0; 2]; tree.frames.len()];
        for (function, group) in report.profile.functions.iter().zip(&frames_by_function) {
            let [_, whole] = sum(&instructions[function.instructions.clone()]);
            let rounded = round(report, group.iter().map(|&frame| tree.frames[frame].own));
            let weights: Vec<u64> = rounded.iter().map(|&[_, weight]| weight).collect();
            for (&frame, weight) in group.iter().zip(apportion(whole, &weights)) {
                frames[frame] = [tree.frames[frame].own.steps, weight];
            }
        }
        Ledger { tree, instructions, frames, frames_by_function }
    }
}

/// How many of an amount's measures a profile has. The last of them is the one that ranks.
pub fn measures(report: &Report) -> usize {
    if report.totals.measure == Measure::Opcodes { 1 } else { 2 }
}

pub fn sum(amounts: &[Amount]) -> Amount {
    [0, 1].map(|measure| amounts.iter().map(|amount| amount[measure]).sum())
}

/// Rounds the running sum rather than each term, so that no error builds up.
pub fn round(report: &Report, costs: impl Iterator<Item = Cost>) -> Vec<Amount> {
    let (mut exact, mut given) = (0.0, 0);
    let amounts = costs.map(|cost| {
        exact += report.totals.weight(cost);
        let due = exact.round() as u64;
        [cost.steps, due.saturating_sub(std::mem::replace(&mut given, due))]
    });
    amounts.collect()
}
