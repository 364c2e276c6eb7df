//! Limbo values in a paused VM, seen through their declared types.

use std::rc::Rc;

use cost_vm::code::{Module, Name, Type, TypeId};
use cost_vm::{Contents, Frame, Pointer, Slots};

/// A list cell holds the rest of the list, then the value.
const CELL_VALUE: usize = 1;

/// A value of a known type, somewhere in memory.
#[derive(Clone)]
pub struct Value<'a> {
    module: &'a Module,
    ty: TypeId,
    /// What the type variables of the adt around it stand for.
    arguments: Rc<[TypeId]>,
    slots: Slots<'a>,
    slot: usize,
}

/// The variables in scope in a frame, outermost first, without those that are hidden.
pub fn locals<'a>(frame: &Frame<'a>) -> Vec<(Name, Value<'a>)> {
    let pc = frame.pc() as u32;
    let mut visible: Vec<_> =
        frame.function().variables.iter().filter(|variable| variable.scope.contains(&pc)).collect();
    visible.sort_by_key(|variable| variable.scope.start);
    let values = visible.iter().map(|variable| {
        let value = Value::new(frame.module(), variable.ty, frame.locals(), variable.slot as usize);
        (variable.name.clone(), value)
    });
    values.collect::<indexmap::IndexMap<_, _>>().into_iter().collect()
}

/// The variables of a frame's module instance.
pub fn globals<'a>(frame: &Frame<'a>) -> impl Iterator<Item = (Name, Value<'a>)> + use<'a> {
    let (module, slots) = (frame.module(), frame.globals());
    module.variables.iter().map(move |variable| {
        (variable.name.clone(), Value::new(module, variable.ty, slots, variable.slot as usize))
    })
}

impl<'a> Value<'a> {
    pub fn new(module: &'a Module, ty: TypeId, slots: Slots<'a>, slot: usize) -> Self {
        Value { module, ty, arguments: Rc::new([]), slots, slot }
    }

    fn part(&self, ty: TypeId, slots: Slots<'a>, slot: usize) -> Self {
        let ty = self.resolve(ty);
        Value { module: self.module, ty, arguments: self.arguments.clone(), slots, slot }
    }

    fn resolve(&self, ty: TypeId) -> TypeId {
        match self.module.types[ty] {
            Type::Parameter(place) => self.arguments.get(place as usize).copied().unwrap_or(ty),
            _ => ty,
        }
    }

    pub fn ty(&self) -> &'a Type {
        &self.module.types[self.ty]
    }

    pub fn type_name(&self) -> String {
        self.module.type_name(self.ty)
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

    /// Whether it is a tuple or an adt.
    pub fn is_flat(&self) -> bool {
        use Type::*;
        matches!(self.ty(), Tuple(_) | Adt { .. } | Variant { .. } | Applied { .. })
    }

    pub fn is_nil(&self) -> bool {
        self.pointer().is_some_and(|pointer| matches!(pointer.contents(), Contents::Nil))
    }

    fn record(&self) -> Option<Slots<'a>> {
        record(self.pointer()?)
    }

    /// A string's characters; nil is the empty string.
    pub fn text(&self) -> Option<std::borrow::Cow<'a, str>> {
        match self.pointer()?.contents() {
            Contents::String(text) => Some(text),
            Contents::Nil if *self.ty() == Type::String => Some("".into()),
            _ => None,
        }
    }

    /// The length of a string, an array or a list.
    pub fn length(&self) -> Option<usize> {
        match (self.ty(), self.pointer()?.contents()) {
            (Type::List(_), _) => Some(self.items().count()),
            (Type::Array(_), Contents::Array(length)) => Some(length),
            (Type::Array(_), Contents::Nil) => Some(0),
            _ => self.text().map(|text| text.chars().count()),
        }
    }

    pub fn element(&self, index: usize) -> Option<Self> {
        let Type::Array(element) = self.ty() else { return None };
        Some(self.part(*element, self.pointer()?.element(index)?, 0))
    }

    /// A list's `hd` and `tl`.
    pub fn split(&self) -> Option<(Self, Self)> {
        let (Type::List(element), cell) = (self.ty(), self.record()?) else { return None };
        Some((self.part(*element, cell, CELL_VALUE), self.part(self.ty, cell, 0)))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::successors(self.split(), |(_, rest)| rest.split()).map(|(head, _)| head)
    }

    /// What a `ref` to an adt or a tuple points at.
    pub fn target(&self) -> Option<Self> {
        let Type::Ref(target) = self.ty() else { return None };
        Some(self.part(*target, self.record()?, 0)).filter(Value::is_flat)
    }

    /// The variant that a pick adt's tag names.
    fn variant(&self) -> Option<&'a cost_vm::code::Variant> {
        let types = &self.module.types;
        let Type::Adt { variants, .. } = &types[types.generic(self.ty)] else { return None };
        variants.get(usize::try_from(self.slots.word(self.slot)?).ok()?)
    }

    /// What to call a tuple or adt: nothing, `Point` or `Shape.Circle`.
    pub fn constructor(&self) -> String {
        let name = self.module.type_name(self.module.types.generic(self.ty));
        match (self.ty(), self.variant()) {
            (Type::Tuple(_), _) => String::new(),
            (_, Some(variant)) => format!("{name}.{}", variant.name),
            (_, None) => name,
        }
    }

    /// The fields of a tuple or adt, or the data of the module that a handle leads to.
    pub fn members(&self) -> Vec<(Name, Self)> {
        let types = &self.module.types;
        let named = |field: &cost_vm::code::Field| (field.name.clone(), field.ty);
        if let Type::Module { data, .. } = self.ty() {
            let instance = self.record().and_then(|handle| record(handle.pointer(0)?));
            let members = |slots| self.side_by_side(data.iter().map(named), slots, 0);
            return instance.map(members).unwrap_or_default();
        }
        let own = self.variant().into_iter().flat_map(|variant| &variant.fields).map(named);
        let fields = types.members(self.ty).into_iter().chain(own);
        self.bound().side_by_side(fields, self.slots, self.slot + types.first_member(self.ty))
    }

    /// The same value, knowing what its own type variables stand for.
    fn bound(&self) -> Self {
        let adt = if let Type::Variant { adt, .. } = self.ty() { *adt } else { self.ty };
        let arguments = match &self.module.types[adt] {
            Type::Applied { arguments, .. } => {
                arguments.iter().map(|&argument| self.resolve(argument)).collect()
            }
            Type::Tuple(_) => self.arguments.clone(),
            _ => Rc::from([]),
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
}

fn record(pointer: Pointer) -> Option<Slots> {
    match pointer.contents() {
        Contents::Record(slots) => Some(slots),
        _ => None,
    }
}
