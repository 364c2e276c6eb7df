//! Names, and what `.`, `->` and `[]` make of them. These may stand for more than values.

use super::scope::{Exception, Meaning, Owner};
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{self, ExprKind as Written, Name, Unary};
use crate::tree::{Callee, ExprKind, LocalId};
use crate::types::{AdtId, Field, Member, ModuleId, Part, Ty, Type};

/// What an expression stands for.
#[derive(Clone, Copy)]
pub enum Denoted<'a> {
    Value(Typed<'a>),
    /// With the handle through which it was reached, if any.
    Type(Ty, Option<Typed<'a>>),
    /// A pick adt and one of its tags.
    Tag(Ty, u32),
    Function(Callable<'a>),
    Exception(Exception<'a>),
    /// A handler's exception, and its value.
    Caught(LocalId, Typed<'a>),
}

#[derive(Clone, Copy)]
pub struct Callable<'a> {
    pub callee: Callee<'a>,
    pub ty: Ty,
    /// The value before the dot.
    pub receiver: Option<(Typed<'a>, Span)>,
    /// The values of its adt's type variables, if they are known.
    pub known: &'a [Ty],
    pub declared_at: Option<Span>,
}

impl<'a> Checker<'a> {
    pub fn denoted(&mut self, written: &'a ast::Expr<'a>) -> Denoted<'a> {
        let denoted = self.nested(written.span, |checker| match written.kind {
            Written::Name(symbol) => checker.name(Name { symbol, span: written.span }),
            Written::Parentheses([inner]) => checker.denoted(inner),
            Written::Dot(left, name) => checker.dot(left, name, None),
            Written::Through(handle, function) => checker.through(handle, function),
            Written::Arrow(left, name) => checker.arrow(left, name),
            Written::Index(left, indices) => checker.index(left, indices, written.span),
            Written::Type(ty) => Denoted::Type(checker.complete_type(ty), None),
            _ => Denoted::Value(checker.computed(written)),
        });
        denoted.unwrap_or(Denoted::Value(self.invalid))
    }

    fn refuse(&mut self, error: Error) -> Denoted<'a> {
        Denoted::Value(self.fail(error))
    }

    fn name(&mut self, name: Name) -> Denoted<'a> {
        match self.look_up(name) {
            Meaning::Data(ty) if self.context.owners.module.is_none() => {
                Denoted::Value(self.exported_variable(name, ty))
            }
            Meaning::Data(_) => {
                self.refuse(Error::new(name.span, "this is not a constant expression"))
            }
            meaning => self.denote(meaning, name, None),
        }
    }

    /// What a name or member stands for. `handle` is the module variable through which it was reached.
    fn denote(
        &mut self,
        meaning: Meaning<'a>,
        name: Name,
        handle: Option<Typed<'a>>,
    ) -> Denoted<'a> {
        match meaning {
            Meaning::Value(value) => Denoted::Value(value),
            Meaning::Type(ty) => Denoted::Type(ty, handle),
            Meaning::Exception(exception) => Denoted::Exception(exception),
            Meaning::Caught(local, value) => Denoted::Caught(local, value),
            Meaning::Function(index, imported) => {
                self.callable(index, imported.or(handle), name.span)
            }
            Meaning::NeedsHandle => self.refuse(
                Error::new(
                    name.span,
                    format!("`{}` is imported from a module's type", self.text(name.symbol)),
                )
                .help("import it from a variable that holds the loaded module"),
            ),
            _ => Denoted::Value(self.invalid),
        }
    }

    /// One of the declared functions: this module's own, or the handle's.
    pub fn callable(&mut self, index: usize, handle: Option<Typed<'a>>, span: Span) -> Denoted<'a> {
        let function = self.declared.functions[index];
        let (callee, ty) =
            match (handle.map(|handle| (handle, self.types[handle.ty])), function.definition) {
                _ if function.ty == Ty::ERROR => return Denoted::Value(self.invalid),
                (Some((handle, Type::Module(module))), _) => {
                    let adt = function.owners.adt.map(|adt| self.types[adt].name);
                    let wanted = Member { adt, name: function.name.symbol, ty: function.ty };
                    let Some(place) = self.place_in_module(module, wanted) else {
                        let message = format!(
                            "{} has no function `{}`",
                            self.show(handle.ty),
                            self.full_name(&function)
                        );
                        return self.refuse(Error::new(span, message));
                    };
                    (Callee::Member(handle, module, place), function.ty)
                }
                (_, Some((place, _))) => {
                    self.declared
                        .referenced
                        .get_mut(place as usize)
                        .into_iter()
                        .for_each(|is| *is = true);
                    (Callee::Own(place), function.ty)
                }
                _ if function.owners.module.is_none()
                    || self.is_implemented(function.owners.module) =>
                {
                    return Denoted::Value(self.undefined(&function));
                }
                _ => {
                    let adt = function
                        .owners
                        .adt
                        .map_or(function.name.symbol, |adt| self.types[adt].name);
                    let error = Error::new(
                        span,
                        format!(
                            "`{}` can be called only through its module",
                            self.full_name(&function)
                        ),
                    );
                    return self.refuse(error.help(format!(
                        "write `{}: import m;`, where `m` holds the loaded module",
                        self.text(adt)
                    )));
                }
            };
        Denoted::Function(Callable {
            callee,
            ty,
            receiver: None,
            known: &[],
            declared_at: Some(function.name.span),
        })
    }

    fn place_in_module(&mut self, module: ModuleId, wanted: Member) -> Option<u32> {
        let functions = self.types[module].functions;
        let place = functions.binary_search_by_key(&wanted.key(), Member::key).ok()?;
        self.types.equal(functions[place].ty, wanted.ty).then_some(place as u32)
    }

    fn arrow(&mut self, left: &'a ast::Expr<'a>, name: Name) -> Denoted<'a> {
        let (ty, handle) = match self.denoted(left) {
            Denoted::Type(ty, _) => (ty, None),
            other => {
                let handle = self.as_value(other, left.span);
                (handle.ty, Some(handle))
            }
        };
        let Type::Module(module) = self.types[ty] else {
            if self.types.is_aggregate(self.types.referent(ty)) {
                let error = Error::new(left.span, "only a module has members to reach with `->`");
                return self.refuse(
                    error
                        .label(format!("this is {}", self.show(ty)))
                        .help("an adt's members are reached with `.`"),
                );
            }
            return Denoted::Value(self.misused(
                left.span,
                ty,
                "only a module has members to reach with `->`",
            ));
        };
        match (self.module_member(module, name), handle) {
            (Meaning::Data(_), Some(handle)) => {
                Denoted::Value(self.module_data(handle, module, name))
            }
            (Meaning::Data(_) | Meaning::Function(..), None) => {
                let (module, member) = (self.text(self.types[module].name), self.text(name.symbol));
                let error = Error::new(
                    left.span,
                    format!("`{module}` is a module's type, and `{member}` needs a loaded module"),
                );
                self.refuse(error.help(format!(
                    "load it with `m := load {module} path;`, then use `m->{member}`"
                )))
            }
            (meaning, _) => self.denote(meaning, name, handle),
        }
    }

    /// A variable of the instance behind a handle, whose first slot points at that instance's data.
    pub fn module_data(&mut self, handle: Typed<'a>, module: ModuleId, name: Name) -> Typed<'a> {
        let mut slot = 0u32;
        for &Field { name: symbol, ty } in self.types[module].data {
            let next = slot.saturating_add(self.types.size(ty));
            if symbol == name.symbol && next as usize <= cost_vm::code::MAX_SLOTS {
                return self.node(
                    ExprKind::Field(self.node(ExprKind::Field(handle, 0), Ty::EXCEPTION), slot),
                    ty,
                );
            }
            slot = next;
        }
        self.fail(Error::new(
            name.span,
            "this module has too much data for this variable to be reached",
        ))
    }

    /// `handle` is the module in which to find a function, if one was written.
    fn dot(
        &mut self,
        left: &'a ast::Expr<'a>,
        name: Name,
        handle: Option<Typed<'a>>,
    ) -> Denoted<'a> {
        let span = left.span;
        let value = match self.denoted(left) {
            Denoted::Type(ty, via) => return self.member_of_type(ty, handle.or(via), span, name),
            // An exception with one value can be read as `e` or as `e.t0`.
            Denoted::Caught(_, value)
                if self.text(name.symbol) == "t0"
                    && matches!(value.kind, ExprKind::Field(..))
                    && !matches!(self.types[value.ty], Type::Tuple(_)) =>
            {
                return Denoted::Value(value);
            }
            other => self.as_value(other, span),
        };
        let ty = self.types.referent(value.ty);
        if let Some(part) = self.part_named(ty, name.symbol) {
            return Denoted::Value(self.part(value, part));
        }
        match self.member_of_type(ty, handle, span, name) {
            Denoted::Function(callable) => {
                Denoted::Function(Callable { receiver: Some((value, span)), ..callable })
            }
            Denoted::Tag(..) => {
                self.refuse(Error::new(name.span, "a tag follows the name of its adt, not a value"))
            }
            other => other,
        }
    }

    /// `m->x.f`, where `x` is found in this scope and its function in `m`.
    fn through(&mut self, module: &'a ast::Expr<'a>, function: &'a ast::Expr<'a>) -> Denoted<'a> {
        let mut first = function;
        while let Written::Dot(left, _) = first.kind {
            first = left;
        }
        let misread = |checker: &mut Self| {
            let parenthesised = checker.syntax.sources.text(module.span.to(first.span));
            let error = Error::new(
                function.span,
                "after `->`, a name with a dot must be a function of an adt that is in scope",
            );
            checker.refuse(error.help(format!(
                "`.` binds more tightly than `->`; you may mean `({parenthesised})`"
            )))
        };
        if matches!(first.kind, Written::Name(symbol) if self.find(symbol).is_none()) {
            return misread(self);
        }
        let handle = self.value(module);
        match (self.types[handle.ty], function.kind) {
            (Type::Module(_), Written::Dot(left, name)) => match self.dot(left, name, Some(handle))
            {
                Denoted::Value(value) if value.ty == Ty::ERROR => Denoted::Value(value),
                found @ Denoted::Function(_) => found,
                _ => misread(self),
            },

            (Type::Module(_), _) => misread(self),
            _ => Denoted::Value(self.misused(
                module.span,
                handle.ty,
                "only a module has members to reach with `->`",
            )),
        }
    }

    fn part_named(&mut self, ty: Ty, name: Symbol) -> Option<Part> {
        let parts = self.types.parts(ty);
        match self.types[ty] {
            Type::Tuple(_) => {
                parts.get(self.text(name).strip_prefix('t')?.parse::<usize>().ok()?).copied()
            }
            _ => parts.iter().find(|part| part.name == name).copied(),
        }
    }

    /// A part of a tuple or adt, or of one behind a `ref`.
    pub fn part(&mut self, value: Typed<'a>, part: Part) -> Typed<'a> {
        let kind = match value.kind {
            _ if self.types.is_pointer(value.ty) => ExprKind::Field(value, part.slot),
            ExprKind::Field(pointer, slot) => ExprKind::Field(pointer, slot + part.slot),
            ExprKind::Part(whole, slot) => ExprKind::Part(whole, slot + part.slot),
            ExprKind::Aggregate(values) if value.is_constant() => {
                let place = self
                    .types
                    .parts(value.ty)
                    .iter()
                    .position(|other| (other.slot, other.ty) == (part.slot, part.ty));
                let tag = usize::from(self.types.is_pick(value.ty));
                return place
                    .map_or(self.invalid, |place| self.retype(values[tag + place], part.ty));
            }
            _ => ExprKind::Part(value, part.slot),
        };
        self.node(kind, part.ty)
    }

    /// A tag, constant or function of an adt, or a function that a type variable is promised to have.
    fn member_of_type(
        &mut self,
        ty: Ty,
        handle: Option<Typed<'a>>,
        span: Span,
        name: Name,
    ) -> Denoted<'a> {
        if let Some(callable) = self.constraint(ty, name.symbol) {
            return Denoted::Function(callable);
        }
        let Some((adt, known)) = self.types.adt_of(ty) else {
            return self.no_such_member(ty, None, span, name);
        };
        let Some(member) = self.names.member(Owner::Adt(adt), name.symbol) else {
            return self.no_such_member(ty, Some(adt), span, name);
        };
        match self.meaning_at(member, name) {
            Meaning::Tag(tag) => Denoted::Tag(self.types.intern(Type::Adt(adt, known)), tag),
            Meaning::Data(_) => {
                let error = Error::new(
                    span,
                    format!("{} is a type, and only its values have fields", self.show(ty)),
                );
                self.refuse(error)
            }
            meaning => match self.denote(meaning, name, handle.or(self.names.imported_from(adt))) {
                Denoted::Function(callable) => Denoted::Function(Callable { known, ..callable }),
                other => other,
            },
        }
    }

    /// The parameter that stands for a function of a type variable.
    pub fn constraint(&self, variable: Ty, name: Symbol) -> Option<Callable<'a>> {
        let &(.., reference) = self
            .body
            .constraints
            .iter()
            .find(|&&(ty, symbol, _)| (ty, symbol) == (variable, name))?;
        let (callee, ty) = (Callee::Reference(reference, name), self.types.referent(reference.ty));
        Some(Callable { callee, ty, receiver: None, known: &[], declared_at: None })
    }

    #[cold]
    fn no_such_member(
        &mut self,
        ty: Ty,
        adt: Option<AdtId>,
        span: Span,
        name: Name,
    ) -> Denoted<'a> {
        let text = self.text(name.symbol);
        let error = Error::new(name.span, format!("{} has no member `{text}`", self.show(ty)));
        let has_field = |group: &&crate::types::Group| {
            group.fields.iter().any(|field| field.name == name.symbol)
        };
        let error = match (self.types[ty], adt) {
            (Type::Error, _) => return Denoted::Value(self.invalid),
            (_, Some(adt)) if let Some(group) = self.types[adt].groups.iter().find(has_field) => {
                let tag = self.text(self.types[adt].tags[group.first_tag as usize].0);
                error.help(format!(
                    "`{text}` belongs to the variant `{tag}`; reach it in an arm of a `pick`"
                ))
            }
            (_, Some(adt)) => {
                let fields = self.types.parts(ty).iter().map(|part| part.name);
                error.suggest(
                    text,
                    fields
                        .chain(self.names.members_of(Owner::Adt(adt)))
                        .map(|symbol| self.text(symbol)),
                )
            }
            (Type::Tuple(parts), _) => {
                error.help(format!("its parts are `t0` to `t{}`", parts.len() - 1))
            }
            (Type::Module(_), _) => error.help("a module's members are reached with `->`"),
            (Type::Variable(..), _) => {
                error.help("a type variable has only the functions that a `for` clause gives it")
            }
            (other, _) if let Some(advice) = super::habits::instead_of_member(other, text) => {
                error.help(advice)
            }
            _ => error.also(span, format!("this is {}", self.show(ty))),
        };
        self.refuse(error)
    }

    fn index(
        &mut self,
        left: &'a ast::Expr<'a>,
        indices: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Denoted<'a> {
        match (self.denoted(left), indices) {
            (Denoted::Type(ty, via), _) => Denoted::Type(self.applied(ty, indices, span), via),
            (Denoted::Tag(adt, tag), _) => Denoted::Tag(self.applied(adt, indices, span), tag),
            (sequence, [index]) => {
                let sequence = self.as_value(sequence, left.span);
                Denoted::Value(self.element(sequence, left.span, index))
            }
            (Denoted::Value(value), _) if value.ty == Ty::ERROR => Denoted::Value(value),
            _ => self.refuse(
                Error::new(indices[1].span, "an array has only one index").help("write `a[i][j]`"),
            ),
        }
    }

    fn applied(&mut self, adt: Ty, values: &[&'a ast::Expr<'a>], span: Span) -> Ty {
        let values: Vec<_> =
            values.iter().map(|value| (self.type_argument(value), value.span)).collect();
        self.instantiate(adt, span, &values)
    }

    /// A type that was parsed as an expression.
    fn type_argument(&mut self, written: &'a ast::Expr<'a>) -> Ty {
        let ty = self.nested(written.span, |checker| match written.kind {
            Written::Unary(Unary::Ref, target) => {
                let ty = checker.type_argument(target);
                checker.reference_type(ty, target.span)
            }
            Written::Chan(None, element) => {
                let element = checker.data_type(element);
                checker.types.intern(Type::Chan(element))
            }
            _ => match checker.denoted(written) {
                Denoted::Type(ty, _) => ty,
                Denoted::Tag(adt, tag) => checker.variant(adt, tag),
                Denoted::Value(value) if value.ty == Ty::ERROR => Ty::ERROR,
                _ => checker.fail(Error::new(written.span, "expected a type")).ty,
            },
        });
        self.complete(ty.unwrap_or(Ty::ERROR), written.span)
    }
}
