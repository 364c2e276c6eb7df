//! `load`: finding a module, matching its members with an interface, and making an instance.

use super::{Native, Pinned, Program, data};
use crate::builtin;
use crate::code::{Field, Module, Name, Operand, Type, same_named_type, same_type};
use crate::heap::{Allocated, Object, Str};
use crate::machine::cell::Target;
use crate::machine::exit::{Exit, OpResult, Trap};
use crate::machine::frame::Handle;
use crate::machine::{Callee, Site, Vm};
use crate::native::NativeModule;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The path by which a module loads its own running instance.
const SELF: &str = "$self";
/// How many paths are remembered, so that a program that invents them cannot fill memory.
const REMEMBERED_PATHS: usize = 1024;
/// No host has paths this long, so more of one need not be copied.
const LONGEST_PATH: usize = 1 << 16;
/// What each instruction of a module that a program loads is charged: its cell, what the VM and a
/// profiler keep about it, and its compiled form.
const INSTRUCTION_BYTES: usize = 256;

const MISSING: Target = Target { entry: std::ptr::null_mut(), extent: 0, callee: None };

/// Finds compiled modules for `load`.
pub trait Loader: Send {
    /// The module at `path`. To keep memory bounded, give the same [`Module`] for the same source.
    fn load(&mut self, path: &str) -> Result<Module, LoadError>;
}

impl<F: FnMut(&str) -> Result<Module, LoadError> + Send> Loader for F {
    fn load(&mut self, path: &str) -> Result<Module, LoadError> {
        self(path)
    }
}

/// Why a [`Loader`] has no module to give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadError {
    /// One line, which becomes the thread's error string.
    pub message: String,
    /// More to show on standard error, such as a compiler's diagnostics.
    pub details: String,
}

/// What stands behind a path.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Provider {
    /// An entry of [`Program::modules`].
    Compiled(u32),
    /// Some of [`Program::natives`].
    Native(Range<u32>),
}

/// A target for each function of an interface, or why the provider does not fit it.
type Linkage = Result<Pinned<Target>, String>;

#[derive(Default)]
struct Wanted {
    path: String,
    importer: u32,
    interface: u32,
}

pub(in crate::machine) struct Linker {
    loader: Box<dyn Loader>,
    natives: FxHashMap<String, Range<u32>>,
    compiled: FxHashMap<String, u32>,
    /// What a `load` is waiting for, and then why it could not be had.
    wanted: Wanted,
    refusal: Option<String>,
    /// By loading module and its interface: the path and cause of the last failure. Latest last.
    failures: IndexMap<(u32, u32), (String, String)>,
    /// By loading module, its interface, and provider.
    linkages: FxHashMap<(u32, u32, Provider), Linkage>,
    /// Tables in which every member is missing, for handles that a reload has left with nothing.
    missing: Vec<Pinned<Target>>,
}

impl Linker {
    pub fn new(loader: Box<dyn Loader>) -> Linker {
        let (natives, compiled, wanted, failures, linkages, missing) = Default::default();
        Linker { loader, natives, compiled, wanted, refusal: None, failures, linkages, missing }
    }

    /// Has later `load`s ask the loader again, or ask a new one.
    pub fn forget_paths(&mut self, loader: Option<Box<dyn Loader>>) {
        self.compiled.clear();
        loader.into_iter().for_each(|loader| self.loader = loader);
    }

    pub fn register(&mut self, program: &mut Program, module: NativeModule) {
        let (path, first) = (module.path().to_owned(), program.natives.len() as u32);
        let owner = Name::from(path.trim_start_matches('$'));
        let native = |(name, function): (String, _)| {
            let weight = crate::work::of_builtin(&path, &name);
            Native { module: owner.clone(), name, function, weight }
        };
        program.natives.extend(module.functions.into_iter().map(native));
        self.natives.insert(path, first..program.natives.len() as u32);
    }

    fn provider(&self, path: &str, importer: u32) -> Option<Provider> {
        if path == SELF {
            return Some(Provider::Compiled(importer));
        }
        let native = self.natives.get(path).cloned().map(Provider::Native);
        native.or_else(|| self.compiled.get(path).copied().map(Provider::Compiled))
    }
}

impl Vm {
    /// Runs the `load` at `site`: puts a handle in the slot, or nil with the thread's error string set.
    ///
    /// # Safety
    /// The slot holds a counted pointer or nil.
    #[inline(never)]
    pub(in crate::machine) unsafe fn load(
        &mut self,
        site: Site,
        interface: u32,
        path: Str,
        slot: *mut Object,
    ) -> OpResult {
        let handle = self.new_handle(site, interface, path)?;
        // SAFETY: the caller's promise.
        unsafe { self.heap.replace(slot, handle) };
        Ok(())
    }

    fn new_handle(&mut self, site: Site, interface: u32, path: Str) -> OpResult<Object> {
        let path = path.text().part(0..path.len().min(LONGEST_PATH)).to_str();
        let importer = self.program.function_at(site).module;
        let linker = &mut self.linker;
        if let Some(refusal) = linker.refusal.take().filter(|_| linker.wanted.path == path) {
            return Ok(self.refuse((importer, interface), &path, refusal));
        }
        let linked = linker.provider(&path, importer).and_then(|provider| {
            Some((linker.linkages.get(&(importer, interface, provider.clone()))?, provider))
        });
        let (targets, provider) = match linked {
            Some((Ok(targets), provider)) => (targets.start(), provider),
            Some((Err(mismatch), _)) => {
                let message = format!("link failed: {mismatch}");
                return Ok(self.refuse((importer, interface), &path, message));
            }
            None => {
                linker.wanted = Wanted { path: path.into_owned(), importer, interface };
                return Err(Trap::Exit(Exit::Fetch));
            }
        };
        let instance = match provider {
            // SAFETY: the running thread holds its instance.
            Provider::Compiled(_) if path == SELF => unsafe { self.instance.retain() },
            Provider::Compiled(module) => self.make_instance(module)?,
            Provider::Native(_) => Object::NIL,
        };
        // SAFETY: `instance` is nil or a reference of ours, and the handle takes its own.
        unsafe {
            let handle = Handle { instance, targets }.allocate(&mut self.heap);
            self.heap.release(instance);
            Ok(handle?)
        }
    }

    fn refuse(&mut self, load: (u32, u32), path: &str, cause: String) -> Object {
        self.system.set_error(self.threads.running().id, &cause);
        self.linker.failures.shift_remove(&load);
        self.linker.failures.insert(load, (path.into(), cause));
        Object::NIL
    }

    /// For a call at `site` through a nil handle: the latest failed `load` of a module that has
    /// the function called.
    pub(in crate::machine) fn why_not_loaded(&self, site: Site) -> Option<String> {
        let module = |index: u32| &self.program.modules[index as usize].module;
        let Operand::Table(call) = self.instruction(site).operands[1] else { return None };
        let call = &module(self.program.function_at(site).module).calls[call as usize];
        let member = call.member? as usize;
        let mut failures = self.linker.failures.iter().rev();
        let explained = failures.find_map(|(&(importer, interface), (path, cause))| {
            let importer = module(importer);
            let ty = &importer.types[importer.interfaces[interface as usize].ty];
            let Type::Module { name, functions, .. } = ty else { return None };
            let is_called = call.name.ends_with(&*functions.get(member)?.name);
            is_called.then(|| format!("load {name} {path:?} failed: {cause}"))
        });
        explained.or_else(|| Some(format!("{} was called through a nil handle", call.name)))
    }

    /// Gets and links the module that a `load` asked for, so that it can be run again.
    pub(in crate::machine) fn fetch(&mut self) -> Allocated<()> {
        let Wanted { importer, interface, .. } = self.linker.wanted;
        let provider = |linker: &Linker| linker.provider(&linker.wanted.path, importer);
        if provider(&self.linker).is_none() {
            self.find_provider()?;
        }
        if let Some(provider) = provider(&self.linker) {
            let linkage = self.linker.linkages.entry((importer, interface, provider));
            linkage.or_insert_with_key(|key| self.program.link(key));
        }
        Ok(())
    }

    fn find_provider(&mut self) -> Allocated<()> {
        let linker = &mut self.linker;
        if let Some(module) = builtin::module(&linker.wanted.path) {
            linker.register(&mut self.program, module);
            return Ok(());
        }
        if linker.wanted.path.starts_with('$') {
            linker.refusal = Some(format!("module {} is not supported here", linker.wanted.path));
            return Ok(());
        }
        match linker.loader.load(&linker.wanted.path) {
            Ok(module) => {
                if linker.compiled.len() == REMEMBERED_PATHS {
                    linker.compiled.clear();
                }
                if self.program.place_of(&module).is_none() {
                    self.heap.charge(module.instruction_count() * INSTRUCTION_BYTES)?;
                }
                let module = self.program.add(&module, &mut self.heap)?;
                linker.compiled.insert(linker.wanted.path.clone(), module);
            }
            Err(LoadError { message, details }) => {
                if !details.is_empty() {
                    self.system.write_stderr(&details);
                }
                linker.refusal = Some(message);
            }
        }
        Ok(())
    }

    /// For a handle on module `old` that has these targets: those that do the same in `new`.
    pub(in crate::machine) fn relink(
        &mut self,
        targets: *const Target,
        old: u32,
        new: u32,
    ) -> Option<*const Target> {
        let [before, after] = [old, new].map(|module| &self.program.modules[module as usize]);
        if let Some(place) = before.targets.place_of(targets) {
            let function = &before.module.functions[place];
            let ty = (&before.module.types, function.ty);
            let place = after.module.functions.iter().position(|other| {
                other.name == function.name && same_named_type(ty, (&after.module.types, other.ty))
            })?;
            return Some(self.program.target(after.first_function + place as u32));
        }
        let (key, place) =
            self.linker.linkages.iter().find_map(|(&(importer, interface, _), linkage)| {
                Some((
                    (importer, interface, Provider::Compiled(new)),
                    linkage.as_ref().ok()?.place_of(targets)?,
                ))
            })?;
        let linkage =
            self.linker.linkages.entry(key).or_insert_with_key(|key| self.program.link(key));
        Some(linkage.as_ref().ok()?.start().wrapping_add(place))
    }

    /// A table in which every member is missing, long enough for any handle.
    pub(in crate::machine) fn missing_targets(&mut self) -> *const Target {
        let length = self
            .linker
            .linkages
            .values()
            .flatten()
            .map(|targets| targets.0.len())
            .fold(1, usize::max);
        if self.linker.missing.last().is_none_or(|table| table.0.len() < length) {
            self.linker.missing.push(Pinned::new(std::iter::repeat_n(MISSING, length)));
        }
        self.linker.missing[self.linker.missing.len() - 1].start()
    }

    /// Fresh data for a loaded module.
    pub(in crate::machine) fn make_instance(&mut self, module: u32) -> Allocated {
        let loaded = &self.program.modules[module as usize];
        let (module, heap) = (&loaded.module, &mut self.heap);
        let instance = heap.record(loaded.shape, module.globals.len())?;
        // SAFETY: the record has the layout of the module's globals.
        unsafe {
            data::fill(module, heap, instance.0, &module.initial)
                .inspect_err(|_| heap.release(instance))?;
        }
        Ok(instance)
    }
}

impl Program {
    fn link(&self, (importer, interface, provider): &(u32, u32, Provider)) -> Linkage {
        let importer = &self.modules[*importer as usize].module;
        let interface = &importer.interfaces[*interface as usize];
        let Type::Module { name, data, functions } = &importer.types[interface.ty] else {
            unreachable!("the verifier checks that an interface is a module type")
        };
        if !self.has_data(importer, data, provider) {
            return Err(format!("the data of {name} is not as declared"));
        }
        let find = |member| self.find(importer, member, provider);
        let found: Vec<_> = functions.iter().map(find).collect();
        for &member in &interface.required {
            if let Err(problem) = found[member as usize] {
                return Err(format!("{name}->{} {problem}", functions[member as usize].name));
            }
        }
        Ok(Pinned::new(found.into_iter().map(|target| target.unwrap_or(MISSING))))
    }

    /// Whether the provider's data begins with these variables.
    fn has_data(&self, importer: &Module, data: &[Field], provider: &Provider) -> bool {
        let Provider::Compiled(module) = provider else { return data.is_empty() };
        let module = &self.modules[*module as usize].module;
        data.len() <= module.exported_variables
            && data.iter().zip(&module.variables).all(|(wanted, variable)| {
                wanted.name == variable.name
                    && same_type((&importer.types, wanted.ty), (&module.types, variable.ty))
            })
    }

    fn find(
        &self,
        importer: &Module,
        member: &Field,
        provider: &Provider,
    ) -> Result<Target, &'static str> {
        let mut problem = "is missing";
        match provider {
            Provider::Compiled(module) => {
                let loaded = &self.modules[*module as usize];
                for (place, function) in loaded.module.exported(&member.name) {
                    let theirs = (&loaded.module.types, function.ty);
                    if same_type((&importer.types, member.ty), theirs) {
                        // SAFETY: every loaded function has a target.
                        return Ok(unsafe { *self.target(loaded.first_function + place) });
                    }
                    problem = "has another type";
                }
            }
            Provider::Native(natives) => {
                for id in natives.clone() {
                    let Native { name, function, .. } = &self.natives[id as usize];
                    if **name != *member.name {
                        continue;
                    }
                    if function.signature.matches(&importer.types, member.ty) {
                        let callee = Some(Callee::Native(id));
                        return Ok(Target { entry: std::ptr::null_mut(), extent: 0, callee });
                    }
                    problem = "has another type";
                }
            }
        }
        Err(problem)
    }
}
