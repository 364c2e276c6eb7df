//! The Limbo declaration of a module that is written in Rust.

use cost_vm::native::{AdtType, Description, Field, NativeModule, Ty};
use indexmap::{IndexMap, IndexSet};

/// The interface file for a native module: its name, such as `shop.m` for `$Shop`, and its text.
///
/// ```
/// use cost::{Context, List, NativeModule};
///
/// let shop = NativeModule::new("$Shop")
///     .function("total", |_: &mut Context, prices: List<f64>| prices.0.iter().sum::<f64>());
/// let (name, text) = cost::declaration(&shop);
/// assert_eq!(name, "shop.m");
/// assert!(text.contains("total: fn(nil: list of real): real;"));
/// ```
pub fn declaration(module: &NativeModule) -> (String, String) {
    let name: String = module.path().chars().filter(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut adts = Adts::default();
    // Limbo has one type for a name, so the first of several stands for them.
    let mut functions = IndexMap::new();
    for (function, signature) in module.signatures() {
        let spell = || adts.function(signature.parameters, signature.result);
        functions.entry(function).or_insert_with(spell);
    }
    for &ty in module.declared() {
        adts.spell(ty);
    }
    let mut members = Vec::new();
    for (function, ty) in functions {
        match function.split_once('.') {
            Some((adt, method)) if let Some(lines) = adts.named.get_mut(adt) => {
                lines.push(format!("{method}: {};", ty.replacen("nil: ", "nil: self ", 1)));
            }
            _ => members.push(format!("\t{function}: {ty};\n")),
        }
    }

    let mut text = format!("{name}: module\n{{\n\tPATH: con {:?};\n", module.path());
    for (number, fields) in adts.records.iter().enumerate() {
        text += &format!("\tRecord{number}: adt {{ {fields} }};\n");
    }
    for (adt, lines) in &adts.named {
        let lines: String = lines.iter().map(|line| format!("\t\t{line}\n")).collect();
        text += &format!("\t{adt}: adt {{\n{lines}\t}};\n");
    }
    (format!("{}.m", name.to_lowercase()), text + &members.concat() + "};\n")
}

/// The adts that a declaration needs.
#[derive(Default)]
struct Adts {
    /// The fields of those made up for tuples, since `ref` cannot point to a tuple.
    records: IndexSet<String>,
    /// The lines inside each struct, enum and host object.
    named: IndexMap<&'static str, Vec<String>>,
}

impl Adts {
    fn function(&mut self, parameters: &[Option<Ty>], result: Ty) -> String {
        let spell =
            |ty: &Option<Ty>| ty.map_or("*".into(), |ty| format!("nil: {}", self.spell(ty)));
        let parameters = parameters.iter().map(spell).collect::<Vec<_>>().join(", ");
        match result {
            Ty::Tuple([]) => format!("fn({parameters})"),
            result => format!("fn({parameters}): {}", self.spell(result)),
        }
    }

    /// A type as Limbo writes it. Any adt that it mentions is declared on the way.
    fn spell(&mut self, ty: Ty) -> String {
        match ty {
            Ty::Byte => "byte".into(),
            Ty::Int => "int".into(),
            Ty::Big => "big".into(),
            Ty::Real => "real".into(),
            // Any pointer links with `Opaque`; a script that wants another declares it itself.
            Ty::String | Ty::Opaque => "string".into(),
            Ty::Array(element) => format!("array of {}", self.spell(*element)),
            Ty::List(element) => format!("list of {}", self.spell(*element)),
            Ty::Channel(element) => format!("chan of {}", self.spell(*element)),
            Ty::Ref(Ty::Adt(adt)) if !adt.describe().is_enum => format!("ref {}", self.adt(*adt)),
            Ty::Ref(fields) => format!("ref {}", self.record(fields.as_parameters())),
            Ty::Tuple(fields @ ([] | [_])) => self.record(fields),
            Ty::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|&part| self.spell(part)).collect();
                format!("({})", parts.join(", "))
            }
            Ty::Adt(adt) if adt.describe().is_enum => format!("ref {}", self.adt(adt)),
            Ty::Adt(adt) => self.adt(adt).into(),
            Ty::Handle(name) => {
                self.named.entry(name).or_default();
                format!("ref {name}")
            }
            Ty::Function(arguments, result) => {
                let parameters = arguments.as_parameters().iter().copied().map(Some);
                format!("ref {}", self.function(&parameters.collect::<Vec<_>>(), *result))
            }
        }
    }

    fn record(&mut self, fields: &[Ty]) -> String {
        let field = |(place, &ty): (usize, &Ty)| format!("t{place}: {};", self.spell(ty));
        let fields = fields.iter().enumerate().map(field).collect::<Vec<_>>().join(" ");
        format!("Record{}", self.records.insert_full(fields).0)
    }

    fn adt(&mut self, adt: AdtType) -> &'static str {
        let Description { name, is_enum, fields, variants } = adt.describe();
        if self.named.contains_key(name) {
            return name;
        }
        // It is entered first, since its fields may mention it.
        self.named.insert(name, Vec::new());
        let mut lines = self.fields(name, fields);
        if is_enum {
            lines.push("pick {".into());
            for variant in variants {
                let fields = self.fields(name, variant.fields).join(" ");
                lines.push(format!("{} => {fields}", variant.name).trim_end().into());
            }
            lines.push("}".into());
        }
        self.named[name] = lines;
        name
    }

    fn fields(&mut self, owner: &str, fields: &[Field]) -> Vec<String> {
        let line = |field: &Field| {
            let is_cyclic = leads_to(field.ty(), owner, &mut Vec::new());
            let mark = if is_cyclic { "cyclic " } else { "" };
            format!("{}: {mark}{};", field.name(), self.spell(field.ty()))
        };
        fields.iter().map(line).collect()
    }
}

/// Whether a value of type `ty` can hold the adt called `name`. Limbo lets a script assign to such
/// a field of that adt only if it is marked `cyclic`.
fn leads_to(ty: Ty, name: &str, seen: &mut Vec<AdtType>) -> bool {
    match ty {
        Ty::Array(part) | Ty::List(part) | Ty::Channel(part) | Ty::Ref(part) => {
            leads_to(*part, name, seen)
        }
        Ty::Tuple(parts) => parts.iter().any(|&part| leads_to(part, name, seen)),
        Ty::Adt(adt) if !seen.contains(&adt) => {
            seen.push(adt);
            let adt = adt.describe();
            let mut fields = adt.fields.iter().chain(adt.variants.iter().flat_map(|v| v.fields));
            adt.name == name || fields.any(|field| leads_to(field.ty(), name, seen))
        }
        _ => false,
    }
}
