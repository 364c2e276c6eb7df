//! How files, functions and lines are named in reports, and found from what the user typed.

use std::fmt;
use std::path::{Component, Path};

use rustc_hash::FxHashMap;

use super::{Function, Profile, Thread};

/// Why a name did not pick one of a profile's files.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("{name} took no part in the run; these files did: {}", .files.join(", "))]
    Absent { name: String, files: Vec<String> },
    #[error("{name} is no file or function of the run; did you mean {function}?")]
    NearFunction { name: String, function: String },
    #[error("{name} could be any of {}; give more of its path", .files.join(", "))]
    Ambiguous { name: String, files: Vec<String> },
}

impl Profile {
    /// Whether a file is library code: bundled, or in an Inferno tree but not beside the program.
    pub fn is_library(&self, file: usize) -> bool {
        let folder = |file: usize| Path::new(&self.files[file].path).parent();
        let in_tree = folder(file).is_some_and(|folder| folder.iter().any(|part| part == "appl"));
        file != 0 && (self.files[file].bundled || in_tree && folder(file) != folder(0))
    }

    /// The functions that a name such as `getc`, `Iobuf.getc`, `Bufio.open` or `bufio.b:open` means.
    pub fn find_functions(&self, name: &str) -> Vec<usize> {
        let name = name.strip_suffix("()").unwrap_or(name).replace("->", ".");
        let (file, name) = match name.rsplit_once(':') {
            Some((file, name)) => (Some(self.find_file(file).ok()), name),
            None => (None, &*name),
        };
        let find = |is_named: &dyn Fn(&Function) -> bool| -> Vec<usize> {
            let functions = self.functions.iter().zip(0..);
            let in_file = functions.filter(|(f, _)| file.is_none_or(|file| file == Some(f.file)));
            in_file.filter(|(f, _)| is_named(f)).map(|(_, index)| index).collect()
        };
        let mut found =
            find(&|f| f.name == name || name.split_once('.') == Some((&f.module, &f.name)));
        if found.is_empty() {
            found = find(&|f| f.name.split_once('.').is_some_and(|(_, method)| method == name));
        }
        found
    }

    /// The file with this path or, failing that, the one whose path ends as this one does.
    pub fn find_file(&self, name: &str) -> Result<usize, FileError> {
        fn parts(path: &Path) -> Vec<Component<'_>> {
            path.components().filter(|part| *part != Component::CurDir).collect()
        }
        let source = Path::new(name).with_extension("b");
        let is_program = Path::new(name).extension().is_none_or(|ending| ending == "dis");
        let (wanted, program) = (parts(Path::new(name)), parts(&source));
        let distance = |path: &str| match parts(Path::new(path)) {
            path if path.is_empty() || wanted.is_empty() => None,
            path if path == wanted => Some(0),
            path if path.ends_with(&wanted) => Some(1),
            path if wanted.ends_with(&path) => Some(2),
            path if is_program && path.ends_with(&program) => Some(3),
            path if is_program && program.ends_with(&path) => Some(4),
            _ => None,
        };
        let distances: Vec<_> = self.files.iter().map(|file| distance(&file.path)).collect();
        let nearest = distances.iter().flatten().min().copied();
        let found: Vec<_> = (0..distances.len()).filter(|&i| distances[i] == nearest).collect();
        let (name, files) = (name.into(), found.iter().map(|&i| self.files[i].path.clone()));
        match nearest {
            None => Err(FileError::Absent { name, files: files.collect() }),
            Some(distance) if distance == 0 || found.len() == 1 => Ok(found[0]),
            Some(_) => Err(FileError::Ambiguous { name, files: files.collect() }),
        }
    }
}

/// The shortest names that tell a profile's files and functions apart, and its source by line.
pub struct Names<'p> {
    files: Vec<String>,
    functions: Vec<String>,
    sources: Vec<Vec<&'p str>>,
}

impl<'p> Names<'p> {
    pub fn new(profile: &'p Profile) -> Self {
        let files = distinct(profile.files.len(), |index, detail| {
            let path = &profile.files[index].path;
            match (detail, Path::new(path).file_name()) {
                (0, Some(name)) => name.to_string_lossy().into_owned(),
                _ => path.clone(),
            }
        });
        let mut functions = distinct(profile.functions.len(), |index, detail| {
            let function = &profile.functions[index];
            match detail {
                0 => function.name.clone(),
                1 if !function.module.is_empty() => {
                    format!("{}.{}", function.module, function.name)
                }
                _ => format!("{}:{}", files[function.file], function.name),
            }
        });
        functions.extend(profile.builtins().into_iter().map(String::from));
        let sources = profile.files.iter().map(|file| file.text.lines().collect()).collect();
        Names { files, functions, sources }
    }

    pub fn file(&self, file: usize) -> &str {
        &self.files[file]
    }

    /// Such as `init`, or `Bufio.init` if several modules have one. Built-in functions come last.
    pub fn function(&self, function: usize) -> &str {
        &self.functions[function]
    }

    /// How many functions have names, with the built-in ones.
    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// Such as `bench.b:71`.
    pub fn place(&self, file: usize, line: u32) -> String {
        format!("{}:{line}", self.files[file])
    }

    /// A file's lines, without their endings.
    pub fn lines(&self, file: usize) -> &[&'p str] {
        &self.sources[file]
    }

    /// The text of a line without its indentation; empty if the file has no such line.
    pub fn source(&self, file: usize, line: u32) -> &'p str {
        let index = (line as usize).checked_sub(1);
        index.and_then(|index| self.sources[file].get(index)).map_or("", |text| text.trim())
    }
}

/// Names `count` things, each in the least detail that no other shares.
fn distinct(count: usize, name: impl Fn(usize, usize) -> String) -> Vec<String> {
    const MOST_DETAIL: usize = 2;
    let mut names: Vec<String> = (0..count).map(|index| name(index, 0)).collect();
    for detail in 1..=MOST_DETAIL + 1 {
        let mut uses = FxHashMap::<&str, usize>::default();
        for name in &names {
            *uses.entry(name).or_default() += 1;
        }
        let shared: Vec<usize> = (0..count).filter(|&index| uses[&*names[index]] > 1).collect();
        for index in shared {
            names[index] = if detail <= MOST_DETAIL {
                name(index, detail)
            } else {
                format!("{}#{index}", names[index])
            };
        }
    }
    names
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.threads {
            0 | 1 => write!(f, "{}", self.id),
            threads => write!(f, "{} (with {} more)", self.id, threads - 1),
        }
    }
}
