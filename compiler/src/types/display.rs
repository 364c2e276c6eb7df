//! Types in Limbo's own syntax, for messages.

use super::{Signature, Ty, Type, Types};
use crate::syntax::Symbols;

impl Types<'_> {
    pub fn show(&self, ty: Ty, symbols: &Symbols) -> String {
        let show = |ty: Ty| self.show(ty, symbols);
        let list = |types: &[Ty]| types.iter().map(|&ty| show(ty)).collect::<Vec<_>>().join(", ");
        match self[ty] {
            Type::Error => "?".into(),
            Type::Void => "no value".into(),
            Type::Nil => "nil".into(),
            Type::Byte => "byte".into(),
            Type::Int => "int".into(),
            Type::Big => "big".into(),
            Type::Real => "real".into(),
            Type::String => "string".into(),
            Type::Exception => "exception".into(),
            Type::Fixed(_) => format!("fixed({:?})", self.scale(ty)),
            Type::Array(element) => format!("array of {}", show(element)),
            Type::List(element) => format!("list of {}", show(element)),
            Type::Chan(element) => format!("chan of {}", show(element)),
            Type::Ref(target) => format!("ref {}", show(target)),
            Type::Tuple(parts) => format!("({})", list(parts)),
            Type::Adt(id, values) => {
                let module =
                    self[id].module.map(|module| format!("{}->", &symbols[self[module].name]));
                let values =
                    if values.is_empty() { String::new() } else { format!("[{}]", list(values)) };
                format!("{}{}{values}", module.unwrap_or_default(), &symbols[self[id].name])
            }
            Type::Variant(adt, group) => {
                let tag = self.adt_of(adt).map(|(id, _)| {
                    self[id].tags[self[id].groups[group as usize].first_tag as usize]
                });
                format!("{}.{}", show(adt), tag.map_or("?", |(name, _)| &symbols[name]))
            }
            Type::Function(signature) => self.show_signature(signature, symbols),
            Type::Module(id) => symbols[self[id].name].into(),
            Type::Variable(name, _) => symbols[name].into(),
        }
    }

    fn show_signature(&self, signature: &Signature, symbols: &Symbols) -> String {
        let generics: Vec<&str> =
            signature.generics.iter().map(|generic| &symbols[generic.name]).collect();
        let generics =
            if generics.is_empty() { String::new() } else { format!("[{}]", generics.join(", ")) };
        let mut parameters: Vec<String> =
            signature.parameters.iter().map(|&ty| self.show(ty, symbols)).collect();
        if signature.has_self {
            parameters[0].insert_str(0, "self ");
        }
        parameters.extend(signature.variadic.then(|| "*".to_owned()));
        let result = (signature.result != Ty::VOID)
            .then(|| format!(": {}", self.show(signature.result, symbols)));
        format!("fn{generics}({}){}", parameters.join(", "), result.unwrap_or_default())
    }
}
