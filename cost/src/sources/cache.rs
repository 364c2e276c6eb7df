//! The source files that have been read: each once for a program, and each under a name of its own.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use cost_compiler::{IncludeError, Includes, MAX_SOURCE_BYTES, SourceFile};
use cost_vm::code::Module;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::search::{Place, SearchPath};
use crate::error::Error;

#[derive(Default)]
pub(super) struct FileCache {
    pub search: SearchPath,
    pub reaches_disk: bool,
    given: FxHashMap<String, Vec<u8>>,
    /// By place, with links resolved.
    files: FxHashMap<Place, Arc<SourceFile>>,
    /// The names of files that may have changed on disk since they were read.
    expired: FxHashMap<Place, String>,
    /// Where each file was found, by its name.
    pub places: FxHashMap<String, Place>,
}

impl FileCache {
    pub fn on_disk(search: SearchPath) -> FileCache {
        FileCache { search, reaches_disk: true, ..FileCache::default() }
    }

    /// Takes a file from the host, in place of any that it gave under this name before.
    pub fn give(&mut self, name: &str, text: Vec<u8>) {
        if let Some(old) = self.files.remove(&Place::Given(name.into())) {
            self.places.remove(&old.path);
        }
        self.given.insert(name.into(), text);
    }

    /// Has files on disk read again when they are next wanted, under the names that they have.
    pub fn expire(&mut self) {
        let on_disk = self.files.extract_if(|place, _| matches!(place, Place::Disk(_)));
        self.expired.extend(on_disk.map(|(place, file)| (place, file.path.clone())));
    }

    /// The file at the first of these places that has one.
    pub fn find(&mut self, places: &[Place]) -> Result<Option<Arc<SourceFile>>, Error> {
        let found = places.iter().find_map(|place| Some((place, self.identify(place)?)));
        let Some((place, identity)) = found else { return Ok(None) };
        if let Some(file) = self.files.get(&identity) {
            return Ok(Some(file.clone()));
        }
        let name =
            self.expired.get(&identity).cloned().unwrap_or_else(|| self.name(place, &identity));
        let file = self.read(place, name)?;
        self.places.insert(file.path.clone(), place.clone());
        self.files.insert(identity, file.clone());
        Ok(Some(file))
    }

    fn read(&self, place: &Place, name: String) -> Result<Arc<SourceFile>, Error> {
        Ok(match place {
            Place::Given(given) => cost_compiler::decode(name, &self.given[given])?,
            Place::Bundle(path) => cost_compiler::decode(
                name,
                cost_programs::get(path).unwrap_or_default().as_bytes(),
            )?,
            Place::Disk(path) => match read(path) {
                Ok(bytes) => cost_compiler::decode(name, &bytes)?,
                Err(cause) => return Err(Error::Unreadable { path: name, cause }),
            },
        })
    }

    /// The places for `load M path` in a run of `program`, led by the user's copy of a library.
    ///
    /// A file stands in only if it implements the same module, so a program that happens to be
    /// called `string.b` does not. Nor does one of the Inferno tree's own, which has namesakes.
    pub fn module_places(&self, path: &str, program: &Place) -> Vec<Place> {
        let mut places = self.search.module(path, program);
        let in_tree = |path: &Path| {
            let tree = self.search.root.as_ref().map(|root| root.join("appl").canonicalize());
            matches!(tree, Some(Ok(tree)) if path.starts_with(&tree))
        };
        let module_in =
            |place: &Place| Some(implemented(&self.read(place, String::new()).ok()?.text));
        let stands_in = |copy: &Place| {
            let identity = self.identify(copy);
            if !matches!(&identity, Some(Place::Disk(path)) if !in_tree(path)) {
                return false;
            }
            let original = places.iter().find(|place| self.identify(place).is_some());
            // One that cannot be read stands in too, so that the user is told why.
            let is_same =
                |original| module_in(copy).is_none_or(|name| Some(name) == module_in(original));
            identity != self.identify(program)
                && original.is_some_and(|original| {
                    !matches!(original, Place::Given(_)) && is_same(original)
                })
        };
        let copy = self.search.copies(path, program).into_iter().find(stands_in);
        places.splice(..0, copy);
        places
    }

    /// Fails if one of these places has a `.dis` file with no `.b` beside it.
    pub fn refuse_compiled<'a>(
        &self,
        places: impl IntoIterator<Item = &'a Place>,
    ) -> Result<(), Error> {
        let compiled = places.into_iter().find_map(|place| match place {
            Place::Disk(path) if self.reaches_disk && !path.with_extension("b").exists() => {
                Some(path.with_extension("dis")).filter(|compiled| compiled.is_file())
            }
            _ => None,
        });
        compiled.map_or(Ok(()), |path| Err(Error::NoSource(path.display().to_string())))
    }

    /// The same for every way to name one file, and `None` if there is no such file.
    fn identify(&self, place: &Place) -> Option<Place> {
        match place {
            Place::Given(name) => self.given.contains_key(name).then(|| place.clone()),
            Place::Bundle(path) => cost_programs::get(path).map(|_| place.clone()),
            Place::Disk(path) if self.reaches_disk && path.exists() => {
                Some(Place::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())))
            }
            Place::Disk(_) => None,
        }
    }

    /// What reports call a file: a short name, unless another file already has that.
    fn name(&self, place: &Place, identity: &Place) -> String {
        let short = match place {
            Place::Bundle(path) => path.rsplit('/').next().unwrap_or(path).into(),
            _ => full_name(place),
        };
        if self.places.contains_key(&short) { full_name(identity) } else { short }
    }

    /// Compiles a file that [`find`](Self::find) gave.
    pub fn compile(&mut self, file: &Arc<SourceFile>) -> Result<Module, Error> {
        let main = self.places[&file.path].clone();
        Ok(cost_compiler::compile(file.clone(), &mut Compilation { cache: self, main })?)
    }
}

/// The module that source begins by implementing; empty if it begins with anything else.
fn implemented(text: &str) -> String {
    let code = text.lines().filter_map(|line| line.split('#').next());
    let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut words = words.filter(|word| !word.is_empty());
    let name = words.next().filter(|&word| word == "implement").and_then(|_| words.next());
    name.unwrap_or_default().into()
}

fn full_name(place: &Place) -> String {
    match place {
        Place::Given(name) => name.clone(),
        Place::Disk(path) => path.display().to_string(),
        Place::Bundle(path) => format!("bundled/{path}"),
    }
}

/// Reads a regular file. A device or a pipe might never end.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
        return Err(io::Error::other(kind));
    }
    // One byte too many is enough for the compiler to refuse it.
    let most = MAX_SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
    let mut options = OpenOptions::new();
    // Some files in /proc pass for regular ones, yet wait for input.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

struct Compilation<'a> {
    cache: &'a mut FileCache,
    main: Place,
}

impl Includes for Compilation<'_> {
    fn include(&mut self, name: &str, from: &SourceFile) -> Result<Arc<SourceFile>, IncludeError> {
        let places = self.cache.search.interface(name, &self.cache.places[&from.path], &self.main);
        match self.cache.find(&places) {
            Ok(Some(file)) => Ok(file),
            Ok(None) => Err(IncludeError::NotFound(self.help(name, &places))),
            Err(Error::Compile(diagnostics)) => Err(IncludeError::Invalid(diagnostics)),
            Err(Error::Unreadable { cause, .. }) => {
                Err(IncludeError::Unreadable(cause.to_string()))
            }
            Err(other) => Err(IncludeError::Unreadable(other.to_string())),
        }
    }
}

impl Compilation<'_> {
    fn help(&self, name: &str, places: &[Place]) -> String {
        let bundled = cost_programs::paths().filter_map(|path| path.strip_prefix("module/"));
        let known = bundled.chain(self.cache.given.keys().map(String::as_str));
        if let Some(similar) = crate::suggest::closest(name, known) {
            return format!("did you mean \"{similar}\"?");
        }
        if !self.cache.reaches_disk {
            return "it is neither bundled nor given by the host".into();
        }
        let on_disk = places.iter().filter(|place| matches!(place, Place::Disk(_)));
        let tried = Vec::from_iter(on_disk.map(full_name).collect::<IndexSet<_>>()).join(", ");
        format!("tried {tried} and the bundled interfaces; -I DIR or --root DIR adds more")
    }
}
