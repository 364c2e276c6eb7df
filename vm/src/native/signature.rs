//! The types of Rust values as compiled code sees them.

use crate::code::{Kind, Type, TypeId, Types};
use crate::heap::{Allocated, Heap, Packing, Shape};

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
    Ref(&'static Ty),
    /// A tuple, or an adt with fields of these types. Empty, it is no value at all.
    Tuple(&'static [Ty]),
    /// Any pointer.
    Opaque,
}

impl Ty {
    pub(crate) const fn slots(self) -> usize {
        let Ty::Tuple(parts) = self else { return 1 };
        let (mut slots, mut index) = (0, 0);
        while index < parts.len() {
            slots += parts[index].slots();
            index += 1;
        }
        slots
    }

    pub(crate) fn layout(self) -> Vec<Kind> {
        match self {
            Ty::Byte => vec![Kind::Byte],
            Ty::Int => vec![Kind::Word],
            Ty::Big => vec![Kind::Big],
            Ty::Real => vec![Kind::Real],
            Ty::Tuple(parts) => parts.iter().flat_map(|part| part.layout()).collect(),
            _ => vec![Kind::Pointer],
        }
    }

    pub(crate) fn shape(self, heap: &mut Heap) -> Allocated<Shape> {
        heap.shape(&self.layout())
    }

    pub(crate) fn packing(self, heap: &mut Heap) -> Allocated<Packing> {
        heap.packing(&self.layout(), !matches!(self, Ty::Tuple(_)))
    }

    /// Whether a compiled type has this structure.
    pub(crate) fn matches(self, types: &Types, id: TypeId) -> bool {
        match (self, &types[id]) {
            (Ty::Byte, Type::Byte) | (Ty::Int, Type::Int) | (Ty::Big, Type::Big) => true,
            (Ty::Real, Type::Real) | (Ty::String, Type::String) => true,
            (Ty::Array(ours), Type::Array(theirs))
            | (Ty::List(ours), Type::List(theirs))
            | (Ty::Ref(ours), Type::Ref(theirs)) => ours.matches(types, *theirs),
            (Ty::Tuple(ours), Type::Tuple(theirs)) => all_match(ours, types, theirs),
            (Ty::Tuple(ours), Type::Adt { fields, variants, .. }) if variants.is_empty() => {
                all_match(ours, types, &fields.iter().map(|field| field.ty).collect::<Vec<_>>())
            }
            (Ty::Opaque, _) => types.layout(id) == [Kind::Pointer],
            _ => false,
        }
    }
}

fn all_match(ours: &[Ty], types: &Types, theirs: &[TypeId]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ty, &id)| ty.matches(types, id))
}

/// The slots that a declared parameter fills.
pub(super) const fn slots(parameter: Option<Ty>) -> usize {
    match parameter {
        Some(ty) => ty.slots(),
        None => 0,
    }
}

/// The type of a Rust function.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'a> {
    /// `None` stands for `*`.
    pub parameters: &'a [Option<Ty>],
    pub result: Ty,
}

impl Signature<'_> {
    /// Whether a compiled function type has this structure.
    pub fn matches(&self, types: &Types, id: TypeId) -> bool {
        let Type::Function { parameters, variadic, result, .. } = &types[id] else { return false };
        let fixed: Vec<Ty> = self.parameters.iter().map_while(|parameter| *parameter).collect();
        fixed.len() + usize::from(*variadic) == self.parameters.len()
            && self.parameters.contains(&None) == *variadic
            && all_match(&fixed, types, parameters)
            && result.map_or(self.result == Ty::Tuple(&[]), |id| self.result.matches(types, id))
    }
}
