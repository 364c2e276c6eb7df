//! Expressions as values.

use super::member::Denoted;
use super::scope::Meaning;
use super::written_type::unknown_exception;
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::ast::{self, Binary, ExprKind as Written, Infix};
use crate::tree::{Communication, ExprKind};
use crate::types::{Ty, Type};
use cost_vm::code::Direction;

impl<'a> Checker<'a> {
    pub fn value(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let denoted = self.denoted(written);
        self.as_value(denoted, written.span)
    }

    pub fn as_value(&mut self, denoted: Denoted<'a>, span: Span) -> Typed<'a> {
        let error = match denoted {
            Denoted::Value(value) => return value,
            Denoted::Caught(_, value) if value.ty == Ty::EXCEPTION => unknown_exception(span),
            Denoted::Caught(_, value) => return value,
            Denoted::Function(callable) => return self.function_reference(callable),
            Denoted::Type(Ty::ERROR, _) | Denoted::Tag(Ty::ERROR, _) => return self.invalid,
            Denoted::Type(..) => {
                Error::new(span, format!("{} is a type, not a value", self.quote(span, "this")))
            }
            Denoted::Tag(..) => {
                Error::new(span, format!("{} is a tag, not a value", self.quote(span, "this")))
                    .help("`tagof` gives its number, and `ref` makes a value with it")
            }
            Denoted::Exception(_) => Error::new(span, "an exception can only be raised or caught"),
        };
        self.fail(error)
    }

    /// A value that could be stored in a variable.
    pub fn stored_value(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let value = self.value(written);
        if self.storable(value.ty, written.span) == Ty::ERROR { self.invalid } else { value }
    }

    pub fn value_of_type(&mut self, written: &'a ast::Expr<'a>, ty: Ty) -> Typed<'a> {
        let value = self.value(written);
        self.convert(value, ty, written.span)
    }

    /// `value` as a `ty`, if it is acceptable as one.
    pub fn convert(&mut self, value: Typed<'a>, ty: Ty, span: Span) -> Typed<'a> {
        self.convert_or(value, ty, span, |error| error)
    }

    /// As [`convert`](Self::convert), with a way to say why that type is wanted.
    pub fn convert_or(
        &mut self,
        value: Typed<'a>,
        ty: Ty,
        span: Span,
        explain: impl FnOnce(Error) -> Error,
    ) -> Typed<'a> {
        if value.ty == Ty::ERROR {
            value
        } else if self.types.accepts(ty, value.ty) {
            self.retype(value, ty)
        } else {
            let error = explain(self.mismatch(ty, value.ty, span));
            self.fail(error)
        }
    }

    #[cold]
    pub fn mismatch(&self, wanted: Ty, found: Ty, span: Span) -> Error {
        let (shown, other) = (self.show(wanted), self.show(found));
        let error = Error::new(span, format!("mismatched types: expected {shown}, found {other}"))
            .label(format!("expected {shown}"));
        match self.types[found] {
            _ if shown == other => error.help("these are two different types of the same name"),
            _ if self.is_number(wanted) && self.is_number(found) => error
                .help(format!("Limbo never converts numbers by itself; cast this one to {shown}")),
            Type::Ref(target) if target == wanted => {
                error.help("`*` gives the value behind a `ref`")
            }
            _ if self.types.referent(wanted) == found => {
                error.help("`ref` makes a reference to a copy of it")
            }
            _ => error,
        }
    }

    pub fn is_number(&self, ty: Ty) -> bool {
        matches!(self.types[ty], Type::Byte | Type::Int | Type::Big | Type::Real | Type::Fixed(_))
    }

    pub fn condition(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let value = self.value(written);
        if self.types.equal(value.ty, Ty::INT) {
            return value;
        }
        let error = Error::new(
            written.span,
            format!("a condition must be an `int`, not {}", self.show(value.ty)),
        );
        self.fail(if self.types.is_pointer(value.ty) {
            error.help("compare it with `nil`")
        } else {
            error
        })
    }

    /// An expression that can only be a value.
    pub fn computed(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        match written.kind {
            Written::Nil => self.node(ExprKind::Zero, Ty::NIL),
            Written::Integer(value) => self.node(
                ExprKind::Integer(value),
                if value.unsigned_abs() > i32::MAX as u64 { Ty::BIG } else { Ty::INT },
            ),
            Written::Real(value) => self.node(ExprKind::Real(value), Ty::REAL),
            Written::String(text) => self.node(ExprKind::String(text), Ty::STRING),
            Written::Unary(operator, operand) => self.unary(operator, operand, written.span),
            Written::Infix(Infix::Binary(Binary::Cons), _, head, tail) => self.cons(head, tail),
            Written::Infix(Infix::Binary(operator), at, left, right) => {
                self.binary(operator, at, left, right)
            }
            Written::Infix(Infix::Update(operator), at, target, by) => {
                self.update(operator, at, target, by)
            }
            Written::Infix(Infix::Assign, _, target, value) => self.assign(target, value),
            Written::Infix(Infix::Declare, _, target, value) => {
                self.declare_from(target, value, true)
            }
            Written::Infix(Infix::Send, _, channel, value) => {
                self.communicate(channel, Some(value))
            }
            Written::Parentheses(parts) => self.tuple(parts),
            Written::Call(callee, arguments) => self.call(callee, arguments, written.span),
            Written::Slice(sequence, low, high) => self.slice_of(sequence, low, high),
            Written::Cast(ty, operand) => self.written_cast(ty, operand),
            Written::Array(length, element) => self.new_array(length, element),
            Written::InitialisedArray(length, elements) => self.initialised_array(length, elements),
            Written::List(elements) => self.list(elements),
            Written::Chan(capacity, element) => self.new_channel(capacity, element),
            Written::Load(module, path) => self.load(module, path),
            Written::Name(_)
            | Written::Dot(..)
            | Written::Arrow(..)
            | Written::Through(..)
            | Written::Index(..)
            | Written::Type(_) => self.value(written),
        }
    }

    /// `Type value`. Two names in a row are more often a missing `;` or operator.
    fn written_cast(&mut self, ty: &'a ast::Type<'a>, operand: &'a ast::Expr<'a>) -> Typed<'a> {
        if let ast::TypeKind::Name(name) = ty.kind
            && !matches!(self.look_up(name), Meaning::Type(_) | Meaning::Invalid)
        {
            let error = Error::new(
                Span::new(name.span.end, name.span.end),
                "expected `;` or an operator between two operands",
            );
            return self
                .fail(error.label("something is missing here").also(operand.span, "unexpected"));
        }
        let ty = self.data_type(ty);
        self.cast(operand, ty)
    }

    pub fn element(
        &mut self,
        sequence: Typed<'a>,
        span: Span,
        index: &'a ast::Expr<'a>,
    ) -> Typed<'a> {
        let index = self.value_of_type(index, Ty::INT);
        match self.types[sequence.ty] {
            Type::Array(element) => self.node(ExprKind::Element(sequence, index), element),
            Type::String => self.node(ExprKind::Character(sequence, index), Ty::INT),
            _ => self.misused(span, sequence.ty, "only an array or a string can be indexed"),
        }
    }

    fn slice_of(
        &mut self,
        written: &'a ast::Expr<'a>,
        low: Option<&'a ast::Expr<'a>>,
        high: Option<&'a ast::Expr<'a>>,
    ) -> Typed<'a> {
        let sequence = self.value(written);
        let low = low.map(|low| self.value_of_type(low, Ty::INT)).unwrap_or(self.integer(0));
        let high = high.map(|high| self.value_of_type(high, Ty::INT));
        match self.types[sequence.ty] {
            Type::Array(_) | Type::String => {
                self.node(ExprKind::Slice(sequence, low, high), sequence.ty)
            }
            _ => self.misused(written.span, sequence.ty, "only an array or a string can be sliced"),
        }
    }

    /// A send if there is a value, and else a receive. The first in an `alt` guard is set aside for the `alt`.
    pub fn communicate(
        &mut self,
        written: &'a ast::Expr<'a>,
        value: Option<&'a ast::Expr<'a>>,
    ) -> Typed<'a> {
        let is_guard = self.body.guard.take_if(|found| found.is_none()).is_some();
        let channel = self.value(written);
        let carried = self.types.element(channel.ty);
        let (direction, ty) = match (self.types[channel.ty], self.types[carried], value) {
            (Type::Chan(_), _, Some(_)) => (Direction::Send, carried),
            (Type::Chan(_), _, None) => (Direction::Receive, carried),
            (Type::Array(_), Type::Chan(carried), None) => {
                (Direction::ReceiveAny, self.types.tuple(&[Ty::INT, carried]))
            }
            _ => (
                Direction::Receive,
                self.misused(
                    written.span,
                    channel.ty,
                    "only a channel can be sent on or received from",
                )
                .ty,
            ),
        };
        let sent = value.map(|value| self.value_of_type(value, ty));
        let kind = match (sent, direction) {
            _ if is_guard => {
                self.body.guard = Some(Some(Communication { direction, channel, sent, ty }));
                ExprKind::Communicated
            }
            (Some(sent), _) => ExprKind::Send(channel, sent),
            (None, Direction::ReceiveAny) => ExprKind::ReceiveAny(channel),
            (None, _) => ExprKind::Receive(channel),
        };
        self.node(kind, ty)
    }

    fn load(&mut self, module: &'a ast::Type<'a>, path: &'a ast::Expr<'a>) -> Typed<'a> {
        let ty = self.written_type(module);
        let path = self.value_of_type(path, Ty::STRING);
        match self.types[ty] {
            Type::Module(_) => self.node(ExprKind::Load(path), ty),
            _ => self.misused(module.span, ty, "only a module can be loaded"),
        }
    }
}
