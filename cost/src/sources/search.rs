//! Where a name may lead. These functions only list places, best first; they open nothing.

use std::path::{Component, Path, PathBuf};

/// The folders on disk that hold interfaces and libraries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchPath {
    /// More folders of interfaces.
    pub include: Vec<PathBuf>,
    /// An Inferno tree: `module/` has interfaces, and `appl/` the source of what is in `/dis`.
    pub root: Option<PathBuf>,
}

/// Somewhere that a source file may be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// Handed over by the host, under this name.
    Given(String),
    Disk(PathBuf),
    /// A path of [`cost_programs`].
    Bundle(String),
}

/// The bundle's folders of programs that can be started.
pub(super) const PROGRAMS: &[&str] = &["", "lessons/"];
/// The bundle's folders of anything that can be compiled.
pub(super) const MODULES: &[&str] = &["", "lessons/", "lib/"];

/// A folder of `/dis`, and a folder of `appl/` whose mkfile installs there.
const INSTALLED_FROM: &[(&str, &str)] = &[
    ("", "cmd"),
    ("", ""),
    ("alphabet", "alphabet/auxi"),
    ("alphabet", "alphabet/typesets"),
    ("auth", "cmd/auth/factotum"),
    ("disk", "cmd/disk/prep"),
    ("lib/ftree", "wm/ftree"),
    ("mpeg", "wm/mpeg"),
    ("wm/minitel", "examples/minitel"),
];

impl Place {
    fn disk(path: impl AsRef<Path>) -> Place {
        Place::Disk(path.as_ref().components().filter(|part| *part != Component::CurDir).collect())
    }

    /// The file of this name in the same folder.
    fn sibling(&self, name: &str) -> Place {
        match self {
            Place::Given(_) => Place::Given(name.into()),
            Place::Disk(path) => Place::disk(path.with_file_name(name)),
            Place::Bundle(path) => {
                Place::Bundle(Path::new(path).with_file_name(name).display().to_string())
            }
        }
    }
}

/// `x.b` for `x.dis` or `x.b`.
fn source_of(path: &str) -> Option<String> {
    let stem = path.strip_suffix(".dis").or(path.strip_suffix(".b"))?;
    Some(format!("{stem}.b"))
}

impl SearchPath {
    /// For a name on the command line, with these folders of the bundle.
    pub(super) fn program(&self, name: &str, bundled: &[&str]) -> Vec<Place> {
        let source = source_of(name).unwrap_or_else(|| format!("{name}.b"));
        let mut places = vec![Place::disk(&source)];
        places.extend(bundled.iter().map(|folder| Place::Bundle(format!("{folder}{source}"))));
        places.extend(self.installed(&Path::new("/dis").join(&source)));
        if !name.ends_with(".dis") {
            places.push(Place::disk(name));
        }
        places
    }

    /// For `load M path` in a run of `program`.
    pub(super) fn module(&self, path: &str, program: &Place) -> Vec<Place> {
        let Some(source) = source_of(path) else { return Vec::new() };
        let mut places = vec![Place::Given(source.trim_start_matches("./").into())];
        places.extend(self.installed(Path::new(&source)));
        places.extend(self.under_root(&source));
        places.extend([program.sibling(&source), Place::disk(&source)]);
        places
    }

    /// For `load M path` of a library: where the user may keep an edited copy of it.
    pub(super) fn copies(&self, path: &str, program: &Place) -> Vec<Place> {
        let source = path.strip_prefix("/dis/lib/").and_then(source_of);
        let Some(name) = source.as_ref().and_then(|source| source.rsplit('/').next()) else {
            return Vec::new();
        };
        let included = self.include.iter().map(|folder| Place::disk(folder.join(name)));
        [program.sibling(name)].into_iter().chain(included).chain([Place::disk(name)]).collect()
    }

    /// For `include name` in the file `from`, while compiling `main`.
    pub(super) fn interface(&self, name: &str, from: &Place, main: &Place) -> Vec<Place> {
        let bundled = Place::Bundle(format!("module/{}", name.trim_start_matches("/module/")));
        // A user's own `sys.m` must not break the library.
        if matches!(main, Place::Bundle(_)) {
            return vec![bundled];
        }
        let mut places = vec![Place::Given(name.into())];
        places.extend(self.under_root(name));
        places.extend([main.sibling(name), from.sibling(name)]);
        places.extend(self.include.iter().map(|folder| Place::disk(folder.join(name))));
        places.extend(self.root.iter().map(|root| Place::disk(root.join("module").join(name))));
        places.extend([Place::disk(name), bundled]);
        places
    }

    pub(super) fn under_root(&self, path: &str) -> Option<Place> {
        Some(Place::disk(self.root.as_ref()?.join(path.strip_prefix('/')?)))
    }

    /// For a path in `/dis`: the tree's source for it, and then the bundle's.
    fn installed(&self, source: &Path) -> Vec<Place> {
        let Ok(source) = source.strip_prefix("/dis") else { return Vec::new() };
        let mut places = Vec::new();
        if let (Some(root), Some(name)) = (&self.root, source.file_name()) {
            for (dis, appl) in INSTALLED_FROM {
                let Ok(rest) = source.strip_prefix(dis) else { continue };
                let file = root.join("appl").join(appl).join(rest);
                // A large program has a folder of its own: `/dis/sh.dis` is `appl/cmd/sh/sh.b`.
                places
                    .extend([Place::disk(&file), Place::disk(file.with_extension("").join(name))]);
            }
        }
        places.push(Place::Bundle(source.display().to_string()));
        places
    }
}
