//! From source text to a syntax tree: lexing, parsing and following includes.

pub mod ast;
mod budget;
mod build;
mod literal;
mod symbol;
mod token;
mod unexpected;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);

pub use symbol::{Symbol, Symbols};
pub use token::{Token, tokens};

use crate::diagnostic::Diagnostics;
use crate::error::{Error, Errors};
use crate::limits;
use crate::source::{self, IncludeError, Includes, Sources, Span};
use build::Directive;
use bumpalo::Bump;
use cost_vm::code::SourceFile;
use lalrpop_util::ParseError;
use std::sync::Arc;

/// A main file and all that it includes.
pub struct Program<'a> {
    pub main: ast::File<'a>,
    /// The file that each `include` stands for.
    pub included: Vec<ast::File<'a>>,
    pub symbols: Symbols<'a>,
    pub sources: Sources,
}

pub fn parse<'a>(
    main: Arc<SourceFile>,
    includes: &mut dyn Includes,
    arena: &'a Bump,
) -> Result<Program<'a>, Diagnostics> {
    let mut reader = Reader {
        arena,
        includes,
        directives: Vec::new(),
        included: Vec::new(),
        symbols: Symbols::new(),
        sources: Sources::default(),
        errors: Errors::default(),
    };
    let main = reader.read(main, None)?;
    let Reader { included, symbols, sources, errors, .. } = reader;
    if !errors.is_empty() {
        return Err(errors.into_diagnostics(&sources));
    }
    Ok(Program { main, included, symbols, sources })
}

struct Reader<'a, 'i> {
    arena: &'a Bump,
    includes: &'i mut dyn Includes,
    directives: Vec<Directive<'a>>,
    included: Vec<ast::File<'a>>,
    symbols: Symbols<'a>,
    sources: Sources,
    errors: Errors,
}

impl<'a> Reader<'a, '_> {
    /// Parses a file, then those that it includes. Fails only where there is no point in going on.
    fn read(
        &mut self,
        file: Arc<SourceFile>,
        by: Option<Directive>,
    ) -> Result<ast::File<'a>, Diagnostics> {
        let included_at = by.map(|directive| directive.span);
        let base = self
            .sources
            .add(file.clone(), included_at)
            .ok_or_else(|| source::too_large(&file.path))?;
        let first = self.directives.len();
        let tree = self.parse(&file.text, base, by.is_some_and(|directive| directive.in_function));
        if let (Some(name), Some(_)) = (tree.implements.first(), included_at) {
            self.errors.report(Error::new(name.span, "an included file cannot say `implement`"));
        }
        self.included.resize(self.directives.len(), ast::File::default());
        for index in first..self.directives.len() {
            let directive = self.directives[index];
            if self.errors.are_full() {
                break;
            }
            match self.find(directive.name, directive.span, &file)? {
                Ok(found) => self.included[index] = self.read(found, Some(directive))?,
                Err(error) => self.errors.report(error),
            }
        }
        Ok(tree)
    }

    fn parse(&mut self, text: &str, base: u32, in_function: bool) -> ast::File<'a> {
        let budget = budget::Budget::default();
        let mut builder = build::Builder {
            budget: &budget,
            arena: self.arena,
            text,
            base,
            symbols: &mut self.symbols,
            errors: &mut self.errors,
            includes: &mut self.directives,
            recoveries: Vec::new(),
        };
        let start = in_function.then_some((base, Token::InFunction, base));
        let parsed = grammar::FileParser::new().parse(
            &mut builder,
            start.into_iter().chain(tokens(text, base)).take_while(|&token| budget.allows(token)),
        );
        let mut recoveries = builder.recoveries;
        let tree = parsed.unwrap_or_else(|error| {
            recoveries.push(build::Recovery { error, dropped_tokens: Vec::new() });
            ast::File::default()
        });
        if let Some(span) = budget.ran_out_at() {
            recoveries
                .retain(|recovery| !matches!(recovery.error, ParseError::UnrecognizedEof { .. }));
            if recoveries.is_empty() {
                self.errors.report(Error::too_deep(span));
            }
        }
        if !recoveries.is_empty() {
            unexpected::report(recoveries, base, &self.sources, &mut self.errors);
        }
        tree
    }

    fn find(
        &mut self,
        name: &str,
        at: Span,
        from: &SourceFile,
    ) -> Result<Result<Arc<SourceFile>, Error>, Diagnostics> {
        if self.sources.count() > limits::INCLUDES {
            return Ok(Err(Error::new(
                at,
                format!("more than {} files are included", limits::INCLUDES),
            )));
        }
        let file = match self.includes.include(name, from) {
            Ok(file) => file,
            Err(IncludeError::Invalid(diagnostics)) => return Err(diagnostics),
            Err(IncludeError::Unreadable(why)) => {
                return Ok(Err(Error::new(at, format!("cannot read `{name}`: {why}"))));
            }
            Err(IncludeError::NotFound(help)) => {
                let error = Error::new(at, format!("cannot find `{name}` to include"));
                return Ok(Err(if help.is_empty() { error } else { error.help(help) }));
            }
        };
        let chain = std::iter::once(at).chain(self.sources.include_chain(at));
        let mut open: Vec<&str> =
            chain.map(|at| self.sources.holding(at).file.path.as_str()).collect();
        if let Some(again) = open.iter().position(|&path| path == file.path) {
            open.truncate(again + 1);
            open.reverse();
            let cycle = format!("{} -> {}", open.join(" -> "), file.path);
            return Ok(Err(Error::new(at, format!("include cycle: {cycle}"))
                .label("this file is already being read")));
        }
        if open.len() > limits::INCLUDE_DEPTH {
            return Ok(Err(Error::new(
                at,
                format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH),
            )));
        }
        Ok(Ok(file))
    }
}
