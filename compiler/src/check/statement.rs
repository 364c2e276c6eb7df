//! Statements, their scopes, and whether control can pass their ends.

use super::function::Enclosing;
use super::member::Denoted;
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::ast::{
    self, DeclarationKind, ExprKind as Written, Infix, Name, StatementKind as Parsed,
};
use crate::tree::{Block, ExprKind, Loop, Statement, StatementKind};
use crate::types::{Ty, Type};

/// Whether a condition is known to hold, or known not to.
fn outcome(condition: Typed) -> Option<bool> {
    if let ExprKind::Integer(value) = condition.kind { Some(value != 0) } else { None }
}

const NOTHING: StatementKind = StatementKind::Evaluate(&[]);

impl<'a> Checker<'a> {
    /// Checks statements in a new scope, after those that `start` gives.
    pub fn block(
        &mut self,
        items: &[&'a ast::Statement<'a>],
        end: Span,
        start: impl FnOnce(&mut Self) -> Vec<Statement<'a>>,
    ) -> Block<'a> {
        let first_local = self.body.in_scope.len();
        let was_conditional = std::mem::replace(&mut self.body.conditional, false);
        self.names.open_scope();
        let first = start(self);
        let block = self.block_in_scope(first, items, first_local, end);
        self.names.close_scope();
        self.body.conditional = was_conditional;
        block
    }

    pub fn block_in_scope(
        &mut self,
        mut body: Vec<Statement<'a>>,
        items: &[&'a ast::Statement<'a>],
        first_local: usize,
        end: Span,
    ) -> Block<'a> {
        body.extend(items.iter().map(|item| self.statement(item)));
        let locals = self.slice(&self.body.in_scope[first_local..]);
        self.body.in_scope.truncate(first_local);
        Block { locals, body: self.slice(&body), end }
    }

    pub fn statement(&mut self, written: &'a ast::Statement<'a>) -> Statement<'a> {
        let kind = self.nested(written.span, |checker| checker.statement_kind(written, None));
        Statement { kind: kind.unwrap_or(NOTHING), span: written.span }
    }

    /// A statement that may not run, though it shares the scope of those after it.
    fn dependent(&mut self, written: &'a ast::Statement<'a>, reachable: bool) -> Statement<'a> {
        let was_conditional = std::mem::replace(&mut self.body.conditional, true);
        self.body.reachable = reachable;
        let statement = self.statement(written);
        self.body.conditional = was_conditional;
        statement
    }

    fn statement_kind(
        &mut self,
        written: &'a ast::Statement<'a>,
        label: Option<Name>,
    ) -> StatementKind<'a> {
        let span = written.span;
        let kind = match written.kind {
            Parsed::Empty => NOTHING,
            Parsed::Declaration(declaration) => self.local_declaration(declaration),
            Parsed::Expr(expression) => {
                let effect = self.effect(expression);
                StatementKind::Evaluate(self.slice(&[effect]))
            }
            Parsed::Block(items) => {
                StatementKind::Block(
                    self.arena.alloc(self.block(items, span.last(), |_| Vec::new())),
                )
            }
            Parsed::If(test, then, otherwise) => self.conditional(test, then, otherwise),
            Parsed::Labelled(label, inner) => self.statement_kind(inner, Some(label)),
            Parsed::For { start, test, step, body } => {
                self.for_loop(label, start, test, step, body)
            }
            Parsed::Do(body, test) => self.do_loop(label, body, test, span),
            Parsed::Case(value, arms) => self.case(label, value, arms, span),
            Parsed::Alt(arms) => self.alt(label, arms, span),
            Parsed::Pick(name, source, arms) => self.pick(label, name, source, arms, span),
            Parsed::Handle(body, name, arms) => self.handle(body, name, arms, span),
            Parsed::Break(label) => {
                self.jump_target(label, false, span).map_or(NOTHING, StatementKind::Break)
            }
            Parsed::Continue(label) => {
                self.jump_target(label, true, span).map_or(NOTHING, StatementKind::Continue)
            }
            Parsed::Return(value) => StatementKind::Return(self.returned(value, span)),
            Parsed::Spawn(call) => self.spawn(call),
            Parsed::Raise(exception) => StatementKind::Raise(self.raised(exception, span)),
            Parsed::Exit => StatementKind::Exit,
        };
        if let Parsed::Break(_)
        | Parsed::Continue(_)
        | Parsed::Return(_)
        | Parsed::Raise(_)
        | Parsed::Exit = written.kind
        {
            self.body.reachable = false;
        }
        kind
    }

    /// An expression whose value is not used.
    pub fn effect(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        match written.kind {
            Written::Infix(Infix::Declare, _, target, value) => {
                self.declare_from(target, value, self.body.conditional)
            }
            _ => {
                self.explain_failed_declaration(written);
                self.value(written)
            }
        }
    }

    fn local_declaration(&mut self, declaration: &'a ast::Declaration<'a>) -> StatementKind<'a> {
        let mut effects = Vec::new();
        match declaration.kind {
            DeclarationKind::Include(index) => {
                let included: Vec<_> = self.syntax.included[index]
                    .statements
                    .iter()
                    .map(|one| self.statement(one))
                    .collect();
                return StatementKind::Block(self.arena.alloc(Block {
                    locals: &[],
                    body: self.slice(&included),
                    end: declaration.span,
                }));
            }
            DeclarationKind::Typed { ty, cyclic: false, value } => {
                self.variables(declaration.names, ty, value, &mut effects)
            }
            DeclarationKind::Typed { .. } => drop(self.misplaced(declaration, "in a function")),
            _ => {
                for (place, &name) in declaration.names.iter().enumerate() {
                    let meaning = self.resolve(declaration, place);
                    self.declare(None, name, meaning);
                }
            }
        }
        self.check_raised();
        StatementKind::Evaluate(self.slice(&effects))
    }

    /// `names: type = value;`
    fn variables(
        &mut self,
        names: &[Name],
        ty: &'a ast::Type<'a>,
        written: Option<&'a ast::Expr<'a>>,
        effects: &mut Vec<Typed<'a>>,
    ) {
        let ty = self.data_type(ty);
        let locals: Vec<_> = names.iter().map(|&name| self.local(name, ty, false)).collect();
        let value = written.map(|value| self.value_of_type(value, ty));
        let assign = |target, value| self.node(ExprKind::Assign(self.node(target, ty), value), ty);
        let first = self.node(ExprKind::Local(locals[0]), ty);
        match value {
            Some(value) if locals.len() == 1 && !value.may_share_local(first) => {
                effects.push(assign(ExprKind::Declare(locals[0]), value));
            }
            // The names are in scope in their own initialiser, so they must be zero by then.
            _ => {
                effects.extend(locals.iter().map(|&id| self.node(ExprKind::Declare(id), ty)));
                if let Some(value) = value {
                    effects.push(assign(ExprKind::Local(locals[0]), value));
                    effects
                        .extend(locals[1..].iter().map(|&id| assign(ExprKind::Local(id), first)));
                }
            }
        }
    }

    fn conditional(
        &mut self,
        test: &'a ast::Expr<'a>,
        then: &'a ast::Statement<'a>,
        otherwise: Option<&'a ast::Statement<'a>>,
    ) -> StatementKind<'a> {
        let test = self.condition(test);
        let reachable = self.body.reachable;
        let then = self.dependent(then, reachable && outcome(test) != Some(false));
        let after_then =
            std::mem::replace(&mut self.body.reachable, reachable && outcome(test) != Some(true));
        let otherwise = otherwise
            .map(|otherwise| &*self.arena.alloc(self.dependent(otherwise, self.body.reachable)));
        self.body.reachable |= after_then;
        StatementKind::If(test, self.arena.alloc(then), otherwise)
    }

    /// Runs `check` within a statement that `break` can leave, and says what jumps were found.
    pub fn breakable<T>(
        &mut self,
        label: Option<Name>,
        is_loop: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Enclosing) {
        if let Some(label) = label
            && let Some(outer) = self
                .body
                .enclosing
                .iter()
                .filter_map(|outer| outer.label)
                .find(|it| it.symbol == label.symbol)
        {
            let error = Error::new(
                label.span,
                format!("the label `{}` is already in use", self.text(label.symbol)),
            );
            self.report(error.also(outer.span, "by this statement around it"));
        }
        let enclosing = Enclosing { label, is_loop, is_broken: false, is_continued: false };
        self.body.enclosing.push(enclosing);
        let checked = check(self);
        (checked, self.body.enclosing.pop().unwrap_or(enclosing))
    }

    fn loop_test(&mut self, test: Option<&'a ast::Expr<'a>>) -> Typed<'a> {
        test.map(|test| self.condition(test)).unwrap_or(self.integer(1))
    }

    fn for_loop(
        &mut self,
        label: Option<Name>,
        start: Option<&'a ast::Expr<'a>>,
        test: Option<&'a ast::Expr<'a>>,
        step: Option<&'a ast::Expr<'a>>,
        body: &'a ast::Statement<'a>,
    ) -> StatementKind<'a> {
        let start = start.map(|start| self.effect(start));
        let test = self.loop_test(test);
        let step = step.map(|step| self.value(step));
        let reachable = self.body.reachable;
        let (body, jumps) = self.breakable(label, true, |it| {
            it.dependent(body, reachable && outcome(test) != Some(false))
        });
        self.body.reachable = jumps.is_broken || (reachable && outcome(test) != Some(true));
        StatementKind::Loop(self.arena.alloc(Loop { start, test, tests_last: None, step, body }))
    }

    fn do_loop(
        &mut self,
        label: Option<Name>,
        body: &'a ast::Statement<'a>,
        written: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> StatementKind<'a> {
        // The body sees what the test declares, as in Inferno.
        let test = self.loop_test(written);
        let (body, jumps) =
            self.breakable(label, true, |checker| checker.dependent(body, checker.body.reachable));
        let is_tested = self.body.reachable || jumps.is_continued;
        self.body.reachable = jumps.is_broken || (is_tested && outcome(test) != Some(true));
        let tests_last = Some(written.map_or(span.last(), |test| test.span));
        StatementKind::Loop(self.arena.alloc(Loop {
            start: None,
            test,
            tests_last,
            step: None,
            body,
        }))
    }

    fn jump_target(&mut self, label: Option<Name>, continues: bool, span: Span) -> Option<usize> {
        let has_label = |outer: &Enclosing| {
            label.is_none_or(|label| outer.label.is_some_and(|it| it.symbol == label.symbol))
        };
        let Some(place) = self
            .body
            .enclosing
            .iter()
            .rposition(|outer| has_label(outer) && (outer.is_loop || !continues))
        else {
            let error = match label {
                None if continues => Error::new(span, "`continue` is not inside a loop"),
                None => Error::new(span, "`break` is not inside a loop, `case`, `alt` or `pick`"),
                Some(label) => {
                    let (text, what) =
                        (self.text(label.symbol), if continues { "loop" } else { "statement" });
                    let labels = self
                        .body
                        .enclosing
                        .iter()
                        .filter_map(|outer| Some(self.text(outer.label?.symbol)));
                    Error::new(label.span, format!("no {what} around this has the label `{text}`"))
                        .suggest(text, labels)
                }
            };
            self.report(error);
            return None;
        };
        let target = &mut self.body.enclosing[place];
        *(if continues { &mut target.is_continued } else { &mut target.is_broken }) |=
            self.body.reachable;
        Some(place)
    }

    fn returned(&mut self, written: Option<&'a ast::Expr<'a>>, span: Span) -> Option<Typed<'a>> {
        let value = written.map(|written| (self.value(written), written.span));
        match (value, self.body.result) {
            (None, None) | (None, Some((Ty::ERROR, _))) => None,
            (None, Some((ty, declared))) => {
                let error =
                    Error::new(span, format!("this function must return {}", self.show(ty)));
                Some(self.fail(
                    error.label("expected a value").also(declared, "its result is declared here"),
                ))
            }
            (Some((value, _)), None) if value.ty == Ty::VOID => Some(value),
            (Some((value, span)), None) => {
                Some(self.misused(span, value.ty, "this function is declared to return no value"))
            }
            (Some((value, span)), Some((ty, declared))) => {
                Some(self.convert_or(value, ty, span, |error| {
                    error.also(declared, "the function's result is declared here")
                }))
            }
        }
    }

    fn spawn(&mut self, written: &'a ast::Expr<'a>) -> StatementKind<'a> {
        let value = self.value(written);
        match (value.kind, value.ty) {
            (ExprKind::Call(call), Ty::VOID) => return StatementKind::Spawn(call),
            (ExprKind::Call(_), ty) => drop(self.misused(
                written.span,
                ty,
                "a function that returns a value cannot be spawned",
            )),
            (ExprKind::Unsound, _) => return StatementKind::Evaluate(self.slice(&[value])),
            (ExprKind::Discard, _) | (_, Ty::ERROR) => {}
            _ => self.report(Error::new(written.span, "`spawn` needs a function call")),
        }
        NOTHING
    }

    fn raised(&mut self, written: Option<&'a ast::Expr<'a>>, span: Span) -> Typed<'a> {
        let Some(mut written) = written else {
            return match self.body.caught {
                Some(caught) => self.node(ExprKind::Local(caught), Ty::EXCEPTION),
                None => self.fail(Error::new(
                    span,
                    "`raise` without an exception can stand only in a handler",
                )),
            };
        };
        while let Written::Parentheses([inner]) = written.kind {
            written = inner;
        }
        let (head, arguments) = if let Written::Call(head, arguments) = written.kind {
            (head, Some(arguments))
        } else {
            (written, None)
        };
        let value = match (self.denoted(head), arguments) {
            (Denoted::Exception(exception), _) => {
                return self.exception_record(
                    exception,
                    arguments.unwrap_or_default(),
                    written.span,
                );
            }
            (Denoted::Caught(caught, _), None) => {
                return self.node(ExprKind::Local(caught), Ty::EXCEPTION);
            }
            (other, Some(arguments)) => self.call_denoted(other, head, arguments, written.span),
            (other, None) => self.as_value(other, written.span),
        };
        match self.types[value.ty] {
            Type::String => value,
            _ => self.misused(
                written.span,
                value.ty,
                "`raise` needs a string or a declared exception",
            ),
        }
    }
}
