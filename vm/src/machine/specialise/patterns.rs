//! The handlers that `handlers.txt` lists, and how to find the one for some cells.

use crate::code::Op;
use crate::machine::cell::{Cell, Handler, Mode, Variant};
use rustc_hash::FxHashMap;

pub use tables::PATTERNS;
use tables::{SET_COUNT, SETS};

#[allow(unused_imports)]
mod tables {
    use super::*;
    use crate::machine::ops::operand::*;
    use crate::machine::ops::{Bound, Opcode};
    use crate::machine::specialise::threaded::{Interpreted, Next, Then, threaded};

    include!(concat!(env!("OUT_DIR"), "/handlers.rs"));
}

/// An opcode with some of its operands' modes fixed.
pub struct Form {
    op: Op,
    variant: Variant,
    modes: [Option<Mode>; 3],
}

/// A sequence of sets of forms, with a handler for each way to pick one form from each.
pub struct Pattern {
    pub members: &'static [Member],
    handlers: &'static [Handler],
}

pub struct Member {
    set: usize,
    /// Whether the next member is where this one jumps to, rather than the next cell.
    pub jumps: bool,
}

/// For each set, the place of its first form that suits some cell.
pub type Matches = [Option<u16>; SET_COUNT];

/// Remembers the [`Matches`] of each kind of cell. A program has few kinds.
#[derive(Default)]
pub struct Matcher {
    known: FxHashMap<(Op, Variant, [Mode; 3]), u32>,
    matches: Vec<Matches>,
}

impl Matcher {
    /// The matches of each cell.
    pub fn matches(&mut self, cells: &[Cell]) -> Vec<&Matches> {
        let place = |cell: &Cell| {
            *self.known.entry((cell.op, cell.variant, cell.modes)).or_insert_with(|| {
                let first = |set: &[Form]| set.iter().position(|form| form.suits(cell));
                self.matches.push(SETS.map(|set| first(set).map(|place| place as u16)));
                self.matches.len() as u32 - 1
            })
        };
        let places: Vec<u32> = cells.iter().map(place).collect();
        places.into_iter().map(|place| &self.matches[place as usize]).collect()
    }
}

impl Form {
    fn suits(&self, cell: &Cell) -> bool {
        let serves = |(fixed, &actual): (&Option<Mode>, &Mode)| match (*fixed, actual) {
            // What is in the accumulator is in memory too.
            (Some(Mode::Local), Mode::Accumulator) => true,
            (Some(Mode::Field), Mode::AccumulatorField) => true,
            (fixed, actual) => fixed.is_none_or(|fixed| fixed == actual),
        };
        (self.op, self.variant) == (cell.op, cell.variant)
            && self.modes.iter().zip(&cell.modes).all(serves)
    }
}

impl Pattern {
    #[inline]
    pub fn starts_with(&self, matches: &Matches) -> bool {
        matches[self.members[0].set].is_some()
    }

    /// The handler for cells with these matches, if there is such a cell for each member.
    pub fn handler<'a>(&self, mut cells: impl Iterator<Item = &'a Matches>) -> Option<Handler> {
        let place = self.members.iter().try_fold(0, |place, member| {
            Some(place * SETS[member.set].len() + usize::from(cells.next()?[member.set]?))
        })?;
        // An unoptimised build has one handler for the whole pattern.
        Some(if let [only] = self.handlers { *only } else { self.handlers[place] })
    }
}
