//! Statements with arms: `case`, `pick`, `alt` and exception handlers.

use super::function::Label;
use super::operand::is_local;
use super::{Generator, Target, Typed};
use crate::tree::{AltArm, Communication, ExprKind, Guard, Handle, Key, LocalId, Pattern, Table};
use crate::types::Ty;
use cost_vm::code::{self, Case, CaseArms, ExceptionHandler, Op, Operand};

impl<'a> Generator<'a> {
    pub fn emit_case(&mut self, op: Op, value: Operand, arms: CaseArms, default: Label) {
        self.emit(op, value, Operand::Table(self.code.cases.len() as u32), Operand::None);
        self.code.cases.push(Case { arms, default: default.0 });
    }

    pub fn case(&mut self, value: Typed<'a>, table: &Table<'a>) {
        let position = self.function.position;
        self.breakable(|generator, jumps| {
            let labels: Vec<Label> = table.arms.iter().map(|_| generator.new_label()).collect();
            let (mut numbers, mut strings) = (Vec::new(), Vec::new());
            for &(low, high, arm) in table.ranges {
                match (low, high) {
                    (Key::Integer(low), Key::Integer(high)) => {
                        numbers.push((low, high, labels[arm].0))
                    }
                    (Key::String(low), Key::String(high)) => {
                        strings.push((low.into(), high.into(), labels[arm].0))
                    }
                    _ => unreachable!("both ends of a range have the operand's type"),
                }
            }
            let (op, arms) = match value.ty {
                Ty::STRING => (Op::Casec, CaseArms::Strings(strings)),
                Ty::BIG => (Op::Casel, CaseArms::Numbers(numbers)),
                _ => (Op::Case, CaseArms::Numbers(numbers)),
            };
            let mark = generator.mark();
            let value = generator.value_before(value, Default::default());
            let value = generator.operand(value);
            let default = table.default.map_or_else(|| generator.new_label(), |arm| labels[arm]);
            generator.emit_case(op, value, arms, default);
            let held = generator.pointer_temporaries(mark);
            generator.release_uncleared(mark);
            for (arm, label) in table.arms.iter().zip(labels) {
                generator.place_label(label);
                generator.clear_all(&held);
                generator.block(arm);
                generator.resume(position);
                generator.jump(jumps.end);
            }
            if table.default.is_none() {
                generator.place_label(default);
                generator.clear_all(&held);
            }
        });
    }

    pub fn pick(&mut self, variable: LocalId, source: Typed<'a>, shared: bool, table: &Table<'a>) {
        self.scoped(self.arena.alloc([variable]), |generator| {
            if shared && let Operand::Local(slot) = generator.operand(source) {
                generator.alias_local(variable, slot);
            } else {
                let (slot, _) = generator.allocate_local(variable);
                generator.compute(source, Target::Own(Operand::Local(slot)));
            }
            let pointer = generator.node(ExprKind::Local(variable), source.ty);
            generator.case(generator.node(ExprKind::Field(pointer, 0), Ty::INT), table);
        });
    }

    /// A local slot that holds a value while an `alt` waits.
    pub fn alt_slot(&mut self, value: Typed<'a>) -> u32 {
        if is_local(value)
            && let Operand::Local(slot) = self.operand(value)
        {
            slot
        } else {
            self.compute_new(value)
        }
    }

    /// Emits an `alt`, and gives the temporary that says which arm it took.
    pub fn emit_alt(&mut self, op: Op, arms: Vec<code::AltArm>) -> Operand {
        let taken = Operand::Local(self.temporary(Ty::INT));
        self.emit(op, Operand::None, Operand::Table(self.code.alts.len() as u32), taken);
        self.code.alts.push(arms);
        taken
    }

    pub fn alt(&mut self, arms: &[AltArm<'a>]) {
        let position = self.function.position;
        let guards = || arms.iter().flat_map(|arm| arm.guards);
        let outer = self.mark();
        // The values that guards will look at outlive the channels.
        let kept: Vec<Option<u32>> = guards()
            .map(|guard| needs_value(guard).then(|| self.temporary(guard.communication.ty)))
            .collect();
        // A value that was offered is still in its slots if another arm is taken.
        let unsent = guards().zip(&kept).filter(|(guard, _)| guard.communication.sent.is_some());
        let unsent: Vec<_> =
            unsent.filter_map(|(guard, &slot)| Some((slot?, guard.communication.ty))).collect();
        let mark = self.mark();
        let offers: Vec<_> =
            guards().zip(kept).map(|(guard, kept)| self.offer(guard.communication, kept)).collect();
        let values: Vec<u32> = offers.iter().map(|offer| offer.value).collect();
        let waits = arms.iter().all(|arm| !arm.is_default);
        let taken = self.emit_alt(if waits { Op::Alt } else { Op::Nbalt }, offers);
        self.clear_temporaries(mark);
        let labels: Vec<Label> = values.iter().map(|_| self.new_label()).collect();
        let none_ready = if waits { labels[labels.len() - 1] } else { self.new_label() };
        let table = (0..).zip(&labels).map(|(index, label)| (index, index, label.0)).collect();
        self.emit_case(Op::Case, taken, CaseArms::Numbers(table), none_ready);
        self.release_uncleared(mark);
        let mut entries = labels.into_iter().zip(values);
        self.breakable(|generator, jumps| {
            for arm in arms {
                generator.scoped(arm.body.locals, |generator| {
                    let body = generator.new_label();
                    for (guard, (label, value)) in arm.guards.iter().zip(&mut entries) {
                        generator.place_label(label);
                        generator.finish_guard(guard, value);
                        generator.jump(body);
                    }
                    generator.place_label(body);
                    if arm.is_default {
                        generator.place_label(none_ready);
                    }
                    generator.clear_all(&unsent);
                    generator.block_body(&arm.body);
                });
                generator.resume(position);
                generator.jump(jumps.end);
            }
        });
        self.release_uncleared(outer);
    }

    fn offer(&mut self, communication: Communication<'a>, kept: Option<u32>) -> code::AltArm {
        let Communication { direction, channel, sent, .. } = communication;
        let carried = match direction {
            code::Direction::ReceiveAny => self.types.element(self.types.element(channel.ty)),
            _ => self.types.element(channel.ty),
        };
        let (ty, channel) = (self.type_id(carried), self.alt_slot(channel));
        let value = match (sent, kept) {
            (Some(sent), Some(slot)) => {
                self.compute(sent, Target::Own(Operand::Local(slot)));
                slot
            }
            (Some(sent), None) => self.alt_slot(sent),
            (None, _) => kept.unwrap_or_else(|| self.temporary(communication.ty)),
        };
        code::AltArm { direction, channel, value, ty }
    }

    /// The rest of a guard, such as the `x =` of `x = <-c`. The value is in `slot`.
    fn finish_guard(&mut self, guard: &Guard<'a>, slot: u32) {
        if !needs_value(guard) {
            return;
        }
        let ty = guard.communication.ty;
        self.begin(guard.span);
        self.function.communicated = slot;
        self.effect(match guard.rest.kind {
            ExprKind::Assign(target, source) if matches!(source.kind, ExprKind::Communicated) => {
                self.node(ExprKind::Assign(target, self.node(ExprKind::SpilledOnce(slot), ty)), ty)
            }
            _ => guard.rest,
        });
        self.clear(slot, ty);
        self.function.spent.retain(|&spent| spent != slot);
        self.function.begins_statement = false;
    }

    pub fn handle(&mut self, handle: &Handle<'a>) {
        let (slot, _) = self.allocate_local(handle.caught);
        let (start, first_abandoned) = (self.here(), self.function.abandoned.len());
        self.function.open_handlers += 1;
        self.statement(&handle.body);
        self.function.open_handlers -= 1;
        let (covers, end) = (start..self.here(), self.new_label());
        let position = Some(self.position(handle.arms[0].end));
        self.resume(position);
        self.jump(end);
        let abandoned = self.abandoned_pointers(first_abandoned);
        let labels: Vec<Label> = handle.arms.iter().map(|_| self.new_label()).collect();
        let arms = handle
            .patterns
            .iter()
            .map(|&(pattern, arm)| (self.pattern(pattern), labels[arm].0))
            .collect();
        self.function.handlers.push(ExceptionHandler { covers, slot, arms });
        self.scoped(self.arena.alloc([handle.caught]), |generator| {
            generator.breakable(|generator, jumps| {
                for (arm, label) in handle.arms.iter().zip(labels) {
                    generator.place_label(label);
                    abandoned.iter().for_each(|&slot| {
                        generator.emit_move(Operand::Nil, Operand::Local(slot), Ty::NIL)
                    });
                    generator.block(arm);
                    generator.jump(jumps.end);
                }
            })
        });
        self.place_label(end);
    }

    /// The slots of a handler's block that may hold something when an exception cuts it short.
    fn abandoned_pointers(&mut self, first: usize) -> Vec<u32> {
        let mut values = self.function.abandoned.split_off(first);
        values.sort_unstable_by_key(|&(slot, _)| slot);
        values.dedup();
        let mut slots = Vec::new();
        for &(slot, ty) in &values {
            let kinds = (slot..).zip(self.types.layout(ty));
            slots.extend(
                kinds.filter(|&(_, &kind)| kind == code::Kind::Pointer).map(|(slot, _)| slot),
            );
        }
        slots.sort_unstable();
        slots.dedup();
        if self.function.open_handlers > 0 {
            self.function.abandoned.extend(slots.iter().map(|&slot| (slot, Ty::NIL)));
        }
        slots
    }

    fn pattern(&mut self, pattern: Pattern) -> code::Pattern {
        match pattern {
            Pattern::Declared(name, record) => {
                code::Pattern::Declared(name.into(), self.type_id(record))
            }
            Pattern::Exact(text) => code::Pattern::Exact(text.into()),
            Pattern::Prefix(text) => code::Pattern::Prefix(text.into()),
            Pattern::Any => code::Pattern::Any,
        }
    }
}

fn needs_value(guard: &Guard) -> bool {
    !matches!(guard.rest.kind, ExprKind::Communicated)
}
