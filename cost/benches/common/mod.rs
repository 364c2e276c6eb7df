//! What the benchmark commands share.

use cost::profile::Profile;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The binary under test: this build's, unless `COST` names another.
pub fn cost() -> Command {
    Command::new(std::env::var_os("COST").unwrap_or(env!("CARGO_BIN_EXE_cost").into()))
}

/// The words on the command line that are not Cargo's flags.
pub fn words() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect()
}

/// The Limbo programs in a folder of `tests`, by name.
pub fn programs(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(folder);
    let entries = folder.read_dir().expect("the benchmarks run in a checkout").flatten();
    let paths = entries.map(|entry| entry.path());
    let mut programs: Vec<_> =
        paths.filter(|path| path.extension() == Some("b".as_ref())).collect();
    programs.sort();
    programs
}

pub fn name(program: &Path) -> String {
    program.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().expect("the command starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn profile(mode: &str, program: &Path, arguments: &[&str]) -> Profile {
    let json =
        output(cost().args(["--mode", mode, "--format", "json"]).arg(program).args(arguments));
    Profile::from_json(json.as_bytes()).expect("cost writes a valid profile")
}
