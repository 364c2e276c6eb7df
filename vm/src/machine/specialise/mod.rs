//! Making threaded code fast. **You may skip this folder:** nothing in it changes what an opcode
//! means, how often it is counted, or where a fault is reported.
//!
//! - *Specialisation.* The compiler copies an opcode's function for each likely combination of
//!   addressing modes, so that a handler decodes nothing. `handlers.txt` lists the copies.
//! - *Fusion.* One handler runs several instructions, each still reading its own cell. Every cell
//!   keeps a handler of its own, for jumps into the middle of a group.
//! - *Accumulators.* A value that was just written is read from a register; see `accumulator.rs`.

mod accumulator;
mod patterns;
mod threaded;

pub use accumulator::use_accumulators;
pub use patterns::Matcher;

use super::cell::{Cell, Detail, Handler};
use crate::code::Instruction;
use patterns::{Member, PATTERNS};
use threaded::{Interpreted, Watched, threaded};

/// The handler that runs any one instruction.
pub const GENERAL_HANDLER: Handler = threaded::<Interpreted>;
/// The handler that stops a free run.
pub const WATCH_HANDLER: Handler = threaded::<Watched>;

/// How a dispatch to one cell runs.
#[derive(Clone, Copy)]
pub struct Plan {
    pub handler: Handler,
    /// Its pattern's place in [`PATTERNS`], unless it is the general handler.
    pattern: Option<u16>,
    /// Whether the instruction is usually reached within a group, with no dispatch of its own.
    pub is_fused: bool,
}

impl Plan {
    pub const GENERAL: Plan = Plan { handler: GENERAL_HANDLER, pattern: None, is_fused: false };

    /// The places of the instructions that the handler runs, if it is that of `cells[first]`.
    pub fn group(self, cells: &[Cell], first: usize) -> impl Iterator<Item = usize> {
        let members = self.pattern.map_or(&[][..], |place| PATTERNS[usize::from(place)].members);
        path(cells, first, members)
    }
}

/// The cells that a pattern would cover from `first`.
fn path(cells: &[Cell], first: usize, members: &[Member]) -> impl Iterator<Item = usize> {
    let mut links = members[..members.len().saturating_sub(1)].iter();
    std::iter::successors(Some(first), move |&pc| match (links.next()?.jumps, cells[pc].detail) {
        (true, Detail::Jump(jump)) => {
            Some((jump.to.addr() - cells.as_ptr().addr()) / size_of::<Cell>())
        }
        (true, _) => None,
        (false, _) => cells[pc].op.falls_through().then_some(pc + 1),
    })
}

/// For each of a function's cells, the handler that leaves its block in the fewest dispatches.
///
/// A group keeps to one line, because an observer of the run sees only its first cell.
pub fn plan(
    cells: &[Cell],
    source: &[Instruction],
    matcher: &mut Matcher,
    fuses: bool,
) -> Vec<Plan> {
    let matches = matcher.matches(cells);
    let mut plans = vec![Plan::GENERAL; cells.len()];
    // The dispatches from each instruction to the end of its block.
    let mut dispatches = vec![0; cells.len() + 1];
    for first in (0..cells.len()).rev() {
        let may_join =
            |&pc: &usize| pc == first || (fuses && source[pc].position == source[first].position);
        let candidates = (0..).zip(PATTERNS).filter(|(_, p)| p.starts_with(matches[first]));
        let found = candidates.filter_map(|(place, pattern)| {
            let group = path(cells, first, pattern.members).take_while(may_join);
            let handler = pattern.handler(group.map(|pc| matches[pc]))?;
            Some((pattern.members.len(), Plan { handler, pattern: Some(place), is_fused: false }))
        });
        let cost = |&(length, _): &(usize, Plan)| {
            let stays = cells[first..].iter().take(length).all(|cell| cell.op.falls_through());
            (1 + if stays { dispatches[first + length] } else { 0 }, std::cmp::Reverse(length))
        };
        let best = found.min_by_key(cost).unwrap_or((1, Plan::GENERAL));
        (dispatches[first], plans[first]) = (cost(&best).0, best.1);
    }
    mark_fused(cells, &mut plans);
    plans
}

/// Follows the groups from the top of the function, and marks the instructions within them.
fn mark_fused(cells: &[Cell], plans: &mut [Plan]) {
    let mut first = 0;
    while let Some(&plan) = plans.get(first) {
        plan.group(cells, first).skip(1).for_each(|pc| plans[pc].is_fused = true);
        first +=
            (first..).zip(plan.group(cells, first)).take_while(|(next, pc)| next == pc).count();
    }
}
