//! What the grammar's actions call to make nodes.

use super::ast::*;
use super::budget::Budget;
use super::token::Token;
use super::{Symbols, literal};
use crate::error::{Error, Errors};
use crate::source::Span;
use bumpalo::Bump;
use std::convert::Infallible;

pub type Recovery = lalrpop_util::ErrorRecovery<u32, Token, Infallible>;

/// Builds the tree of one file.
pub struct Builder<'a, 'b> {
    pub arena: &'a Bump,
    pub text: &'b str,
    /// The number of the text's first byte.
    pub base: u32,
    pub symbols: &'b mut Symbols<'a>,
    pub errors: &'b mut Errors,
    /// Every `include` seen so far, in this file and those before.
    pub includes: &'b mut Vec<Directive<'a>>,
    pub recoveries: Vec<Recovery>,
    pub budget: &'b Budget,
}

/// An `include`.
#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub name: &'a str,
    pub span: Span,
    pub in_function: bool,
}

/// An entry of the operator-precedence stack: a left operand and its operator.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    before: Option<&'a Pending<'a>>,
    left: &'a Expr<'a>,
    operator: Infix,
    span: Span,
}

/// One of the things between a parameter list's commas.
#[derive(Clone, Copy)]
pub enum Formal<'a> {
    /// A name that shares the type of a later one, as `a` does in `a, b: int`.
    Name(Name),
    Typed(Parameter<'a>),
    Rest(Span),
}

#[derive(Clone, Copy)]
pub enum Entry<'a, Label, Item> {
    Labels(&'a [Label]),
    Item(Item),
}

/// How tightly an operator holds the operands to its left and its right.
fn binding(operator: Infix) -> (u8, u8) {
    use Binary::*;
    let from_left = |level: u8| (2 * level, 2 * level + 1);
    let from_right = |level: u8| (2 * level + 1, 2 * level);
    match operator {
        Infix::Assign | Infix::Declare | Infix::Update(_) => from_right(1),
        Infix::Send => (u8::MAX, from_right(1).1),
        Infix::Binary(Or) => from_left(2),
        Infix::Binary(And) => from_left(3),
        Infix::Binary(Cons) => from_right(4),
        Infix::Binary(BitOr) => from_left(5),
        Infix::Binary(BitXor) => from_left(6),
        Infix::Binary(BitAnd) => from_left(7),
        Infix::Binary(Equal | NotEqual) => from_left(8),
        Infix::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => from_left(9),
        Infix::Binary(ShiftLeft | ShiftRight) => from_left(10),
        Infix::Binary(Add | Subtract) => from_left(11),
        Infix::Binary(Multiply | Divide | Remainder) => from_left(12),
        Infix::Binary(Power) => from_right(13),
    }
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn node<T: Copy>(&self, node: T) -> &'a T {
        self.budget.made_progress();
        self.arena.alloc(node)
    }

    pub fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn source(&self, span: Span) -> &'b str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    fn or_report<T>(&mut self, result: Result<T, Error>, stand_in: T) -> T {
        result.unwrap_or_else(|error| {
            self.errors.report(error);
            stand_in
        })
    }

    pub fn recovered(&mut self, recovery: Recovery) {
        self.budget.recovered();
        self.recoveries.push(recovery);
    }

    pub fn name(&mut self, start: u32, end: u32) -> Name {
        self.budget.made_progress();
        let span = Span::new(start, end);
        Name { symbol: self.symbols.intern(self.source(span), self.arena), span }
    }

    pub fn expr(&self, start: u32, end: u32, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.node(Expr { kind, span: Span::new(start, end) })
    }

    pub fn variable(&self, name: Name) -> &'a Expr<'a> {
        self.node(Expr { kind: ExprKind::Name(name.symbol), span: name.span })
    }

    /// A dot binds more tightly than an arrow before it.
    pub fn dot(&self, left: &'a Expr<'a>, name: Name) -> &'a Expr<'a> {
        let dot = |left: &'a Expr<'a>| {
            self.expr(left.span.start, name.span.end, ExprKind::Dot(left, name))
        };
        let kind = match left.kind {
            ExprKind::Arrow(handle, first) => ExprKind::Through(handle, dot(self.variable(first))),
            ExprKind::Through(handle, inner) => ExprKind::Through(handle, dot(inner)),
            _ => return dot(left),
        };
        self.expr(left.span.start, name.span.end, kind)
    }

    pub fn number(&mut self, start: u32, end: u32) -> &'a Expr<'a> {
        let span = Span::new(start, end);
        let kind = self.or_report(literal::number(self.source(span), span), ExprKind::Nil);
        self.expr(start, end, kind)
    }

    pub fn character(&mut self, start: u32, end: u32) -> &'a Expr<'a> {
        let span = Span::new(start, end);
        let code = self.or_report(literal::character(self.source(span), span), 0);
        self.expr(start, end, ExprKind::Integer(code))
    }

    pub fn string(&mut self, span: Span) -> &'a str {
        self.arena.alloc_str(&self.or_report(literal::string(self.source(span), span), "".into()))
    }

    /// Reduces the pending operators that bind more tightly than `power`, starting from `right`.
    fn reduce(
        &self,
        mut waiting: Option<&'a Pending<'a>>,
        mut right: &'a Expr<'a>,
        power: u8,
    ) -> (Option<&'a Pending<'a>>, &'a Expr<'a>) {
        while let Some(&Pending { before, left, operator, span }) = waiting
            && binding(operator).1 > power
        {
            right = self.expr(
                left.span.start,
                right.span.end,
                ExprKind::Infix(operator, span, left, right),
            );
            waiting = before;
        }
        (waiting, right)
    }

    pub fn extend_chain(
        &self,
        waiting: Option<&'a Pending<'a>>,
        operand: &'a Expr<'a>,
        operator: Infix,
        span: Span,
    ) -> &'a Pending<'a> {
        let (before, left) = self.reduce(waiting, operand, binding(operator).0);
        self.node(Pending { before, left, operator, span })
    }

    pub fn end_chain(&self, waiting: &'a Pending<'a>, last: &'a Expr<'a>) -> &'a Expr<'a> {
        self.reduce(Some(waiting), last, 0).1
    }

    pub fn ty(&self, start: u32, end: u32, kind: TypeKind<'a>) -> &'a Type<'a> {
        self.node(Type { kind, span: Span::new(start, end) })
    }

    pub fn named_type(&self, name: Name) -> &'a Type<'a> {
        self.node(Type { kind: TypeKind::Name(name), span: name.span })
    }

    /// Gives clauses to the function that `ty` is, or refers to.
    pub fn with_clauses(&mut self, ty: &'a Type<'a>, clauses: Clauses<'a>) -> &'a Type<'a> {
        let kind = match ty.kind {
            TypeKind::Function(signature) => {
                TypeKind::Function(self.node(Signature { clauses, ..*signature }))
            }
            TypeKind::Ref(function @ Type { kind: TypeKind::Function(_), .. }) => {
                TypeKind::Ref(self.with_clauses(function, clauses))
            }
            _ => {
                return self.or_report(
                    Err(Error::new(ty.span, "only a function has `for` or `raises` clauses")),
                    ty,
                );
            }
        };
        self.node(Type { kind, ..*ty })
    }

    pub fn signature(
        &mut self,
        span: Span,
        formals: &[Formal<'a>],
        result: Option<&'a Type<'a>>,
    ) -> &'a Signature<'a> {
        let variadic = matches!(formals.last(), Some(Formal::Rest(_)));
        let mut parameters: Vec<Parameter> = Vec::with_capacity(formals.len());
        for &formal in formals.iter().rev().skip(variadic.into()) {
            match (formal, parameters.last()) {
                (Formal::Typed(parameter), _) => parameters.push(parameter),
                (Formal::Name(name), Some(&next)) => parameters.push(Parameter { name, ..next }),
                (Formal::Name(name), None) => self.errors.report(
                    Error::new(name.span, "this parameter has no type")
                        .label("expected `name: type`"),
                ),
                (Formal::Rest(span), _) => {
                    self.errors.report(Error::new(span, "`*` must be the last parameter"))
                }
            }
        }
        parameters.reverse();
        let parameters = self.slice(&parameters);
        self.node(Signature {
            span,
            generics: &[],
            parameters,
            variadic,
            result,
            clauses: Clauses::default(),
        })
    }

    pub fn statement(&self, start: u32, end: u32, kind: StatementKind<'a>) -> &'a Statement<'a> {
        self.node(Statement { kind, span: Span::new(start, end) })
    }

    pub fn local_declaration(
        &mut self,
        start: u32,
        end: u32,
        declaration: &'a Declaration<'a>,
    ) -> &'a Statement<'a> {
        if let DeclarationKind::Include(index) = declaration.kind {
            self.includes[index].in_function = true;
        }
        self.statement(start, end, StatementKind::Declaration(declaration))
    }

    pub fn labelled(&mut self, names: &[Name], statement: &'a Statement<'a>) -> &'a Statement<'a> {
        if let Some(second) = names.get(1) {
            self.errors.report(Error::new(second.span, "a statement has only one label"));
        }
        self.node(Statement {
            kind: StatementKind::Labelled(names[0], statement),
            span: statement.span,
        })
    }

    pub fn arms<L: Copy, I: Copy>(&self, entries: &[Entry<'a, L, I>]) -> &'a [Arm<'a, L, I>] {
        let mut arms = Vec::new();
        let mut body = Vec::new();
        for &entry in entries.iter().rev() {
            match entry {
                Entry::Item(item) => body.push(item),
                Entry::Labels(labels) => {
                    arms.push(Arm {
                        labels,
                        body: self.arena.alloc_slice_fill_iter(body.drain(..).rev()),
                    });
                }
            }
        }
        self.arena.alloc_slice_fill_iter(arms.into_iter().rev())
    }

    pub fn declaration(
        &self,
        start: u32,
        end: u32,
        names: &'a [Name],
        kind: DeclarationKind<'a>,
    ) -> &'a Declaration<'a> {
        self.node(Declaration { names, kind, span: Span::new(start, end) })
    }

    pub fn include(&mut self, start: u32, end: u32, name: Span) -> &'a Declaration<'a> {
        let text = self.string(name);
        self.includes.push(Directive { name: text, span: name, in_function: false });
        self.declaration(start, end, &[], DeclarationKind::Include(self.includes.len() - 1))
    }

    /// `path` is the function's name, perhaps after its adt's, each with its type variables.
    pub fn function(
        &self,
        start: u32,
        end: u32,
        path: &[(Name, &'a [Name])],
        signature: Signature<'a>,
        body: &'a Statement<'a>,
    ) -> &'a Declaration<'a> {
        let (name, generics) = path[path.len() - 1];
        let adt = (path.len() > 1).then(|| path[0]);
        let function = Function { adt, name, signature: Signature { generics, ..signature }, body };
        self.declaration(start, end, &[], DeclarationKind::Function(self.node(function)))
    }
}
