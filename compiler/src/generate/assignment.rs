//! Expressions with effects: assignments, updates and sends.

use super::operand::{is_direct, is_local, is_read_late, is_variable};
use super::{Generator, Target, Typed};
use crate::tree::{Effects, ExprKind};
use crate::types::Ty;
use cost_vm::code::{Op, Operand};

/// Whether two expressions are written alike and have no effects.
fn same(a: Typed, b: Typed) -> bool {
    use ExprKind::*;
    match (a.kind, b.kind) {
        (Local(a), Local(b)) => a == b,
        (Global(a), Global(b)) => a == b,
        (Integer(a), Integer(b)) => a == b,
        (Part(a, a_slot), Part(b, b_slot)) | (Field(a, a_slot), Field(b, b_slot)) => {
            a_slot == b_slot && same(a, b)
        }
        (Element(a, a_index), Element(b, b_index)) => same(a, b) && same(a_index, b_index),
        (Head(a), Head(b)) => same(a, b),
        (Unary(a_op, a), Unary(b_op, b)) => a_op == b_op && same(a, b),
        (Binary(a_op, a, a_right), Binary(b_op, b, b_right)) => {
            a_op == b_op && same(a, b) && same(a_right, b_right)
        }
        _ => false,
    }
}

/// The pieces `a, b, ...`, if `joined` is the string `start + a + b + ...`.
fn appended_pieces<'a>(start: Typed, mut joined: Typed<'a>) -> Option<Vec<Typed<'a>>> {
    let mut pieces = Vec::new();
    while let ExprKind::Binary(Op::Addc, left, right) = joined.kind {
        pieces.push(right);
        joined = left;
    }
    pieces.reverse();
    (!pieces.is_empty() && same(start, joined)).then_some(pieces)
}

impl<'a> Generator<'a> {
    /// Evaluates an expression whose value is not wanted.
    pub fn effect(&mut self, value: Typed<'a>) {
        let mark = self.mark();
        match value.kind {
            ExprKind::Assign(target, source) => match self.split_post_increment(target, source) {
                Some(steps) => steps.into_iter().for_each(|step| self.effect(step)),
                None => self.store(target, source),
            },
            ExprKind::Update { op, target, by, .. } => self.update(op, target, by),
            ExprKind::Send(channel, sent) => self.send(channel, sent),
            ExprKind::Declare(id) => {
                if let (slot, false) = self.allocate_local(id) {
                    self.compute(
                        self.node(ExprKind::Zero, value.ty),
                        Target::Own(Operand::Local(slot)),
                    );
                }
                self.make_visible(id);
            }
            ExprKind::Call(call) if value.ty == Ty::VOID => self.call(call, [Op::Call, Op::Mcall]),
            ExprKind::Unsound => self.raise_unsound(),
            ExprKind::Aggregate(parts) => parts.iter().for_each(|part| self.effect(part)),
            _ if value.is_constant() || is_variable(value) => {}
            _ => drop(self.operand(value)),
        }
        self.release(mark);
    }

    /// Carries out an assignment, update or send, and gives an expression that reads its value.
    pub fn effect_with_value(&mut self, value: Typed<'a>) -> Typed<'a> {
        match value.kind {
            ExprKind::Assign(target, _) | ExprKind::Update { target, gives_old: false, .. }
                if matches!(target.whole().kind, ExprKind::Local(_)) =>
            {
                self.effect(value);
                target
            }
            // Its value is the whole array, so `a = (array[n] of T)[0:] = a` makes `a` longer.
            ExprKind::Assign(target, source)
                if let ExprKind::Slice(array, low, None) = target.kind =>
            {
                let array = self.spill(array);
                let target = self.node(ExprKind::Slice(array, low, None), target.ty);
                self.effect(self.node(ExprKind::Assign(target, source), value.ty));
                array
            }
            ExprKind::Assign(target, source) => {
                let target = if let ExprKind::Aggregate(_) = target.kind {
                    target
                } else {
                    self.resolve_place(target, source.effects)
                };
                let source = self.spill(source);
                self.effect(self.node(ExprKind::Assign(target, source), value.ty));
                source
            }
            ExprKind::Update { op, target, by, gives_old } => {
                let place = self.resolve_place(target, by.effects);
                let by = self.value_before(by, Effects::default());
                let result =
                    self.spill(if gives_old { place } else { self.combined(op, place, by) });
                let step = match gives_old {
                    true => ExprKind::Update { op, target: place, by, gives_old },
                    false => ExprKind::Assign(place, result),
                };
                self.effect(self.node(step, value.ty));
                result
            }
            ExprKind::Send(channel, sent) => {
                let channel = self.operand_before(channel, sent.effects);
                let sent = self.spill(sent);
                self.effect(self.node(ExprKind::Send(channel, sent), value.ty));
                sent
            }
            _ => value,
        }
    }

    /// `a[i++] = x` as `a[i] = x; i++`, and likewise `x = a[i++]`, where the result is the same.
    fn split_post_increment(
        &mut self,
        target: Typed<'a>,
        source: Typed<'a>,
    ) -> Option<[Typed<'a>; 2]> {
        let split = |indexed: Typed<'a>, other: Typed<'a>| {
            let (ExprKind::Element(sequence, step) | ExprKind::Character(sequence, step)) =
                indexed.kind
            else {
                return None;
            };
            let ExprKind::Update { target: counter, by, gives_old: true, .. } = step.kind else {
                return None;
            };
            let is_unseen = !other.may_share_local(counter) && !sequence.may_share_local(counter);
            (matches!(counter.kind, ExprKind::Local(_)) && by.is_constant() && is_unseen).then(
                || {
                    let make = if let ExprKind::Element(..) = indexed.kind {
                        ExprKind::Element
                    } else {
                        ExprKind::Character
                    };
                    (self.node(make(sequence, counter), indexed.ty), step)
                },
            )
        };
        let (target, source, step) = match self.function.open_handlers {
            0 if let Some((target, step)) = split(target, source) => (target, source, step),
            0 if let Some((source, step)) = split(source, target) => (target, source, step),
            _ => return None,
        };
        Some([self.node(ExprKind::Assign(target, source), source.ty), step])
    }

    /// Evaluates the pointers and subscripts of a place, so that the `later` effects cannot move
    /// it. In `a[i] = i = 0`, the old `i` is spilled.
    fn resolve_place(&mut self, place: Typed<'a>, later: Effects) -> Typed<'a> {
        use ExprKind::*;
        let kind = match place.kind {
            Local(_) | Declare(_) | Global(_) | Spilled(_) | Discard => return place,
            Field(..) | Element(..) if place.keeps_borrows() && place.can_follow(later) => {
                return place;
            }
            Part(whole, slot) => Part(self.resolve_place(whole, later), slot),
            Field(pointer, slot) => Field(self.value_before(pointer, later), slot),
            Element(array, index) => Element(
                self.resolve_array(array, index.effects | later),
                self.value_before(index, later),
            ),
            Slice(array, low, None) => Slice(
                self.resolve_array(array, low.effects | later),
                self.value_before(low, later),
                None,
            ),
            Character(string, index) => Character(
                self.resolve_place(string, index.effects | later),
                self.value_before(index, later),
            ),
            // Part of a value that is stored nowhere: the change is made to a copy.
            _ => Spilled(self.compute_new(place)),
        };
        self.node(kind, place.ty)
    }

    /// An array is read from its place at the last moment, so it need not be counted.
    fn resolve_array(&mut self, array: Typed<'a>, later: Effects) -> Typed<'a> {
        match array.kind {
            ExprKind::Field(..) | ExprKind::Element(..) => self.resolve_place(array, later),
            _ => self.operand_before(array, later),
        }
    }

    fn store(&mut self, target: Typed<'a>, source: Typed<'a>) {
        let mark = self.mark();
        match target.kind {
            ExprKind::Discard => return self.effect(source),
            ExprKind::Aggregate(targets) => return self.store_parts(targets, source),
            ExprKind::Declare(id) => {
                let (slot, _) = self.allocate_local(id);
                self.compute(source, Target::Own(Operand::Local(slot)));
                return self.make_visible(id);
            }
            _ => {}
        }
        let place = self.resolve_place(target, source.effects);
        match place.kind {
            ExprKind::Slice(array, low, _) => self.store_within(Op::Slicela, array, low, source),
            ExprKind::Character(string, index) => {
                self.store_within(Op::Insc, string, index, source)
            }
            _ if self.mark() == mark && self.change_in_place(place, source) => {}
            _ => match appended_pieces(target, source) {
                Some(pieces) => self.append(place, target, pieces),
                None => drop(self.compute(source, Target::Place(place))),
            },
        }
    }

    fn store_within(&mut self, op: Op, sequence: Typed<'a>, index: Typed<'a>, source: Typed<'a>) {
        let (source, index, sequence) =
            (self.operand(source), self.operand(index), self.operand(sequence));
        self.emit(op, source, index, sequence);
    }

    /// Handles `l = x :: l`, `s = s[i:j]` and `x = x + y`, and says whether it was one of those.
    fn change_in_place(&mut self, place: Typed<'a>, source: Typed<'a>) -> bool {
        match source.kind {
            ExprKind::Cons(&[head], tail) if same(place, tail) => {
                self.cons(head, |it| it.operand(place))
            }
            ExprKind::Slice(whole, low, high)
                if same(place, whole) && (is_variable(place) || !source.has_side_effects()) =>
            {
                self.slice_in_place(place.ty, low, high, |it| it.operand(place));
            }
            ExprKind::Binary(op, left, right)
                if same(place, left)
                    && place.ty == left.ty
                    && (is_direct(place) || !source.has_side_effects()) =>
            {
                self.update(op, place, right)
            }
            _ => return false,
        }
        true
    }

    /// `s = s + a + b` as `s += a + b`, so that the string can grow in place. `place` is `s`,
    /// resolved.
    fn append(&mut self, place: Typed<'a>, s: Typed<'a>, mut pieces: Vec<Typed<'a>>) {
        if pieces.iter().all(|piece| s.can_follow(piece.effects)) {
            return self.update(Op::Addc, place, self.joined(&pieces));
        }
        // A piece could change `s`, so its old value is set aside and then put back.
        if is_read_late(s) {
            pieces[0] = self.spill(pieces[0]);
        }
        let old = self.spill_once(s);
        let rest = self.spill(self.joined(&pieces));
        self.compute(old, Target::Place(place));
        self.update(Op::Addc, place, rest);
    }

    fn joined(&self, pieces: &[Typed<'a>]) -> Typed<'a> {
        let join = |left, &right| self.node(ExprKind::Binary(Op::Addc, left, right), Ty::STRING);
        pieces[1..].iter().fold(pieces[0], join)
    }

    fn store_parts(&mut self, targets: &[Typed<'a>], source: Typed<'a>) {
        let parts = self.types.parts(source.ty);
        let only_declares = targets
            .iter()
            .all(|target| matches!(target.kind, ExprKind::Declare(_) | ExprKind::Discard));
        let writing = targets.iter().fold(Effects::default(), |all, target| {
            all | Effects::of_writing(target) | target.effects
        });
        let values: Vec<Typed> = match source.kind {
            ExprKind::Aggregate(values) if !self.types.is_pick(source.ty) && only_declares => {
                values.to_vec()
            }
            ExprKind::Aggregate(values) if !self.types.is_pick(source.ty) => {
                self.before_any_store(targets, values, source)
            }
            _ if is_direct(source) && !source.is_constant() && source.can_follow(writing) => parts
                .iter()
                .map(|part| self.node(ExprKind::Part(source, part.slot), part.ty))
                .collect(),
            _ if self.declare_together(targets, source) => return,
            _ => {
                let slot = self.compute_new(source);
                parts
                    .iter()
                    .map(|part| self.node(ExprKind::SpilledOnce(slot + part.slot), part.ty))
                    .collect()
            }
        };
        for (&target, value) in targets.iter().zip(values) {
            self.effect(self.node(ExprKind::Assign(target, value), value.ty));
        }
    }

    /// Holds those values of `(a, b) = (c, d)` that an earlier store could change.
    fn before_any_store(
        &mut self,
        targets: &[Typed<'a>],
        values: &[Typed<'a>],
        source: Typed<'a>,
    ) -> Vec<Typed<'a>> {
        let mut earlier = Effects::default();
        let ready = targets.iter().zip(values).map(|(target, &value)| {
            earlier = earlier | target.effects;
            let waits = !source.has_side_effects() && value.can_follow(earlier);
            earlier = earlier | Effects::of_writing(target);
            if waits { value } else { self.spill_once(value) }
        });
        ready.collect()
    }

    /// Lays the new locals of `(a, b) := value` side by side, so that the value goes straight to them.
    fn declare_together(&mut self, targets: &[Typed<'a>], source: Typed<'a>) -> bool {
        let declared =
            |target: &Typed| if let ExprKind::Declare(id) = target.kind { Some(id) } else { None };
        let Some(locals) = targets.iter().map(declared).collect::<Option<Vec<_>>>() else {
            return false;
        };
        if self.types.is_pick(source.ty) {
            return false;
        }
        let slot = self.function.frame.allocate(self.types.layout(source.ty));
        locals
            .iter()
            .zip(self.types.parts(source.ty))
            .for_each(|(&id, part)| self.place_local(id, slot + part.slot));
        self.compute(source, Target::Own(Operand::Local(slot)));
        locals.into_iter().for_each(|id| self.make_visible(id));
        true
    }

    /// The ratio of scales in a product or quotient of one fixed-point type.
    fn own_ratio(&self, op: Op, ty: Ty) -> Option<f64> {
        matches!(op, Op::Mulx | Op::Divx)
            .then(|| self.types.scale(ty).powi(if op == Op::Mulx { 1 } else { -1 }))
    }

    fn combined(&self, op: Op, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let scaled =
            self.own_ratio(op, left.ty).map(|ratio| ExprKind::Scaled(op, left, right, ratio));
        self.node(scaled.unwrap_or(ExprKind::Binary(op, left, right)), left.ty)
    }

    fn update(&mut self, op: Op, target: Typed<'a>, by: Typed<'a>) {
        let place = self.resolve_place(target, by.effects);
        if let ExprKind::Character(..) = place.kind {
            let by = self.value_before(by, Effects::default());
            return self.store(place, self.combined(op, place, by));
        }
        let (by, output) = (self.operand(by), self.operand(place));
        match self.own_ratio(op, place.ty).map(|ratio| self.real(ratio)) {
            Some(ratio) => self.emit(op, by, ratio, output),
            None => self.emit(op, output, by, output),
        }
    }

    /// A send may wait, so its value must be where nothing can change or free it.
    fn send(&mut self, channel: Typed<'a>, sent: Typed<'a>) {
        let channel = self.operand_before(channel, sent.effects);
        let sent = if is_local(sent) { sent } else { self.spill(sent) };
        let (sent, ty) = (self.operand(sent), self.type_operand(self.types.element(channel.ty)));
        let channel = self.operand(channel);
        self.emit(Op::Send, sent, ty, channel);
    }
}
