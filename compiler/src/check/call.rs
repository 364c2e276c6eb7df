//! Calls and function references, with the inference and constraints of polymorphic functions.

use super::construct::given;
use super::member::{Callable, Denoted};
use super::operator::Operand;
use super::scope::{Meaning, Owner};
use super::{Checker, Typed};
use crate::error::{Error, count};
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{self, ExprKind as Written};
use crate::tree::{Call, Callee, ExprKind};
use crate::types::{Field, Generic, Signature, Ty, Type};

impl<'a> Checker<'a> {
    /// Anything of the form `left(arguments)`.
    pub fn call(
        &mut self,
        left: &'a ast::Expr<'a>,
        arguments: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Typed<'a> {
        let denoted = self.denoted(left);
        self.call_denoted(denoted, left, arguments, span)
    }

    pub fn call_denoted(
        &mut self,
        denoted: Denoted<'a>,
        left: &ast::Expr,
        arguments: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Typed<'a> {
        let callable = match denoted {
            Denoted::Function(callable) => callable,
            Denoted::Type(ty, _) if ty != Ty::ERROR => return self.construct(ty, arguments, span),
            Denoted::Tag(adt, tag) => return self.adt_value(adt, Some(tag), arguments, span),
            other => {
                let reference = self.as_value(other, left.span);
                let name = match left.kind {
                    Written::Name(symbol) => symbol,
                    Written::Dot(_, name) | Written::Arrow(_, name) => name.symbol,
                    _ => Symbol::FN,
                };
                let (callee, ty) =
                    (Callee::Reference(reference, name), self.types.referent(reference.ty));
                Callable { callee, ty, receiver: None, known: &[], declared_at: None }
            }
        };
        let mut values = self.operands(arguments);
        let Type::Function(signature) = self.types[callable.ty] else {
            return self.misused(left.span, callable.ty, "only a function can be called");
        };
        let receiver = callable.receiver.filter(|_| signature.has_self);
        if signature.has_self && receiver.is_none() && callable.declared_at.is_some() {
            let message =
                format!("{} has a `self` parameter", self.quote(left.span, "this function"));
            return self
                .fail(Error::new(left.span, message).help("call it on a value, as in `x.f()`"));
        }
        let wanted = signature.parameters.len() - usize::from(receiver.is_some());
        if values.len() < wanted || (values.len() > wanted && !signature.variadic) {
            self.wrong_count(&callable, left.span, wanted, values.len());
            return self.node(
                ExprKind::Discard,
                if signature.generics.is_empty() { signature.result } else { Ty::ERROR },
            );
        }
        values.splice(..0, receiver);
        let (arguments, result) = self.arguments(signature, callable.known, &values, span);
        if arguments.iter().any(|argument| matches!(argument.kind, ExprKind::Unsound)) {
            return self.node(ExprKind::Unsound, result);
        }
        let call = Call {
            callee: callable.callee,
            arguments: self.slice(&arguments),
            has_receiver: receiver.is_some(),
        };
        self.node(ExprKind::Call(self.arena.alloc(call)), result)
    }

    #[cold]
    fn wrong_count(&mut self, callable: &Callable, span: Span, wanted: usize, found: usize) {
        let name = self.quote(span, "this function");
        let error = Error::new(
            span,
            format!("{name} takes {}, but {} given", count(wanted, "argument"), given(found)),
        );
        let error = error.label(format!("this is {}", self.show(callable.ty)));
        self.report(match callable.declared_at {
            Some(declared) => error.also(declared, "declared here"),
            None => error,
        });
    }

    /// All that a call passes, and the type of its result.
    fn arguments(
        &mut self,
        signature: &Signature<'a>,
        known: &[Ty],
        values: &[Operand<'a>],
        span: Span,
    ) -> (Vec<Typed<'a>>, Ty) {
        let Signature { generics, parameters, result, .. } = *signature;
        let types = self.infer(generics, known, parameters, values);
        let mut arguments = Vec::with_capacity(values.len());
        for (&parameter, &(value, span)) in parameters.iter().zip(values) {
            let wanted = self.types.substitute(parameter, generics, &types);
            arguments.push(match self.types[wanted] {
                Type::Nil if !self.types.is_pointer(value.ty) => self.misused(
                    span,
                    value.ty,
                    "a type variable stands only for a string or a reference type",
                ),
                _ if !generics.is_empty() && self.narrows_variable(wanted, value.ty) => {
                    self.node(ExprKind::Unsound, wanted)
                }
                _ => self.convert(value, wanted, span),
            });
        }
        if signature.variadic {
            let (format, rest) = (parameters.len() - 1, &values[parameters.len()..]);
            self.check_format((arguments[format], values[format].1), rest);
            arguments.extend(rest.iter().map(|&(value, _)| value));
        }
        for (generic, &actual) in generics.iter().zip(&types) {
            for &Field { name, ty } in generic.constraints {
                let wanted = Field { name, ty: self.types.substitute(ty, generics, &types) };
                arguments.push(self.satisfy(wanted, actual, values, span));
            }
        }
        (arguments, self.types.substitute(result, generics, &types))
    }

    /// Whether `variable` is a type variable that would have to be the one type `particular`.
    fn narrows_variable(&self, particular: Ty, variable: Ty) -> bool {
        matches!(self.types[variable], Type::Variable(..))
            && matches!(self.types[particular], Type::Ref(_))
    }

    /// Values for type variables: first those `known`, then from the arguments. One that nothing
    /// decides is the variable of the same name in scope, or else `nil`.
    pub fn infer(
        &mut self,
        generics: &[Generic],
        known: &[Ty],
        parameters: &[Ty],
        values: &[Operand<'a>],
    ) -> Vec<Ty> {
        let mut types = vec![Ty::NIL; generics.len()];
        for (&parameter, (value, _)) in
            parameters.iter().zip(values).take_while(|_| !generics.is_empty())
        {
            self.types.infer(parameter, value.ty, generics, &mut types);
        }
        types.iter_mut().zip(known).for_each(|(ty, &known)| *ty = known);
        for (ty, generic) in types.iter_mut().zip(generics).filter(|(ty, _)| **ty == Ty::NIL) {
            *ty = self
                .context
                .type_variables
                .iter()
                .rfind(|own| own.name == generic.name)
                .map_or(Ty::NIL, |own| own.ty);
        }
        types
    }

    /// A reference to the function that a constraint asks of the type `actual`.
    fn satisfy(
        &mut self,
        wanted: Field,
        actual: Ty,
        values: &[Operand<'a>],
        span: Span,
    ) -> Typed<'a> {
        let name = self.text(wanted.name);
        let found = match self.function_of(actual, wanted.name, values, span) {
            _ if actual == Ty::ERROR => return self.invalid,
            Some(Denoted::Function(found)) => found,
            Some(_) => return self.invalid,
            None => {
                let message = format!(
                    "{} has no function `{name}`, which this call needs",
                    self.show(actual)
                );
                return self.fail(
                    Error::new(span, message).help(format!("it must be {}", self.show(wanted.ty))),
                );
            }
        };
        if let (Callee::Reference(..), Type::Function(has), Type::Function(needs)) =
            (found.callee, self.types[found.ty], self.types[wanted.ty])
            && needs
                .parameters
                .iter()
                .zip(has.parameters)
                .any(|(&particular, &variable)| self.narrows_variable(particular, variable))
        {
            return self.node(ExprKind::Unsound, wanted.ty);
        }
        if !self.can_stand_for(found.ty, wanted.ty) {
            let message = format!(
                "mismatched types: `{name}` must be {}, but is {}",
                self.show(wanted.ty),
                self.show(found.ty)
            );
            return self.fail(Error::new(span, message));
        }
        let reference = self.function_reference(found);
        let ty = self.types.intern(Type::Ref(wanted.ty));
        self.retype(reference, ty)
    }

    /// A type's own function of this name, or failing that any function of this name in scope.
    fn function_of(
        &mut self,
        ty: Ty,
        name: Symbol,
        values: &[Operand<'a>],
        span: Span,
    ) -> Option<Denoted<'a>> {
        if let Some(callable) = self.constraint(ty, name) {
            return Some(Denoted::Function(callable));
        }
        let own = match (self.types[ty], self.types.adt_of(self.types.referent(ty))) {
            (_, Some((adt, _))) => self
                .names
                .member(Owner::Adt(adt), name)
                .map(|id| (id, self.names.imported_from(adt))),
            (Type::Module(module), _) => {
                let handle = values
                    .iter()
                    .map(|&(value, _)| value)
                    .find(|value| value.ty == ty && !value.has_side_effects());
                self.names.member(Owner::Module(module), name).zip(handle.map(Some))
            }
            _ => None,
        };
        let (id, handle) = own.or(self.names.bound(name).map(|id| (id, None)))?;
        let Meaning::Function(index, imported) = self.names[id].meaning else { return None };
        Some(self.callable(index, imported.or(handle), span))
    }

    /// Whether calling `found` is safe wherever `wanted` could be called.
    fn can_stand_for(&mut self, found: Ty, wanted: Ty) -> bool {
        let (Type::Function(found), Type::Function(wanted)) =
            (self.types[found], self.types[wanted])
        else {
            return found == Ty::ERROR || wanted == Ty::ERROR;
        };
        let mut types = vec![Ty::NIL; found.generics.len()];
        for (&pattern, &actual) in found.parameters.iter().zip(wanted.parameters) {
            self.types.infer(pattern, actual, found.generics, &mut types);
        }
        let parameters = self.types.substitute_all(found.parameters, found.generics, &types);
        let result = self.types.substitute(found.result, found.generics, &types);
        (found.constraints().count(), wanted.generics.len()) == (0, 0)
            && (found.variadic, parameters.len()) == (wanted.variadic, wanted.parameters.len())
            && parameters
                .iter()
                .zip(wanted.parameters)
                .all(|(&to, &from)| self.types.accepts(to, from))
            && self.types.accepts(wanted.result, result)
    }

    pub fn function_reference(&mut self, callable: Callable<'a>) -> Typed<'a> {
        if let Callee::Reference(reference, _) = callable.callee {
            return reference;
        }
        let ty = self.types.intern(Type::Ref(callable.ty));
        self.node(ExprKind::FunctionReference(self.arena.alloc(callable.callee)), ty)
    }
}
