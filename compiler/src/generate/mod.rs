//! The code generator: from the typed tree to the VM's [`Code`], under the rules of `docs/bytecode.md`.
//!
//! It is a plain recursive walk that computes each value straight into its destination.

mod arms;
mod assignment;
mod branch;
mod build;
mod call;
mod data;
mod export;
mod frame;
mod function;
mod jumps;
mod operand;
mod statement;
mod value;

use crate::error::{Error, Errors};
use crate::limits;
use crate::source::Span;
use crate::syntax;
use crate::tree::{self, Expr, ExprKind};
use crate::types::{Ty, Types};
use bumpalo::Bump;
use cost_vm::code::{Code, Operand, Position};
use std::sync::Arc;

pub fn generate<'a>(
    program: tree::Program<'a>,
    syntax: &'a syntax::Program<'a>,
    arena: &'a Bump,
) -> Result<Code, Errors> {
    let mut generator = Generator {
        arena,
        syntax,
        types: program.types,
        code: Code::default(),
        errors: Errors::default(),
        exports: export::Exports::default(),
        data: data::Data::default(),
        function: function::State::default(),
        instructions_left: limits::INSTRUCTIONS,
    };
    generator.code.name = generator.name(program.name);
    generator.position(Span::default());
    generator.globals(&program.globals, &program.exported);
    generator.named_constants(&program.constants);
    for function in &program.functions {
        generator.function(function);
    }
    generator.finish_exports();
    if generator.errors.is_empty() { Ok(generator.code) } else { Err(generator.errors) }
}

/// A checked expression.
type Typed<'a> = &'a Expr<'a>;

/// Where a value is to go.
#[derive(Clone, Copy)]
enum Target<'a> {
    /// A new temporary.
    New,
    /// Slots that nothing reads until the value is complete, such as an argument or a new local.
    /// They may serve as scratch space on the way.
    Own(Operand),
    /// The function's result: written once nothing more can raise, and never read.
    Result(u32),
    /// A variable, field or element, which the value may read. It is located and written last.
    Place(Typed<'a>),
}

struct Generator<'a> {
    arena: &'a Bump,
    syntax: &'a syntax::Program<'a>,
    types: Types<'a>,
    code: Code,
    errors: Errors,
    exports: export::Exports,
    data: data::Data<'a>,
    function: function::State<'a>,
    instructions_left: usize,
}

impl<'a> Generator<'a> {
    fn node(&self, kind: ExprKind<'a>, ty: Ty) -> Typed<'a> {
        Expr::new(kind, ty, &self.types, self.arena)
    }

    /// The line on which a span starts. Its file becomes one of the module's.
    fn position(&mut self, span: Span) -> Position {
        let source = self.syntax.sources.holding(span);
        let known = self
            .code
            .files
            .iter()
            .position(|file| Arc::ptr_eq(file, &source.file) || *file == source.file);
        let file = known.unwrap_or_else(|| {
            self.code.files.push(source.file.clone());
            self.code.files.len() - 1
        });
        Position { file: file as u32, line: source.line(span.start) }
    }

    /// Whether the module has grown past a limit, so that there is no use in going on.
    fn is_full(&self) -> bool {
        self.instructions_left == 0 || self.data.is_full()
    }

    /// Reports a module that has grown too large, once.
    fn check_size(&mut self, span: Span) {
        if self.is_full() && self.errors.is_empty() {
            let (instructions, slots) = (limits::INSTRUCTIONS, limits::DATA_SLOTS);
            let help = format!(
                "a module has at most {instructions} instructions and {slots} values of data"
            );
            self.errors.report(
                Error::new(span, "the module is too large")
                    .label("it passes the limit here")
                    .help(help),
            );
        }
    }
}
