//! What names mean, and where.

use super::{Checker, Typed};
use crate::error::Error;
use crate::limits;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{Declaration, Name};
use crate::tree::LocalId;
use crate::types::{AdtId, Generic, ModuleId, Ty};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EntityId(u32);

#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub name: Name,
    pub meaning: Meaning<'a>,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    /// Declared outside any function and not yet looked at: the declaration, and which of its names.
    Pending(&'a Declaration<'a>, usize, Owners),
    /// Being worked out, or waiting for the `:=` that gives its type.
    Unknown,
    /// Its error has been reported.
    Invalid,
    /// A constant or a variable.
    Value(Typed<'a>),
    Type(Ty),
    /// `T: type Adt[int]`, where `Adt` is not polymorphic. As in Inferno, only using `T` is an error.
    Misapplied(Span),
    /// A variable of a module that this file does not implement.
    Data(Ty),
    /// One of [`Declared::functions`](super::program::Declared), and the handle that it is imported from.
    Function(usize, Option<Typed<'a>>),
    /// A function or variable imported from a module's type, where a handle was needed.
    NeedsHandle,
    Exception(Exception<'a>),
    /// A handler's exception, and its value as this arm sees it.
    Caught(LocalId, Typed<'a>),
    /// A tag of a pick adt.
    Tag(u32),
}

#[derive(Clone, Copy)]
pub struct Exception<'a> {
    /// The string that it turns into if the immediate caller does not catch it.
    pub name: &'a str,
    pub values: &'a [Ty],
    /// A tuple of the name and the values.
    pub record: Ty,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Module(ModuleId),
    Adt(AdtId),
}

/// The module and the adt within which a declaration stands.
#[derive(Clone, Copy, Default)]
pub struct Owners {
    pub module: Option<ModuleId>,
    pub adt: Option<AdtId>,
}

/// What is in scope beside global and local names.
#[derive(Default)]
pub struct Context<'a> {
    pub owners: Owners,
    pub type_variables: Vec<Generic<'a>>,
    /// The value of `iota`, within a constant's declaration.
    pub iota: Option<i64>,
    /// How many declarations wait for this one.
    waiting: u32,
}

#[derive(Clone, Copy)]
struct Binding {
    entity: EntityId,
    /// How many scopes lie around the one that declares it.
    depth: usize,
}

enum Undo {
    Binding(Symbol, Option<Binding>),
    Import(AdtId),
}

pub struct Names<'a> {
    entities: Vec<Entity<'a>>,
    /// What each symbol means just now.
    bindings: Vec<Option<Binding>>,
    members: FxHashMap<(Owner, Symbol), EntityId>,
    /// The handles from which each adt is imported, innermost last.
    imports: FxHashMap<AdtId, Vec<Typed<'a>>>,
    undo: Vec<Undo>,
    /// Where each open scope starts in `undo`.
    scopes: Vec<usize>,
}

impl<'a> std::ops::Index<EntityId> for Names<'a> {
    type Output = Entity<'a>;

    fn index(&self, id: EntityId) -> &Entity<'a> {
        &self.entities[id.0 as usize]
    }
}

impl<'a> Names<'a> {
    pub fn new(symbols: usize) -> Self {
        Names {
            entities: Vec::with_capacity(symbols),
            bindings: vec![None; symbols],
            members: FxHashMap::with_capacity_and_hasher(symbols.min(2000), Default::default()),
            imports: FxHashMap::default(),
            undo: Vec::new(),
            scopes: Vec::new(),
        }
    }

    pub fn add(&mut self, name: Name, meaning: Meaning<'a>) -> EntityId {
        self.entities.push(Entity { name, meaning });
        EntityId(self.entities.len() as u32 - 1)
    }

    pub fn settle(&mut self, id: EntityId, meaning: Meaning<'a>) {
        self.entities[id.0 as usize].meaning = meaning;
    }

    /// How many scopes are open within the global one.
    pub fn depth(&self) -> usize {
        self.scopes.len()
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(self.undo.len());
    }

    pub fn close_scope(&mut self) {
        let start = self.scopes.pop().unwrap_or(0);
        for undo in self.undo.drain(start..).rev() {
            match undo {
                Undo::Binding(symbol, old) => self.bindings[symbol.0 as usize] = old,
                Undo::Import(adt) => drop(self.imports.entry(adt).or_default().pop()),
            }
        }
    }

    /// Binds an entity's name in the innermost scope, or gives what that scope has by the name already.
    pub fn bind(&mut self, entity: EntityId) -> Result<(), EntityId> {
        let (symbol, depth) = (self[entity].name.symbol, self.depth());
        let old = self.bindings[symbol.0 as usize];
        if let Some(old) = old.filter(|old| {
            old.depth == depth && !matches!(self[old.entity].meaning, Meaning::Invalid)
        }) {
            return Err(old.entity);
        }
        self.rebind(entity, depth);
        Ok(())
    }

    /// Binds a name until the innermost scope ends, but lets that scope declare it again.
    pub fn bind_loosely(&mut self, entity: EntityId) {
        self.rebind(entity, self.depth() - 1);
    }

    fn rebind(&mut self, entity: EntityId, depth: usize) {
        let symbol = self[entity].name.symbol;
        let old = self.bindings[symbol.0 as usize].replace(Binding { entity, depth });
        self.undo.push(Undo::Binding(symbol, old));
    }

    pub fn bound(&self, symbol: Symbol) -> Option<EntityId> {
        self.bindings[symbol.0 as usize].map(|binding| binding.entity)
    }

    pub fn member(&self, owner: Owner, symbol: Symbol) -> Option<EntityId> {
        self.members.get(&(owner, symbol)).copied()
    }

    pub fn members_of(&self, owner: Owner) -> impl Iterator<Item = Symbol> {
        self.members.keys().filter(move |key| key.0 == owner).map(|key| key.1)
    }

    pub fn import(&mut self, adt: AdtId, handle: Typed<'a>) {
        self.imports.entry(adt).or_default().push(handle);
        self.undo.push(Undo::Import(adt));
    }

    pub fn imported_from(&self, adt: AdtId) -> Option<Typed<'a>> {
        self.imports.get(&adt)?.last().copied()
    }
}

impl<'a> Checker<'a> {
    /// Declares a name as a member of `owner`, or else in the innermost scope.
    pub fn declare(&mut self, owner: Option<Owner>, name: Name, meaning: Meaning<'a>) -> EntityId {
        let id = self.names.add(name, meaning);
        let first = match owner {
            Some(owner) => *self.names.members.entry((owner, name.symbol)).or_insert(id),
            None => self.names.bind(id).err().unwrap_or(id),
        };
        if first != id {
            self.redeclared(name, self.names[first].name);
        }
        id
    }

    pub fn redeclared(&mut self, name: Name, first: Name) {
        let error =
            Error::new(name.span, format!("`{}` is declared twice", self.text(name.symbol)));
        let error = error.label("declared again here").also(first.span, "first declared here");
        let in_function = self.names.depth() > 0;
        self.report(match in_function {
            true => error.help(
                "only braces and arms open a scope, `for` and `if` do not; to assign, use `=`",
            ),
            false => error,
        });
    }

    /// The entity that a name stands for, looking first among the members around the declaration.
    pub fn find(&self, symbol: Symbol) -> Option<EntityId> {
        let Owners { module, adt } = self.context.owners;
        let in_adt = adt.and_then(|adt| self.names.member(Owner::Adt(adt), symbol));
        in_adt
            .filter(|&id| {
                !matches!(
                    self.names[id].meaning,
                    Meaning::Data(_) | Meaning::Function(..) | Meaning::Tag(_)
                )
            })
            .or_else(|| self.names.member(Owner::Module(module?), symbol))
            .or_else(|| self.names.bound(symbol))
    }

    /// What a name means where it is used.
    pub fn look_up(&mut self, name: Name) -> Meaning<'a> {
        if let Some(value) = self.context.iota.filter(|_| name.symbol == Symbol::IOTA) {
            return Meaning::Value(self.integer(value));
        }
        let variable =
            self.context.type_variables.iter().rfind(|variable| variable.name == name.symbol);
        match (variable, self.find(name.symbol)) {
            (Some(variable), None) => Meaning::Type(variable.ty),
            // In a function's body its type variables are ordinary names, which locals may hide.
            (Some(variable), Some(id)) if !self.body.declares(self.names[id].name) => {
                Meaning::Type(variable.ty)
            }
            (_, Some(id)) => self.meaning_at(id, name),
            (None, None) => self.undeclared(name),
        }
    }

    /// What an entity means, when `used` refers to it.
    pub fn meaning_at(&mut self, id: EntityId, used: Name) -> Meaning<'a> {
        use crate::syntax::ast::DeclarationKind::Constant;
        let Entity { name, meaning } = self.names[id];
        let is_later_constant =
            matches!(meaning, Meaning::Pending(Declaration { kind: Constant(_), .. }, ..));
        let text = self.text(name.symbol);
        let error = match meaning {
            Meaning::Pending(..) if is_later_constant && self.context.iota.is_some() => Error::new(
                used.span,
                format!("the constant `{text}` is used before its declaration"),
            ),
            Meaning::Pending(..) if self.context.waiting >= limits::TYPE_NESTING => Error::new(
                used.span,
                format!(
                    "more than {} declarations each wait for a later one",
                    limits::TYPE_NESTING
                ),
            ),
            Meaning::Unknown => Error::new(
                used.span,
                format!("`{text}` is used before its declaration is complete"),
            ),
            _ => match self.meaning(id) {
                Meaning::Misapplied(span) => Error::new(
                    span,
                    format!("`{text}` gives types to an adt that is not polymorphic"),
                ),
                meaning => {
                    if let (Meaning::Type(ty), None) = (meaning, self.context.owners.adt)
                        && let Some((adt, _)) = self.types.adt_of(ty)
                    {
                        self.declared.adts[adt.0 as usize].is_used = true;
                    }
                    return meaning;
                }
            },
        };
        self.report(error.also(name.span, "declared here"));
        Meaning::Invalid
    }

    /// What an entity means, working that out first if need be.
    pub fn meaning(&mut self, id: EntityId) -> Meaning<'a> {
        let Meaning::Pending(declaration, place, owners) = self.names[id].meaning else {
            return self.names[id].meaning;
        };
        let type_variables =
            owners.adt.map(|adt| self.types[adt].generics.to_vec()).unwrap_or_default();
        let inner =
            Context { owners, type_variables, iota: None, waiting: self.context.waiting + 1 };
        let outer = std::mem::replace(&mut self.context, inner);
        self.names.settle(id, Meaning::Unknown);
        let meaning = self.resolve(declaration, place);
        self.names.settle(id, meaning);
        self.context = outer;
        meaning
    }

    #[cold]
    fn undeclared(&mut self, name: Name) -> Meaning<'a> {
        let text = self.text(name.symbol);
        let error = Error::new(name.span, format!("`{text}` is not declared"))
            .label("not found in this scope");
        let error = self.advise_on_undeclared(error, name.symbol);
        self.report(error);
        // An undeclared name is reported once in each scope.
        let id = self.names.add(name, Meaning::Invalid);
        let _ = self.names.bind(id);
        Meaning::Invalid
    }

    pub fn advise_on_undeclared(&self, error: Error, symbol: Symbol) -> Error {
        let text = self.text(symbol);
        if let Some(ended) = self
            .names
            .entities
            .iter()
            .rfind(|old| old.name.symbol == symbol && self.body.declares(old.name))
            && matches!(ended.meaning, Meaning::Value(_))
        {
            return error.also(ended.name.span, "this one's scope has ended");
        }
        let mut modules = (0..self.types.modules.len() as u32).map(ModuleId);
        if let Some(module) =
            modules.find(|&module| self.names.member(Owner::Module(module), symbol).is_some())
        {
            let module = self.text(self.types[module].name);
            return error.help(format!(
                "`{module}` has a member `{text}`: reach it with `->`, or `import` it"
            ));
        }
        if let Some(advice) = super::habits::instead_of_name(text) {
            return error.help(advice);
        }
        let is_usable =
            |binding: &&Binding| !matches!(self.names[binding.entity].meaning, Meaning::Invalid);
        let visible = self.names.bindings.iter().flatten().filter(is_usable);
        let members = self
            .context
            .owners
            .module
            .into_iter()
            .flat_map(|id| self.names.members_of(Owner::Module(id)));
        let symbols = visible.map(|binding| self.names[binding.entity].name.symbol).chain(members);
        error.suggest(
            text,
            symbols
                .map(|symbol| self.text(symbol))
                .chain(["byte", "int", "big", "real", "string", "nil"]),
        )
    }
}
