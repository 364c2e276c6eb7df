//! Expressions as the inputs of instructions.
//!
//! An operand may lean on a borrow, which the next counted write ends. So whatever is not quiet is
//! worked out first, into temporaries, and the quiet rest just before the instruction that needs it.

use super::frame::Mark;
use super::value::Target;
use super::{Generator, Typed};
use crate::tree::{ExprKind, Traits};
use cost_vm::code::{Kind, Op, Operand};

/// The operand that lies some slots further on.
pub fn offset(operand: Operand, slots: u32) -> Operand {
    match operand {
        Operand::Local(slot) => Operand::Local(slot + slots),
        Operand::Global(slot) => Operand::Global(slot + slots),
        Operand::Result(slot) => Operand::Result(slot + slots),
        Operand::Field { base, slot } => {
            Operand::Field { base, slot: slot.wrapping_add(slots as u16) }
        }
        Operand::Argument { depth, slot } => {
            Operand::Argument { depth, slot: slot.wrapping_add(slots as u16) }
        }
        other => other,
    }
}

/// Whether it lies in this function's frame.
pub fn is_local(value: Typed) -> bool {
    matches!(
        value.whole().kind,
        ExprKind::Local(_) | ExprKind::Held(_) | ExprKind::Taken(_) | ExprKind::Communicated
    )
}

pub fn is_variable(value: Typed) -> bool {
    is_local(value) || matches!(value.whole().kind, ExprKind::Global(_))
}

/// Whether it is an operand as it stands, with no instruction and no borrow.
pub fn is_direct(value: Typed) -> bool {
    value.is_constant()
        || is_variable(value)
        || matches!(value.kind, ExprKind::Field(pointer, _) if is_local(pointer))
}

/// Whether Inferno reads it only when the operation happens, after the effects of the other operands.
fn is_read_late(value: Typed) -> bool {
    is_direct(value) || matches!(value.kind, ExprKind::Field(pointer, _) if is_variable(pointer))
}

impl<'a> Generator<'a> {
    /// Where an instruction can find a value. Any temporaries are the caller's to release.
    pub fn operand(&mut self, value: Typed<'a>) -> Operand {
        let mark = self.mark();
        match value.kind {
            _ if value.is_constant() => self.constant(value),
            ExprKind::Local(id) | ExprKind::Declare(id) => Operand::Local(self.slot_of(id)),
            ExprKind::Held(slot) | ExprKind::Taken(slot) => Operand::Local(slot),
            ExprKind::Communicated => Operand::Local(self.function.communicated),
            ExprKind::Global(index) => Operand::Global(self.data.slots[index as usize]),
            ExprKind::Part(whole, slot) => offset(self.operand(whole), slot),
            ExprKind::Field(pointer, slot) => {
                let pointer = self.operand(pointer);
                Operand::Field { base: self.in_frame(pointer, mark) as u16, slot: slot as u16 }
            }
            ExprKind::Element(array, index) => {
                let op = match self.types.kind(value.ty) {
                    Some(Kind::Byte) => Op::Indb,
                    Some(Kind::Word) => Op::Indw,
                    Some(Kind::Real) => Op::Indf,
                    Some(_) => Op::Indl,
                    None => Op::Indx,
                };
                let (array, index) = self.operands(array, index);
                Operand::Field { base: self.lend(op, array, index, mark) as u16, slot: 0 }
            }
            ExprKind::Head(list) | ExprKind::Unary(Op::Tail, list)
                if self.types.is_pointer(value.ty) =>
            {
                let op = if let ExprKind::Head(_) = value.kind { Op::Headp } else { Op::Tail };
                let list = self.operand(list);
                Operand::Local(self.lend(op, list, Operand::None, mark))
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Send(..) => {
                let result = self.effect_with_value(value);
                self.operand(result)
            }
            _ => self.compute(value, Target::New),
        }
    }

    /// A local slot that holds a pointer: its own, or a borrow.
    pub fn in_frame(&mut self, pointer: Operand, mark: Mark) -> u32 {
        match pointer {
            Operand::Local(slot) => slot,
            _ => self.lend(Op::Movp, pointer, Operand::None, mark),
        }
    }

    /// Emits an instruction that writes a new borrow, and uses up the plain temporaries above `mark`.
    fn lend(&mut self, op: Op, a: Operand, b: Operand, mark: Mark) -> u32 {
        self.release_plain(mark);
        let slot = self.borrow();
        self.emit(op, a, b, Operand::Local(slot));
        slot
    }

    /// Two values as operands that are good at the same time.
    pub fn operands(&mut self, first: Typed<'a>, second: Typed<'a>) -> (Operand, Operand) {
        if second.is_quiet() {
            return (self.operand(first), self.operand(second));
        }
        let first = self.before(first, second.traits);
        let second = self.operand(second);
        (self.operand(first), second)
    }

    /// A quiet stand-in for an operand that comes before `later` ones.
    pub fn before(&mut self, value: Typed<'a>, later: Traits) -> Typed<'a> {
        if is_read_late(value) { value } else { self.pin(value, later) }
    }

    /// A quiet stand-in that will still have this value after `later`.
    pub fn pin(&mut self, value: Typed<'a>, later: Traits) -> Typed<'a> {
        let value = match value.kind {
            ExprKind::Assign(..) | ExprKind::Update { .. } => self.effect_with_value(value),
            _ => value,
        };
        if value.is_quiet() && value.can_follow(later) { value } else { self.hold(value) }
    }

    /// Evaluates a value now, into a temporary unless it is a constant.
    pub fn hold(&mut self, value: Typed<'a>) -> Typed<'a> {
        match value.kind {
            ExprKind::Held(_) | ExprKind::Taken(_) => value,
            _ if value.is_constant() => value,
            _ => {
                let slot = self.compute_new(value);
                self.node(ExprKind::Held(slot), value.ty)
            }
        }
    }

    /// As [`hold`](Self::hold), for a value that will be used only once.
    pub fn hold_once(&mut self, value: Typed<'a>) -> Typed<'a> {
        if value.is_constant() {
            return value;
        }
        let slot = self.compute_new(value);
        self.node(ExprKind::Taken(slot), value.ty)
    }

    /// A value as an operand that outlasts any borrow.
    pub fn lasting(&mut self, value: Typed<'a>) -> Operand {
        let value = if is_direct(value) { value } else { self.hold(value) };
        self.operand(value)
    }
}
