//! How values lie in slots.

use super::{Field, Ty, Type, Types};
use crate::limits;
use crate::syntax::Symbol;
use cost_vm::code::Kind;

/// A field of an adt or a part of a tuple.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// [`Symbol::NIL`] in a tuple.
    pub name: Symbol,
    pub ty: Ty,
    pub slot: u32,
}

/// Why a type can have no layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayoutError {
    HoldsItself,
    TooLarge,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    slots: u32,
    /// The values within it at every level, itself included.
    values: u32,
    depth: u32,
}

/// What has been worked out about one type so far.
#[derive(Default)]
pub(super) struct Known<'a> {
    extent: Option<Result<Extent, LayoutError>>,
    kinds: Option<&'a [Kind]>,
    parts: Option<&'a [Part]>,
}

impl<'a> Types<'a> {
    /// Says that every adt has its fields. From now on a type without a layout is never made.
    pub fn seal(&mut self) {
        self.complete = true;
        self.entries.iter_mut().for_each(|entry| entry.layout = Known::default());
    }

    /// Whether every type made before [`seal`](Self::seal) has a layout.
    pub fn all_measure(&mut self) -> bool {
        (0..self.entries.len() as u32).all(|index| self.measure(Ty(index)).is_ok())
    }

    /// How many slots a value fills.
    pub fn measure(&mut self, ty: Ty) -> Result<u32, LayoutError> {
        self.extent(ty, 0).map(|extent| extent.slots)
    }

    /// How many slots a value fills, once the lack of a layout has been reported.
    pub fn size(&mut self, ty: Ty) -> u32 {
        self.measure(ty).unwrap_or(0)
    }

    fn extent(&mut self, ty: Ty, depth: u32) -> Result<Extent, LayoutError> {
        if !self.is_aggregate(ty) {
            return Ok(Extent { slots: (ty != Ty::VOID).into(), values: 1, depth: 0 });
        } else if let Some(known) = self.entries[ty.index()].layout.extent {
            return known;
        } else if depth > limits::TYPE_NESTING {
            return Err(LayoutError::TooLarge);
        }
        self.entries[ty.index()].layout.extent = Some(Err(LayoutError::HoldsItself));
        let whole = Extent { slots: self.has_leading_word(ty).into(), values: 1, depth: 0 };
        let extent = self.declared_parts(ty).try_fold(whole, |whole, field| {
            let part = self.extent(field.ty, depth + 1)?;
            let (values, depth) = (whole.values + part.values, whole.depth.max(part.depth + 1));
            let fits = values <= limits::TYPE_PARTS && depth <= limits::TYPE_NESTING;
            fits.then_some(Extent { slots: whole.slots + part.slots, values, depth })
                .ok_or(LayoutError::TooLarge)
        });
        self.entries[ty.index()].layout.extent = Some(extent);
        extent
    }

    /// The parts of an aggregate as they were declared. Type variables are all pointers, so their
    /// values make no difference to the layout.
    fn declared_parts(&self, ty: Ty) -> impl Iterator<Item = Field> + use<'a> {
        let adt = self.adt_of(ty).map(|(id, _)| self[id]);
        let (unnamed, own): (&[Ty], &[Field]) = match (self[ty], adt) {
            (Type::Tuple(parts), _) => (parts, &[]),
            (Type::Variant(_, group), Some(adt)) => (&[], adt.groups[group as usize].fields),
            _ => (&[], &[]),
        };
        let common = adt.map_or(&[][..], |adt| adt.fields);
        unnamed
            .iter()
            .map(|&ty| Field { name: Symbol::NIL, ty })
            .chain(common.iter().chain(own).copied())
    }

    /// The parts of a tuple, adt or variant, without the tag. Other types have none.
    pub fn parts(&mut self, ty: Ty) -> &'a [Part] {
        if let Some(known) = self.entries[ty.index()].layout.parts {
            return known;
        }
        let (generics, values) =
            self.adt_of(ty).map(|(id, values)| (self[id].generics, values)).unwrap_or_default();
        let mut next = u32::from(self.is_pick(ty));
        let mut parts = Vec::new();
        for Field { name, ty } in self.declared_parts(ty) {
            parts.push(Part { name, ty: self.substitute(ty, generics, values), slot: next });
            next = next.saturating_add(self.size(ty));
        }
        let parts = self.arena.alloc_slice_copy(&parts);
        self.entries[ty.index()].layout.parts = Some(parts);
        parts
    }

    /// What the one slot of a value holds, or `None` for an aggregate.
    pub fn kind(&self, ty: Ty) -> Option<Kind> {
        match self[ty] {
            Type::Byte => Some(Kind::Byte),
            Type::Int | Type::Fixed(_) => Some(Kind::Word),
            Type::Big => Some(Kind::Big),
            Type::Real => Some(Kind::Real),
            Type::Void | Type::Tuple(_) | Type::Adt(..) | Type::Variant(..) => None,
            _ => Some(Kind::Pointer),
        }
    }

    /// What each slot of a value holds.
    pub fn layout(&mut self, ty: Ty) -> &'a [Kind] {
        if let Some(known) = self.entries[ty.index()].layout.kinds {
            return known;
        }
        let mut kinds: Vec<Kind> =
            self.kind(ty).or(self.has_leading_word(ty).then_some(Kind::Word)).into_iter().collect();
        for field in self.declared_parts(ty) {
            kinds.extend(self.layout(field.ty));
        }
        let kinds = self.arena.alloc_slice_copy(&kinds);
        self.entries[ty.index()].layout.kinds = Some(kinds);
        kinds
    }

    /// Whether a value starts with an int that is not one of its parts: the tag of a pick adt, or
    /// the padding that gives an empty adt a slot, as every value must have.
    fn has_leading_word(&self, ty: Ty) -> bool {
        self.is_pick(ty) || (self.is_aggregate(ty) && self.declared_parts(ty).next().is_none())
    }
}
