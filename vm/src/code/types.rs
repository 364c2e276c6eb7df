//! Structural types. They fix layouts, decide what links with what, and let a debugger print values.

use std::ops::Index;
use std::sync::Arc;

/// A name in compiled code, cheap to copy.
pub type Name = Arc<str>;

/// What one eight-byte slot of a frame, a record or a module's data holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Byte,
    /// A 32-bit integer.
    Word,
    /// A 64-bit integer.
    Big,
    Real,
    /// A counted reference to a heap object, or nil.
    Pointer,
    /// An uncounted address of an element or object, valid for a few instructions. Frames only.
    Borrow,
}

impl Kind {
    /// The layout of a value that is just this.
    pub fn alone(self) -> &'static [Kind] {
        use Kind::*;
        std::slice::from_ref(&[Byte, Word, Big, Real, Pointer, Borrow][self as usize])
    }

    /// Whether one slot may hold both kinds in turn: they are the same, or both numbers.
    pub fn same_class(self, other: Kind) -> bool {
        let is_number = |kind| !matches!(kind, Kind::Pointer | Kind::Borrow);
        self == other || (is_number(self) && is_number(other))
    }

    /// How much of its slot it uses.
    pub fn bytes(self) -> usize {
        match self {
            Kind::Byte => 1,
            Kind::Word => 4,
            Kind::Big | Kind::Real => 8,
            Kind::Pointer | Kind::Borrow => size_of::<usize>(),
        }
    }
}

/// A type's place in its module's [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// A field of an adt or a member of a module type.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    pub ty: TypeId,
}

/// The fields that one tag of a pick adt adds to the common ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
}

/// A type. Types may refer to each other in cycles, through those that are pointers.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Byte,
    Int,
    Big,
    Real,
    /// A word that counts units of `scale`.
    Fixed {
        scale: f64,
    },
    String,
    Array(TypeId),
    List(TypeId),
    Chan(TypeId),
    /// A pointer to a record, or to a function.
    Ref(TypeId),
    /// Values side by side.
    Tuple(Vec<TypeId>),
    /// Named values side by side. With variants, slot 0 holds the tag: the variant's index.
    /// An empty adt has one unused slot, so that no value is without a place.
    Adt {
        name: Name,
        fields: Vec<Field>,
        variants: Vec<Variant>,
    },
    /// One variant of a pick adt: its tag, the common fields, then its own.
    Variant {
        adt: TypeId,
        tag: u32,
    },
    /// Parameters include the function references that stand for a type variable's constraints.
    Function {
        parameters: Vec<TypeId>,
        /// How many it binds, with those of its adt.
        type_variables: u32,
        variadic: bool,
        result: Option<TypeId>,
    },
    /// A handle on a loaded module: all its data in declaration order, and all its functions
    /// (those of its adts as `Adt.name`) sorted by name.
    Module {
        name: Name,
        data: Vec<Field>,
        functions: Vec<Field>,
    },
    /// A type variable, numbered by its place in the declaration that binds it. Always a pointer.
    Parameter(u32),
    /// A polymorphic adt with its type variables given.
    Applied {
        generic: TypeId,
        arguments: Vec<TypeId>,
    },
    /// A pointer of which nothing more is known: `nil`, or a caught exception.
    Opaque,
}

/// All the types that a module mentions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Types(pub Vec<Type>);

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.0 as usize]
    }
}

impl Types {
    /// The slots that a value of this type fills.
    pub fn layout(&self, id: TypeId) -> Vec<Kind> {
        let mut slots = Vec::new();
        self.append_layout(id, &mut slots);
        slots
    }

    /// Appends the slots that a value of this type fills.
    pub fn append_layout(&self, id: TypeId, slots: &mut Vec<Kind>) {
        match &self[id] {
            Type::Byte => slots.push(Kind::Byte),
            Type::Int | Type::Fixed { .. } => slots.push(Kind::Word),
            Type::Big => slots.push(Kind::Big),
            Type::Real => slots.push(Kind::Real),
            Type::Tuple(parts) => parts.iter().for_each(|&part| self.append_layout(part, slots)),
            Type::Adt { fields, variants, .. } => {
                if !variants.is_empty() || fields.is_empty() {
                    slots.push(Kind::Word);
                }
                self.append_fields(fields, slots);
            }
            Type::Variant { adt, tag } => {
                self.append_layout(*adt, slots);
                if let Type::Adt { variants, .. } = &self[self.generic(*adt)] {
                    self.append_fields(&variants[*tag as usize].fields, slots);
                }
            }
            Type::Applied { generic, .. } => self.append_layout(*generic, slots),
            _ => slots.push(Kind::Pointer),
        }
    }

    fn append_fields(&self, fields: &[Field], slots: &mut Vec<Kind>) {
        fields.iter().for_each(|field| self.append_layout(field.ty, slots));
    }

    /// The named parts of a tuple or adt, in slot order from [`first_member`](Self::first_member).
    pub fn members(&self, id: TypeId) -> Vec<(Name, TypeId)> {
        let named = |fields: &[Field]| fields.iter().map(|f| (f.name.clone(), f.ty)).collect();
        match &self[self.generic(id)] {
            Type::Tuple(parts) => {
                parts.iter().enumerate().map(|(i, &ty)| (format!("t{i}").into(), ty)).collect()
            }
            Type::Adt { fields, .. } => named(fields),
            Type::Variant { adt, tag } => {
                let mut members = self.members(*adt);
                if let Type::Adt { variants, .. } = &self[self.generic(*adt)] {
                    members.extend::<Vec<_>>(named(&variants[*tag as usize].fields));
                }
                members
            }
            _ => Vec::new(),
        }
    }

    /// The slot of a value's first named part: 1 if a tag comes first, else 0.
    pub fn first_member(&self, id: TypeId) -> usize {
        match &self[self.generic(id)] {
            Type::Adt { variants, .. } => usize::from(!variants.is_empty()),
            Type::Variant { .. } => 1,
            _ => 0,
        }
    }

    /// The declaration behind a polymorphic adt's use; any other type is its own.
    pub fn generic(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Applied { generic, .. } => generic,
            _ => id,
        }
    }
}
