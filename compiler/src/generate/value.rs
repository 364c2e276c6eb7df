//! Computing a value into its destination.

use super::frame::Mark;
use super::operand::{is_direct, is_local};
use super::{Generator, Target, Typed};
use crate::tree::ExprKind;
use crate::types::{Ty, Type};
use cost_vm::code::{Kind, Op, Operand};

/// One opcode for each kind of value: byte, int, big, real, pointer, block, and block with pointers.
pub type TypedOps = [Op; 7];

const MOVES: TypedOps = [Op::Movb, Op::Movw, Op::Movl, Op::Movf, Op::Movp, Op::Movm, Op::Movmp];
const HEADS: TypedOps =
    [Op::Headb, Op::Headw, Op::Headl, Op::Headf, Op::Headp, Op::Headm, Op::Headmp];
const CHANNELS: TypedOps =
    [Op::Newcb, Op::Newcw, Op::Newcl, Op::Newcf, Op::Newcp, Op::Newcm, Op::Newcmp];

impl<'a> Generator<'a> {
    /// The opcode that suits a type, with the `Type` operand that a block needs.
    pub fn op_for_type(&mut self, ops: TypedOps, ty: Ty) -> (Op, Operand) {
        let place = match self.types.kind(ty) {
            Some(Kind::Byte) => 0,
            Some(Kind::Word) => 1,
            Some(Kind::Big) => 2,
            Some(Kind::Real) => 3,
            Some(_) => 4,
            None => {
                let has_pointers = self.types.layout(ty).contains(&Kind::Pointer);
                return (ops[5 + usize::from(has_pointers)], self.type_operand(ty));
            }
        };
        (ops[place], Operand::None)
    }

    pub fn emit_move(&mut self, from: Operand, to: Operand, ty: Ty) {
        let (op, block) = self.op_for_type(MOVES, ty);
        self.emit(op, from, block, to);
    }

    /// Computes a value into a new temporary, and gives its slot.
    pub fn compute_new(&mut self, value: Typed<'a>) -> u32 {
        match self.compute(value, Target::New) {
            Operand::Local(slot) => slot,
            _ => unreachable!("a temporary is a local"),
        }
    }

    /// Computes a value into a target and says where that is. Any temporaries that it needs on the
    /// way are released.
    pub fn compute(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        use ExprKind::*;
        let mark = self.mark();
        let (op, (a, b)) = match value.kind {
            Unary(op, operand) => (op, (self.operand(operand), Operand::None)),
            Binary(Op::Addc, left, right) if let Target::Own(site) = target => {
                (Op::Addc, self.strings_to_join(left, right, site))
            }
            Binary(op, left, right) => (op, self.operands(left, right)),
            Character(string, index) => (Op::Indc, self.operands(string, index)),
            Head(list) => {
                let (op, block) = self.op_for_type(HEADS, value.ty);
                (op, (self.operand(list), block))
            }
            NewArray(length, []) => {
                (Op::Newa, (self.operand(length), self.type_operand(self.types.element(value.ty))))
            }
            NewChannel(capacity) => {
                let element = self.types.element(value.ty);
                (
                    self.op_for_type(CHANNELS, element).0,
                    (self.operand(capacity), self.type_operand(element)),
                )
            }
            FunctionReference(callee) => (Op::Movpc, self.function_reference(callee)),
            // These may wait, and by then a field's object could be gone.
            Load(_) | Receive(_) if !self.is_variable_target(target) => {
                return self.via_temporary(value, target);
            }
            Load(path) if let Type::Module(module) = self.types[value.ty] => {
                (Op::Load, (self.operand(path), self.interface(module)))
            }
            Receive(channel) => (Op::Recv, (self.operand(channel), self.type_operand(value.ty))),
            Call(call) => return self.call_for_value(value, call, target),
            Unsound => {
                self.raise_unsound();
                return self.compute(self.node(Zero, value.ty), target);
            }
            Compare(..) | And(..) | Or(..) | Not(_) => return self.truth_value(value, target),
            Aggregate(parts) if let Target::Result(slot) = target => {
                return self.result_parts(parts, slot);
            }
            Aggregate(_) if value.is_constant() => return self.copy(value, target),
            Aggregate(_) | Cons(..) | Slice(..) | Scaled(..) | New(_) | CopyVariant(..)
            | NewArray(..) | ReceiveAny(_) => {
                return self.build(value, target);
            }
            _ => return self.copy(value, target),
        };
        self.emit_to_target(op, a, b, value.ty, target, mark)
    }

    /// The operands of `left + right`. One that has to be built is built in `site`, where the
    /// result will go, which saves a temporary and the instruction that would clear it.
    fn strings_to_join(
        &mut self,
        left: Typed<'a>,
        right: Typed<'a>,
        site: Operand,
    ) -> (Operand, Operand) {
        if !left.keeps_borrows() {
            (self.compute(left, Target::Own(site)), self.operand(right))
        } else if !right.keeps_borrows() {
            let left = self.operand_before(left, right.effects);
            self.compute(right, Target::Own(site));
            (self.operand(left), site)
        } else {
            self.operands(left, right)
        }
    }

    /// Emits the instruction that writes a target, and releases the temporaries above `mark`.
    fn emit_to_target(
        &mut self,
        op: Op,
        a: Operand,
        b: Operand,
        ty: Ty,
        target: Target<'a>,
        mark: Mark,
    ) -> Operand {
        let output = match target {
            Target::Own(output) => output,
            Target::Result(slot) => Operand::Result(slot),
            Target::Place(place) => self.operand(place),
            // An input's temporary serves again, which lets a string grow in place.
            Target::New => {
                self.release_plain(mark);
                let inputs = self.types.is_pointer(ty).then_some([a, b]);
                let reused = inputs
                    .into_iter()
                    .flatten()
                    .find_map(|input| self.take_temporary(input, ty, mark));
                Operand::Local(
                    reused.unwrap_or_else(|| self.function.frame.allocate(self.types.layout(ty))),
                )
            }
        };
        self.emit(op, a, b, output);
        self.conclude(output, ty, target, mark)
    }

    /// Releases the temporaries above `mark`, now that `output` has the value.
    pub fn conclude(&mut self, output: Operand, ty: Ty, target: Target<'a>, mark: Mark) -> Operand {
        match target {
            Target::Result(_) => self.release_uncleared(mark),
            _ => self.release(mark),
        }
        if let (Target::New, Operand::Local(slot)) = (target, output) {
            self.push_temporary(slot, ty);
        }
        output
    }

    fn copy(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        let mark = self.mark();
        let source = self.operand(value);
        let is_last_use = matches!(value.kind, ExprKind::SpilledOnce(_));
        self.move_to_target(source, value.ty, is_last_use, target, mark)
    }

    /// Moves a value to its target. A pointer in a temporary above `mark`, or in its last use, is
    /// moved rather than copied, which leaves nil behind.
    pub fn move_to_target(
        &mut self,
        mut source: Operand,
        ty: Ty,
        is_last_use: bool,
        target: Target<'a>,
        mark: Mark,
    ) -> Operand {
        let claimed = self.take_temporary(source, ty, mark);
        if let Some(slot) = claimed {
            if let Target::New = target {
                return self.conclude(source, ty, target, mark);
            }
            self.push_temporary(slot, ty);
        }
        if let Operand::Local(slot) = source
            && (is_last_use || claimed.is_some())
            && self.types.is_pointer(ty)
        {
            self.function.spent.push(slot);
            source = Operand::Spent(slot);
        }
        let (op, block) = self.op_for_type(MOVES, ty);
        self.emit_to_target(op, source, block, ty, target, mark)
    }

    pub fn via_temporary(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        let mark = self.mark();
        let temporary = self.compute(value, Target::New);
        self.move_to_target(temporary, value.ty, true, target, mark)
    }

    /// Whether a target is in a frame, or is the result.
    pub fn is_frame_target(&self, target: Target<'a>) -> bool {
        match target {
            Target::Own(output) => !matches!(output, Operand::Field { .. }),
            Target::Place(place) => is_local(place),
            Target::New | Target::Result(_) => true,
        }
    }

    pub fn is_variable_target(&self, target: Target<'a>) -> bool {
        self.is_frame_target(target)
            || matches!(target, Target::Place(place) if super::operand::is_variable(place))
    }

    /// A target as an operand that needs no borrow, if it can be one. The slots of a new one are
    /// allocated, and become a temporary in [`conclude`](Self::conclude).
    pub fn direct_target(&mut self, target: Target<'a>, ty: Ty) -> Option<Operand> {
        match target {
            Target::New => {
                Some(Operand::Local(self.function.frame.allocate(self.types.layout(ty))))
            }
            Target::Own(output) => Some(output),
            Target::Result(slot) => Some(Operand::Result(slot)),
            Target::Place(place) => is_direct(place).then(|| self.operand(place)),
        }
    }
}
