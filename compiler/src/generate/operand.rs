//! Expressions as the inputs of instructions.
//!
//! An operand may go through a borrow, which ends at the next write of a counted pointer. So the
//! parts of an expression that end borrows are spilled to temporaries first, and the rest is
//! located just before the instruction that reads it. `a[i] + f()` calls `f`, and then indexes `a`.

use super::frame::Mark;
use super::{Generator, Target, Typed};
use crate::tree::{Effects, ExprKind};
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
        ExprKind::Local(_)
            | ExprKind::Spilled(_)
            | ExprKind::SpilledOnce(_)
            | ExprKind::Communicated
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
pub fn is_read_late(value: Typed) -> bool {
    is_direct(value) || matches!(value.kind, ExprKind::Field(pointer, _) if is_variable(pointer))
}

impl<'a> Generator<'a> {
    /// Where an instruction can find a value. Any temporaries are the caller's to release.
    pub fn operand(&mut self, value: Typed<'a>) -> Operand {
        let mark = self.mark();
        match value.kind {
            _ if value.is_constant() => self.constant(value),
            ExprKind::Local(id) | ExprKind::Declare(id) => Operand::Local(self.slot_of(id)),
            ExprKind::Spilled(slot) | ExprKind::SpilledOnce(slot) => Operand::Local(slot),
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
                Operand::Field { base: self.emit_borrow(op, array, index, mark) as u16, slot: 0 }
            }
            ExprKind::Head(list) | ExprKind::Unary(Op::Tail, list)
                if self.types.is_pointer(value.ty) =>
            {
                let op = if let ExprKind::Head(_) = value.kind { Op::Headp } else { Op::Tail };
                let list = self.operand(list);
                Operand::Local(self.emit_borrow(op, list, Operand::None, mark))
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
            _ => self.emit_borrow(Op::Movp, pointer, Operand::None, mark),
        }
    }

    /// Emits an instruction that writes a new borrow, and uses up the plain temporaries above `mark`.
    fn emit_borrow(&mut self, op: Op, a: Operand, b: Operand, mark: Mark) -> u32 {
        self.release_plain(mark);
        let slot = self.borrow();
        self.emit(op, a, b, Operand::Local(slot));
        slot
    }

    /// Two values as operands that are valid at the same time.
    pub fn operands(&mut self, first: Typed<'a>, second: Typed<'a>) -> (Operand, Operand) {
        if second.keeps_borrows() {
            return (self.operand(first), self.operand(second));
        }
        let first = self.operand_before(first, second.effects);
        let second = self.operand(second);
        (self.operand(first), second)
    }

    /// As [`value_before`](Self::value_before), except that a variable or its field stays as it
    /// is, to be read when the operator runs. In `x + f()`, `x` is read after the call.
    pub fn operand_before(&mut self, value: Typed<'a>, later: Effects) -> Typed<'a> {
        if is_read_late(value) { value } else { self.value_before(value, later) }
    }

    /// An expression that keeps borrows and that, after the `later` effects, gives what `value`
    /// gives now. That is `value` itself if they cannot change it, and else a temporary.
    pub fn value_before(&mut self, value: Typed<'a>, later: Effects) -> Typed<'a> {
        let value = match value.kind {
            ExprKind::Assign(..) | ExprKind::Update { .. } => self.effect_with_value(value),
            _ => value,
        };
        if value.keeps_borrows() && value.can_follow(later) { value } else { self.spill(value) }
    }

    /// Evaluates a value now, into a temporary unless it is a constant.
    pub fn spill(&mut self, value: Typed<'a>) -> Typed<'a> {
        match value.kind {
            ExprKind::Spilled(_) | ExprKind::SpilledOnce(_) => value,
            _ if value.is_constant() => value,
            _ => {
                let slot = self.compute_new(value);
                self.node(ExprKind::Spilled(slot), value.ty)
            }
        }
    }

    /// As [`spill`](Self::spill), for a value that will be used only once.
    pub fn spill_once(&mut self, value: Typed<'a>) -> Typed<'a> {
        if value.is_constant() {
            return value;
        }
        let slot = self.compute_new(value);
        self.node(ExprKind::SpilledOnce(slot), value.ty)
    }

    /// A value as an operand that needs no borrow.
    pub fn unborrowed_operand(&mut self, value: Typed<'a>) -> Operand {
        let value = if is_direct(value) { value } else { self.spill(value) };
        self.operand(value)
    }
}
