//! What each kind of declaration makes its names mean.

use super::program::{DeclaredAdt, Function};
use super::scope::{EntityId, Exception, Meaning, Owner, Owners};
use super::{Checker, Typed};
use crate::error::Error;
use crate::syntax::ast::{self, Declaration, DeclarationKind, Name, TypeKind};
use crate::tree::{Constant, ExprKind, Global};
use crate::types::{Adt, AdtId, Field, Group, Member, Module, ModuleId, Ty, Type};

impl<'a> Checker<'a> {
    /// Declares the names of a declaration outside any function, to be resolved when they are needed.
    pub fn introduce(&mut self, declaration: &'a Declaration<'a>, owners: Owners) -> Vec<EntityId> {
        let owner = owners.adt.map(Owner::Adt).or(owners.module.map(Owner::Module));
        let settled = match (declaration.kind, owner) {
            (DeclarationKind::Adt(adt), None | Some(Owner::Module(_))) => {
                Some(Meaning::Type(self.introduce_adt(declaration.names[0], adt, owners.module)))
            }
            (DeclarationKind::Module(members), None) => {
                Some(Meaning::Type(self.introduce_module(declaration.names, members)))
            }
            (DeclarationKind::Constant(_), _)
            | (DeclarationKind::Typed { cyclic: false, .. } | DeclarationKind::Import(_), None)
            | (
                DeclarationKind::Type(_) | DeclarationKind::Exception(_),
                None | Some(Owner::Module(_)),
            )
            | (DeclarationKind::Typed { cyclic: false, value: None, .. }, Some(Owner::Module(_))) => {
                None
            }
            _ => {
                Some(self.misplaced(
                    declaration,
                    if owners.adt.is_some() { "in an adt" } else { "here" },
                ))
            }
        };
        let mut entities = Vec::with_capacity(declaration.names.len());
        for (place, &name) in declaration.names.iter().enumerate() {
            let id = self.declare(
                owner,
                name,
                settled.unwrap_or(Meaning::Pending(declaration, place, owners)),
            );
            self.declared.in_order.push(id);
            entities.push(id);
        }
        entities
    }

    pub fn misplaced(&mut self, declaration: &Declaration, place: &str) -> Meaning<'a> {
        let what = match declaration.kind {
            DeclarationKind::Typed { cyclic: true, .. } => "`cyclic` data",
            DeclarationKind::Typed { value: Some(_), .. } | DeclarationKind::Assignment(_) => {
                "an initial value"
            }
            DeclarationKind::Constant(_) => "a constant",
            DeclarationKind::Type(_) => "a `type` declaration",
            DeclarationKind::Import(_) => "an `import`",
            DeclarationKind::Exception(_) => "an exception",
            DeclarationKind::Adt(_) => "an adt",
            DeclarationKind::Module(_) => "a module",
            DeclarationKind::Pick(_) => "a `pick`",
            DeclarationKind::Include(_) => "an `include`",
            _ => "a function",
        };
        self.report(Error::new(declaration.span, format!("{what} cannot stand {place}")));
        Meaning::Invalid
    }

    fn introduce_module(&mut self, names: &[Name], members: &[&'a Declaration<'a>]) -> Ty {
        let id = ModuleId(self.types.modules.len() as u32);
        self.types.modules.push(Module { name: names[0].symbol, data: &[], functions: &[] });
        let owners = Owners { module: Some(id), adt: None };
        let members: Vec<EntityId> =
            members.iter().flat_map(|member| self.introduce(member, owners)).collect();
        let implements = self.syntax.main.implements;
        if names
            .iter()
            .any(|name| implements.iter().any(|implemented| implemented.symbol == name.symbol))
        {
            self.implement(id, &members);
        }
        self.declared.module_members.push(members);
        self.types.intern(Type::Module(id))
    }

    /// Makes an adt with its tags and constants. Its fields come later, as they may name anything.
    fn introduce_adt(
        &mut self,
        name: Name,
        written: &'a ast::Adt<'a>,
        module: Option<ModuleId>,
    ) -> Ty {
        let id = AdtId(self.types.adts.len() as u32);
        let generics = self.generics(written.generics, &[], &[]);
        self.context.type_variables.clear();
        let (mut tags, mut groups) = (Vec::new(), Vec::new());
        for member in written.members {
            match member.kind {
                DeclarationKind::Typed { value: None, .. } => {}
                DeclarationKind::Pick(_) if !groups.is_empty() => {
                    self.report(Error::new(member.span, "an adt has only one `pick`"));
                }
                DeclarationKind::Pick(all) => {
                    for group in all {
                        let first_tag = tags.len() as u32;
                        for &tag in group.labels {
                            self.declare(
                                Some(Owner::Adt(id)),
                                tag,
                                Meaning::Tag(tags.len() as u32),
                            );
                            tags.push((tag.symbol, groups.len() as u32));
                        }
                        groups.push(Group {
                            first_tag,
                            last_tag: tags.len() as u32 - 1,
                            fields: &[],
                        });
                    }
                }
                _ => drop(self.introduce(member, Owners { module, adt: Some(id) })),
            }
        }
        let (tags, groups) = (self.slice(&tags), self.slice(&groups));
        self.types.adts.push(Adt {
            name: name.symbol,
            module,
            generics,
            fields: &[],
            tags,
            groups,
        });
        self.declared.adts.push(DeclaredAdt { name, written, functions: 0..0, is_used: false });
        self.types.intern(Type::Adt(id, &[]))
    }

    /// An adt applied to its own type variables: `Stack[T]`, within `Stack`.
    pub fn own_type(&mut self, id: AdtId) -> Ty {
        let variables: Vec<Ty> = self.types[id].generics.iter().map(|generic| generic.ty).collect();
        self.types.intern(Type::Adt(id, self.slice(&variables)))
    }

    pub fn fill_adt(&mut self, id: AdtId) {
        let written = self.declared.adts[id.0 as usize].written;
        self.context.owners = Owners { module: self.types[id].module, adt: Some(id) };
        self.types.adts[id.0 as usize].generics =
            self.generics(written.generics, written.constraints, &[]);
        let first_function = self.declared.functions.len();
        let (mut fields, mut pick) = (Vec::new(), None);
        for member in written.members {
            match member.kind {
                DeclarationKind::Typed { ty, value: None, .. } => {
                    let before = fields.len();
                    self.adt_member(id, member.names, ty, &mut fields);
                    if pick.is_some() && fields.len() > before {
                        self.report(Error::new(
                            member.span,
                            "an adt's `pick` must come after all its other data",
                        ));
                    }
                }
                DeclarationKind::Pick(groups) => pick = pick.or(Some(groups)),
                _ => {}
            }
        }
        let declared = self.types[id].groups.iter().zip(pick.unwrap_or_default());
        let groups: Vec<Group> = declared
            .map(|(tags, group)| Group { fields: self.variant_fields(id, group), ..*tags })
            .collect();
        self.types.adts[id.0 as usize] =
            Adt { fields: self.slice(&fields), groups: self.slice(&groups), ..self.types[id] };
        self.declared.adts[id.0 as usize].functions = first_function..self.declared.functions.len();
        self.context = Default::default();
    }

    fn adt_member(
        &mut self,
        id: AdtId,
        names: &[Name],
        written: &'a ast::Type<'a>,
        fields: &mut Vec<Field>,
    ) {
        let ty = match written.kind {
            TypeKind::Function(signature) => self.method_type(id, signature),
            _ => self.complete_type(written),
        };
        let is_function = matches!(written.kind, TypeKind::Function(_))
            || matches!(self.types[ty], Type::Function(_));
        let ty = if is_function { ty } else { self.storable(ty, written.span) };
        for &name in names {
            let meaning =
                if is_function { self.function(name, ty, written) } else { Meaning::Data(ty) };
            self.declare(Some(Owner::Adt(id)), name, meaning);
            fields.extend((!is_function).then_some(Field { name: name.symbol, ty }));
        }
    }

    pub fn method_type(&mut self, id: AdtId, signature: &'a ast::Signature<'a>) -> Ty {
        let owner = self.own_type(id);
        let ty = self.nested(signature.span, |checker| {
            checker.function_type(signature, checker.types[id].generics, Some(owner))
        });
        ty.unwrap_or(Ty::ERROR)
    }

    fn variant_fields(&mut self, id: AdtId, group: &ast::Group<'a>) -> &'a [Field] {
        let mut fields = Vec::new();
        let mut seen = rustc_hash::FxHashMap::default();
        for member in group.body {
            let DeclarationKind::Typed { ty, value: None, .. } = member.kind else {
                self.misplaced(member, "in a `pick`");
                continue;
            };
            let ty = self.data_type(ty);
            for &name in member.names {
                let common = self
                    .names
                    .member(Owner::Adt(id), name.symbol)
                    .map(|common| self.names[common].name);
                if let Some(first) = seen.insert(name.symbol, name).or(common) {
                    self.redeclared(name, first);
                }
                fields.push(Field { name: name.symbol, ty });
            }
        }
        self.slice(&fields)
    }

    /// Lists a module's data and functions, once they and its adts are resolved.
    pub fn fill_module(&mut self, id: ModuleId) {
        let (mut data, mut functions) = (Vec::new(), Vec::new());
        for &member in &self.declared.module_members[id.0 as usize] {
            let name = self.names[member].name.symbol;
            match self.names[member].meaning {
                Meaning::Data(ty) => data.push(Field { name, ty }),
                Meaning::Function(index, _) => functions.push(Member {
                    adt: None,
                    name,
                    ty: self.declared.functions[index].ty,
                }),
                Meaning::Type(ty) => {
                    let own = |&(adt, _): &(AdtId, _)| {
                        self.types[adt].module == Some(id) && self.types[adt].name == name
                    };
                    let Some((adt, _)) = self.types.adt_of(ty).filter(own) else { continue };
                    let methods = &self.declared.functions
                        [self.declared.adts[adt.0 as usize].functions.clone()];
                    functions.extend(methods.iter().map(|one| Member {
                        adt: Some(name),
                        name: one.name.symbol,
                        ty: one.ty,
                    }));
                }
                _ => {}
            }
        }
        functions.sort_unstable_by_key(Member::key);
        self.types.modules[id.0 as usize] =
            Module { data: self.slice(&data), functions: self.slice(&functions), ..self.types[id] };
    }

    /// What one of a declaration's names means. Variables of a function are not declared here.
    pub fn resolve(&mut self, declaration: &'a Declaration<'a>, place: usize) -> Meaning<'a> {
        let name = declaration.names[place];
        match declaration.kind {
            DeclarationKind::Typed { ty: written, .. } => {
                let ty = self.complete_type(written);
                if matches!(written.kind, TypeKind::Function(_))
                    || matches!(self.types[ty], Type::Function(_))
                {
                    return self.function(name, ty, written);
                }
                let ty = self.storable(ty, written.span);
                if self.context.owners.module.is_some() {
                    Meaning::Data(ty)
                } else {
                    Meaning::Value(self.global(name, ty))
                }
            }
            DeclarationKind::Constant(value) => {
                let meaning = self.constant(value, place);
                if let Meaning::Value(value) = meaning {
                    let constant = Constant { name: name.symbol, span: name.span, value };
                    self.declared.constants.push(constant);
                }
                meaning
            }
            DeclarationKind::Type(written) => self.alias(written),
            DeclarationKind::Import(module) => self.import(name, module),
            DeclarationKind::Exception(values) => self.exception(name, values),
            _ => self.misplaced(declaration, "in a function"),
        }
    }

    fn alias(&mut self, written: &'a ast::Type<'a>) -> Meaning<'a> {
        if let TypeKind::Applied(adt, _) = written.kind
            && let ty = self.written_type(adt)
            && self.types.adt_of(ty).is_some_and(|(id, _)| self.types[id].generics.is_empty())
        {
            return Meaning::Misapplied(written.span);
        }
        Meaning::Type(self.written_type(written))
    }

    pub fn global(&mut self, name: Name, ty: Ty) -> Typed<'a> {
        self.declared.globals.push(Global {
            name: name.symbol,
            span: name.span,
            ty,
            initial: None,
        });
        self.node(ExprKind::Global(self.declared.globals.len() as u32 - 1), ty)
    }

    fn function(&mut self, name: Name, ty: Ty, written: &ast::Type<'a>) -> Meaning<'a> {
        let raises = if let TypeKind::Function(signature) = written.kind {
            signature.clauses.raises
        } else {
            &[]
        };
        self.declared.functions.push(Function {
            name,
            owners: self.context.owners,
            ty,
            raises,
            definition: None,
        });
        Meaning::Function(self.declared.functions.len() - 1, None)
    }

    fn constant(&mut self, written: &'a ast::Expr<'a>, place: usize) -> Meaning<'a> {
        let outer = self.context.iota.replace(place as i64);
        let value = self.value(written);
        self.context.iota = outer;
        let error = match value.ty {
            Ty::ERROR => return Meaning::Invalid,
            ty if (self.types.is_pointer(ty) && ty != Ty::STRING) || self.types.is_pick(ty) => {
                Error::new(written.span, format!("a constant cannot be {}", self.show(ty)))
            }
            _ if !value.is_constant() => {
                Error::new(written.span, "this is not a constant expression")
            }
            _ => return Meaning::Value(value),
        };
        self.report(error);
        Meaning::Invalid
    }

    fn exception(&mut self, name: Name, written: &[&'a ast::Type<'a>]) -> Meaning<'a> {
        let values = self.data_types(written);
        let record = self.types.tuple(&[&[Ty::STRING], values].concat());
        self.report_overflow(name.span);
        // A caller whose type variables stand for other types could catch it.
        if self.types.has_variables(record) {
            self.report(Error::new(
                name.span,
                "an exception's values cannot involve a type variable",
            ));
        }
        let owner = self.context.owners.module.map(|module| self.types[module].name);
        let module = owner.or(self.syntax.main.implements.first().map(|name| name.symbol));
        let function =
            self.body.name.map(|function| format!("{}.", self.text(function))).unwrap_or_default();
        let depth = self.names.depth() + usize::from(owner.is_some());
        let full = format!(
            "{}.{function}{depth}.{}",
            module.map_or("", |name| self.text(name)),
            self.text(name.symbol)
        );
        Meaning::Exception(Exception { name: self.arena.alloc_str(&full), values, record })
    }

    fn import(&mut self, name: Name, from: &'a ast::Expr<'a>) -> Meaning<'a> {
        let ast::ExprKind::Name(symbol) = from.kind else {
            self.report(Error::new(
                from.span,
                "`import` needs the name of a module or of a module variable",
            ));
            return Meaning::Invalid;
        };
        let (ty, handle) = match self.look_up(Name { symbol, span: from.span }) {
            Meaning::Value(handle) => (handle.ty, Some(handle)),
            Meaning::Data(ty) => {
                (ty, Some(self.exported_variable(Name { symbol, span: from.span }, ty)))
            }
            Meaning::Type(ty) => (ty, None),
            Meaning::Invalid => return Meaning::Invalid,
            _ => (Ty::VOID, None),
        };
        let Type::Module(module) = self.types[ty] else {
            self.misused(from.span, ty, "only a module's members can be imported");
            return Meaning::Invalid;
        };
        match (self.module_member(module, name), handle) {
            (Meaning::Function(index, _), Some(_)) => Meaning::Function(index, handle),
            (Meaning::Data(_), Some(handle)) => {
                Meaning::Value(self.module_data(handle, module, name))
            }
            (Meaning::Function(..) | Meaning::Data(_), None) => Meaning::NeedsHandle,
            (Meaning::Type(ty), Some(handle)) => {
                if let Some((adt, _)) = self.types.adt_of(ty) {
                    self.names.import(adt, handle);
                }
                Meaning::Type(ty)
            }
            (other, _) => other,
        }
    }
}
