//! Data moves one way: among a crate's top-level modules, no chain of imports comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each module, those that it imports, each with a file that does so.
type Imports = BTreeMap<String, BTreeMap<String, PathBuf>>;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// A file's code, without its comments or its tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that `rest` begins with: `a` and `d` for `{a::{b, c}, d}`.
fn first_names(rest: &str) -> Vec<&str> {
    if !rest.starts_with('{') {
        return words(rest).take(1).collect();
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, c) in rest.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) if !rest[at + 1..].trim_start().starts_with('}') => {
                names.extend(words(&rest[at..]).next());
            }
            _ => {}
        }
    }
    names
}

fn imports(source: &Path) -> Imports {
    let module_of = |file: &Path| {
        let first = file.strip_prefix(source).unwrap().iter().next().unwrap();
        first.to_str().unwrap().trim_end_matches(".rs").to_owned()
    };
    let files = rust_files(source);
    let modules: BTreeSet<_> = files.iter().map(|file| module_of(file)).collect();
    // `crate::Name` imports the module that the crate's root takes `Name` from.
    let root = code(&source.join("lib.rs"));
    let uses = root.split(';').filter_map(|item| Some(item.split_once("use ")?.1));
    let uses: Vec<Vec<&str>> = uses.map(|path| words(path).collect()).collect();
    let home = |name: &str| {
        let is_glob = |path: &&Vec<&str>| path.len() == 1 && name.starts_with(char::is_uppercase);
        let reexport = uses.iter().find(|path| path[1..].contains(&name));
        let reexport = reexport.or(uses.iter().find(is_glob));
        modules.get(name).or(reexport.and_then(|path| modules.get(path[0])))
    };

    let mut imports = Imports::new();
    for file in files.iter().filter(|file| !file.ends_with("tests.rs")) {
        let (module, text) = (module_of(file), code(file));
        let depth = file.strip_prefix(source).unwrap().iter().count();
        let up = "super::".repeat(depth - usize::from(file.ends_with("mod.rs")));
        let paths = text.split("crate::").skip(1).chain(text.split(&up).skip(1));
        for imported in paths.flat_map(first_names).filter_map(home) {
            if *imported != module {
                imports.entry(module.clone()).or_default().insert(imported.clone(), file.clone());
            }
        }
    }
    imports
}

/// The imports that lie on a cycle, and perhaps some between cycles.
fn cyclic(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        let is_imported = |module: &String| before.values().any(|of| of.contains_key(module));
        imports.retain(|module, imported| {
            imported.retain(|other, _| before.contains_key(other));
            is_imported(module) && !imported.is_empty()
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    for package in ["vm", "compiler", "cost"] {
        let imports = imports(&Path::new("..").join(package).join("src"));
        assert!(imports.len() > 3, "{package}'s imports were not found");
        let cyclic = cyclic(imports);
        assert!(cyclic.is_empty(), "{cyclic:#?}");
    }
}
