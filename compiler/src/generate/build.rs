//! Values that take several instructions to make: aggregates, records, lists, slices and filled arrays.

use super::operand::{is_direct, is_local, offset};
use super::value::TypedOps;
use super::{Generator, Target, Typed};
use crate::syntax::ast::Binary;
use crate::tree::{Effects, ExprKind, Initialiser};
use crate::types::Ty;
use cost_vm::code::{AltArm, Direction, Op, Operand};

const CONSES: TypedOps =
    [Op::Consb, Op::Consw, Op::Consl, Op::Consf, Op::Consp, Op::Consm, Op::Consmp];

impl<'a> Generator<'a> {
    /// Builds a value in its target if no one could see it half made, and else in a temporary.
    pub fn build(&mut self, value: Typed<'a>, target: Target<'a>) -> Operand {
        let needs_local = !matches!(
            value.kind,
            ExprKind::Aggregate(_)
                | ExprKind::Cons(..)
                | ExprKind::Slice(..)
                | ExprKind::Scaled(..)
        );
        let is_unseen = |place| {
            is_local(place)
                && !value.may_share_local(place)
                && !value.has_side_effects()
                && self.function.open_handlers == 0
        };
        let site = match target {
            Target::New => Operand::Local(self.temporary(value.ty)),
            Target::Own(site @ Operand::Local(_)) => site,
            Target::Own(site) if !needs_local => site,
            Target::Place(place) if is_unseen(place) => self.operand(place),
            _ => return self.via_temporary(value, target),
        };
        let mark = self.mark();
        match (value.kind, site) {
            (ExprKind::Aggregate(parts), _) => self.fill(parts, site, false),
            (ExprKind::Cons(heads, tail), _) => self.list(heads, tail, site),
            (ExprKind::Slice(sequence, low, high), _) => self.slice(sequence, low, high, site),
            (ExprKind::Scaled(op, left, right, ratio), _) => {
                self.compute(left, Target::Own(site));
                let (right, ratio) = (self.operand(right), self.real(ratio));
                self.emit(op, right, ratio, site);
            }
            (ExprKind::New(contents), Operand::Local(slot)) => self.record(contents, slot),
            (ExprKind::CopyVariant(pointer, variants), Operand::Local(slot)) => {
                self.copy_variant(pointer, variants, slot)
            }
            (ExprKind::NewArray(length, elements), Operand::Local(slot)) => {
                self.array(value.ty, length, elements, slot)
            }
            (ExprKind::ReceiveAny(channels), Operand::Local(slot)) => {
                self.receive_any(channels, slot)
            }
            _ => unreachable!("nothing else is built"),
        }
        self.release(mark);
        site
    }

    pub fn real(&mut self, value: f64) -> Operand {
        self.constant(self.node(ExprKind::Real(value), Ty::REAL))
    }

    fn fill(&mut self, parts: &[Typed<'a>], site: Operand, is_zeroed: bool) {
        let mut slot = 0;
        for &part in parts {
            if !(is_zeroed && part.is_zero()) {
                self.compute(part, Target::Own(offset(site, slot)));
            }
            slot += self.types.size(part.ty);
        }
    }

    /// Writes the parts of a tuple straight into the result. A call that raises must leave its
    /// result untouched, so any part after the first that could raise is spilled beforehand.
    pub fn result_parts(&mut self, parts: &[Typed<'a>], first: u32) -> Operand {
        let mark = self.mark();
        let held = parts[1.min(parts.len())..].iter().filter(|part| part.may_raise());
        let early = held.fold(Effects::default(), |all, part| all | part.effects);
        let waits =
            |place: usize, part: Typed| (place == 0 || !part.may_raise()) && part.can_follow(early);
        let is_alone = parts.iter().skip(1).all(|part| !part.may_raise());
        let ready: Vec<Typed> = (parts.iter().enumerate())
            .map(|(place, &part)| {
                if is_alone || (waits(place, part) && !parts[0].has_side_effects()) {
                    part
                } else {
                    self.spill_once(part)
                }
            })
            .collect();
        let mut slot = first;
        for part in ready {
            self.compute(part, Target::Result(slot));
            slot += self.types.size(part.ty);
        }
        self.release_uncleared(mark);
        Operand::Result(first)
    }

    fn record(&mut self, contents: Typed<'a>, slot: u32) {
        let ty = self.type_operand(contents.ty);
        self.emit(Op::New, Operand::None, ty, Operand::Local(slot));
        let fields = Operand::Field { base: slot as u16, slot: 0 };
        match contents.kind {
            ExprKind::Aggregate(parts) => self.fill(parts, fields, true),
            _ => drop(self.compute(contents, Target::Own(fields))),
        }
    }

    /// The size of the copy depends on the tag.
    fn copy_variant(&mut self, pointer: Typed<'a>, variants: &[Ty], slot: u32) {
        let pointer = self.spill(pointer);
        let Some((adt, _)) = self.types.adt_of(variants[0]) else { return };
        let labels: Vec<_> = variants.iter().map(|_| self.new_label()).collect();
        let groups = self.types[adt].groups.iter().zip(&labels);
        let arms = groups
            .map(|(group, label)| (group.first_tag.into(), group.last_tag.into(), label.0))
            .collect();
        let tag = self.operand(self.node(ExprKind::Field(pointer, 0), Ty::INT));
        self.emit_case(Op::Case, tag, cost_vm::code::CaseArms::Numbers(arms), labels[0]);
        let end = self.new_label();
        for (&variant, label) in variants.iter().zip(labels) {
            self.place_label(label);
            self.record(self.node(ExprKind::Field(pointer, 0), variant), slot);
            self.jump(end);
        }
        self.place_label(end);
    }

    /// A list is made from its end, though its elements are evaluated from its start.
    fn list(&mut self, heads: &[Typed<'a>], tail: Typed<'a>, site: Operand) {
        let later = heads[1..].iter().fold(tail.effects, |all, head| all | head.effects);
        let is_last = |place: usize| {
            place + 1 == heads.len()
                && !tail.has_side_effects()
                && tail.can_follow(heads[place].effects)
        };
        let waits =
            |place: usize, head: Typed| is_direct(head) || head.can_follow(later) || is_last(place);
        let ready: Vec<Typed> = heads
            .iter()
            .enumerate()
            .map(|(place, &head)| if waits(place, head) { head } else { self.spill(head) })
            .collect();
        self.compute(tail, Target::Own(site));
        for &head in ready.iter().rev() {
            self.cons(head, |_| site);
        }
    }

    /// Puts an element in front of the list that `list` finds.
    pub fn cons(&mut self, head: Typed<'a>, list: impl FnOnce(&mut Self) -> Operand) {
        let mark = self.mark();
        let (op, block) = self.op_for_type(CONSES, head.ty);
        let (head, list) = (self.operand(head), list(self));
        self.emit(op, head, block, list);
        self.release(mark);
    }

    fn slice(
        &mut self,
        sequence: Typed<'a>,
        low: Typed<'a>,
        high: Option<Typed<'a>>,
        site: Operand,
    ) {
        let bounds = high.map_or(low.effects, |high| low.effects | high.effects);
        if is_direct(sequence) && !sequence.can_follow(bounds) {
            // A bound changes the variable, which is read last.
            let high = high.map(|high| self.operand_before(high, low.effects));
            let low = self.spill(low);
            return self.slice(sequence, low, high, site);
        }
        self.compute(sequence, Target::Own(site));
        self.slice_in_place(sequence.ty, low, high, |_| site);
    }

    /// Slices in place the array or string that `sequence` finds.
    pub fn slice_in_place(
        &mut self,
        ty: Ty,
        low: Typed<'a>,
        high: Option<Typed<'a>>,
        sequence: impl FnOnce(&mut Self) -> Operand,
    ) {
        let (slice, length) =
            if ty == Ty::STRING { (Op::Slicec, Op::Lenc) } else { (Op::Slicea, Op::Lena) };
        let (low, high) = match high {
            Some(high) => self.operands(low, high),
            None => (self.operand(low), Operand::None),
        };
        let sequence = sequence(self);
        let high = if high == Operand::None {
            let end = Operand::Local(self.temporary(Ty::INT));
            self.emit(length, sequence, Operand::None, end);
            end
        } else {
            high
        };
        self.emit(slice, low, high, sequence);
    }

    fn array(&mut self, ty: Ty, length: Typed<'a>, initialisers: &[Initialiser<'a>], slot: u32) {
        self.compute(
            self.node(ExprKind::NewArray(length, &[]), ty),
            Target::Own(Operand::Local(slot)),
        );
        let array = self.node(ExprKind::Spilled(slot), ty);
        let mut is_zeroed = true;
        for &Initialiser { indices, value } in initialisers {
            let is_within = indices.is_none() || length.is_constant();
            let mark = self.mark();
            match indices {
                _ if self.is_full() || (is_zeroed && is_within && value.is_zero()) => {}
                Some((first, last)) if first == last => {
                    self.store_element(array, self.integer(first), value)
                }
                Some((first, last)) => self.fill_range(array, first, last, value),
                None => {
                    self.fill_all(array, value);
                    is_zeroed = false;
                }
            }
            self.release(mark);
        }
    }

    fn integer(&self, value: i32) -> Typed<'a> {
        self.node(ExprKind::Integer(value.into()), Ty::INT)
    }

    fn store_element(&mut self, array: Typed<'a>, index: Typed<'a>, value: Typed<'a>) {
        self.compute(
            value,
            Target::Place(self.node(ExprKind::Element(array, index), self.types.element(array.ty))),
        );
    }

    fn fill_range(&mut self, array: Typed<'a>, first: i32, last: i32, value: Typed<'a>) {
        let counter = self.compute_new(self.integer(first));
        let (index, top) = (self.node(ExprKind::Spilled(counter), Ty::INT), self.label_here());
        self.store_element(array, index, value);
        self.emit(
            Op::Addw,
            Operand::Local(counter),
            Operand::Immediate(1),
            Operand::Local(counter),
        );
        self.branch(
            self.node(ExprKind::Compare(Binary::LessOrEqual, index, self.integer(last)), Ty::INT),
            true,
            top,
        );
    }

    /// From the last element to the first, as in Inferno.
    fn fill_all(&mut self, array: Typed<'a>, value: Typed<'a>) {
        let counter = self.compute_new(self.node(ExprKind::Unary(Op::Lena, array), Ty::INT));
        let (index, end) = (self.node(ExprKind::Spilled(counter), Ty::INT), self.new_label());
        self.branch(index, false, end);
        let top = self.label_here();
        self.emit(
            Op::Subw,
            Operand::Local(counter),
            Operand::Immediate(1),
            Operand::Local(counter),
        );
        self.store_element(array, index, value);
        self.branch(index, true, top);
        self.place_label(end);
    }

    fn receive_any(&mut self, channels: Typed<'a>, value: u32) {
        let ty = self.type_id(self.types.element(self.types.element(channels.ty)));
        let channel = self.alt_slot(channels);
        self.emit_alt(
            Op::Alt,
            vec![AltArm { direction: Direction::ReceiveAny, channel, value, ty }],
        );
    }
}
