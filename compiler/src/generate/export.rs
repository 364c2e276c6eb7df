//! The types and interfaces that the code mentions, in the VM's form.

use super::Generator;
use crate::syntax::Symbol;
use crate::types::{self, Member, ModuleId, Signature, Ty, Type, Types};
use cost_vm::code::{self, Field, Interface, Name, Operand, TypeId, Variant};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct Exports {
    /// A type's place here is its [`TypeId`].
    types: IndexSet<Ty, FxBuildHasher>,
    names: FxHashMap<Symbol, Name>,
    /// A module's place here is that of its interface.
    loaded: IndexSet<ModuleId, FxBuildHasher>,
    functions: FxHashMap<ModuleId, Vec<Function>>,
}

/// One of a module type's functions.
struct Function {
    name: Name,
    /// Its place when they are sorted by name, as the VM has them.
    place: u32,
    is_used: bool,
}

impl<'a> Generator<'a> {
    pub fn name(&mut self, symbol: Symbol) -> Name {
        self.exports
            .names
            .entry(symbol)
            .or_insert_with(|| self.syntax.symbols[symbol].into())
            .clone()
    }

    pub fn type_id(&mut self, ty: Ty) -> TypeId {
        TypeId(self.exports.types.insert_full(ty).0 as u32)
    }

    pub fn type_operand(&mut self, ty: Ty) -> Operand {
        Operand::Type(self.type_id(ty))
    }

    pub fn result_id(&mut self, ty: Ty) -> Option<TypeId> {
        (ty != Ty::VOID).then(|| self.type_id(ty))
    }

    /// What a function is passed: its parameters, then a reference for each constraint.
    pub fn parameter_ids(&mut self, signature: &Signature<'a>) -> Vec<TypeId> {
        let references: Vec<Ty> =
            signature.constraints().map(|field| self.types.intern(Type::Ref(field.ty))).collect();
        signature.parameters.iter().chain(&references).map(|&ty| self.type_id(ty)).collect()
    }

    pub fn interface(&mut self, module: ModuleId) -> Operand {
        Operand::Table(self.exports.loaded.insert_full(module).0 as u32)
    }

    /// Notes a use of a module's function, and gives its place and name.
    pub fn use_member(&mut self, module: ModuleId, member: u32) -> (u32, Name) {
        let function = &mut self.module_functions(module)[member as usize];
        function.is_used = true;
        (function.place, function.name.clone())
    }

    fn module_functions(&mut self, module: ModuleId) -> &mut [Function] {
        let (members, symbols) = (self.types[module].functions, &self.syntax.symbols);
        self.exports.functions.entry(module).or_insert_with(|| {
            let name = |member: &Member| match member.adt {
                Some(adt) => [&symbols[adt], &symbols[member.name]].join(".").into(),
                None => symbols[member.name].into(),
            };
            let mut all: Vec<_> = members
                .iter()
                .map(|one| Function { name: name(one), place: 0, is_used: false })
                .collect();
            let mut sorted: Vec<&mut Function> = all.iter_mut().collect();
            sorted.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            sorted.into_iter().zip(0..).for_each(|(function, place)| function.place = place);
            all
        })
    }

    /// Writes the interfaces, then every type that has been mentioned and all that those mention.
    pub fn finish_exports(&mut self) {
        for module in std::mem::take(&mut self.exports.loaded) {
            let ty = self.types.intern(Type::Module(module));
            let interface = Interface { ty: self.type_id(ty), required: self.required(module, ty) };
            self.code.interfaces.push(interface);
        }
        while let Some(&ty) = self.exports.types.get_index(self.code.types.0.len()) {
            let exported = self.export(ty);
            self.code.types.0.push(exported);
        }
    }

    /// The functions used through any handle that one of this type could become.
    fn required(&mut self, module: ModuleId, ty: Ty) -> Vec<u32> {
        let mut required = Vec::new();
        let first_name =
            |types: &Types, module: ModuleId| types[module].functions.first().map(Member::key);
        let wanted = first_name(&self.types, module);
        for (&other, functions) in &self.exports.functions {
            if first_name(&self.types, other) != wanted {
                continue;
            }
            let other = self.types.intern(Type::Module(other));
            if self.types.equal(ty, other) {
                required.extend(
                    functions
                        .iter()
                        .filter(|function| function.is_used)
                        .map(|function| function.place),
                );
            }
        }
        required.sort_unstable();
        required.dedup();
        required
    }

    fn type_ids(&mut self, types: &[Ty]) -> Vec<TypeId> {
        types.iter().map(|&ty| self.type_id(ty)).collect()
    }

    fn fields(&mut self, fields: &[types::Field]) -> Vec<Field> {
        fields
            .iter()
            .map(|field| Field { name: self.name(field.name), ty: self.type_id(field.ty) })
            .collect()
    }

    fn export(&mut self, ty: Ty) -> code::Type {
        match self.types[ty] {
            Type::Byte => code::Type::Byte,
            Type::Int => code::Type::Int,
            Type::Big => code::Type::Big,
            Type::Real => code::Type::Real,
            Type::String => code::Type::String,
            Type::Fixed(_) => code::Type::Fixed { scale: self.types.scale(ty) },
            Type::Error | Type::Void | Type::Nil | Type::Exception => code::Type::Opaque,
            Type::Variable(_, place) => code::Type::Parameter(place),
            Type::Array(element) => code::Type::Array(self.type_id(element)),
            Type::List(element) => code::Type::List(self.type_id(element)),
            Type::Chan(element) => code::Type::Chan(self.type_id(element)),
            Type::Ref(target) => code::Type::Ref(self.type_id(target)),
            Type::Tuple(parts) => code::Type::Tuple(self.type_ids(parts)),
            Type::Adt(id, []) => self.export_adt(self.types[id]),
            Type::Adt(id, values) => {
                let generic = self.types.intern(Type::Adt(id, &[]));
                code::Type::Applied {
                    generic: self.type_id(generic),
                    arguments: self.type_ids(values),
                }
            }
            Type::Variant(adt, group) => {
                let tag = self
                    .types
                    .adt_of(adt)
                    .map_or(0, |(id, _)| self.types[id].groups[group as usize].first_tag);
                code::Type::Variant { adt: self.type_id(adt), tag }
            }
            Type::Function(signature) => code::Type::Function {
                parameters: self.parameter_ids(signature),
                type_variables: signature.generics.len() as u32,
                variadic: signature.variadic,
                result: self.result_id(signature.result),
            },
            Type::Module(id) => self.export_module(id),
        }
    }

    fn export_adt(&mut self, adt: types::Adt) -> code::Type {
        let variant = |&(name, group): &(Symbol, u32)| Variant {
            name: self.name(name),
            fields: self.fields(adt.groups[group as usize].fields),
        };
        let variants = adt.tags.iter().map(variant).collect();
        code::Type::Adt { name: self.name(adt.name), fields: self.fields(adt.fields), variants }
    }

    fn export_module(&mut self, id: ModuleId) -> code::Type {
        let module = self.types[id];
        let types: Vec<TypeId> =
            module.functions.iter().map(|member| self.type_id(member.ty)).collect();
        let mut functions: Vec<_> = self.module_functions(id).iter().zip(types).collect();
        functions.sort_unstable_by_key(|(function, _)| function.place);
        let functions = functions
            .into_iter()
            .map(|(function, ty)| Field { name: function.name.clone(), ty })
            .collect();
        code::Type::Module {
            name: self.name(module.name),
            data: self.fields(module.data),
            functions,
        }
    }
}
