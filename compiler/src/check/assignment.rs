//! `=`, `:=` and the operators that update a place.

use super::scope::Meaning;
use super::{Checker, Typed};
use crate::error::{Error, count};
use crate::source::Span;
use crate::syntax::ast::{self, Binary, ExprKind as Written, Name, Unary};
use crate::tree::ExprKind;
use crate::types::{Ty, Type};

impl<'a> Checker<'a> {
    /// Something that can be assigned to.
    pub fn place(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let place = self.value(written);
        let mut bare = written;
        while let Written::Parentheses([inner]) = bare.kind {
            bare = inner;
        }
        let looks_like_place = matches!(
            bare.kind,
            Written::Name(_)
                | Written::Dot(..)
                | Written::Arrow(..)
                | Written::Index(..)
                | Written::Unary(Unary::Dereference, _)
        );
        let changed = if let ExprKind::Character(string, _) = place.kind { string } else { place };
        let error = match place.kind {
            _ if place.ty == Ty::ERROR => return place,
            _ if changed.is_constant() => Error::new(
                written.span,
                format!("cannot assign to {}: it is a constant", self.quote(written.span, "this")),
            ),
            ExprKind::Slice(..) => Error::new(written.span, "cannot assign to this slice")
                .help("only an array's slice with no end can be assigned to, as in `a[i:] = b`"),
            ExprKind::FunctionReference(_) => {
                Error::new(written.span, "cannot assign to a function")
            }
            _ if !looks_like_place => Error::new(written.span, "cannot assign to this expression")
                .label("expected a variable, a field or an element"),
            // Another variant could be larger, or hold pointers where this one holds numbers.
            _ if self.types.is_pick(place.ty)
                && !matches!(self.types[place.ty], Type::Variant(..)) =>
            {
                Error::new(written.span, "cannot assign to the whole of a pick adt")
                    .help("use `ref *p` to copy one")
            }
            _ => {
                if let ExprKind::Local(id) = changed.whole().kind {
                    self.body.assignments[id.0 as usize] += 1;
                }
                return place;
            }
        };
        self.fail(error)
    }

    /// The left side of `=`. A tuple of targets gets its type from the value, later.
    fn target(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let target = self.nested(written.span, |checker| match written.kind {
            Written::Nil => checker.node(ExprKind::Discard, Ty::VOID),
            Written::Parentheses([inner]) => checker.target(inner),
            Written::Parentheses(parts) => {
                let parts: Vec<Typed> = parts.iter().map(|part| checker.target(part)).collect();
                checker.node(ExprKind::Aggregate(checker.slice(&parts)), Ty::VOID)
            }
            Written::Slice(array, _, None) => match checker.value(written) {
                slice if slice.ty == Ty::STRING => {
                    checker.misused(array.span, slice.ty, "cannot assign to a slice of a string")
                }
                slice => slice,
            },
            _ => checker.place(written),
        });
        target.unwrap_or(self.invalid)
    }

    pub fn assign(&mut self, left: &'a ast::Expr<'a>, right: &'a ast::Expr<'a>) -> Typed<'a> {
        let target = self.target(left);
        let value = self.value(right);
        if value.ty == Ty::VOID {
            return self.misused(right.span, value.ty, "there is nothing to assign");
        }
        let target = self.match_target(target, left, value.ty, right.span);
        match (target.ty, value.ty) {
            (Ty::ERROR, _) | (_, Ty::ERROR) => self.invalid,
            (ty, from) => self.node(
                ExprKind::Assign(target, value),
                if self.types.has_nil(from) { ty } else { from },
            ),
        }
    }

    /// Checks that a value of type `ty`, written at `span`, suits a target, and gives the target with its types.
    fn match_target(
        &mut self,
        target: Typed<'a>,
        mut written: &'a ast::Expr<'a>,
        ty: Ty,
        span: Span,
    ) -> Typed<'a> {
        while let Written::Parentheses([inner]) = written.kind {
            written = inner;
        }
        match (target.kind, written.kind) {
            _ if ty == Ty::ERROR => self.invalid,
            (ExprKind::Discard, _) => self.retype(target, ty),
            (ExprKind::Aggregate(targets), Written::Parentheses(all)) => {
                let Some(types) = self.unpack(ty, all.len(), written.span, span) else {
                    return self.invalid;
                };
                let parts = targets.iter().zip(all).zip(types);
                let parts: Vec<Typed> = parts
                    .map(|((part, written), ty)| self.match_target(part, written, ty, span))
                    .collect();
                self.targets(&parts, ty)
            }
            _ if self.types.accepts(target.ty, ty) => target,
            _ => {
                let error = self
                    .mismatch(target.ty, ty, span)
                    .also(written.span, format!("this is {}", self.show(target.ty)));
                self.fail(error)
            }
        }
    }

    fn targets(&self, parts: &[Typed<'a>], ty: Ty) -> Typed<'a> {
        if parts.iter().any(|part| part.ty == Ty::ERROR) {
            return self.invalid;
        }
        self.node(ExprKind::Aggregate(self.slice(parts)), ty)
    }

    /// The types of the parts of a value that is taken apart into `wanted` targets.
    fn unpack(&mut self, ty: Ty, wanted: usize, targets: Span, value: Span) -> Option<Vec<Ty>> {
        let parts = self.types.parts(ty);
        let is_whole = !self.types.is_pick(ty) || matches!(self.types[ty], Type::Variant(..));
        if parts.len() == wanted && is_whole {
            return Some(parts.iter().map(|part| part.ty).collect());
        } else if ty != Ty::ERROR {
            let message = format!(
                "mismatched types: expected a tuple of {}, found {}",
                count(wanted, "value"),
                self.show(ty)
            );
            self.report(Error::new(value, message).also(targets, count(wanted, "target")));
        }
        None
    }

    /// `left := right`. It is conditional if later code in its scope can run without it having run,
    /// as after `if(c) x := 1;`.
    pub fn declare_from(
        &mut self,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
        is_conditional: bool,
    ) -> Typed<'a> {
        let value = self.value(right);
        let target = self.declare_targets(left, value.ty, right.span, is_conditional);
        if target.ty == Ty::ERROR {
            self.invalid
        } else {
            self.node(ExprKind::Assign(target, value), value.ty)
        }
    }

    fn declare_targets(
        &mut self,
        written: &'a ast::Expr<'a>,
        ty: Ty,
        value: Span,
        is_conditional: bool,
    ) -> Typed<'a> {
        let target = self.nested(written.span, |checker| match written.kind {
            Written::Nil if ty != Ty::VOID => checker.node(ExprKind::Discard, ty),
            Written::Name(symbol) => {
                let ty = checker.inferred(ty, value);
                checker.declare_variable(Name { symbol, span: written.span }, ty, is_conditional)
            }
            Written::Parentheses([inner]) => {
                checker.declare_targets(inner, ty, value, is_conditional)
            }
            Written::Parentheses(all) => {
                let types = checker
                    .unpack(ty, all.len(), written.span, value)
                    .unwrap_or(vec![Ty::ERROR; all.len()]);
                let parts = all.iter().zip(types);
                let parts: Vec<Typed> = parts
                    .map(|(part, ty)| checker.declare_targets(part, ty, value, is_conditional))
                    .collect();
                checker.targets(&parts, ty)
            }
            _ => checker.fail(
                Error::new(written.span, "`:=` declares names, and this is not one")
                    .help("to assign, use `=`"),
            ),
        });
        target.unwrap_or(self.invalid)
    }

    /// `ty`, if a variable can take it as its type. That of `nil` is not specific enough.
    pub fn inferred(&mut self, ty: Ty, span: Span) -> Ty {
        if self.types.has_nil(ty) {
            let error =
                Error::new(span, format!("a type cannot be inferred from {}", self.show(ty)));
            return self
                .fail(
                    error
                        .label("`nil` could be of any reference type")
                        .help("declare the type, as in `name: type;`"),
                )
                .ty;
        }
        self.storable(ty, span)
    }

    fn declare_variable(&mut self, name: Name, ty: Ty, is_conditional: bool) -> Typed<'a> {
        if self.body.name.is_some() {
            let id = self.local(name, ty, is_conditional);
            return self.node(
                if is_conditional { ExprKind::Local(id) } else { ExprKind::Declare(id) },
                ty,
            );
        }
        let Some(id) =
            self.names.bound(name.symbol).filter(|&id| self.names[id].name.span == name.span)
        else {
            return self.fail(Error::new(name.span, "a variable cannot be declared here"));
        };
        let variable = self.global(name, ty);
        self.names.settle(id, Meaning::Value(variable));
        variable
    }

    pub fn update(
        &mut self,
        operator: Binary,
        at: Span,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
    ) -> Typed<'a> {
        let (target, by) = (self.place(left), self.value(right));
        match self.arithmetic(operator, at, (target, left.span), (by, right.span)) {
            Some(op) => self.node(ExprKind::Update { op, target, by, gives_old: false }, target.ty),
            None => self.invalid,
        }
    }
}
