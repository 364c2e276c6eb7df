//! Computing a value into its destination.

use super::frame::Mark;
use super::operand::{is_direct, is_local};
use super::{Generator, Typed};
use crate::tree::ExprKind;
use crate::types::{Ty, Type};
use cost_vm::code::{Kind, Op, Operand};

/// Where a value is to go.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A new temporary.
    New,
    /// Slots that nothing can see until they are complete, so they may be written at any time.
    Own(Operand),
    /// The function's result: written once nothing more can raise, and never read.
    Result(u32),
    /// A quiet place, which the value may read. It is found and written after all else.
    Place(Typed<'a>),
}

/// One opcode for each kind of value: byte, int, big, real, pointer, block, and block with pointers.
pub type Family = [Op; 7];

const MOVES: Family = [Op::Movb, Op::Movw, Op::Movl, Op::Movf, Op::Movp, Op::Movm, Op::Movmp];
const HEADS: Family =
    [Op::Headb, Op::Headw, Op::Headl, Op::Headf, Op::Headp, Op::Headm, Op::Headmp];
const CHANNELS: Family =
    [Op::Newcb, Op::Newcw, Op::Newcl, Op::Newcf, Op::Newcp, Op::Newcm, Op::Newcmp];

impl<'a> Generator<'a> {
    /// The member of a family that suits a type, with the `Type` operand that a block needs.
    pub fn choose(&mut self, family: Family, ty: Ty) -> (Op, Operand) {
        let place = match self.types.kind(ty) {
            Some(Kind::Byte) => 0,
            Some(Kind::Word) => 1,
            Some(Kind::Big) => 2,
            Some(Kind::Real) => 3,
            Some(_) => 4,
            None => {
                let has_pointers = self.types.layout(ty).contains(&Kind::Pointer);
                return (family[5 + usize::from(has_pointers)], self.type_operand(ty));
            }
        };
        (family[place], Operand::None)
    }

    pub fn emit_move(&mut self, from: Operand, to: Operand, ty: Ty) {
        let (op, block) = self.choose(MOVES, ty);
        self.emit(op, from, block, to);
    }

    /// Computes a value into a new temporary, and gives its slot.
    pub fn compute_new(&mut self, value: Typed<'a>) -> u32 {
        match self.compute(value, Target::New) {
            Operand::Local(slot) => slot,
            _ => unreachable!("a temporary is a local"),
        }
    }

    /// Computes a value into a target and says where that is. Only a new temporary is left allocated.
    pub fn compute(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        use ExprKind::*;
        let mark = self.mark();
        let (op, (a, b)) = match value.kind {
            Unary(op, operand) => (op, (self.operand(operand), Operand::None)),
            Binary(op, left, right) => (op, self.operands(left, right)),
            Character(string, index) => (Op::Indc, self.operands(string, index)),
            Head(list) => {
                let (op, block) = self.choose(HEADS, value.ty);
                (op, (self.operand(list), block))
            }
            NewArray(length, []) => {
                (Op::Newa, (self.operand(length), self.type_operand(self.types.element(value.ty))))
            }
            NewChannel(capacity) => {
                let element = self.types.element(value.ty);
                (
                    self.choose(CHANNELS, element).0,
                    (self.operand(capacity), self.type_operand(element)),
                )
            }
            FunctionReference(callee) => (Op::Movpc, self.function_reference(callee)),
            // These may wait, and by then a field's object could be gone.
            Load(_) | Receive(_) if !self.is_variable_target(target) => {
                return self.by_way_of_temporary(value, target);
            }
            Load(path) if let Type::Module(module) = self.types[value.ty] => {
                (Op::Load, (self.operand(path), self.interface(module)))
            }
            Receive(channel) => (Op::Recv, (self.operand(channel), self.type_operand(value.ty))),
            Call(call) => return self.call_for_value(value, call, target),
            Unsound => return self.refuse(value.ty, target),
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
        self.finish(op, a, b, value.ty, target, mark)
    }

    /// Emits the instruction that writes a target, and releases the temporaries above `mark`.
    fn finish(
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
                let reused =
                    inputs.into_iter().flatten().find_map(|input| self.claim(input, ty, mark));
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
            Target::Result(_) => self.abandon(mark),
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
        let is_last_use = matches!(value.kind, ExprKind::Taken(_));
        self.deliver(source, value.ty, is_last_use, target, mark)
    }

    /// Moves a value to its target. A pointer in a temporary above `mark`, or in its last use, is spent.
    pub fn deliver(
        &mut self,
        mut source: Operand,
        ty: Ty,
        is_last_use: bool,
        target: Target<'a>,
        mark: Mark,
    ) -> Operand {
        let claimed = self.claim(source, ty, mark);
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
        let (op, block) = self.choose(MOVES, ty);
        self.finish(op, source, block, ty, target, mark)
    }

    pub fn by_way_of_temporary(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        let mark = self.mark();
        let temporary = self.compute(value, Target::New);
        self.deliver(temporary, value.ty, true, target, mark)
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

    /// A target as an operand that outlasts any borrow, if it can be one. A new one is not yet a temporary.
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
