//! Checks a type table and flattens each type into slots.

use super::{Kind, MAX_SLOTS, Type, TypeId, Types};

/// How deep values may lie inside values, so that walking a type cannot overflow the stack.
const MAX_NESTING: usize = 500;

/// The layout of every type, or why the table is unsound.
pub(super) fn flatten(types: &Types) -> Result<Vec<Box<[Kind]>>, String> {
    let ids = || (0..types.0.len() as u32).map(TypeId);
    if types.0.iter().flat_map(Type::parts).any(|part| part.0 as usize >= types.0.len()) {
        return Err("a type refers to one that does not exist".into());
    }
    let mut sizes = vec![None; types.0.len()];
    ids().try_for_each(|id| measure(types, id, &mut sizes, 0).map(drop))?;
    Ok(ids().map(|id| types.layout(id).into()).collect())
}

/// The values within a value, at every level, and how deep they lie.
#[derive(Clone, Copy)]
struct Size {
    values: usize,
    depth: usize,
}

fn measure(
    types: &Types,
    id: TypeId,
    sizes: &mut [Option<Size>],
    depth: usize,
) -> Result<Size, String> {
    let too_deep = || format!("a type holds itself, or is nested more than {MAX_NESTING} deep");
    if let Some(known) = sizes[id.0 as usize] {
        return Ok(known);
    }
    if depth > MAX_NESTING {
        return Err(too_deep());
    }
    let mut size = Size { values: 1, depth: 0 };
    for part in held_by_value(types, id)? {
        let inner = measure(types, part, sizes, depth + 1)?;
        size = Size { values: size.values + inner.values, depth: size.depth.max(inner.depth + 1) };
    }
    if size.depth > MAX_NESTING {
        return Err(too_deep());
    }
    if size.values > MAX_SLOTS {
        return Err(format!("a type holds more than {MAX_SLOTS} values"));
    }
    sizes[id.0 as usize] = Some(size);
    Ok(size)
}

fn held_by_value(types: &Types, id: TypeId) -> Result<Vec<TypeId>, String> {
    Ok(match &types[id] {
        Type::Tuple(parts) if parts.is_empty() => return Err("a tuple is empty".into()),
        Type::Tuple(parts) => parts.clone(),
        Type::Adt { fields, .. } => fields.iter().map(|field| field.ty).collect(),
        Type::Applied { generic, .. } => vec![*generic],
        Type::Variant { adt, tag } => {
            let variant = match &types[types.generic(*adt)] {
                Type::Adt { variants, .. } => variants.get(*tag as usize),
                _ => None,
            };
            let fields = &variant.ok_or("a variant is not one of its adt's")?.fields;
            fields.iter().map(|field| field.ty).chain([*adt]).collect()
        }
        _ => Vec::new(),
    })
}
