//! Properties of matching, on random Rust types and random compiled types.

use super::{Signature, Ty};
use crate::code::{Field, Kind, Type, TypeId, Types, Variant};
use proptest::prelude::*;

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn rust_type() -> impl Strategy<Value = Ty> {
    let leaves = [Ty::Byte, Ty::Int, Ty::Big, Ty::Real, Ty::String, Ty::Opaque, Ty::Handle("A")];
    proptest::sample::select(leaves.to_vec()).prop_recursive(3, 8, 2, |part| {
        let parts = proptest::collection::vec(part.clone(), 1..3);
        prop_oneof![
            Just(Ty::Ref(&Ty::Tuple(&[]))),
            part.clone().prop_map(|part| Ty::Array(leak(part))),
            part.clone().prop_map(|part| Ty::List(leak(part))),
            part.clone().prop_map(|part| Ty::Channel(leak(part))),
            part.clone().prop_map(|part| Ty::Ref(leak(part))),
            parts.prop_map(|parts| Ty::Tuple(parts.leak())),
            (part.clone(), part).prop_map(|(takes, gives)| Ty::Function(leak(takes), leak(gives))),
        ]
    })
}

/// Writes the compiled type that a Rust type stands for, except that its `wrong`th part, counting
/// down, is the `decoy`th of some other types.
struct Spelling {
    types: Types,
    wrong: isize,
    decoy: usize,
}

impl Spelling {
    fn of(ty: Ty, wrong: isize, decoy: usize) -> (Types, TypeId) {
        let mut spelling = Spelling { types: Types::default(), wrong, decoy };
        let id = spelling.spell(ty);
        (spelling.types, id)
    }

    fn add(&mut self, ty: Type) -> TypeId {
        self.wrong -= 1;
        let ty = if self.wrong == -1 { self.decoy() } else { ty };
        self.types.0.push(ty);
        TypeId(self.types.0.len() as u32 - 1)
    }

    fn decoy(&mut self) -> Type {
        let [int, string] = [Type::Int, Type::String].map(|ty| self.add(ty));
        let pick = self.add(adt(&[], vec![Variant { name: "V".into(), fields: Vec::new() }]));
        let (callee, boxed) = (self.add(function(vec![], None)), self.add(adt(&[string], vec![])));
        let decoys = [
            Type::Byte,
            Type::Int,
            Type::Big,
            Type::Real,
            Type::Fixed { scale: 0.5 },
            Type::String,
            Type::Opaque,
            Type::Parameter(0),
            Type::Array(int),
            Type::List(int),
            Type::Chan(int),
            Type::Ref(callee),
            Type::Ref(pick),
            Type::Ref(boxed),
            Type::Tuple(vec![int, string]),
            Type::Variant { adt: pick, tag: 0 },
            Type::Applied { generic: boxed, arguments: vec![string] },
            Type::Module { name: "M".into(), data: Vec::new(), functions: Vec::new() },
            self.types[pick].clone(),
            self.types[callee].clone(),
            adt(&[], vec![]),
            adt(&[int], vec![]),
            adt(&[string], vec![]),
        ];
        decoys[self.decoy % decoys.len()].clone()
    }

    fn all(&mut self, parts: &[Ty]) -> Vec<TypeId> {
        parts.iter().map(|&part| self.spell(part)).collect()
    }

    fn spell(&mut self, ty: Ty) -> TypeId {
        let ty = match ty {
            Ty::Byte => Type::Byte,
            Ty::Int => Type::Int,
            Ty::Big => Type::Big,
            Ty::Real => Type::Real,
            Ty::String | Ty::Opaque => Type::String,
            Ty::Array(part) => Type::Array(self.spell(*part)),
            Ty::List(part) => Type::List(self.spell(*part)),
            Ty::Channel(part) => Type::Chan(self.spell(*part)),
            Ty::Ref(fields) => Type::Ref(self.spell(Ty::Tuple(fields.as_parameters()))),
            Ty::Handle(_) => Type::Ref(self.spell(Ty::Tuple(&[]))),
            Ty::Tuple(parts) => adt(&self.all(parts), vec![]),
            Ty::Function(takes, gives) => {
                let callee = function(self.all(takes.as_parameters()), Some(self.spell(*gives)));
                Type::Ref(self.add(callee))
            }
            Ty::Adt(_) => unreachable!("no struct is generated"),
        };
        self.add(ty)
    }
}

fn adt(fields: &[TypeId], variants: Vec<Variant>) -> Type {
    let fields = fields.iter().map(|&ty| Field { name: "f".into(), ty }).collect();
    Type::Adt { name: "A".into(), fields, variants }
}

fn function(parameters: Vec<TypeId>, result: Option<TypeId>) -> Type {
    Type::Function { parameters, type_variables: 0, variadic: false, result }
}

/// How a value lies in memory, at every depth.
fn memory(types: &Types, id: TypeId) -> String {
    let all = |ids: &[TypeId]| ids.iter().map(|&id| memory(types, id)).collect::<String>();
    match &types[id] {
        Type::Array(part) => format!("array {:?}<{}>", stride(&types[*part]), all(&[*part])),
        Type::List(part) => format!("list<{}>", all(&[*part])),
        Type::Chan(part) => format!("chan<{}>", all(&[*part])),
        Type::Ref(part) => format!("ref<{}>", all(&[*part])),
        Type::Tuple(parts) => all(parts),
        Type::Adt { fields, variants, .. } if variants.is_empty() => {
            fields.iter().map(|field| memory(types, field.ty)).collect()
        }
        Type::Function { parameters, result, .. } => {
            format!("fn<{}:{}>", all(parameters), all(result.as_slice()))
        }
        other => format!("{other:?};"),
    }
}

fn stride(element: &Type) -> Option<Kind> {
    match element {
        Type::Byte => Some(Kind::Byte),
        Type::Int | Type::Fixed { .. } => Some(Kind::Word),
        _ => None,
    }
}

/// Whether reading and writing `ours` touches only what a value of the compiled type has.
fn is_safe(ours: Ty, types: &Types, id: TypeId) -> bool {
    let parts = |ours: &[Ty], id: TypeId| {
        let members = types.members(id);
        matches!(types[id], Type::Tuple(_) | Type::Adt { .. })
            && types.first_member(id) == 0
            && ours.len() == members.len()
            && ours.iter().zip(members).all(|(&ours, (_, id))| is_safe(ours, types, id))
    };
    let (exact, exact_id) = Spelling::of(ours, -1, 0);
    ours.layout() == types.layout(id)
        && match (ours, &types[id]) {
            (Ty::Opaque, theirs) => !matches!(theirs, Type::Function { .. }),
            (Ty::Array(ours), Type::Array(id)) | (Ty::List(ours), Type::List(id)) => {
                is_safe(*ours, types, *id)
            }
            (Ty::Ref(fields), Type::Ref(id)) => parts(fields.as_parameters(), *id),
            (Ty::Tuple(ours), _) => parts(ours, id),
            _ => memory(&exact, exact_id) == memory(types, id),
        }
}

/// Whether an `Opaque` lies in a channel or a function reference.
fn hides_opaque(ty: Ty, is_inside: bool) -> bool {
    match ty {
        Ty::Opaque => is_inside,
        Ty::Array(part) | Ty::List(part) | Ty::Ref(part) => hides_opaque(*part, is_inside),
        Ty::Tuple(parts) => parts.iter().any(|&part| hides_opaque(part, is_inside)),
        Ty::Channel(part) => hides_opaque(*part, true),
        Ty::Function(takes, gives) => hides_opaque(*takes, true) || hides_opaque(*gives, true),
        _ => false,
    }
}

#[test]
fn no_value_passes_for_an_empty_adt() {
    assert!(!Ty::Tuple(&[]).matches(&Types(vec![adt(&[], vec![])]), TypeId(0)));
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(5000) })]

    #[test]
    fn a_type_matches_its_own_spelling(ours in rust_type()) {
        let (types, id) = Spelling::of(ours, -1, 0);
        prop_assert_eq!(ours.matches(&types, id), !hides_opaque(ours, false));
    }

    #[test]
    fn whatever_matches_is_safe_to_copy(ours in rust_type(), wrong in 0..5_isize, decoy: usize) {
        let (types, id) = Spelling::of(ours, wrong, decoy);
        prop_assert!(!ours.matches(&types, id) || is_safe(ours, &types, id), "{types:?}");
    }

    #[test]
    fn a_signature_needs_the_same_parameters(ours in rust_type(), theirs in 0..4_usize) {
        let (mut types, id) = Spelling::of(ours, -1, 0);
        types.0.push(function(vec![id; theirs], None));
        let matches = |parameters| {
            let signature = Signature { parameters, result: Ty::Tuple(&[]) };
            signature.matches(&types, TypeId(types.0.len() as u32 - 1))
        };
        let (two, with_star) = ([Some(ours); 2], [Some(ours), None]);
        prop_assert_eq!(matches(&two), theirs == 2 && ours.matches(&types, id));
        prop_assert!(!matches(&with_star));
    }
}
