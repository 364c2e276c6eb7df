//! From types as they are written to types as they are checked.

use super::Checker;
use super::scope::{Meaning, Owner};
use crate::error::{Error, count};
use crate::source::Span;
use crate::syntax::ast::{self, Basic, DeclarationKind, Name, TypeKind};
use crate::tree::ExprKind;
use crate::types::{Field, Generic, ModuleId, Signature, Ty, Type};

impl<'a> Checker<'a> {
    /// A type that variables, fields and elements may have.
    pub fn data_type(&mut self, written: &'a ast::Type<'a>) -> Ty {
        let ty = self.complete_type(written);
        self.storable(ty, written.span)
    }

    /// `ty` if its values can be stored, and else an error.
    pub fn storable(&mut self, ty: Ty, span: Span) -> Ty {
        let error = match self.types[ty] {
            Type::Void => Error::new(span, "this gives no value"),
            Type::Exception => unknown_exception(span),
            Type::Function(_) => {
                Error::new(span, "data cannot have a function type").help("use `ref fn(...)`")
            }
            Type::Adt(..) | Type::Variant(..) if self.types.is_pick(ty) => Error::new(
                span,
                format!("{} is a pick adt, which can be used only through `ref`", self.show(ty)),
            ),
            _ => return ty,
        };
        self.report(error);
        Ty::ERROR
    }

    pub fn complete_type(&mut self, written: &'a ast::Type<'a>) -> Ty {
        let ty = self.written_type(written);
        self.complete(ty, written.span)
    }

    /// Reads a bare `Stack` as `Stack[T]`, if it is declared `adt[T]` and a `T` is in scope.
    pub fn complete(&mut self, ty: Ty, span: Span) -> Ty {
        let Some((id, [])) =
            self.types.adt_of(ty).filter(|&(id, _)| !self.types[id].generics.is_empty())
        else {
            return ty;
        };
        let in_scope = |wanted: &Generic| {
            self.context.type_variables.iter().rfind(|own| own.name == wanted.name)
        };
        match self.types[id]
            .generics
            .iter()
            .map(|wanted| Some(in_scope(wanted)?.ty))
            .collect::<Option<Vec<Ty>>>()
        {
            Some(values) => self.apply(ty, &values),
            None => {
                let wanted = count(self.types[id].generics.len(), "type");
                let error = Error::new(span, format!("{} is polymorphic", self.show(ty)));
                self.report(error.label(format!("expected {wanted} in brackets after it")));
                Ty::ERROR
            }
        }
    }

    /// An adt or variant with these values for its type variables.
    pub fn apply(&mut self, ty: Ty, values: &[Ty]) -> Ty {
        let shape = match self.types[ty] {
            Type::Adt(id, _) => Type::Adt(id, self.slice(values)),
            Type::Variant(adt, group) => Type::Variant(self.apply(adt, values), group),
            other => other,
        };
        self.types.intern(shape)
    }

    /// Checks `Adt[T, U]`.
    pub fn instantiate(&mut self, ty: Ty, span: Span, values: &[(Ty, Span)]) -> Ty {
        let wanted = match self.types.adt_of(ty) {
            Some((id, [])) => self.types[id].generics.len(),
            _ => 0,
        };
        if wanted != values.len() && ty != Ty::ERROR {
            let message =
                format!("{} takes {}, not {}", self.show(ty), count(wanted, "type"), values.len());
            self.report(Error::new(span, message));
            return Ty::ERROR;
        }
        if let Some(&(bad, at)) = values.iter().find(|&&(value, _)| !self.types.is_pointer(value)) {
            return self
                .misused(at, bad, "a type variable stands only for a string or a reference type")
                .ty;
        }
        self.apply(ty, &values.iter().map(|&(value, _)| value).collect::<Vec<_>>())
    }

    /// Any type, even a polymorphic adt without its type arguments.
    pub fn written_type(&mut self, written: &'a ast::Type<'a>) -> Ty {
        self.nested(written.span, |checker| checker.type_of_kind(written)).unwrap_or(Ty::ERROR)
    }

    fn type_of_kind(&mut self, written: &'a ast::Type<'a>) -> Ty {
        let shape = match written.kind {
            TypeKind::Basic(Basic::Byte) => return Ty::BYTE,
            TypeKind::Basic(Basic::Int) => return Ty::INT,
            TypeKind::Basic(Basic::Big) => return Ty::BIG,
            TypeKind::Basic(Basic::Real) => return Ty::REAL,
            TypeKind::Basic(Basic::String) => return Ty::STRING,
            TypeKind::Name(name) => {
                let meaning = self.look_up(name);
                return self.as_type(meaning, name);
            }
            TypeKind::Member(module, name) => return self.member_type(module, name),
            TypeKind::Variant(adt, tag) => return self.variant_type(adt, tag),
            TypeKind::Applied(adt, values) => {
                let ty = self.written_type(adt);
                let values: Vec<_> =
                    values.iter().map(|value| (self.complete_type(value), value.span)).collect();
                return self.instantiate(ty, written.span, &values);
            }
            TypeKind::Array(element) => Type::Array(self.data_type(element)),
            TypeKind::List(element) => Type::List(self.data_type(element)),
            TypeKind::Chan(element) => Type::Chan(self.data_type(element)),
            TypeKind::Ref(target) => {
                let ty = self.complete_type(target);
                return self.reference_type(ty, target.span);
            }
            TypeKind::Tuple(parts) => Type::Tuple(self.data_types(parts)),
            TypeKind::Function(signature) => return self.function_type(signature, &[], None),
            TypeKind::Fixed(scale, maximum) => return self.fixed_type(scale, maximum),
        };
        self.types.intern(shape)
    }

    pub fn data_types(&mut self, written: &[&'a ast::Type<'a>]) -> &'a [Ty] {
        let arena = self.arena;
        arena.alloc_slice_fill_iter(written.iter().map(|ty| self.data_type(ty)))
    }

    pub fn reference_type(&mut self, target: Ty, span: Span) -> Ty {
        if self.types.is_aggregate(target) || matches!(self.types[target], Type::Function(_)) {
            return self.types.intern(Type::Ref(target));
        }
        self.misused(span, target, "`ref` applies only to an adt, a tuple or a function").ty
    }

    fn as_type(&mut self, meaning: Meaning<'a>, name: Name) -> Ty {
        match meaning {
            Meaning::Type(ty) => ty,
            Meaning::Invalid => Ty::ERROR,
            _ => {
                self.fail(Error::new(
                    name.span,
                    format!("`{}` is not a type", self.text(name.symbol)),
                ))
                .ty
            }
        }
    }

    /// `M->T`, where `M` is a module's type or a variable of such a type.
    fn member_type(&mut self, module: &'a ast::Type<'a>, name: Name) -> Ty {
        let ty = match module.kind {
            TypeKind::Name(left) => match self.look_up(left) {
                Meaning::Value(handle) => handle.ty,
                Meaning::Data(ty) => ty,
                other => self.as_type(other, left),
            },
            _ => self.written_type(module),
        };
        let Type::Module(id) = self.types[ty] else {
            return self
                .misused(module.span, ty, "only a module has members to reach with `->`")
                .ty;
        };
        let meaning = self.module_member(id, name);
        self.as_type(meaning, name)
    }

    pub fn module_member(&mut self, module: ModuleId, name: Name) -> Meaning<'a> {
        if let Some(id) = self.names.member(Owner::Module(module), name.symbol) {
            return self.meaning_at(id, name);
        }
        let (text, module_name) = (self.text(name.symbol), self.text(self.types[module].name));
        let members = self.names.members_of(Owner::Module(module)).map(|symbol| self.text(symbol));
        self.report(
            Error::new(name.span, format!("module `{module_name}` has no member `{text}`"))
                .suggest(text, members),
        );
        Meaning::Invalid
    }

    fn variant_type(&mut self, adt: &'a ast::Type<'a>, tag: Name) -> Ty {
        let ty = self.written_type(adt);
        match self.types[ty] {
            Type::Adt(..) => self.tag(ty, tag).map_or(Ty::ERROR, |tag| self.variant(ty, tag)),
            _ => self.misused(adt.span, ty, "only a pick adt has tags").ty,
        }
    }

    /// The number of one of an adt's tags.
    pub fn tag(&mut self, adt: Ty, name: Name) -> Option<u32> {
        let (id, _) = self.types.adt_of(adt)?;
        let member = self.names.member(Owner::Adt(id), name.symbol);
        if let Some(Meaning::Tag(tag)) = member.map(|member| self.names[member].meaning) {
            return Some(tag);
        }
        let text = self.text(name.symbol);
        let tags = self.types[id].tags.iter().map(|&(tag, _)| self.text(tag));
        self.report(
            Error::new(name.span, format!("{} has no tag `{text}`", self.show(adt)))
                .suggest(text, tags),
        );
        None
    }

    pub fn variant(&mut self, adt: Ty, tag: u32) -> Ty {
        let Some((id, _)) = self.types.adt_of(adt) else { return Ty::ERROR };
        self.types.intern(Type::Variant(adt, self.types[id].tags[tag as usize].1))
    }

    /// `fixed(scale, maximum)`. If the maximum needs fewer than 32 bits, the rest make the scale finer.
    fn fixed_type(&mut self, scale: &'a ast::Expr<'a>, maximum: Option<&'a ast::Expr<'a>>) -> Ty {
        let Some(mut step) = self.positive_real(scale) else { return Ty::ERROR };
        if let Some(written) = maximum {
            let Some(maximum) = self.positive_real(written) else { return Ty::ERROR };
            let values = 2.0 * (maximum / step).round() + 1.0;
            let bits = values.log2().ceil();
            if !(1.0..=32.0).contains(&bits) {
                return self
                    .fail(Error::new(
                        written.span,
                        "this maximum, at this scale, does not fit in an int",
                    ))
                    .ty;
            }
            step *= (bits - 32.0).exp2();
        }
        self.types.intern(Type::Fixed(step.to_bits()))
    }

    fn positive_real(&mut self, written: &'a ast::Expr<'a>) -> Option<f64> {
        let value = self.value(written);
        match value.kind {
            ExprKind::Real(value) if value > 0.0 && value.is_finite() => return Some(value),
            _ if value.ty == Ty::ERROR => {}
            _ => self.report(Error::new(
                written.span,
                "a fixed-point scale or maximum must be a positive real constant",
            )),
        }
        None
    }

    /// A function's type. A member of an adt `inherits` its type variables, and may have a `self` of type `owner`.
    pub fn function_type(
        &mut self,
        written: &'a ast::Signature<'a>,
        inherits: &[Generic<'a>],
        owner: Option<Ty>,
    ) -> Ty {
        let outer = self.context.type_variables.len();
        // Variables are numbered within their declaration, so `load` could confuse two levels.
        let is_foreign = |outer: &Generic| inherits.iter().all(|own| own.name != outer.name);
        if !written.generics.is_empty() && self.context.type_variables.iter().any(is_foreign) {
            let message =
                "a polymorphic function type cannot stand inside another polymorphic declaration";
            return self.fail(Error::new(written.span, message)).ty;
        }
        let generics = self.generics(written.generics, written.clauses.constraints, inherits);
        let arena = self.arena;
        let parameters = arena
            .alloc_slice_fill_iter(written.parameters.iter().map(|one| self.data_type(one.ty)));
        let result = written.result.map_or(Ty::VOID, |result| self.data_type(result));
        self.context.type_variables.truncate(outer);
        for (place, parameter) in
            written.parameters.iter().enumerate().filter(|(_, one)| one.is_self)
        {
            self.check_self(parameter, parameters[place], place, owner);
        }
        if written.variadic
            && (parameters.last().is_none_or(|&ty| !self.types.equal(ty, Ty::STRING))
                || !generics.is_empty())
        {
            let message =
                "`*` must follow a string parameter, in a function that is not polymorphic";
            return self.fail(Error::new(written.span, message)).ty;
        }
        self.declared
            .raised
            .extend(written.clauses.raises.iter().map(|&name| (name, self.context.owners)));
        let has_self = written.parameters.first().is_some_and(|first| first.is_self);
        self.types.function(Signature {
            generics,
            parameters,
            has_self,
            variadic: written.variadic,
            result,
        })
    }

    fn check_self(&mut self, parameter: &ast::Parameter, ty: Ty, place: usize, owner: Option<Ty>) {
        let message = match owner {
            None => "only a member of an adt has a `self` parameter".to_owned(),
            Some(_) if place > 0 => "only the first parameter can be `self`".to_owned(),
            Some(owner) if !self.types.equal(self.types.referent(ty), owner) => {
                format!("a `self` parameter must be {}, or a `ref` to it", self.show(owner))
            }
            Some(_) => return,
        };
        self.report(Error::new(parameter.ty.span, message));
    }

    /// Brings type variables into scope, and gives them with their constraints, after those inherited.
    pub fn generics(
        &mut self,
        names: &[Name],
        clauses: &[ast::Group<'a>],
        inherits: &[Generic<'a>],
    ) -> &'a [Generic<'a>] {
        let mut all = inherits.to_vec();
        for (place, &name) in names.iter().enumerate().take(crate::limits::TYPE_VARIABLES) {
            if let Some(&first) = names[..place].iter().find(|other| other.symbol == name.symbol) {
                self.redeclared(name, first);
            } else if all.iter().all(|inherited| inherited.name != name.symbol) {
                let ty = self.types.intern(Type::Variable(name.symbol, all.len() as u32));
                all.push(Generic { name: name.symbol, ty, constraints: &[] });
            }
        }
        if let Some(extra) = names.get(crate::limits::TYPE_VARIABLES) {
            self.report(Error::new(
                extra.span,
                format!("more than {} type variables", crate::limits::TYPE_VARIABLES),
            ));
        }
        self.context.type_variables.extend(&all);
        for (clause, name) in
            clauses.iter().flat_map(|clause| clause.labels.iter().map(move |name| (clause, name)))
        {
            match all.iter_mut().find(|generic| generic.name == name.symbol) {
                Some(generic) => generic.constraints = self.constraints(clause.body, generic.ty),
                None => self.report(Error::new(
                    name.span,
                    format!("`{}` is not a type variable here", self.text(name.symbol)),
                )),
            }
        }
        self.slice(&all)
    }

    fn constraints(&mut self, members: &[&'a ast::Declaration<'a>], variable: Ty) -> &'a [Field] {
        let mut functions = Vec::new();
        for member in members {
            let DeclarationKind::Typed {
                ty: &ast::Type { kind: TypeKind::Function(signature), span },
                value: None,
                ..
            } = member.kind
            else {
                self.report(Error::new(member.span, "a `for` clause declares only functions"));
                continue;
            };
            let ty =
                self.nested(span, |checker| checker.function_type(signature, &[], Some(variable)));
            functions.extend(
                member
                    .names
                    .iter()
                    .map(|name| Field { name: name.symbol, ty: ty.unwrap_or(Ty::ERROR) }),
            );
        }
        self.slice(&functions)
    }
}

pub fn unknown_exception(span: Span) -> Error {
    Error::new(span, "this exception has no value to use here, and can only be raised again").help(
        "an arm whose patterns are all strings, such as `\"*\"`, sees the exception as a string",
    )
}
