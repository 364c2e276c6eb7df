//! Limbo values in a paused VM, seen through their declared types.

use std::rc::Rc;

use cost_vm::code::{Field, Kind, Module, Name, Type, TypeId, Variant};
use cost_vm::{Contents, Pointer, Slots};

/// A list cell holds the rest of the list, then the value.
const CELL_VALUE: usize = 1;

/// A value's type: one of its module's or, for a slot that has none, what the slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    Declared(TypeId),
    Bare(Kind),
}

/// A value somewhere in memory. A wrong type gives a wrong answer or none, but is never unsafe.
#[derive(Clone)]
pub struct Value<'a> {
    module: &'a Module,
    typing: Typing,
    /// What the type variables of the adt around it stand for.
    arguments: Rc<[TypeId]>,
    slots: Slots<'a>,
    slot: usize,
}

impl<'a> Value<'a> {
    pub fn new(module: &'a Module, typing: Typing, slots: Slots<'a>, slot: usize) -> Self {
        Value { module, typing, arguments: Rc::default(), slots, slot }
    }

    /// The same memory, read as another type.
    pub fn read_as(&self, typing: Typing) -> Self {
        Value { typing, ..self.clone() }
    }

    /// The same memory, read as a type of another module.
    pub fn read_in(&self, module: &'a Module, ty: TypeId) -> Self {
        Value::new(module, Typing::Declared(ty), self.slots, self.slot)
    }

    fn part(&self, ty: TypeId, slots: Slots<'a>, slot: usize) -> Self {
        Value { typing: Typing::Declared(self.resolve(ty)), slots, slot, ..self.clone() }
    }

    fn bare_part(&self, kind: Kind, slots: Slots<'a>, slot: usize) -> Self {
        Value::new(self.module, Typing::Bare(kind), slots, slot)
    }

    fn resolve(&self, ty: TypeId) -> TypeId {
        match self.module.types[ty] {
            Type::Parameter(place) => self.arguments.get(place as usize).copied().unwrap_or(ty),
            _ => ty,
        }
    }

    pub fn typing(&self) -> Typing {
        self.typing
    }

    pub fn ty(&self) -> &'a Type {
        match self.typing {
            Typing::Declared(ty) => &self.module.types[ty],
            Typing::Bare(Kind::Byte) => &Type::Byte,
            Typing::Bare(Kind::Word) => &Type::Int,
            Typing::Bare(Kind::Big) => &Type::Big,
            Typing::Bare(Kind::Real) => &Type::Real,
            Typing::Bare(Kind::Pointer | Kind::Borrow) => &Type::Opaque,
        }
    }

    pub fn type_name(&self) -> String {
        let name = match self.typing {
            Typing::Declared(ty) => return self.module.type_name(ty),
            Typing::Bare(Kind::Byte) => "byte",
            Typing::Bare(Kind::Word) => "int",
            Typing::Bare(Kind::Big) => "big",
            Typing::Bare(Kind::Real) => "real",
            Typing::Bare(Kind::Borrow) => "borrow",
            Typing::Bare(Kind::Pointer) => match self.contents() {
                Some(Contents::String(_)) => "string",
                Some(Contents::Array(_)) => "array",
                Some(Contents::Channel { .. }) => "chan",
                Some(Contents::Record(_)) => "record",
                Some(Contents::Nil) | None => "pointer",
            },
        };
        name.into()
    }

    pub fn integer(&self) -> Option<i64> {
        match self.ty() {
            Type::Byte => self.slots.byte(self.slot).map(i64::from),
            Type::Int => self.slots.word(self.slot).map(i64::from),
            Type::Big => self.slots.big(self.slot),
            _ => None,
        }
    }

    pub fn real(&self) -> Option<f64> {
        match self.ty() {
            Type::Real => self.slots.real(self.slot),
            Type::Fixed { scale } => Some(f64::from(self.slots.word(self.slot)?) * scale),
            _ => None,
        }
    }

    /// Its pointer, if it is one.
    pub fn pointer(&self) -> Option<Pointer<'a>> {
        (!self.is_flat()).then(|| self.slots.pointer(self.slot)).flatten()
    }

    pub fn contents(&self) -> Option<Contents<'a>> {
        self.pointer().map(|pointer| pointer.contents())
    }

    /// Whether it is a tuple or an adt, whose members lie side by side.
    pub fn is_flat(&self) -> bool {
        use Type::*;
        matches!(self.ty(), Tuple(_) | Adt { .. } | Variant { .. } | Applied { .. })
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.contents(), Some(Contents::Nil))
    }

    /// Whether it is a string; a nil one is empty.
    pub fn is_string(&self) -> bool {
        matches!(self.contents(), Some(Contents::String(_))) || *self.ty() == Type::String
    }

    /// A string's characters, from `start` on.
    pub fn characters(&self, start: usize) -> impl Iterator<Item = char> + use<'a> {
        self.pointer().into_iter().flat_map(move |pointer| pointer.characters(start))
    }

    fn record(&self) -> Option<Slots<'a>> {
        record(self.pointer()?)
    }

    /// The length of a string, an array or a list, or how many values a channel holds.
    pub fn length(&self) -> Option<usize> {
        match (self.ty(), self.contents()?) {
            (Type::List(_), _) => Some(self.elements(0).count()),
            (_, Contents::Array(length) | Contents::String(length)) => Some(length),
            (_, Contents::Channel { buffered, .. }) => Some(buffered),
            (Type::Array(_) | Type::String, Contents::Nil) => Some(0),
            _ => None,
        }
    }

    /// The elements of an array or a list, or the values in a channel, from `start` on.
    pub fn elements(&self, start: usize) -> Box<dyn Iterator<Item = Self> + 'a> {
        let whole = self.clone();
        match (self.ty(), self.pointer()) {
            (&(Type::Array(element) | Type::Chan(element)), Some(pointer)) => {
                let rows = (start..).map_while(move |index| pointer.element(index));
                Box::new(rows.map(move |slots| whole.part(element, slots, 0)))
            }
            _ => {
                let cells = std::iter::successors(self.split(), |(_, rest)| rest.split());
                Box::new(cells.skip(start).map(|(head, _)| head))
            }
        }
    }

    /// An element of an array, even of one whose type is not known.
    pub fn any_element(&self, index: usize) -> Option<Self> {
        let untyped = || Some(self.bare_part(Kind::Pointer, self.pointer()?.element(index)?, 0));
        self.elements(index).next().or_else(untyped)
    }

    /// A list's `hd` and `tl`.
    pub fn split(&self) -> Option<(Self, Self)> {
        let (&Type::List(element), cell) = (self.ty(), self.record()?) else { return None };
        Some((self.part(element, cell, CELL_VALUE), Value { slots: cell, slot: 0, ..self.clone() }))
    }

    /// What a `ref` to an adt or a tuple points at.
    pub fn target(&self) -> Option<Self> {
        let &Type::Ref(target) = self.ty() else { return None };
        Some(self.part(target, self.record()?, 0)).filter(Value::is_flat)
    }

    /// One slot of the record that this points at, with its type if that is known.
    pub fn record_slot(&self, slot: usize) -> Option<Self> {
        let declared = self.target().and_then(|target| target.leaf(slot));
        declared.or_else(|| Some(self.bare_part(Kind::Pointer, self.record()?, slot)))
    }

    /// The variant that a pick adt's tag names.
    fn variant(&self, ty: TypeId) -> Option<&'a Variant> {
        let types = &self.module.types;
        let Type::Adt { variants, .. } = &types[types.generic(ty)] else { return None };
        variants.get(usize::try_from(self.slots.word(self.slot)?).ok()?)
    }

    /// The tag of a pick adt, or of the one that this points at.
    pub fn tag(&self) -> Option<Self> {
        let adt = self.target().unwrap_or_else(|| self.clone());
        let Typing::Declared(ty) = adt.typing else { return None };
        (self.module.types.first_member(ty) > 0).then(|| adt.read_as(Typing::Bare(Kind::Word)))
    }

    /// What to call a tuple or adt: nothing, `Point` or `Shape.Circle`.
    pub fn constructor(&self) -> String {
        let Typing::Declared(ty) = self.typing else { return String::new() };
        let name = self.module.type_name(self.module.types.generic(ty));
        match (self.ty(), self.variant(ty)) {
            (Type::Tuple(_), _) => String::new(),
            (_, Some(variant)) => format!("{name}.{}", variant.name),
            (_, None) => name,
        }
    }

    /// The fields of a tuple or adt, or of the one that a `ref` points at, or the data of the
    /// module that a handle leads to.
    pub fn members(&self) -> Vec<(Name, Self)> {
        let (Typing::Declared(ty), types) = (self.typing, &self.module.types) else {
            return Vec::new();
        };
        let named = |field: &Field| (field.name.clone(), field.ty);
        if let Some(target) = self.target() {
            return target.members();
        } else if let Type::Module { data, .. } = self.ty() {
            let instance = self.record().and_then(|handle| record(handle.pointer(0)?));
            let members = |slots| self.side_by_side(data.iter().map(named), slots, 0);
            return instance.map(members).unwrap_or_default();
        }
        let own = self.variant(ty).into_iter().flat_map(|variant| &variant.fields).map(named);
        let fields = types.members(ty).into_iter().chain(own);
        self.bound(ty).side_by_side(fields, self.slots, self.slot + types.first_member(ty))
    }

    /// A value for each slot that this fills, named from `name`: `p.x` and `p.y`, or just `p`.
    pub fn leaves(&self, name: &str) -> Vec<(String, Self)> {
        if !self.is_flat() {
            return vec![(name.into(), self.clone())];
        }
        let tag = self.tag().map(|tag| (format!("{name}.tag"), tag));
        let members = self.members().into_iter();
        let parts = members.flat_map(|(field, member)| member.leaves(&format!("{name}.{field}")));
        tag.into_iter().chain(parts).collect()
    }

    /// The value in one of the slots that this fills.
    pub fn leaf(&self, slot: usize) -> Option<Self> {
        self.leaves("").into_iter().nth(slot).map(|(_, leaf)| leaf)
    }

    /// The same value, knowing what its own type variables stand for.
    fn bound(&self, ty: TypeId) -> Self {
        let adt = if let Type::Variant { adt, .. } = self.ty() { *adt } else { ty };
        let arguments = match &self.module.types[adt] {
            Type::Applied { arguments, .. } => {
                arguments.iter().map(|&argument| self.resolve(argument)).collect()
            }
            Type::Tuple(_) => self.arguments.clone(),
            _ => Rc::default(),
        };
        Value { arguments, ..self.clone() }
    }

    fn side_by_side(
        &self,
        fields: impl Iterator<Item = (Name, TypeId)>,
        slots: Slots<'a>,
        mut next: usize,
    ) -> Vec<(Name, Self)> {
        let place = |(name, ty)| {
            let value = self.part(ty, slots, next);
            next += self.module.layout(ty).len();
            (name, value)
        };
        fields.map(place).collect()
    }

    /// For a slice, the array whose elements it shares.
    pub fn sliced_array(&self) -> Option<Self> {
        Some(Value { slots: self.pointer()?.sliced_array()?, slot: 0, ..self.clone() })
    }
}

fn record(pointer: Pointer) -> Option<Slots> {
    match pointer.contents() {
        Contents::Record(slots) => Some(slots),
        _ => None,
    }
}
