//! Finding the operands whose values are still in an accumulator.
//!
//! Reading a slot just after writing it costs a processor several cycles. So each write to a local
//! also leaves the value in a register, and the instructions that follow may read that instead:
//!
//! ```text
//! addw  i, 1, %2        %2 is now in the accumulator too
//! indw  a, %2, %3       reads b from it, and leaves the element's address there
//! movw  *%3, x          finds the element through it
//! ```

use crate::code::{Flow, Kind, Role};
use crate::machine::cell::{Cell, Mode, Operands, Variant};
use crate::machine::ops::calls_out;

/// The frame offsets of the slots that the accumulators hold.
#[derive(Default)]
struct Accumulators {
    integer: Option<(usize, Kind)>,
    real: Option<usize>,
}

/// Gives the accumulator modes to the operands that can use them, in one function's cells.
pub fn use_accumulators(cells: &mut [Cell], is_jump_target: &[bool]) {
    let mut held = Accumulators::default();
    for (cell, &is_target) in cells.iter_mut().zip(is_jump_target) {
        if is_target || calls_out(cell.op, cell.variant) {
            held = Accumulators::default();
        }
        held.offer(cell);
        order_inputs(cell);
        held.follow(cell);
    }
}

impl Accumulators {
    fn holds(&self, offset: usize, kind: Kind) -> bool {
        if kind == Kind::Real {
            self.real == Some(offset)
        } else {
            self.integer == Some((offset, kind))
        }
    }

    fn offer(&self, cell: &mut Cell) {
        for (n, role) in cell.op.roles().into_iter().enumerate() {
            let read_as = match role {
                Role::WordOrPointer if cell.variant == Variant::Pointers => Some(Kind::Pointer),
                Role::WordOrPointer => Some(Kind::Word),
                Role::In(kind) => Some(kind),
                _ => None,
            };
            let (mode, offset) = (&mut cell.modes[n], cell.operands.near_offset(n));
            if *mode == Mode::Local && read_as.is_some_and(|k| self.holds(offset, k)) {
                *mode = Mode::Accumulator;
            }
            if *mode == Mode::Field && self.holds(offset, Kind::Pointer) {
                *mode = Mode::AccumulatorField;
            }
        }
    }

    /// Does to this model what running `cell` does to the accumulators.
    fn follow(&mut self, cell: &Cell) {
        let goes_straight_on = matches!(cell.op.flow(), Flow::Next | Flow::Branch);
        if calls_out(cell.op, cell.variant)
            || !goes_straight_on
            || cell.op.roles()[2] == Role::OutBlock
        {
            return *self = Accumulators::default();
        }
        let (Role::Out(kind) | Role::InOut(kind)) = cell.op.roles()[2] else { return };
        let kind = if kind == Kind::Borrow { Kind::Pointer } else { kind };
        if cell.modes[2] != Mode::Local {
            // A counted pointer goes into the accumulator wherever it is stored.
            self.integer.take_if(|_| kind == Kind::Pointer);
            return;
        }
        let offset = cell.operands.get(2).offset();
        if kind == Kind::Real {
            self.real = Some(offset);
            self.integer.take_if(|(held, _)| *held == offset);
        } else {
            self.integer = Some((offset, kind));
            self.real.take_if(|held| *held == offset);
        }
    }
}

/// Where an opcode has a mirror, puts its inputs in a standard order, which halves the handlers that
/// it needs: `blew 0, n` runs as `bgew n, 0`.
fn order_inputs(cell: &mut Cell) {
    let rank = |mode: Mode| match mode {
        Mode::Accumulator => 0,
        Mode::AccumulatorField => 1,
        Mode::Local | Mode::FarLocal => 2,
        Mode::Field => 3,
        Mode::Global | Mode::FarGlobal => 4,
        Mode::Immediate => 5,
    };
    if let Some(mirror) = cell.op.mirror().filter(|_| rank(cell.modes[0]) > rank(cell.modes[1])) {
        cell.op = mirror;
        cell.modes.swap(0, 1);
        cell.operands = Operands::new([1, 0, 2].map(|n| cell.operands.get(n)));
    }
}
