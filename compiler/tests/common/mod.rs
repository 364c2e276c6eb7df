//! The one way in which the tests compile.

use cost_compiler::{Diagnostics, IncludeError, Includes, SourceFile, compile, decode};
use cost_vm::code::Module;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// The files of `tests/include`.
struct Folder;

impl Includes for Folder {
    fn include(&mut self, name: &str, _: &SourceFile) -> Result<Arc<SourceFile>, IncludeError> {
        let bytes = std::fs::read(folder("include").join(name));
        let bytes = bytes.map_err(|_| IncludeError::NotFound("looked in tests/include".into()))?;
        decode(name, &bytes).map_err(IncludeError::Invalid)
    }
}

pub fn compile_bytes(path: &str, bytes: &[u8]) -> Result<Module, Diagnostics> {
    compile(decode(path, bytes)?, &mut Folder)
}

/// The name and text of each `.b` file in a folder of `tests`, of which there must be some.
pub fn cases(name: &str) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "b"))
        .map(|path| {
            (
                path.file_stem().unwrap().to_str().unwrap().to_owned(),
                std::fs::read_to_string(&path).unwrap(),
            )
        })
        .collect();
    assert!(!cases.is_empty(), "tests/{name} has no cases");
    cases.sort();
    cases
}
