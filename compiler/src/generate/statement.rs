//! Statements other than those with arms.

use super::function::{Enclosing, Label};
use super::operand::is_local;
use super::{Generator, Target, Typed};
use crate::tree::{ExprKind, Loop, Statement, StatementKind};
use crate::types::Ty;
use cost_vm::code::{Op, Operand};

impl<'a> Generator<'a> {
    pub fn statement(&mut self, statement: &Statement<'a>) {
        if self.is_full() {
            return;
        }
        self.begin(statement.span);
        let position = self.function.position;
        match statement.kind {
            StatementKind::Evaluate(effects) => {
                effects.iter().for_each(|effect| self.effect(effect))
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::Alias(view, original) => {
                let slot = self.slot_of(original);
                self.alias_local(view, slot);
            }
            StatementKind::If(test, then, otherwise) => self.conditional(test, then, otherwise),
            StatementKind::Loop(repeated) => self.repeat(repeated),
            StatementKind::Case(value, table) => self.case(value, table),
            StatementKind::Pick { variable, source, shared, table } => {
                self.pick(variable, source, shared, table)
            }
            StatementKind::Alt(arms) => self.alt(arms),
            StatementKind::Handle(handle) => self.handle(handle),
            StatementKind::Break(place) => self.leave(place, self.function.enclosing[place].end),
            StatementKind::Continue(place) => {
                self.leave(place, self.function.enclosing[place].next_turn)
            }
            StatementKind::Return(value) => self.return_from(value),
            StatementKind::Spawn(call) => self.call(call, [Op::Spawn, Op::Mspawn]),
            StatementKind::Raise(exception) => {
                let mark = self.mark();
                let record = match exception.kind {
                    ExprKind::New(contents) => self.type_operand(contents.ty),
                    _ => Operand::None,
                };
                let exception = self.operand(exception);
                self.emit(Op::Raise, exception, record, Operand::None);
                self.release_uncleared(mark);
            }
            StatementKind::Exit => self.emit(Op::Exit, Operand::None, Operand::None, Operand::None),
        }
        self.resume(position);
    }

    fn conditional(
        &mut self,
        test: Typed<'a>,
        then: &Statement<'a>,
        otherwise: Option<&Statement<'a>>,
    ) {
        let position = self.function.position;
        let fails = self.new_label();
        self.branch(test, false, fails);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.place_label(fails) };
        let end = self.new_label();
        self.resume(position);
        self.jump(end);
        self.place_label(fails);
        self.statement(otherwise);
        self.place_label(end);
    }

    /// Generates a statement that `break` can leave, given the labels for that and for `continue`.
    pub fn breakable(&mut self, generate: impl FnOnce(&mut Self, Enclosing)) {
        let enclosing = Enclosing {
            end: self.new_label(),
            next_turn: self.new_label(),
            scopes: self.function.scopes.len(),
        };
        self.function.enclosing.push(enclosing);
        generate(self, enclosing);
        self.function.enclosing.pop();
        self.place_label(enclosing.end);
    }

    fn repeat(&mut self, repeated: &Loop<'a>) {
        let position = self.function.position;
        repeated.start.into_iter().for_each(|start| self.effect(start));
        self.function.open_loops += 1;
        self.breakable(|generator, labels| {
            let top = generator.label_here();
            if repeated.tests_last.is_none() {
                generator.function.begins_statement = true;
                generator.branch(repeated.test, false, labels.end);
            }
            generator.statement(&repeated.body);
            generator.place_label(labels.next_turn);
            if let Some(test) = repeated.tests_last {
                generator.begin(test);
                return generator.branch(repeated.test, true, top);
            }
            generator.resume(position);
            repeated.step.into_iter().for_each(|step| generator.effect(step));
            generator.jump(top);
        });
        self.function.open_loops -= 1;
    }

    /// Jumps out of the blocks within one of the enclosing statements.
    fn leave(&mut self, place: usize, to: Label) {
        for scope in (self.function.enclosing[place].scopes..self.function.scopes.len()).rev() {
            self.clear_locals(self.function.scopes[scope]);
        }
        self.jump(to);
    }

    fn return_from(&mut self, value: Option<Typed<'a>>) {
        match value {
            None => {}
            Some(value) if value.ty == Ty::VOID => self.effect(value),
            Some(value)
                if is_local(value)
                    && self.types.is_pointer(value.ty)
                    && let Operand::Local(slot) = self.operand(value) =>
            {
                self.emit_move(Operand::Spent(slot), Operand::Result(0), value.ty);
            }
            Some(value) => drop(self.compute(value, Target::Result(0))),
        }
        self.emit(Op::Ret, Operand::None, Operand::None, Operand::None);
    }
}
