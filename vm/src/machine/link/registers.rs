//! Knowing, while lowering, which values the `latest` registers will hold.

use crate::code::{Family, Kind, Op, Role};
use crate::machine::exec::{Cell, Place, Variety};

/// The frame slots whose values are still in the two registers.
#[derive(Default)]
pub(super) struct Registers {
    integer: Option<(u32, Kind)>,
    real: Option<u32>,
}

impl Registers {
    pub fn holds(&self, offset: u32, kind: Kind) -> bool {
        match kind {
            Kind::Real => self.real == Some(offset),
            _ => self.integer == Some((offset, kind)),
        }
    }

    /// Follows what the step for `cell` does to the registers.
    pub fn follow(&mut self, cell: &Cell, variety: Variety) {
        let kind = match (cell.op.family(), cell.op.roles()[2]) {
            (_, Role::Out(Kind::Borrow)) => Kind::Pointer,
            _ if variety == Variety::Borrows => Kind::Pointer,
            (Family::Branch, _) => return,
            _ if cell.op == Op::Frame => return,
            (Family::Thread, _) | (_, Role::Out(Kind::Pointer)) => return *self = Self::default(),
            (_, Role::Out(kind)) if cell.op != Op::Lenl => kind,
            _ => return *self = Self::default(),
        };
        let offset = (cell.places[2] == Place::Local).then_some(cell.operands[2]);
        if kind == Kind::Real {
            self.real = offset;
            self.integer.take_if(|(held, _)| Some(*held) == offset);
        } else {
            self.integer = offset.map(|offset| (offset, kind));
            self.real.take_if(|held| Some(*held) == offset);
        }
    }
}

/// Puts constants on the right and the latest value on the left, where the handlers expect them.
pub(super) fn trade_inputs(cell: &mut Cell) {
    let [left, right, _] = cell.places;
    let is_better = left == Place::Immediate
        || (left == Place::Global && right != Place::Immediate)
        || (right == Place::Latest && left != Place::Latest)
        || (right == Place::Element && !matches!(left, Place::Latest | Place::Element));
    let Some(mirror) = mirror(cell.op).filter(|_| is_better) else { return };
    cell.op = mirror;
    cell.places.swap(0, 1);
    cell.operands.swap(0, 1);
}

/// The opcode that gives the same result with its inputs traded.
fn mirror(op: Op) -> Option<Op> {
    use Op::*;
    const OPPOSITES: [(Op, Op); 8] = [
        (Bltw, Bgtw),
        (Blew, Bgew),
        (Bltb, Bgtb),
        (Bleb, Bgeb),
        (Bltl, Bgtl),
        (Blel, Bgel),
        (Bltf, Bgtf),
        (Blef, Bgef),
    ];
    match op {
        Addw | Mulw | Andw | Orw | Xorw | Addl | Mull | Andl | Orl | Xorl | Addf | Mulf => Some(op),
        Beqw | Bnew | Beqb | Bneb | Beql | Bnel | Beqf | Bnef | Beqc | Bnec => Some(op),
        _ => OPPOSITES.iter().find_map(|&(a, b)| (op == a).then_some(b).or((op == b).then_some(a))),
    }
}
