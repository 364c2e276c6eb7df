//! Finding Limbo source, compiling it, and answering `load`.

mod cache;
mod search;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cost_vm::code::{Module, SourceFile};
use cost_vm::{LoadError, Loader};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Error;
use crate::suggest::closest;
use cache::FileCache;
use search::Place;
pub use search::SearchPath;

/// The source that can be compiled, included and loaded. Clones share it.
///
/// The default is the bundle alone, and reaches no file.
#[derive(Clone, Default)]
pub struct Sources(Arc<Mutex<FileCache>>);

impl Sources {
    /// The bundle, and any file that this process can read.
    pub fn on_disk(search: SearchPath) -> Sources {
        Sources(Arc::new(Mutex::new(FileCache::on_disk(search))))
    }

    /// Adds a file for `include "name";` or, if it is `x.b`, for `load M "x.dis"`.
    pub fn add(&self, name: &str, text: impl Into<Vec<u8>>) {
        self.cache().give(name, text.into());
    }

    /// Compiles `text`. Diagnostics and reports call it `name`.
    pub fn compile(&self, name: &str, text: impl Into<Vec<u8>>) -> Result<Program, Error> {
        self.add(name, text);
        self.compile_first(name, &[Place::Given(name.into())])
    }

    /// Compiles a program, found as the command line finds it: `bench`, `bench.b` or `bench.dis`
    /// is a path, or else a bundled program, or else a command of the Inferno tree.
    pub fn program(&self, name: &str) -> Result<Program, Error> {
        let places = self.cache().search.program(name, search::PROGRAMS);
        self.compile_first(name, &places)
    }

    /// As [`program`](Self::program), but the name may also be of a bundled library module.
    pub fn module(&self, name: &str) -> Result<Program, Error> {
        let places = self.cache().search.program(name, search::MODULES);
        self.compile_first(name, &places)
    }

    fn compile_first(&self, name: &str, places: &[Place]) -> Result<Program, Error> {
        let mut cache = self.cache();
        cache.expire();
        // The user's own `bench.dis` must not be taken for the bundled program.
        if name.ends_with(".dis") && Path::new(name).is_relative() {
            cache.refuse_compiled(&places[..1])?;
        }
        let Some(file) = cache.find(places)? else {
            let installed =
                cache.search.under_root(&Path::new("/dis").join(name).to_string_lossy());
            cache.refuse_compiled(places.iter().chain(&installed))?;
            let similar = similar_program(name, cache.reaches_disk);
            return Err(Error::NotFound { name: name.into(), similar });
        };
        self.compile_file(&mut cache, &file)
    }

    fn compile_file(
        &self,
        cache: &mut FileCache,
        file: &Arc<SourceFile>,
    ) -> Result<Program, Error> {
        let module = cache.compile(file)?;
        let compiled = FxHashMap::from_iter([(file.path.clone(), Ok(module.clone()))]);
        Ok(Program {
            module,
            place: cache.places[&file.path].clone(),
            sources: self.clone(),
            compiled: Arc::new(Mutex::new(compiled)),
        })
    }

    /// Every file that has been read from disk.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let path = |place: &Place| match place {
            Place::Disk(path) => Some(path.clone()),
            _ => None,
        };
        self.cache().places.values().filter_map(path).collect()
    }

    /// Whether the file that reports call `name` was read from disk.
    pub fn is_on_disk(&self, name: &str) -> bool {
        matches!(self.cache().places.get(name), Some(Place::Disk(_)))
    }

    fn cache(&self) -> MutexGuard<'_, FileCache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A compiled module, with the source that it may `load`.
///
/// Clones are cheap, and any number of VMs on any threads may share one.
#[derive(Clone)]
pub struct Program {
    module: Module,
    place: Place,
    sources: Sources,
    /// By the name of the source file.
    compiled: Arc<Mutex<FxHashMap<String, Result<Module, LoadError>>>>,
}

impl Program {
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// What diagnostics and reports call its source file.
    pub fn path(&self) -> &str {
        &self.module.files[0].path
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Compiles other text as if it stood in this program's file.
    pub(crate) fn recompile(&self, text: impl Into<Vec<u8>>) -> Result<Program, Error> {
        let file = cost_compiler::decode(self.path().to_owned(), &text.into())?;
        let mut cache = self.sources.cache();
        cache.expire();
        cache.places.entry(file.path.clone()).or_insert_with(|| self.place.clone());
        self.sources.compile_file(&mut cache, &file)
    }

    /// A loader for one VM. It shows a module's diagnostics the first time that it is asked for it.
    pub fn loader(&self) -> impl Loader + 'static {
        let (program, mut shown) = (self.clone(), FxHashSet::default());
        move |path: &str| {
            program.load(path).map_err(|error| {
                let is_new = !error.details.is_empty() && shown.insert(error.details.clone());
                if is_new { error } else { LoadError { details: String::new(), ..error } }
            })
        }
    }

    fn load(&self, path: &str) -> Result<Module, LoadError> {
        let mut cache = self.sources.cache();
        let places = cache.module_places(path, &self.place);
        let Some(file) = cache.find(&places).map_err(refusal)? else {
            cache.refuse_compiled(&places).map_err(refusal)?;
            let message = format!("'{path}' does not exist");
            return Err(LoadError { message, details: String::new() });
        };
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = compiled.entry(file.path.clone());
        entry.or_insert_with(|| cache.compile(&file).map_err(refusal)).clone()
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Program").field(&self.path()).finish()
    }
}

fn refusal(error: Error) -> LoadError {
    match error {
        Error::Compile(diagnostics) => LoadError {
            message: "the module's source does not compile".into(),
            details: format!("{diagnostics}\n"),
        },
        other => LoadError { message: other.to_string(), details: String::new() },
    }
}

/// The programs inside `cost`, such as `bench` and `calls_slow`.
pub fn bundled_programs() -> impl Iterator<Item = &'static str> {
    cost_programs::paths().filter_map(|path| {
        let name = path.rsplit('/').next()?;
        let folder = &path[..path.len() - name.len()];
        name.strip_suffix(".b").filter(|_| search::PROGRAMS.contains(&folder))
    })
}

/// A program in the same folder, or in the bundle, whose name is nearly this.
fn similar_program(name: &str, reaches_disk: bool) -> Option<String> {
    let path = Path::new(name);
    let stem = path.file_stem()?.to_str()?;
    let folder = Path::new(".").join(path.parent()?);
    let entries = reaches_disk.then(|| folder.read_dir()).into_iter().flatten().flatten().flatten();
    let mut nearby: Vec<String> = entries
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".b")?.to_owned()))
        .collect();
    nearby.sort();
    match closest(stem, nearby.iter().map(String::as_str)) {
        Some(similar) => Some(path.with_file_name(format!("{similar}.b")).display().to_string()),
        None => closest(stem, bundled_programs()).map(String::from),
    }
}
