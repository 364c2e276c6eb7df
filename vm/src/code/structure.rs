//! Comparing types of two modules by structure, as `load` must.

use super::{Field, Name, Type, TypeId, Types};
use rustc_hash::FxHashSet;

impl Type {
    /// The types that this one mentions directly.
    pub(super) fn parts(&self) -> Vec<TypeId> {
        let of = |field: &Field| field.ty;
        match self {
            Type::Array(part) | Type::List(part) | Type::Chan(part) | Type::Ref(part) => {
                vec![*part]
            }
            Type::Variant { adt, .. } => vec![*adt],
            Type::Tuple(parts) => parts.clone(),
            Type::Adt { fields, variants, .. } => {
                fields.iter().chain(variants.iter().flat_map(|v| &v.fields)).map(of).collect()
            }
            Type::Function { parameters, result, .. } => {
                parameters.iter().chain(result).copied().collect()
            }
            Type::Module { data, functions, .. } => data.iter().chain(functions).map(of).collect(),
            Type::Applied { generic, arguments } => {
                arguments.iter().chain([generic]).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    /// An adt's name, then those of its variants.
    fn adt_names(&self) -> impl Iterator<Item = &Name> {
        let (name, variants) = match self {
            Type::Adt { name, variants, .. } => (Some(name), &variants[..]),
            _ => (None, &[][..]),
        };
        name.into_iter().chain(variants.iter().map(|variant| &variant.name))
    }

    /// Whether the two agree in all but their [`parts`](Self::parts).
    fn resembles(&self, other: &Type) -> bool {
        use Type::*;
        let same_names =
            |a: &[Field], b: &[Field]| a.iter().map(|f| &f.name).eq(b.iter().map(|f| &f.name));
        match (self, other) {
            (Array(_), Array(_)) | (List(_), List(_)) | (Chan(_), Chan(_)) | (Ref(_), Ref(_)) => {
                true
            }
            (Tuple(a), Tuple(b)) => a.len() == b.len(),
            (Applied { arguments: a, .. }, Applied { arguments: b, .. }) => a.len() == b.len(),
            (Variant { tag: a, .. }, Variant { tag: b, .. }) => a == b,
            (Adt { fields: a, variants: av, .. }, Adt { fields: b, variants: bv, .. }) => {
                same_names(a, b)
                    && av.len() == bv.len()
                    && av.iter().zip(bv).all(|(a, b)| same_names(&a.fields, &b.fields))
            }
            (
                Function { parameters: a, type_variables: at, variadic: av, result: ar },
                Function { parameters: b, type_variables: bt, variadic: bv, result: br },
            ) => (a.len(), at, av, ar.is_some()) == (b.len(), bt, bv, br.is_some()),
            (Module { data: a, functions: af, .. }, Module { data: b, functions: bf, .. }) => {
                same_names(a, b) && same_names(af, bf)
            }
            _ => self == other,
        }
    }
}

/// Whether two types, each with its own table, have the same structure.
pub fn same_type(left: (&Types, TypeId), right: (&Types, TypeId)) -> bool {
    all_parts_agree(left, right, Type::resembles)
}

/// As [`same_type`], and the adts in them and their variants have the same names too.
pub(crate) fn same_named_type(left: (&Types, TypeId), right: (&Types, TypeId)) -> bool {
    all_parts_agree(left, right, |a, b| a.resembles(b) && a.adt_names().eq(b.adt_names()))
}

fn all_parts_agree(
    left: (&Types, TypeId),
    right: (&Types, TypeId),
    agree: impl Fn(&Type, &Type) -> bool,
) -> bool {
    // A pair met again is taken to be equal, which is what makes cyclic types comparable.
    let mut seen = FxHashSet::default();
    let mut pending = vec![(left.1, right.1)];
    while let Some(pair) = pending.pop() {
        let (a, b) = (&left.0[pair.0], &right.0[pair.1]);
        if !agree(a, b) {
            return false;
        }
        if seen.insert(pair) {
            pending.extend(a.parts().into_iter().zip(b.parts()));
        }
    }
    true
}
