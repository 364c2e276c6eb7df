//! Expressions that make things: tuples, adts, references, lists, arrays and channels.

use super::arms::Ranges;
use super::member::Denoted;
use super::operator::Operand;
use super::scope::Exception;
use super::{Checker, Typed};
use crate::error::{Error, count};
use crate::source::Span;
use crate::syntax::ast::{self, Qualifier};
use crate::tree::{ExprKind, Initialiser, Key};
use crate::types::{Ty, Type};

impl<'a> Checker<'a> {
    pub fn tuple(&mut self, written: &[&'a ast::Expr<'a>]) -> Typed<'a> {
        let parts: Vec<Typed> = written.iter().map(|part| self.stored_value(part)).collect();
        let ty = self.types.tuple(&parts.iter().map(|part| part.ty).collect::<Vec<_>>());
        self.node(ExprKind::Aggregate(self.slice(&parts)), ty)
    }

    /// `Type(arguments)`: an adt, a `ref` to a new one, or a cast.
    pub fn construct(&mut self, ty: Ty, arguments: &[&'a ast::Expr<'a>], span: Span) -> Typed<'a> {
        let adt = self.types.referent(ty);
        let value = match (self.types[adt], arguments) {
            (Type::Adt(..), _) if self.types.is_pick(adt) => return self.needs_tag(adt, span),
            (Type::Adt(..), [only]) if ty == adt || self.types.parts(adt).len() != 1 => {
                return self.adt_or_cast(ty, only, span);
            }
            (Type::Adt(..), _) => self.adt_value(adt, None, arguments, span),
            (Type::Variant(parent, group), _)
                if ty == adt
                    && let Some((id, _)) = self.types.adt_of(adt) =>
            {
                self.adt_value(
                    parent,
                    Some(self.types[id].groups[group as usize].first_tag),
                    arguments,
                    span,
                )
            }
            (_, [only]) => return self.cast(only, ty),
            _ => return self.misused(span, ty, "a cast takes exactly one value"),
        };
        if ty == adt || value.ty == Ty::ERROR { value } else { self.node(ExprKind::New(value), ty) }
    }

    /// `Adt(x)` is an adt of one field, or else a cast of a tuple.
    fn adt_or_cast(&mut self, ty: Ty, written: &'a ast::Expr<'a>, span: Span) -> Typed<'a> {
        let value = self.stored_value(written);
        let fields = self.types.parts(ty);
        let is_field = matches!(fields, [only] if self.types.accepts(only.ty, value.ty));
        if !is_field && self.types.accepts(ty, value.ty) {
            return self.convert(value, ty, written.span);
        }
        self.fill(self.types.referent(ty), None, &[(value, written.span)], span)
    }

    fn needs_tag(&mut self, adt: Ty, span: Span) -> Typed<'a> {
        let error =
            Error::new(span, format!("a value of the pick adt {} needs a tag", self.show(adt)));
        self.fail(error.help("write `ref Adt.Tag(...)`"))
    }

    pub fn operands(&mut self, written: &[&'a ast::Expr<'a>]) -> Vec<Operand<'a>> {
        written.iter().map(|one| (self.value(one), one.span)).collect()
    }

    pub fn adt_value(
        &mut self,
        adt: Ty,
        tag: Option<u32>,
        arguments: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Typed<'a> {
        let values = self.operands(arguments);
        self.fill(adt, tag, &values, span)
    }

    /// An adt or a variant with a value for each field.
    fn fill(&mut self, adt: Ty, tag: Option<u32>, values: &[Operand<'a>], span: Span) -> Typed<'a> {
        let mut ty = tag.map_or(adt, |tag| self.variant(adt, tag));
        let fields = self.types.parts(ty);
        if ty == Ty::ERROR {
            return self.invalid;
        } else if fields.len() != values.len() {
            let message = format!(
                "{} has {}, but {} given",
                self.show(ty),
                count(fields.len(), "field"),
                given(values.len())
            );
            let names: Vec<String> =
                fields.iter().map(|field| format!("`{}`", self.text(field.name))).collect();
            let error = Error::new(span, message);
            return self.fail(if names.is_empty() {
                error
            } else {
                error.help(format!("give values for {}", names.join(", ")))
            });
        }
        if let Some((id, [])) = self.types.adt_of(ty)
            && let generics @ [_, ..] = self.types[id].generics
        {
            let patterns: Vec<Ty> = fields.iter().map(|field| field.ty).collect();
            let inferred = self.infer(generics, &[], &patterns, values);
            ty = self.apply(ty, &inferred);
        }
        let mut parts = Vec::from_iter(tag.map(|tag| self.integer(tag.into())));
        for (field, &(value, span)) in self.types.parts(ty).iter().zip(values) {
            parts.push(self.convert(value, field.ty, span));
        }
        if parts.iter().any(|part| part.ty == Ty::ERROR) {
            return self.invalid;
        }
        self.node(ExprKind::Aggregate(self.slice(&parts)), ty)
    }

    /// The record that `raise` throws for a declared exception.
    pub fn exception_record(
        &mut self,
        exception: Exception<'a>,
        arguments: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Typed<'a> {
        if arguments.len() != exception.values.len() {
            let wanted = count(exception.values.len(), "value");
            return self.fail(Error::new(
                span,
                format!("this exception has {wanted}, but {} given", given(arguments.len())),
            ));
        }
        let mut parts = vec![self.node(ExprKind::String(exception.name), Ty::STRING)];
        parts.extend(
            arguments
                .iter()
                .zip(exception.values)
                .map(|(argument, &ty)| self.value_of_type(argument, ty)),
        );
        self.node(
            ExprKind::New(self.node(ExprKind::Aggregate(self.slice(&parts)), exception.record)),
            Ty::EXCEPTION,
        )
    }

    /// `ref operand`
    pub fn reference(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let blank = |checker: &mut Self, ty: Ty, given: &[Typed<'a>]| {
            let ty = checker.complete(ty, written.span);
            checker.node(ExprKind::Aggregate(checker.slice(given)), ty)
        };
        let value = match self.denoted(written) {
            Denoted::Type(ty, _) if self.types.is_pick(ty) => {
                return self.needs_tag(ty, written.span);
            }
            Denoted::Type(ty, _) if self.types.is_aggregate(ty) => blank(self, ty, &[]),
            Denoted::Tag(adt, tag) => {
                let (variant, tag) = (self.variant(adt, tag), self.integer(tag.into()));
                blank(self, variant, &[tag])
            }
            other => self.as_value(other, written.span),
        };
        if !self.types.is_aggregate(value.ty) {
            return self.misused(written.span, value.ty, "`ref` needs an adt or a tuple");
        }
        let kind = match (self.types[value.ty], value.kind) {
            (Type::Adt(id, _), ExprKind::Field(pointer, 0)) if self.types.is_pick(value.ty) => {
                let groups = 0..self.types[id].groups.len() as u32;
                let variants: Vec<Ty> =
                    groups.map(|group| self.types.intern(Type::Variant(value.ty, group))).collect();
                ExprKind::CopyVariant(pointer, self.slice(&variants))
            }
            _ if self.types.is_pick(value.ty)
                && !matches!(self.types[value.ty], Type::Variant(..)) =>
            {
                return self.needs_tag(value.ty, written.span);
            }
            _ => ExprKind::New(value),
        };
        let ty = self.types.intern(Type::Ref(value.ty));
        self.node(kind, ty)
    }

    /// A type that suits both the elements so far and one more.
    fn widen(&mut self, element: Ty, (value, span): Operand<'a>) -> Ty {
        if value.ty == Ty::ERROR {
            return Ty::ERROR;
        }
        self.types.join(element, value.ty).unwrap_or_else(|| self.convert(value, element, span).ty)
    }

    pub fn cons(&mut self, head: &'a ast::Expr<'a>, tail: &'a ast::Expr<'a>) -> Typed<'a> {
        let (first, rest) = (self.stored_value(head), self.value(tail));
        let element = match self.types[rest.ty] {
            Type::Nil => first.ty,
            Type::List(element) => self.widen(element, (first, head.span)),
            _ => return self.misused(tail.span, rest.ty, "`::` needs a list on its right"),
        };
        let ty = self.types.intern(Type::List(element));
        self.node(ExprKind::Cons(self.slice(&[first]), rest), ty)
    }

    pub fn list(&mut self, written: &[&'a ast::Expr<'a>]) -> Typed<'a> {
        let (values, element) = self.elements(written.iter().copied());
        let ty = self.types.intern(Type::List(element));
        self.node(ExprKind::Cons(self.slice(&values), self.node(ExprKind::Zero, ty)), ty)
    }

    /// At least one value, and a type that suits them all.
    fn elements(
        &mut self,
        written: impl Iterator<Item = &'a ast::Expr<'a>>,
    ) -> (Vec<Typed<'a>>, Ty) {
        let mut element = None;
        let values = written.map(|one| {
            let value = self.stored_value(one);
            element = Some(element.map_or(value.ty, |ty| self.widen(ty, (value, one.span))));
            value
        });
        (values.collect(), element.unwrap_or(Ty::ERROR))
    }

    pub fn new_array(
        &mut self,
        length: &'a ast::Expr<'a>,
        element: &'a ast::Type<'a>,
    ) -> Typed<'a> {
        let (length, element) = (self.value_of_type(length, Ty::INT), self.data_type(element));
        let ty = self.types.intern(Type::Array(element));
        if length.ty == Ty::ERROR { length } else { self.node(ExprKind::NewArray(length, &[]), ty) }
    }

    pub fn initialised_array(
        &mut self,
        length: Option<&'a ast::Expr<'a>>,
        written: &[ast::Element<'a>],
    ) -> Typed<'a> {
        let length = length.map(|length| self.value_of_type(length, Ty::INT));
        let limit = if let Some(ExprKind::Integer(length)) = length.map(|length| length.kind) {
            length
        } else {
            i32::MAX.into()
        };
        let (values, element) = self.elements(written.iter().map(|element| element.value));
        let element = self.inferred(element, written[0].value.span);
        let mut ranges = Ranges::default();
        let mut next = 0;
        for (place, entry) in written.iter().enumerate() {
            let first = ranges.all.len();
            if entry.indices.is_empty() {
                ranges.add(Key::Integer(next), Key::Integer(next), place, entry.value.span);
            }
            entry
                .indices
                .iter()
                .for_each(|index: &Qualifier| self.qualifier(&mut ranges, index, Ty::INT, place));
            for range in &ranges.all[first..] {
                let (Key::Integer(low), Key::Integer(high)) = (range.low, range.high) else {
                    continue;
                };
                if low < 0 || high >= limit {
                    let index = if low < 0 { low } else { high };
                    return self.fail(Error::new(
                        range.span,
                        format!("index {index} is outside the array"),
                    ));
                }
                next = high + 1;
            }
        }
        let index = |key| if let Key::Integer(index) = key { index as i32 } else { 0 };
        let listed =
            ranges.all.iter().map(|range| (Some((index(range.low), index(range.high))), range.arm));
        let all: Vec<Initialiser> =
            (ranges.default.map(|(place, _)| (None, place)).into_iter().chain(listed))
                .map(|(indices, place)| Initialiser { indices, value: values[place] })
                .collect();
        let needed = self.disjoint(ranges).last().map_or(0, |&(_, high, _)| index(high) + 1);
        let ty = self.types.intern(Type::Array(element));
        match length.unwrap_or(self.integer(needed.into())) {
            length if length.ty == Ty::ERROR => length,
            length => self.node(ExprKind::NewArray(length, self.slice(&all)), ty),
        }
    }

    pub fn new_channel(
        &mut self,
        capacity: Option<&'a ast::Expr<'a>>,
        element: &'a ast::Type<'a>,
    ) -> Typed<'a> {
        let capacity = capacity
            .map(|capacity| self.value_of_type(capacity, Ty::INT))
            .unwrap_or(self.integer(0));
        let element = self.data_type(element);
        let ty = self.types.intern(Type::Chan(element));
        self.node(ExprKind::NewChannel(capacity), ty)
    }
}

/// "1 was" or "2 were".
pub fn given(number: usize) -> String {
    format!("{number} {}", if number == 1 { "was" } else { "were" })
}
