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
use crate::code::Flow;
use patterns::{Member, PATTERNS};
use threaded::{Interpreted, LONGEST_UNCHECKED_RUN, Then, Watched, threaded};

/// The handler that runs any one instruction.
pub const GENERAL_HANDLER: Handler = threaded::<Then<Interpreted>>;
/// The handler that stops a free run.
pub const WATCH_HANDLER: Handler = threaded::<Then<Watched>>;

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

/// The place of the cell that `cells[pc]` jumps to.
fn target(cells: &[Cell], pc: usize) -> Option<usize> {
    let Detail::Jump(jump) = cells[pc].detail else { return None };
    Some((jump.to.addr() - cells.as_ptr().addr()) / size_of::<Cell>())
}

/// The cells that a pattern would cover from `first`.
fn path(cells: &[Cell], first: usize, members: &[Member]) -> impl Iterator<Item = usize> {
    let mut links = members[..members.len().saturating_sub(1)].iter();
    std::iter::successors(Some(first), move |&pc| match links.next()?.jumps {
        true => target(cells, pc),
        false => cells[pc].op.falls_through().then_some(pc + 1),
    })
}

/// A guess at how often an instruction jumps to its label.
fn chance_of_jump(cells: &[Cell], pc: usize) -> f32 {
    let Some(to) = target(cells, pc) else { return 0.0 };
    if cells[pc].op.flow() == Flow::Jump {
        1.0
    } else if to <= pc {
        // It closes a loop.
        0.8
    } else if target(cells, to - 1).is_some_and(|back| back <= pc) {
        // It leaves a loop.
        0.1
    } else if matches!(cells[to - 1].op.flow(), Flow::Return | Flow::Abort) {
        // It passes over an early return.
        0.75
    } else {
        0.45
    }
}

/// How many dispatches are likely to be saved by running a pattern from `first`, and then going on
/// as far as the next backward jump. `onward` has that figure for each later cell.
fn saving(cells: &[Cell], first: usize, members: &[Member], onward: &[f32]) -> f32 {
    let (mut saved, mut reached, mut has_looped) = (0.0, 1.0, false);
    for (place, (pc, member)) in path(cells, first, members).zip(members).enumerate() {
        let (to, jumps) = (target(cells, pc).unwrap_or(pc), chance_of_jump(cells, pc));
        let after = |next: usize| if has_looped || next <= pc { 0.0 } else { onward[next] };
        let by_jump = reached * jumps * after(to);
        let straight_on = if cells[pc].op.falls_through() { after(pc + 1) } else { 0.0 };
        let by_falling = reached * (1.0 - jumps) * straight_on;
        if place + 1 == members.len() {
            return saved + by_jump + by_falling;
        }
        reached *= if member.jumps { jumps } else { 1.0 - jumps };
        saved += reached + if member.jumps { by_falling } else { by_jump };
        has_looped |= member.jumps && to <= pc;
    }
    saved
}

/// Chooses a handler for each of a function's cells, so that it runs in few dispatches.
pub fn plan(cells: &[Cell], matcher: &mut Matcher, fuses: bool) -> Vec<Plan> {
    let matches = matcher.matches(cells);
    let mut plans = vec![Plan::GENERAL; cells.len()];
    let mut savings = vec![0.0; cells.len() + 1];
    let checks_stack = stack_checks(cells);
    for first in (0..cells.len()).rev() {
        let mut best = None;
        for (place, pattern) in (0..).zip(PATTERNS) {
            if !pattern.starts_with(matches[first]) || (!fuses && pattern.members.len() > 1) {
                continue;
            }
            let group = path(cells, first, pattern.members);
            let group = group.map_while(|pc| (!checks_stack[pc]).then_some(matches[pc]));
            let Some(handler) = pattern.handler(group) else { continue };
            let merit = (saving(cells, first, pattern.members, &savings), pattern.members.len());
            if Some(merit) > best {
                (best, plans[first]) =
                    (Some(merit), Plan { handler, pattern: Some(place), is_fused: false });
            }
        }
        savings[first] = best.map_or(savings[first + 1], |merit| merit.0);
    }
    mark_fused(cells, &mut plans);
    plans
}

/// The cells that must have the general handler, so that straight code checks the host's stack.
fn stack_checks(cells: &[Cell]) -> Vec<bool> {
    let mut run = 0;
    let checks = |cell: &Cell| {
        let may_go_straight_on = matches!(cell.op.flow(), Flow::Next | Flow::Branch);
        run = if may_go_straight_on { run % LONGEST_UNCHECKED_RUN + 1 } else { 0 };
        run == LONGEST_UNCHECKED_RUN
    };
    cells.iter().map(checks).collect()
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
