//! The types of Rust values as compiled code sees them.
//!
//! Values are read straight from their slots, so memory safety rests on [`Ty::matches`]: a Rust
//! type matches only compiled types that lie in memory just as it does, at every depth.

#[cfg(test)]
mod tests;

use crate::code::{self, Kind, Type, TypeId, Types};
use std::any;

/// How many adts one comparison may meet, so that no script can make it overflow the stack.
const MAX_ADTS: usize = 500;

/// The type that a Rust value has in the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Byte,
    Int,
    Big,
    Real,
    String,
    Array(&'static Ty),
    List(&'static Ty),
    Channel(&'static Ty),
    /// A `ref` to an adt with the fields of this tuple or struct.
    Ref(&'static Ty),
    /// A tuple, or an adt with fields of these types. Empty, it is no value at all.
    Tuple(&'static [Ty]),
    /// A struct, which is an adt, or an enum, which is a `ref` to a pick adt.
    Adt(AdtType),
    /// A host object: a `ref` to an adt of this name that has no fields.
    Handle(&'static str),
    /// A `ref fn`, with its arguments and its result.
    Function(&'static Ty, &'static Ty),
    /// Any pointer.
    Opaque,
}

/// Stands for a struct or an enum. Its description is fetched late, since it may mention itself.
#[derive(Clone, Copy, Debug)]
pub struct AdtType {
    pub(super) rust: any::TypeId,
    pub(super) describe: fn() -> Description,
}

impl AdtType {
    pub fn describe(self) -> Description {
        (self.describe)()
    }
}

impl PartialEq for AdtType {
    fn eq(&self, other: &AdtType) -> bool {
        self.rust == other.rust
    }
}

impl Eq for AdtType {}

/// A struct, with fields, or an enum, with variants.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub name: &'static str,
    pub is_enum: bool,
    pub fields: &'static [Field],
    pub variants: &'static [Variant],
}

/// A field of a struct or of a variant.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub(super) name: &'static str,
    pub(super) ty: Ty,
    pub(super) rust: any::TypeId,
    pub(super) slots: usize,
}

impl Field {
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn ty(&self) -> Ty {
        self.ty
    }
}

/// A variant of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub name: &'static str,
    pub fields: &'static [Field],
}

impl Ty {
    /// The parameters that a value of this type fills: a tuple's parts, or else just itself.
    pub fn as_parameters(&self) -> &[Ty] {
        match self {
            Ty::Tuple(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    /// Whether its parts lie in its own slots, rather than behind a pointer.
    pub(super) fn is_compound(self) -> bool {
        matches!(self, Ty::Tuple(_)) || matches!(self, Ty::Adt(adt) if !adt.describe().is_enum)
    }

    pub(super) fn layout(self) -> Vec<Kind> {
        match self {
            Ty::Byte => vec![Kind::Byte],
            Ty::Int => vec![Kind::Word],
            Ty::Big => vec![Kind::Big],
            Ty::Real => vec![Kind::Real],
            Ty::Tuple(parts) => parts.iter().flat_map(|part| part.layout()).collect(),
            Ty::Adt(adt) if self.is_compound() => match adt.describe().fields {
                [] => vec![Kind::Word],
                fields => layout_of(fields),
            },
            _ => vec![Kind::Pointer],
        }
    }

    /// Whether a compiled type has this structure.
    pub(crate) fn matches(self, types: &Types, id: TypeId) -> bool {
        Matcher::new(types).value(self, id)
    }
}

pub(super) const fn slots_of(mut fields: &[Field]) -> usize {
    let mut slots = 0;
    while let [first, rest @ ..] = fields {
        (slots, fields) = (slots + first.slots, rest);
    }
    slots
}

/// An empty adt has one unused slot.
pub(super) const fn struct_slots(fields: &[Field]) -> usize {
    if fields.is_empty() { 1 } else { slots_of(fields) }
}

pub(super) fn layout_of(fields: &[Field]) -> Vec<Kind> {
    fields.iter().flat_map(|field| field.ty.layout()).collect()
}

/// The type of a Rust function.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// `None` stands for `*`.
    pub parameters: &'a [Option<Ty>],
    pub result: Ty,
}

impl Signature<'_> {
    /// Whether a compiled function type has this structure.
    pub(crate) fn matches(&self, types: &Types, id: TypeId) -> bool {
        let fixed: Vec<Ty> = self.parameters.iter().map_while(|parameter| *parameter).collect();
        let variadic = match self.parameters[fixed.len()..] {
            [] => false,
            [None] => true,
            _ => return false,
        };
        Matcher::new(types).function(&fixed, variadic, self.result, id)
    }
}

struct Matcher<'a> {
    types: &'a Types,
    /// Pairs that are taken to match while their fields are compared, so that recursion ends.
    assumed: Vec<(AdtType, TypeId, bool)>,
    /// False inside a channel or a function reference. The host can hand those back, and
    /// `Channel<Opaque>` would let a `chan of string` return as a `chan of list of int`.
    allows_opaque: bool,
}

impl<'a> Matcher<'a> {
    fn new(types: &'a Types) -> Self {
        Matcher { types, assumed: Vec::new(), allows_opaque: true }
    }

    fn value(&mut self, ours: Ty, id: TypeId) -> bool {
        let types = self.types;
        match (ours, &types[id]) {
            (Ty::Byte, Type::Byte) | (Ty::Int, Type::Int) | (Ty::Big, Type::Big) => true,
            (Ty::Real, Type::Real) | (Ty::String, Type::String) => true,
            (Ty::Array(ours), Type::Array(theirs)) | (Ty::List(ours), Type::List(theirs)) => {
                self.value(*ours, *theirs)
            }
            (Ty::Channel(ours), Type::Chan(theirs)) => {
                self.without_opaque(|matcher| matcher.value(*ours, *theirs))
            }
            (Ty::Function(arguments, result), Type::Ref(theirs)) => {
                self.without_opaque(|matcher| {
                    matcher.function(arguments.as_parameters(), false, *result, *theirs)
                })
            }
            (Ty::Ref(ours @ Ty::Adt(adt)), Type::Ref(theirs)) if ours.is_compound() => {
                self.adt(*adt, *theirs)
            }
            // `Record<i32>` is short for `Record<(i32,)>`.
            (Ty::Ref(ours), Type::Ref(theirs)) => self.parts(ours.as_parameters(), *theirs),
            // An empty adt fills a slot, and `()` does not.
            (Ty::Tuple([]), _) => false,
            (Ty::Tuple(ours), _) => self.parts(ours, id),
            (Ty::Adt(adt), _) if ours.is_compound() => self.adt(adt, id),
            (Ty::Adt(adt), Type::Ref(theirs)) => self.adt(adt, *theirs),
            (Ty::Handle(ours), Type::Ref(theirs)) => {
                matches!(&types[*theirs], Type::Adt { name, .. } if **name == *ours)
                    && self.parts(&[], *theirs)
            }
            (Ty::Opaque, theirs) => self.allows_opaque && is_pointer(theirs),
            _ => false,
        }
    }

    fn without_opaque(&mut self, compare: impl FnOnce(&mut Self) -> bool) -> bool {
        let allowed = std::mem::replace(&mut self.allows_opaque, false);
        let matches = compare(self);
        self.allows_opaque = allowed;
        matches
    }

    fn all(&mut self, ours: &[Ty], theirs: impl ExactSizeIterator<Item = TypeId>) -> bool {
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&ty, id)| self.value(ty, id))
    }

    fn parts(&mut self, ours: &[Ty], id: TypeId) -> bool {
        match &self.types[id] {
            Type::Tuple(parts) => self.all(ours, parts.iter().copied()),
            Type::Adt { fields, variants, .. } if variants.is_empty() => {
                self.all(ours, fields.iter().map(|field| field.ty))
            }
            _ => false,
        }
    }

    fn adt(&mut self, adt: AdtType, id: TypeId) -> bool {
        let Type::Adt { fields, variants, .. } = &self.types[id] else { return false };
        if self.assumed.contains(&(adt, id, self.allows_opaque)) {
            return true;
        }
        if self.assumed.len() == MAX_ADTS {
            return false;
        }
        self.assumed.push((adt, id, self.allows_opaque));
        let ours = adt.describe();
        self.fields(ours.fields, fields)
            && ours.is_enum != variants.is_empty()
            && ours.variants.len() == variants.len()
            && ours.variants.iter().zip(variants).all(|(ours, theirs)| {
                *ours.name == *theirs.name && self.fields(ours.fields, &theirs.fields)
            })
    }

    fn fields(&mut self, ours: &[Field], theirs: &[code::Field]) -> bool {
        ours.len() == theirs.len()
            && (ours.iter().zip(theirs))
                .all(|(ours, theirs)| *ours.name == *theirs.name && self.value(ours.ty, theirs.ty))
    }

    fn function(&mut self, fixed: &[Ty], is_variadic: bool, gives: Ty, id: TypeId) -> bool {
        let Type::Function { parameters, variadic, result, .. } = &self.types[id] else {
            return false;
        };
        is_variadic == *variadic
            && self.all(fixed, parameters.iter().copied())
            && result.map_or(gives == Ty::Tuple(&[]), |result| self.value(gives, result))
    }
}

/// Whether a value of this type is one pointer, which may be nil.
fn is_pointer(ty: &Type) -> bool {
    match ty {
        Type::String | Type::Array(_) | Type::List(_) | Type::Chan(_) | Type::Ref(_) => true,
        Type::Module { .. } | Type::Parameter(_) | Type::Opaque => true,
        Type::Byte | Type::Int | Type::Big | Type::Real | Type::Fixed { .. } => false,
        Type::Tuple(_) | Type::Adt { .. } | Type::Variant { .. } | Type::Applied { .. } => false,
        Type::Function { .. } => false,
    }
}
