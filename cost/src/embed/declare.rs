//! The Limbo declaration of a module that is written in Rust.

use cost_vm::native::{NativeModule, Ty};
use indexmap::IndexMap;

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
    let mut records = Records::default();
    // Limbo has one type for a name, so the first of several stands for them.
    let mut functions = IndexMap::new();
    for (function, parameters, result) in module.signatures() {
        functions.entry(function).or_insert_with(|| records.function(parameters, result));
    }
    let mut text = format!("{name}: module\n{{\n\tPATH: con {:?};\n", module.path());
    for (number, fields) in records.0.iter().enumerate() {
        text += &format!("\tRecord{number}: adt {{ {fields} }};\n");
    }
    for (function, ty) in functions {
        text += &format!("\t{function}: {ty};\n");
    }
    (format!("{}.m", name.to_lowercase()), text + "};\n")
}

/// The fields of the adts that a declaration needs, since `ref` cannot point to a tuple.
#[derive(Default)]
struct Records(indexmap::IndexSet<String>);

impl Records {
    fn function(&mut self, parameters: &[Option<Ty>], result: Ty) -> String {
        let spell = |ty: &Option<Ty>| ty.map_or("*".into(), |ty| format!("nil: {}", self.ty(ty)));
        let parameters = parameters.iter().map(spell).collect::<Vec<_>>().join(", ");
        match result {
            Ty::Tuple([]) => format!("fn({parameters})"),
            result => format!("fn({parameters}): {}", self.ty(result)),
        }
    }

    fn ty(&mut self, ty: Ty) -> String {
        match ty {
            Ty::Byte => "byte".into(),
            Ty::Int => "int".into(),
            Ty::Big => "big".into(),
            Ty::Real => "real".into(),
            // Any pointer links with `Opaque`; a script that wants another declares it itself.
            Ty::String | Ty::Opaque => "string".into(),
            Ty::Array(element) => format!("array of {}", self.ty(*element)),
            Ty::List(element) => format!("list of {}", self.ty(*element)),
            Ty::Ref(Ty::Tuple(fields)) => format!("ref {}", self.record(fields)),
            Ty::Ref(field) => format!("ref {}", self.record(&[*field])),
            Ty::Tuple(fields @ ([] | [_])) => self.record(fields),
            Ty::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|&part| self.ty(part)).collect();
                format!("({})", parts.join(", "))
            }
        }
    }

    fn record(&mut self, fields: &[Ty]) -> String {
        let field = |(place, &ty): (usize, &Ty)| format!("t{place}: {};", self.ty(ty));
        let fields = fields.iter().enumerate().map(field).collect::<Vec<_>>().join(" ");
        format!("Record{}", self.0.insert_full(fields).0)
    }
}
