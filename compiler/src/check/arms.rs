//! Statements with arms: `case`, `pick`, `alt` and exception handlers.

use super::member::Denoted;
use super::scope::Meaning;
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{self, Arms, ExprKind as Written, Name, Qualifier};
use crate::tree::{
    AltArm, Block, ExprKind, Guard, Handle, Key, LocalId, Pattern, Statement, StatementKind, Table,
};
use crate::types::{Ty, Type};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The keys that choose arms, or elements of a new array, in the order written.
#[derive(Default)]
pub struct Ranges<'a> {
    pub all: Vec<KeyRange<'a>>,
    /// The arm with `*`.
    pub default: Option<(usize, Span)>,
}

#[derive(Clone, Copy)]
pub struct KeyRange<'a> {
    pub low: Key<'a>,
    pub high: Key<'a>,
    pub arm: usize,
    pub span: Span,
}

impl<'a> Ranges<'a> {
    pub fn add(&mut self, low: Key<'a>, high: Key<'a>, arm: usize, span: Span) {
        self.all.push(KeyRange { low, high, arm, span });
    }
}

type Arm<'a> = ast::Arm<'a, Qualifier<'a>, &'a ast::Statement<'a>>;

impl<'a> Checker<'a> {
    /// Adds what one qualifier matches among constants of type `ty`.
    pub fn qualifier(
        &mut self,
        ranges: &mut Ranges<'a>,
        qualifier: &Qualifier<'a>,
        ty: Ty,
        arm: usize,
    ) {
        let span = qualifier.span();
        let keys = match *qualifier {
            Qualifier::Any(_) => return self.default_arm(&mut ranges.default, arm, span),
            Qualifier::Value(value) => self.key(value, ty).map(|key| (key, key)),
            Qualifier::Range(low, high) => self.key(low, ty).zip(self.key(high, ty)),
        };
        match keys {
            Some((low, high)) if low > high => {
                self.report(Error::new(span, "this range is empty: it starts after it ends"))
            }
            Some((low, high)) => ranges.add(low, high, arm, span),
            None => {}
        }
    }

    fn default_arm(&mut self, default: &mut Option<(usize, Span)>, arm: usize, span: Span) {
        if let Some((_, first)) = default.replace((arm, span)) {
            self.report(Error::new(span, "`*` is given twice").also(first, "first given here"));
        }
    }

    fn key(&mut self, written: &'a ast::Expr<'a>, ty: Ty) -> Option<Key<'a>> {
        let value = self.value_of_type(written, ty);
        match (value.kind, self.constant_string(value)) {
            _ if value.ty == Ty::ERROR => None,
            (ExprKind::Integer(key), _) => Some(Key::Integer(key)),
            (_, Some(key)) => Some(Key::String(key)),
            _ => {
                self.report(
                    Error::new(written.span, "this must be a constant")
                        .label("not known before the program runs"),
                );
                None
            }
        }
    }

    /// Sorts the ranges, and reports those that overlap.
    pub fn disjoint(&mut self, mut ranges: Ranges<'a>) -> &'a [(Key<'a>, Key<'a>, usize)] {
        ranges.all.sort_by_key(|range| range.low);
        for pair in ranges.all.windows(2).filter(|pair| pair[1].low <= pair[0].high) {
            let (a, b) = (pair[0].span, pair[1].span);
            let (first, second) = if a.start < b.start { (a, b) } else { (b, a) };
            self.report(already_covered(second, first));
        }
        self.arena.alloc_slice_fill_iter(
            ranges.all.iter().map(|range| (range.low, range.high, range.arm)),
        )
    }

    /// Checks each arm in its own scope, after the statements that `start` gives for it. Control
    /// passes the whole if it passes an arm or a `break`.
    fn arms(
        &mut self,
        label: Option<Name>,
        arms: Arms<'a>,
        span: Span,
        mut start: impl FnMut(&mut Self, usize, &Arm<'a>) -> Vec<Statement<'a>>,
    ) -> &'a [Block<'a>] {
        let reachable = self.body.reachable;
        let mut passes = false;
        let (blocks, jumps) = self.breakable(label, false, |checker| {
            let mut blocks = Vec::with_capacity(arms.len());
            for (place, arm) in arms.iter().enumerate() {
                checker.body.reachable = reachable;
                blocks.push(checker.block(arm.body, span, |checker| start(checker, place, arm)));
                passes |= checker.body.reachable;
            }
            checker.slice(&blocks)
        });
        self.body.reachable = passes || jumps.is_broken;
        blocks
    }

    fn table(
        &mut self,
        ranges: Ranges<'a>,
        default: Option<usize>,
        arms: &'a [Block<'a>],
    ) -> &'a Table<'a> {
        self.arena.alloc(Table { ranges: self.disjoint(ranges), default, arms })
    }

    pub fn case(
        &mut self,
        label: Option<Name>,
        written: &'a ast::Expr<'a>,
        arms: Arms<'a>,
        span: Span,
    ) -> StatementKind<'a> {
        let mut value = self.value(written);
        if !matches!(value.ty, Ty::INT | Ty::BIG | Ty::STRING) {
            value = self.misused(
                written.span,
                value.ty,
                "`case` needs an `int`, a `big` or a `string`",
            );
        }
        let reachable = self.body.reachable;
        let mut ranges = Ranges::default();
        let arms = self.arms(label, arms, span, |checker, place, arm| {
            arm.labels
                .iter()
                .for_each(|qualifier| checker.qualifier(&mut ranges, qualifier, value.ty, place));
            Vec::new()
        });
        let default = ranges.default.map(|(arm, _)| arm);
        self.body.reachable |= reachable && default.is_none();
        StatementKind::Case(value, self.table(ranges, default, arms))
    }

    pub fn pick(
        &mut self,
        label: Option<Name>,
        name: Name,
        written: &'a ast::Expr<'a>,
        arms: Arms<'a>,
        span: Span,
    ) -> StatementKind<'a> {
        let source = self.value(written);
        let (adt, tags) = match (self.types[source.ty], self.types[self.types.referent(source.ty)])
        {
            (Type::Ref(adt), Type::Adt(id, _)) if self.types.is_pick(adt) => {
                (adt, self.types[id].tags.len())
            }
            _ => {
                (self.misused(written.span, source.ty, "`pick` needs a `ref` to a pick adt").ty, 0)
            }
        };
        let changes = |checker: &Self, id: LocalId| checker.body.assignments[id.0 as usize];
        let original = if let ExprKind::Local(id) = source.kind {
            Some((id, changes(self, id)))
        } else {
            None
        };
        let variable = self.unscoped_local(source.ty);
        let reachable = self.body.reachable;
        let (mut ranges, mut views) = (Ranges::default(), Vec::new());
        let arms = self.arms(label, arms, span, |checker, place, arm| {
            let variant = checker.picked(&mut ranges, adt, place, arm);
            let ty = checker.types.intern(Type::Ref(variant));
            let view = checker.unbound_local(name.symbol, ty, false);
            let id =
                checker.names.add(name, Meaning::Value(checker.node(ExprKind::Local(view), ty)));
            checker.names.bind_loosely(id);
            views.push(view);
            vec![Statement { kind: StatementKind::Alias(view, variable), span }]
        });
        let shared = original.is_some_and(|(id, before)| changes(self, id) == before)
            && views.iter().all(|&view| changes(self, view) == 0);
        let is_exhaustive = ranges.all.len() == tags;
        let default = ranges.default.map(|(arm, _)| arm).or(is_exhaustive.then(|| arms.len() - 1));
        self.body.reachable |= reachable && default.is_none();
        StatementKind::Pick { variable, source, shared, table: self.table(ranges, default, arms) }
    }

    /// A local that belongs to a statement, not to the scope around it.
    fn unscoped_local(&mut self, ty: Ty) -> LocalId {
        let id = self.unbound_local(Symbol::NIL, ty, false);
        self.body.in_scope.pop();
        id
    }

    /// The type of a `pick`'s variable within one arm.
    fn picked(&mut self, ranges: &mut Ranges<'a>, adt: Ty, place: usize, arm: &Arm<'a>) -> Ty {
        let mut known: Option<(Ty, Span)> = None;
        for qualifier in arm.labels {
            let span = qualifier.span();
            let ty = match *qualifier {
                Qualifier::Any(_) => {
                    self.default_arm(&mut ranges.default, place, span);
                    adt
                }
                Qualifier::Value(&ast::Expr { kind: Written::Name(symbol), .. }) => {
                    let Some(tag) = self.tag(adt, Name { symbol, span }) else { return Ty::ERROR };
                    ranges.add(Key::Integer(tag.into()), Key::Integer(tag.into()), place, span);
                    self.variant(adt, tag)
                }
                _ => return self.fail(Error::new(span, "expected the name of a tag, or `*`")).ty,
            };
            let (first, at) = *known.get_or_insert((ty, span));
            if !self.types.equal(first, ty) {
                let error = Error::new(span, "the tags of one arm must have the same fields");
                return self.fail(error.label(self.show(ty)).also(at, self.show(first))).ty;
            }
        }
        known.map_or(Ty::ERROR, |(ty, _)| ty)
    }

    pub fn alt(&mut self, label: Option<Name>, arms: Arms<'a>, span: Span) -> StatementKind<'a> {
        let (mut guards, mut default) = (Vec::new(), None);
        let bodies = self.arms(label, arms, span, |checker, place, arm| {
            checker.body.conditional = arm.labels.len() > 1;
            let own: Vec<Guard> = arm
                .labels
                .iter()
                .filter_map(|guard| checker.guard(guard, &mut default, place))
                .collect();
            checker.body.conditional = false;
            guards.push(checker.slice(&own));
            Vec::new()
        });
        let is_default = |place| default.is_some_and(|(arm, _)| arm == place);
        let arm = |place: usize| AltArm {
            guards: guards[place],
            is_default: is_default(place),
            body: bodies[place],
        };
        StatementKind::Alt(self.arena.alloc_slice_fill_with(bodies.len(), arm))
    }

    fn guard(
        &mut self,
        qualifier: &Qualifier<'a>,
        default: &mut Option<(usize, Span)>,
        arm: usize,
    ) -> Option<Guard<'a>> {
        let span = qualifier.span();
        let rest = match *qualifier {
            Qualifier::Any(_) => {
                self.default_arm(default, arm, span);
                return None;
            }
            Qualifier::Range(..) => self.integer(0),
            Qualifier::Value(written) => {
                self.body.guard = Some(None);
                self.effect(written)
            }
        };
        let communication = self.body.guard.take().flatten();
        if communication.is_none() && rest.ty != Ty::ERROR {
            self.report(
                Error::new(span, "an `alt` guard must send or receive")
                    .label("expected `<-c` or `c <-= value` in this"),
            );
        }
        Some(Guard { communication: communication?, rest, span })
    }

    pub fn handle(
        &mut self,
        body: &'a ast::Statement<'a>,
        name: Option<Name>,
        arms: Arms<'a>,
        span: Span,
    ) -> StatementKind<'a> {
        let reachable = self.body.reachable;
        let body = self.statement(body);
        let passes = std::mem::replace(&mut self.body.reachable, reachable);
        let caught = self.unscoped_local(Ty::EXCEPTION);
        let outer = self.body.caught.replace(caught);
        let (mut patterns, mut seen) = (Vec::new(), FxHashMap::default());
        let end = body.span.last();
        let arms = self.arms(None, arms, end, |checker, place, arm| {
            let own: Vec<_> =
                arm.labels.iter().map(|qualifier| checker.pattern(qualifier)).collect();
            for (pattern, qualifier) in own.iter().zip(arm.labels) {
                if let Some(first) =
                    pattern.and_then(|pattern| seen.insert(pattern, qualifier.span()))
                {
                    checker.report(already_covered(qualifier.span(), first));
                }
            }
            patterns.extend(own.iter().flatten().map(|&pattern| (pattern, place)));
            Vec::from_iter(
                name.and_then(|name| checker.name_caught(name, caught, &own))
                    .map(|kind| Statement { kind, span }),
            )
        });
        self.body.caught = outer;
        self.body.reachable |= passes;
        patterns.sort_by_key(|&(pattern, _)| match pattern {
            Pattern::Declared(..) | Pattern::Exact(_) => (0, Reverse(0)),
            Pattern::Prefix(prefix) => (1, Reverse(prefix.len())),
            Pattern::Any => (2, Reverse(0)),
        });
        StatementKind::Handle(self.arena.alloc(Handle {
            body,
            caught,
            patterns: self.slice(&patterns),
            arms,
        }))
    }

    fn pattern(&mut self, qualifier: &Qualifier<'a>) -> Option<Pattern<'a>> {
        let value = match *qualifier {
            Qualifier::Any(_) => return Some(Pattern::Any),
            Qualifier::Range(..) => self.integer(0),
            Qualifier::Value(written) => match self.denoted(written) {
                Denoted::Exception(exception) => {
                    return Some(Pattern::Declared(exception.name, exception.record));
                }
                other => self.as_value(other, written.span),
            },
        };
        let text = self.constant_string(value);
        if text.is_none() && value.ty != Ty::ERROR {
            self.report(Error::new(
                qualifier.span(),
                "expected a constant string, a declared exception or `*`",
            ));
        }
        text.map(|text| text.strip_suffix('*').map_or(Pattern::Exact(text), Pattern::Prefix))
    }

    /// Declares the exception's name for one arm, with the type that all the arm's patterns agree on.
    fn name_caught(
        &mut self,
        name: Name,
        caught: LocalId,
        patterns: &[Option<Pattern<'a>>],
    ) -> Option<StatementKind<'a>> {
        let ty_of = |pattern: &Option<Pattern>| match *pattern {
            None => Ty::ERROR,
            Some(Pattern::Declared(_, record)) => record,
            Some(Pattern::Exact(_) | Pattern::Prefix(_)) => Ty::STRING,
            Some(Pattern::Any) => Ty::EXCEPTION,
        };
        let agreed = patterns
            .iter()
            .map(ty_of)
            .reduce(|a, b| if self.types.equal(a, b) { a } else { Ty::EXCEPTION })?;
        let ty = if let Type::Tuple(_) = self.types[agreed] {
            self.types.intern(Type::Ref(agreed))
        } else {
            agreed
        };
        let view = self.unbound_local(name.symbol, ty, false);
        let whole = self.node(ExprKind::Local(view), ty);
        let value = self.exception_value(whole, agreed);
        let id = self.names.add(name, Meaning::Caught(caught, value));
        self.names.bind_loosely(id);
        Some(StatementKind::Alias(view, caught))
    }

    /// A string is itself; a declared exception is its one value, or the tuple of its values.
    fn exception_value(&mut self, whole: Typed<'a>, ty: Ty) -> Typed<'a> {
        let values = match self.types[ty] {
            Type::Tuple([_]) => return self.retype(whole, Ty::EXCEPTION),
            Type::Tuple(&[_, only]) => only,
            Type::Tuple([_, values @ ..]) => self.types.tuple(values),
            _ => return whole,
        };
        self.node(ExprKind::Field(whole, 1), values)
    }
}

fn already_covered(second: Span, first: Span) -> Error {
    Error::new(second, "this overlaps an earlier qualifier")
        .label("matched again here")
        .also(first, "first matched here")
}
