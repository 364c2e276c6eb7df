//! Function definitions: matching them with their declarations, and checking their bodies.

use super::program::Function;
use super::scope::{EntityId, Meaning, Owner, Owners};
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{self, Name, StatementKind};
use crate::tree::{self, Communication, ExprKind, Local, LocalId};
use crate::types::{AdtId, Generic, Signature, Ty, Type};

/// What is known while one function's body is checked.
#[derive(Default)]
pub struct Body<'a> {
    pub name: Option<Symbol>,
    span: Span,
    /// The result's type, and where that is written.
    pub result: Option<(Ty, Span)>,
    pub locals: Vec<Local>,
    /// How many places so far assign to each local.
    pub assignments: Vec<u32>,
    /// The locals of all open scopes.
    pub in_scope: Vec<LocalId>,
    /// The parameters that stand for constraints: the type variable, the function's name, the reference.
    pub constraints: Vec<(Ty, Symbol, Typed<'a>)>,
    /// The statements that `break` can leave, outermost first.
    pub enclosing: Vec<Enclosing>,
    /// The exception of the innermost handler.
    pub caught: Option<LocalId>,
    /// Whether the statement at hand can run.
    pub reachable: bool,
    /// Whether the rest of the scope can run without the statement at hand having run.
    pub conditional: bool,
    /// Within an `alt` guard, its communication once that has been found.
    pub guard: Option<Option<Communication<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Enclosing {
    pub label: Option<Name>,
    pub is_loop: bool,
    pub is_broken: bool,
    pub is_continued: bool,
}

impl Body<'_> {
    /// Whether a name is declared within this function.
    pub fn declares(&self, name: Name) -> bool {
        (self.span.start..self.span.end).contains(&name.span.start)
    }
}

impl<'a> Checker<'a> {
    /// Pairs a definition with its declaration. One that declares itself passes its entity as `own`.
    pub fn define(
        &mut self,
        written: &'a ast::Function<'a>,
        own: Option<EntityId>,
        place: usize,
    ) -> Function<'a> {
        let name = written.name;
        let adt = written.adt.and_then(|(adt, generics)| self.defined_adt(adt, generics));
        let ty = match adt {
            Some(adt) => self.method_type(adt, &written.signature),
            None if written.adt.is_some() => Ty::ERROR,
            None => self.function_type(&written.signature, &[], None),
        };
        self.report_overflow(name.span);
        if written.signature.variadic {
            self.report(Error::new(
                written.signature.span,
                "only a built-in function can have a `*` parameter",
            ));
        }
        let (raises, definition) =
            (written.signature.clauses.raises, Some((place as u32, name.span)));
        let function =
            Function { name, owners: Owners { module: None, adt }, ty, raises, definition };
        if let Some(own) = own {
            self.declared.functions.push(function);
            self.names.settle(own, Meaning::Function(self.declared.functions.len() - 1, None));
            return function;
        }
        let declaration = match adt {
            Some(adt) => self.declared_method(adt, name),
            None => self.names.bound(name.symbol).filter(|_| written.adt.is_none()),
        };
        match declaration.map(|id| (self.meaning(id), self.names[id].name)) {
            Some((Meaning::Function(index, None), _)) => {
                return self.match_declaration(index, function, written);
            }
            Some((Meaning::Invalid, _)) | None => {}
            Some((_, first)) => self.redeclared(name, first),
        }
        function
    }

    fn defined_adt(&mut self, name: Name, generics: &[Name]) -> Option<AdtId> {
        let text = self.text(name.symbol);
        let adt = match self.look_up(name) {
            Meaning::Invalid | Meaning::Type(Ty::ERROR) => return None,
            Meaning::Type(ty) => self.types.adt_of(ty).map(|(id, _)| id),
            _ => None,
        };
        let Some(adt) = adt else {
            self.report(Error::new(
                name.span,
                format!("`{text}` is not an adt, so it has no functions to define"),
            ));
            return None;
        };
        let declared = self.types[adt].generics.iter().map(|generic| generic.name);
        if !declared.clone().eq(generics.iter().map(|generic| generic.symbol)) {
            let names: Vec<&str> = declared.map(|name| self.text(name)).collect();
            let wanted = if names.is_empty() {
                text.to_owned()
            } else {
                format!("{text}[{}]", names.join(", "))
            };
            let error = Error::new(
                name.span,
                "an adt's type variables must be written as in its declaration",
            );
            self.report(error.label(format!("expected `{wanted}`")));
        }
        Some(adt)
    }

    fn declared_method(&mut self, adt: AdtId, name: Name) -> Option<EntityId> {
        let member = self.names.member(Owner::Adt(adt), name.symbol);
        if member.is_none() {
            let (text, owner) = (self.text(name.symbol), self.text(self.types[adt].name));
            let members = self.names.members_of(Owner::Adt(adt)).map(|symbol| self.text(symbol));
            self.report(
                Error::new(name.span, format!("`{owner}` declares no function `{text}`"))
                    .suggest(text, members),
            );
        }
        member
    }

    fn match_declaration(
        &mut self,
        index: usize,
        defined: Function<'a>,
        written: &ast::Function,
    ) -> Function<'a> {
        let declared = self.declared.functions[index];
        let name = self.full_name(&declared);
        if let Some((_, first)) = declared.definition {
            let error = Error::new(defined.name.span, format!("`{name}` is defined twice"));
            self.report(error.label("defined again here").also(first, "first defined here"));
            return defined;
        }
        self.declared.functions[index].definition = defined.definition;
        let ty = match (self.types[defined.ty], self.types[declared.ty]) {
            // A definition need not repeat the constraints.
            (Type::Function(ours), Type::Function(theirs))
                if written.signature.clauses.constraints.is_empty()
                    && same_variables(ours.generics, theirs.generics) =>
            {
                self.types.function(Signature { generics: theirs.generics, ..*ours })
            }
            _ => defined.ty,
        };
        let symbols = |names: &[Name]| names.iter().map(|name| name.symbol).collect::<Vec<_>>();
        let differs =
            |how: &str| Error::new(defined.name.span, format!("`{name}` {how} its declaration"));
        if !self.types.equal(declared.ty, ty) {
            let error =
                differs("does not have the type of").label(format!("defined as {}", self.show(ty)));
            self.report(
                error.also(declared.name.span, format!("declared as {}", self.show(declared.ty))),
            );
        } else if !defined.raises.is_empty() && symbols(defined.raises) != symbols(declared.raises)
        {
            self.report(
                differs("does not raise the exceptions of")
                    .also(declared.name.span, "declared here"),
            );
        }
        Function { ty, owners: declared.owners, ..defined }
    }

    pub fn bodies(
        &mut self,
        definitions: Vec<(&'a ast::Function<'a>, Function<'a>)>,
    ) -> Vec<tree::Function<'a>> {
        self.declared.referenced = vec![false; definitions.len()];
        let checked: Vec<_> =
            definitions.iter().map(|(written, function)| self.body(written, function)).collect();
        // As in Inferno, a function that nothing uses may run off its end.
        for (place, (function, runs_off)) in checked.iter().enumerate() {
            if let Some((ty, result)) =
                runs_off.filter(|_| function.exported || self.declared.referenced[place])
            {
                let error = Error::new(
                    function.body.end,
                    format!("`{}` can end without returning a value", function.name),
                );
                self.report(
                    error
                        .label("expected a `return` before this")
                        .also(result, format!("it must return {}", self.show(ty))),
                );
            }
        }
        checked.into_iter().map(|(function, _)| function).collect()
    }

    /// A checked function, with its result if it can end without giving one.
    fn body(
        &mut self,
        written: &'a ast::Function<'a>,
        function: &Function<'a>,
    ) -> (tree::Function<'a>, Option<(Ty, Span)>) {
        let signature = if let Type::Function(signature) = self.types[function.ty] {
            Some(signature)
        } else {
            None
        };
        let result = written
            .signature
            .result
            .map(|result| (signature.map_or(Ty::ERROR, |it| it.result), result.span));
        let span = written.signature.span.to(written.body.span);
        self.body = Body {
            name: Some(written.name.symbol),
            span,
            result,
            reachable: true,
            ..Body::default()
        };
        self.names.open_scope();
        for (place, parameter) in written.signature.parameters.iter().enumerate() {
            self.local(
                parameter.name,
                signature.map_or(Ty::ERROR, |it| it.parameters[place]),
                false,
            );
        }
        match signature {
            Some(signature) => self.constraint_parameters(signature.generics),
            None => {
                let variables =
                    written.adt.iter().flat_map(|adt| adt.1).chain(written.signature.generics);
                let stand_in =
                    |name: &Name| Generic { name: name.symbol, ty: Ty::ERROR, constraints: &[] };
                self.context.type_variables = variables.map(stand_in).collect();
            }
        }
        let parameters = self.body.locals.len();
        let items = if let StatementKind::Block(items) = written.body.kind { items } else { &[] };
        let body = self.block_in_scope(Vec::new(), items, 0, written.body.span.last());
        self.check_raised();
        self.names.close_scope();
        self.context.type_variables.clear();
        let Body { locals, reachable, .. } = std::mem::take(&mut self.body);
        let (name, exported) =
            (self.full_name(function), self.is_implemented(function.owners.module));
        let checked = tree::Function {
            name,
            span: written.name.span,
            ty: function.ty,
            exported,
            locals,
            parameters,
            body,
        };
        (checked, result.filter(|&(ty, _)| reachable && ty != Ty::ERROR))
    }

    fn constraint_parameters(&mut self, generics: &[Generic<'a>]) {
        self.context.type_variables = generics.to_vec();
        for generic in generics {
            for constraint in generic.constraints {
                let ty = self.types.intern(Type::Ref(constraint.ty));
                let id = self.unbound_local(constraint.name, ty, false);
                self.body.constraints.push((
                    generic.ty,
                    constraint.name,
                    self.node(ExprKind::Local(id), ty),
                ));
            }
        }
    }

    /// A local of the innermost scope that no name stands for.
    pub fn unbound_local(&mut self, name: Symbol, ty: Ty, is_conditional: bool) -> LocalId {
        let id = LocalId(self.body.locals.len() as u32);
        self.body.locals.push(Local { name, ty, is_conditional });
        self.body.assignments.push(0);
        self.body.in_scope.push(id);
        id
    }

    /// Declares a local in the innermost scope.
    pub fn local(&mut self, name: Name, ty: Ty, is_conditional: bool) -> LocalId {
        let id = self.unbound_local(name.symbol, ty, is_conditional);
        if name.symbol != Symbol::NIL {
            self.declare(None, name, Meaning::Value(self.node(ExprKind::Local(id), ty)));
        }
        id
    }
}

fn same_variables(a: &[Generic], b: &[Generic]) -> bool {
    a.iter().map(|generic| generic.ty).eq(b.iter().map(|generic| generic.ty))
}
