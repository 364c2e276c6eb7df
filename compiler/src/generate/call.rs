//! Calls, spawns and function references.

use super::{Generator, Target, Typed};
use crate::error::Error;
use crate::tree::{Call, Callee, ExprKind};
use crate::types::{Ty, Type};
use cost_vm::code::{self, MAX_SLOTS, Op, Operand, TypeId};

impl<'a> Generator<'a> {
    pub fn call_for_value(
        &mut self,
        value: Typed<'a>,
        call: &Call<'a>,
        target: Target<'a>,
    ) -> Operand {
        // The callee may read a global after writing part of its result, but one slot is written last.
        let is_one_slot = self.types.kind(value.ty).is_some();
        if !(self.is_frame_target(target) || is_one_slot && self.is_variable_target(target)) {
            return self.via_temporary(value, target);
        }
        let mark = self.mark();
        let (through, entry) = self.open_frame(call, value.ty);
        let output = self.direct_target(target, value.ty).unwrap_or(Operand::None);
        self.emit(Op::Lea, output, Operand::None, Operand::None);
        self.emit(
            if through == Operand::None { Op::Call } else { Op::Mcall },
            through,
            entry,
            Operand::None,
        );
        self.conclude(output, value.ty, target, mark)
    }

    /// Raises in place of a call that is not safe. A branch that is never taken keeps the code
    /// after it, which may have to close an open frame.
    pub fn raise_unsound(&mut self) {
        let never = self.new_label();
        let message = self.constant(self.node(
            ExprKind::String("a type variable's value is passed as another type"),
            Ty::STRING,
        ));
        self.emit(Op::Beqw, message, Operand::Nil, Operand::Label(never.0));
        self.emit(Op::Raise, message, Operand::None, Operand::None);
        self.place_label(never);
    }

    /// Calls a function that has no result, with the first opcode if it is this module's own.
    pub fn call(&mut self, call: &Call<'a>, [own, other]: [Op; 2]) {
        let mark = self.mark();
        let (through, entry) = self.open_frame(call, Ty::VOID);
        self.emit(
            if through == Operand::None { own } else { other },
            through,
            entry,
            Operand::None,
        );
        self.release(mark);
    }

    /// Opens a frame and fills it. Gives the first two operands of the instruction that will use it.
    fn open_frame(&mut self, call: &Call<'a>, result: Ty) -> (Operand, Operand) {
        let through =
            call.callee.through().map_or(Operand::None, |pointer| self.unborrowed_operand(pointer));
        let entry = self.entry(&call.callee, |generator| {
            let arguments =
                call.arguments.iter().map(|argument| generator.type_id(argument.ty)).collect();
            (arguments, generator.result_id(result))
        });
        self.emit(
            if through == Operand::None { Op::Frame } else { Op::Mframe },
            through,
            entry,
            Operand::None,
        );
        let depth = self.function.open_frames;
        self.function.open_frames += 1;
        // As in Inferno, arguments with calls in them go first, and the others see their effects.
        let is_early = |place: usize, argument: Typed| {
            argument.calls()
                || (place == 0 && call.has_receiver && super::operand::is_variable(argument))
        };
        for early in [true, false] {
            let mut slot = 0;
            for (place, &argument) in call.arguments.iter().enumerate() {
                if is_early(place, argument) == early {
                    self.compute(
                        argument,
                        Target::Own(Operand::Argument { depth, slot: slot as u16 }),
                    );
                }
                slot += self.types.size(argument.ty);
            }
            if slot as usize > MAX_SLOTS {
                self.errors.report(Error::new(
                    self.function.span,
                    format!("a call passes more than {MAX_SLOTS} values"),
                ));
            }
        }
        self.function.open_frames -= 1;
        (through, entry)
    }

    /// The entry of the module's functions or calls that stands for a callee.
    fn entry(
        &mut self,
        callee: &Callee<'a>,
        types: impl FnOnce(&mut Self) -> (Vec<TypeId>, Option<TypeId>),
    ) -> Operand {
        let (member, name) = match *callee {
            Callee::Own(function) => return Operand::Table(function),
            Callee::Reference(_, name) => (None, self.name(name)),
            Callee::Member(_, module, member) => {
                let (place, name) = self.use_member(module, member);
                (Some(place), name)
            }
        };
        let (arguments, result) = types(self);
        self.code.calls.push(code::Call { member, name, arguments, result });
        Operand::Table(self.code.calls.len() as u32 - 1)
    }

    /// The inputs of `movpc`.
    pub fn function_reference(&mut self, callee: &Callee<'a>) -> (Operand, Operand) {
        let entry = self.entry(callee, |generator| match *callee {
            Callee::Member(_, module, member)
                if let Type::Function(signature) =
                    generator.types[generator.types[module].functions[member as usize].ty] =>
            {
                (generator.parameter_ids(signature), generator.result_id(signature.result))
            }
            _ => Default::default(),
        });
        (callee.through().map_or(Operand::None, |handle| self.operand(handle)), entry)
    }
}
