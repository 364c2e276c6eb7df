//! An empty folder to run `cost` in, and what a run gave.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use cost::Profile;
use tempfile::TempDir;

/// Only so that a hang fails, rather than lasting for ever.
const PATIENCE: Duration = Duration::from_secs(300);

/// A file or folder of this package.
pub fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of a file that must be there.
pub fn read(path: &Path) -> String {
    let bytes = fs::read(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()));
    String::from_utf8(bytes).unwrap()
}

/// The Limbo files in a folder of this package, of which there must be some.
pub fn programs_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(data(folder)).unwrap_or_else(|cause| panic!("{folder}: {cause}"));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "b"));
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no programs");
    paths
}

/// The line on which the body of a [`program`] starts.
pub const BODY_LINE: u32 = 9;

/// A command with these declarations, on one line, and these statements in its `init`.
pub fn program(declarations: &str, body: &str) -> String {
    format!(
        "implement Main;\n\
         include \"sys.m\"; sys: Sys;\n\
         include \"draw.m\";\n\
         {declarations}\n\
         Main: module {{ init: fn(nil: ref Draw->Context, argv: list of string); }};\n\
         init(nil: ref Draw->Context, argv: list of string)\n\
         {{\n\
         \tsys = load Sys Sys->PATH;\n\
         \t{body}\n\
         }}\n"
    )
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `main.b`, a [`program`] with this body.
    pub fn with_main(body: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch.write("main.b", program("", body));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn copy(&self, file: &Path) {
        fs::copy(file, self.0.path().join(file.file_name().unwrap())).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        read(&self.path(name))
    }

    pub fn profile(&self, name: &str) -> Profile {
        Profile::from_json(self.read(name).as_bytes()).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `cost`, in this folder, with these space-separated words.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.start(binary());
        command.args(words.split_whitespace());
        command
    }

    pub fn cost(&self, words: &str) -> Run {
        Run::of(self.command(words), "")
    }

    /// Runs a line of shell, in which `cost` is the command.
    pub fn shell(&self, line: &str) -> Run {
        let mut shell = self.start("sh".into());
        shell.env("COST", binary()).arg("-c");
        shell.arg(format!("cost() {{ \"$COST\" \"$@\"; }}; {line}"));
        Run::of(shell, "")
    }

    fn start(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).stdin(Stdio::null()).env(crate::ACT_AS_COST, "1");
        for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command.env("TERM", "xterm");
        command
    }
}

fn binary() -> PathBuf {
    std::env::var_os("COST_BINARY").map_or_else(|| std::env::current_exe().unwrap(), PathBuf::from)
}

#[derive(Debug)]
pub struct Run {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Run { status: output.status.code(), stdout, stderr }
    }
}

impl Run {
    pub fn of(command: Command, input: impl Into<Vec<u8>>) -> Run {
        let mut command = assert_cmd::Command::from_std(command);
        command.write_stdin(input).timeout(PATIENCE).output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// With status 0, and nothing on standard error.
    #[track_caller]
    pub fn succeeds(self) -> Run {
        assert!(self.stderr.is_empty(), "{}", self.stderr);
        self.exits(0)
    }

    /// With status 2 and this among its errors, having printed nothing.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Run {
        self.exits(2).complains(cause).prints("")
    }

    #[track_caller]
    pub fn prints(self, all: &str) -> Run {
        assert_eq!(self.stdout, all, "\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn shows(self, part: &str) -> Run {
        assert!(self.stdout.contains(part), "no {part:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn complains(self, part: &str) -> Run {
        assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr);
        self
    }
}
