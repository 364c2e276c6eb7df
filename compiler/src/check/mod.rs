//! The type checker: from the syntax tree to the typed tree, or errors.
//!
//! Memory safety rests on this pass. The VM takes its word for what each pointer points to.

mod arms;
mod assignment;
mod call;
mod construct;
mod declaration;
mod expression;
mod fold;
mod format;
mod function;
mod habits;
mod member;
mod operator;
mod program;
mod scope;
mod statement;
mod written_type;

use crate::error::{Error, Errors};
use crate::limits;
use crate::source::Span;
use crate::syntax::{self, Symbol};
use crate::tree::{self, Expr, ExprKind};
use crate::types::{Ty, Types};
use bumpalo::Bump;

pub enum Failure {
    Errors(Errors),
    /// The program is nested more deeply than was allowed, first at this place.
    TooDeep(Span),
}

/// Checks a program, recursing at most `nesting` levels into its statements and expressions.
pub fn check<'a>(
    syntax: &'a syntax::Program<'a>,
    nesting: u32,
    arena: &'a Bump,
) -> Result<tree::Program<'a>, Failure> {
    let types = Types::new(arena);
    let mut checker = Checker {
        arena,
        syntax,
        invalid: Expr::new(ExprKind::Zero, Ty::ERROR, &types, arena),
        types,
        errors: Errors::default(),
        names: scope::Names::new(syntax.symbols.count()),
        context: scope::Context::default(),
        declared: program::Declared::default(),
        body: function::Body::default(),
        nesting_left: nesting,
        too_deep: None,
        folded_bytes: 0,
    };
    let functions = checker.program();
    let Checker { types, errors, declared, too_deep, .. } = checker;
    match (too_deep, syntax.main.implements.first()) {
        (Some(span), _) => Err(Failure::TooDeep(span)),
        (None, Some(name)) if errors.is_empty() => Ok(tree::Program {
            name: name.symbol,
            types,
            globals: declared.globals,
            exported: declared.exported,
            constants: declared.constants,
            functions,
        }),
        _ => Err(Failure::Errors(errors)),
    }
}

/// A checked expression.
type Typed<'a> = &'a Expr<'a>;

struct Checker<'a> {
    arena: &'a Bump,
    syntax: &'a syntax::Program<'a>,
    types: Types<'a>,
    errors: Errors,
    /// Stands for an expression whose error has been reported.
    invalid: Typed<'a>,
    names: scope::Names<'a>,
    context: scope::Context<'a>,
    declared: program::Declared<'a>,
    body: function::Body<'a>,
    nesting_left: u32,
    too_deep: Option<Span>,
    folded_bytes: usize,
}

impl<'a> Checker<'a> {
    fn node(&self, kind: ExprKind<'a>, ty: Ty) -> Typed<'a> {
        Expr::new(kind, ty, &self.types, self.arena)
    }

    fn integer(&self, value: i64) -> Typed<'a> {
        self.node(ExprKind::Integer(value), Ty::INT)
    }

    /// The same value under a type that accepts it.
    fn retype(&self, value: Typed<'a>, ty: Ty) -> Typed<'a> {
        if value.ty == ty { value } else { self.arena.alloc(Expr { ty, ..*value }) }
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        &self.syntax.symbols[symbol]
    }

    /// Source text for a message, in backquotes, or `fallback` if it would not read well.
    fn quote(&self, span: Span, fallback: &str) -> String {
        let text = self.syntax.sources.text(span);
        if text.len() > 40 || text.contains('\n') {
            fallback.to_owned()
        } else {
            format!("`{text}`")
        }
    }

    /// A type for a message, in backquotes.
    fn show(&self, ty: Ty) -> String {
        let text = self.types.show(ty, &self.syntax.symbols);
        if ty == Ty::VOID { text } else { format!("`{text}`") }
    }

    fn report(&mut self, error: Error) {
        self.errors.report(error);
    }

    fn fail(&mut self, error: Error) -> Typed<'a> {
        self.report(error);
        self.invalid
    }

    /// Reports that a value of type `found` is not allowed here, unless it has been reported already.
    fn misused(&mut self, span: Span, found: Ty, message: &str) -> Typed<'a> {
        if found == Ty::ERROR {
            return self.invalid;
        }
        let label = if found == Ty::VOID {
            "this gives no value".into()
        } else {
            format!("this is {}", self.show(found))
        };
        self.fail(Error::new(span, message).label(label))
    }

    /// Runs `check` one level deeper, unless that is too deep, and reports any type that overflows in it.
    #[inline]
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting_left == 0 || self.too_deep.is_some() || self.errors.are_full() {
            self.too_deep = self.too_deep.or((self.nesting_left == 0).then_some(span));
            return None;
        }
        self.nesting_left -= 1;
        let checked = check(self);
        self.nesting_left += 1;
        self.report_overflow(span);
        Some(checked)
    }

    #[inline]
    fn report_overflow(&mut self, span: Span) {
        if std::mem::take(&mut self.types.overflowed) {
            self.report(too_complex(span));
        }
    }
}

#[cold]
fn too_complex(span: Span) -> Error {
    let (parts, depth) = (limits::TYPE_PARTS, limits::TYPE_NESTING);
    Error::new(span, "this type is too complex")
        .help(format!("a type has at most {parts} parts, nested {depth} deep"))
}
