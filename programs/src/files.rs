//! The bundled Limbo files, by path.

use include_dir::{Dir, include_dir};

/// Embedded one by one: the crate's own folder also holds Rust, which is not to be shipped.
static PROGRAMS: [(&str, &str); 3] = [
    ("bench.b", include_str!("../bench.b")),
    ("chantest.b", include_str!("../chantest.b")),
    ("vmbench.b", include_str!("../vmbench.b")),
];

static FOLDERS: [(&str, Dir<'static>); 3] = [
    ("lessons", include_dir!("$CARGO_MANIFEST_DIR/lessons")),
    ("lib", include_dir!("$CARGO_MANIFEST_DIR/lib")),
    ("module", include_dir!("$CARGO_MANIFEST_DIR/module")),
];

/// The text of a bundled file, such as `module/sys.m`, `lib/bufio.b` or `bench.b`.
pub fn get(path: &str) -> Option<&'static str> {
    match path.split_once('/') {
        None => PROGRAMS.iter().find(|(name, _)| *name == path).map(|(_, text)| *text),
        Some((folder, file)) => {
            let (_, dir) = FOLDERS.iter().find(|(name, _)| *name == folder)?;
            dir.get_file(file)?.contents_utf8()
        }
    }
}

/// Every path that [`get`] knows, in alphabetical order.
pub fn paths() -> impl Iterator<Item = &'static str> {
    static PATHS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let in_folders = FOLDERS.iter().flat_map(|(folder, dir)| {
            dir.files().map(move |file| format!("{folder}/{}", file.path().display()))
        });
        let mut paths: Vec<_> =
            PROGRAMS.iter().map(|(name, _)| name.to_string()).chain(in_folders).collect();
        paths.sort();
        paths
    });
    PATHS.iter().map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{fs, path::Path};

    #[test]
    fn every_limbo_file_in_the_crate_is_bundled() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut on_disk = Vec::new();
        for folder in ["", "lessons/", "lib/", "module/"] {
            for entry in fs::read_dir(root.join(folder)).unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                if name.ends_with(".b") || name.ends_with(".m") {
                    on_disk.push(format!("{folder}{name}"));
                }
            }
        }
        on_disk.sort();
        assert_eq!(paths().collect::<Vec<_>>(), on_disk);
        for path in paths() {
            assert_eq!(get(path).unwrap(), fs::read_to_string(root.join(path)).unwrap());
        }
    }

    #[test]
    fn other_paths_are_absent() {
        for path in ["", "lib", "lib/", "sys.m", "lib/absent.b", "src/lib.rs", "lib/../bench.b"] {
            assert_eq!(get(path), None, "{path}");
        }
    }
}
