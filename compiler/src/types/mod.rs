//! Limbo's types, interned: a [`Ty`] is a small number, and equal spellings have equal numbers.

mod display;
mod layout;
mod relations;

pub use layout::{LayoutError, Part};

use crate::limits;
use crate::syntax::Symbol;
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

impl Ty {
    /// The type of something already reported. It suits every use, so errors have no echoes.
    pub const ERROR: Ty = Ty(0);
    /// The result of a function that has none.
    pub const VOID: Ty = Ty(1);
    pub const NIL: Ty = Ty(2);
    pub const BYTE: Ty = Ty(3);
    pub const INT: Ty = Ty(4);
    pub const BIG: Ty = Ty(5);
    pub const REAL: Ty = Ty(6);
    pub const STRING: Ty = Ty(7);
    /// A caught exception of which nothing more is known.
    pub const EXCEPTION: Ty = Ty(8);

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AdtId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Error,
    Void,
    Nil,
    Byte,
    Int,
    Big,
    Real,
    String,
    Exception,
    /// The bits of its scale.
    Fixed(u64),
    Array(Ty),
    List(Ty),
    Chan(Ty),
    Ref(Ty),
    Tuple(&'a [Ty]),
    /// With the values of its type variables; none while only its name has been given.
    Adt(AdtId, &'a [Ty]),
    /// One of the [`Adt::groups`] of a pick adt.
    Variant(Ty, u32),
    Function(&'a Signature<'a>),
    Module(ModuleId),
    /// A type variable: its name, and its place among those declared with it.
    Variable(Symbol, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Symbol,
    pub ty: Ty,
}

/// A type variable, and the functions that its value must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Generic<'a> {
    pub name: Symbol,
    pub ty: Ty,
    pub constraints: &'a [Field],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    /// For a member of an adt, the adt's come first.
    pub generics: &'a [Generic<'a>],
    pub parameters: &'a [Ty],
    pub has_self: bool,
    pub variadic: bool,
    pub result: Ty,
}

impl<'a> Signature<'a> {
    /// The constraints in the order in which their functions are passed, after the parameters.
    pub fn constraints(&self) -> impl Iterator<Item = &'a Field> + use<'a> {
        self.generics.iter().flat_map(|generic| generic.constraints)
    }

    fn mentioned(&self) -> impl Iterator<Item = Ty> + use<'a> {
        self.parameters
            .iter()
            .copied()
            .chain([self.result])
            .chain(self.constraints().map(|field| field.ty))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Adt<'a> {
    pub name: Symbol,
    pub module: Option<ModuleId>,
    pub generics: &'a [Generic<'a>],
    pub fields: &'a [Field],
    /// Each tag's name and group.
    pub tags: &'a [(Symbol, u32)],
    pub groups: &'a [Group<'a>],
}

/// Tags that are declared together, and so have the same fields.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub first_tag: u32,
    pub last_tag: u32,
    pub fields: &'a [Field],
}

#[derive(Clone, Copy, Debug)]
pub struct Module<'a> {
    pub name: Symbol,
    pub data: &'a [Field],
    /// Sorted by [`Member::key`], so module types that are equal number theirs alike.
    pub functions: &'a [Member],
}

/// A function of a module, or of one of its adts.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub adt: Option<Symbol>,
    pub name: Symbol,
    pub ty: Ty,
}

impl Member {
    pub fn key(&self) -> (Option<u32>, u32) {
        (self.adt.map(|adt| adt.0), self.name.0)
    }
}

struct Entry<'a> {
    shape: Type<'a>,
    /// Its size and depth as a tree, with each adt as a leaf.
    weight: u32,
    depth: u32,
    has_variables: bool,
    has_nil: bool,
    layout: layout::Known<'a>,
}

pub struct Types<'a> {
    arena: &'a Bump,
    entries: Vec<Entry<'a>>,
    by_shape: FxHashMap<Type<'a>, Ty>,
    pub adts: Vec<Adt<'a>>,
    pub modules: Vec<Module<'a>>,
    known_equal: FxHashSet<(Ty, Ty)>,
    /// Whether every adt has its fields, so that sizes can be known.
    complete: bool,
    /// Set when a type was past the limits and [`Ty::ERROR`] took its place.
    pub overflowed: bool,
}

impl<'a> Index<Ty> for Types<'a> {
    type Output = Type<'a>;

    fn index(&self, ty: Ty) -> &Type<'a> {
        &self.entries[ty.index()].shape
    }
}

impl<'a> Index<AdtId> for Types<'a> {
    type Output = Adt<'a>;

    fn index(&self, id: AdtId) -> &Adt<'a> {
        &self.adts[id.0 as usize]
    }
}

impl<'a> Index<ModuleId> for Types<'a> {
    type Output = Module<'a>;

    fn index(&self, id: ModuleId) -> &Module<'a> {
        &self.modules[id.0 as usize]
    }
}

impl<'a> Type<'a> {
    /// Calls `visit` with each type that this is made from, without looking into adts or modules.
    fn for_each_part(&self, mut visit: impl FnMut(Ty)) {
        match *self {
            Type::Array(part)
            | Type::List(part)
            | Type::Chan(part)
            | Type::Ref(part)
            | Type::Variant(part, _) => visit(part),
            Type::Tuple(parts) | Type::Adt(_, parts) => parts.iter().copied().for_each(visit),
            Type::Function(signature) => signature.mentioned().for_each(visit),
            _ => {}
        }
    }
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        use Type::*;
        let mut types = Types {
            arena,
            entries: Vec::with_capacity(256),
            by_shape: FxHashMap::with_capacity_and_hasher(256, Default::default()),
            adts: Vec::new(),
            modules: Vec::new(),
            known_equal: FxHashSet::default(),
            complete: false,
            overflowed: false,
        };
        for basic in [Error, Void, Nil, Byte, Int, Big, Real, String, Exception] {
            types.intern(basic);
        }
        types
    }

    /// The type of this shape, or [`Ty::ERROR`] if it holds an error or is past the limits.
    pub fn intern(&mut self, shape: Type<'a>) -> Ty {
        if let Some(&known) = self.by_shape.get(&shape) {
            return known;
        }
        let has_variables = matches!(shape, Type::Variable(..));
        let has_nil = shape == Type::Nil;
        let mut entry = Entry {
            shape,
            weight: 1,
            depth: 1,
            has_variables,
            has_nil,
            layout: Default::default(),
        };
        let mut holds_error = false;
        shape.for_each_part(|part| {
            let inner = &self.entries[part.index()];
            holds_error |= part == Ty::ERROR;
            entry.weight = entry.weight.saturating_add(inner.weight);
            entry.depth = entry.depth.max(inner.depth + 1);
            entry.has_variables |= inner.has_variables;
            entry.has_nil |= inner.has_nil;
        });
        if holds_error {
            return Ty::ERROR;
        }
        let within_limits =
            entry.weight <= limits::TYPE_PARTS && entry.depth <= limits::TYPE_NESTING;
        let ty = Ty(self.entries.len() as u32);
        self.entries.push(entry);
        if !within_limits || (self.complete && self.measure(ty).is_err()) {
            self.entries.pop();
            self.overflowed = true;
            return Ty::ERROR;
        }
        self.by_shape.insert(shape, ty);
        ty
    }

    pub fn tuple(&mut self, parts: &[Ty]) -> Ty {
        self.intern(Type::Tuple(self.arena.alloc_slice_copy(parts)))
    }

    pub fn function(&mut self, signature: Signature<'a>) -> Ty {
        self.intern(Type::Function(self.arena.alloc(signature)))
    }

    pub fn is_pointer(&self, ty: Ty) -> bool {
        use Type::*;
        matches!(
            self[ty],
            Nil | String
                | Exception
                | Array(_)
                | List(_)
                | Chan(_)
                | Ref(_)
                | Module(_)
                | Variable(..)
        )
    }

    /// Whether its values are several slots side by side.
    pub fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self[ty], Type::Tuple(_) | Type::Adt(..) | Type::Variant(..))
    }

    /// Whether some part of it is known only to be `nil`.
    pub fn has_nil(&self, ty: Ty) -> bool {
        self.entries[ty.index()].has_nil
    }

    pub fn has_variables(&self, ty: Ty) -> bool {
        self.entries[ty.index()].has_variables
    }

    /// The adt that `ty` is or is a variant of, with the values of its type variables.
    pub fn adt_of(&self, ty: Ty) -> Option<(AdtId, &'a [Ty])> {
        match self[ty] {
            Type::Adt(id, arguments) => Some((id, arguments)),
            Type::Variant(adt, _) => self.adt_of(adt),
            _ => None,
        }
    }

    /// Whether it is a pick adt or one of its variants, whose values live only behind a `ref`.
    pub fn is_pick(&self, ty: Ty) -> bool {
        self.adt_of(ty).is_some_and(|(id, _)| !self[id].tags.is_empty())
    }

    /// What a `ref` refers to; any other type is its own.
    pub fn referent(&self, ty: Ty) -> Ty {
        if let Type::Ref(target) = self[ty] { target } else { ty }
    }

    /// What an array, list or channel holds.
    pub fn element(&self, ty: Ty) -> Ty {
        match self[ty] {
            Type::Array(element) | Type::List(element) | Type::Chan(element) => element,
            _ => Ty::ERROR,
        }
    }

    /// The worth of one unit of a fixed-point type; 1 for any other.
    pub fn scale(&self, ty: Ty) -> f64 {
        if let Type::Fixed(bits) = self[ty] { f64::from_bits(bits) } else { 1.0 }
    }

    /// `ty` with each of `generics` replaced by the value at the same place.
    pub fn substitute(&mut self, ty: Ty, generics: &[Generic], values: &[Ty]) -> Ty {
        if !self.has_variables(ty) {
            return ty;
        }
        let shape = match self[ty] {
            Type::Array(element) => Type::Array(self.substitute(element, generics, values)),
            Type::List(element) => Type::List(self.substitute(element, generics, values)),
            Type::Chan(element) => Type::Chan(self.substitute(element, generics, values)),
            Type::Ref(target) => Type::Ref(self.substitute(target, generics, values)),
            Type::Variant(adt, group) => {
                Type::Variant(self.substitute(adt, generics, values), group)
            }
            Type::Tuple(parts) => Type::Tuple(self.substitute_all(parts, generics, values)),
            Type::Adt(id, arguments) => {
                Type::Adt(id, self.substitute_all(arguments, generics, values))
            }
            Type::Function(signature) => {
                return self.substitute_in_function(signature, generics, values);
            }
            _ => {
                return generics
                    .iter()
                    .zip(values)
                    .find(|(generic, _)| generic.ty == ty)
                    .map_or(ty, |(_, &to)| to);
            }
        };
        self.intern(shape)
    }

    pub fn substitute_all(
        &mut self,
        types: &[Ty],
        generics: &[Generic],
        values: &[Ty],
    ) -> &'a [Ty] {
        let arena = self.arena;
        arena.alloc_slice_fill_iter(types.iter().map(|&ty| self.substitute(ty, generics, values)))
    }

    /// The function's own type variables stay, and must not capture any that is put in.
    fn substitute_in_function(
        &mut self,
        signature: &Signature<'a>,
        generics: &[Generic],
        values: &[Ty],
    ) -> Ty {
        let is_own = |ty: Ty| signature.generics.iter().any(|own| own.ty == ty);
        let pairs = generics.iter().copied().zip(values.iter().copied());
        let (generics, values): (Vec<Generic>, Vec<Ty>) =
            pairs.filter(|(generic, _)| !is_own(generic.ty)).unzip();
        if values.iter().any(|&value| self.mentions(value, &is_own)) {
            self.overflowed = true;
            return Ty::ERROR;
        }
        let arena = self.arena;
        let own = arena.alloc_slice_fill_iter(signature.generics.iter().map(|own| {
            let replace = |field: &Field| Field {
                ty: self.substitute(field.ty, &generics, &values),
                ..*field
            };
            Generic {
                constraints: arena.alloc_slice_fill_iter(own.constraints.iter().map(replace)),
                ..*own
            }
        }));
        let parameters = self.substitute_all(signature.parameters, &generics, &values);
        let result = self.substitute(signature.result, &generics, &values);
        self.function(Signature { generics: own, parameters, result, ..*signature })
    }

    fn mentions(&self, ty: Ty, wanted: &impl Fn(Ty) -> bool) -> bool {
        let mut found = wanted(ty);
        self[ty].for_each_part(|part| found = found || self.mentions(part, wanted));
        found
    }
}
