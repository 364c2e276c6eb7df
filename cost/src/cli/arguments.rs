//! The options of every command that compiles or runs a program.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, ValueHint};
use cost_vm::host::OsHost;
use cost_vm::{CallError, Dispatch, LARGEST_MEMORY_LIMIT};
use rustix::process::{Resource, getrlimit};

use super::status::{Problem, Result};
use crate::suggest::closest;
use crate::{Builder, Error, Program, Script, SearchPath, Sources};

/// What `cost` itself may map: its code, its tables, and the allocator's arena for a timer thread.
const OWN_ADDRESS_SPACE: u64 = 128 << 20;

/// Where source is found.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Source")]
pub struct SourceArgs {
    /// Look for interfaces here too; may repeat
    #[arg(short = 'I', value_name = "DIR", value_parser = folder, value_hint = ValueHint::DirPath)]
    pub include: Vec<PathBuf>,
    /// Take interfaces and library source from this Inferno tree
    #[arg(long, value_name = "DIR", value_parser = folder, value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
}

impl SourceArgs {
    pub fn sources(&self) -> Sources {
        Sources::on_disk(SearchPath { include: self.include.clone(), root: self.root.clone() })
    }

    /// Finds and compiles the program of this name.
    pub fn compile(&self, name: &str) -> Result<Program> {
        self.sources().program(name).map_err(|error| match error {
            Error::NotFound { similar: None, .. } => no_such_program(name),
            error => error.into(),
        })
    }

    /// All that this process can reach, and the Inferno tree as if it were at `/`.
    pub fn host(&self) -> Result<OsHost> {
        let host = OsHost::unrestricted();
        match &self.root {
            Some(root) => host.root(root).map_err(|cause| Problem::with_file(root, cause)),
            None => Ok(host),
        }
    }
}

fn no_such_program(name: &str) -> Problem {
    let cli = super::Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let hint = match closest(name, commands) {
        Some(command) if command == name => format!("a command comes first: `cost {name} ...`"),
        Some(command) => format!("did you mean `cost {command}`?"),
        None => "it is neither a file nor a bundled program".into(),
    };
    Problem::new(format_args!("cannot find {name}; {hint}"))
}

/// What a run may use, and how its VM runs.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// For all that the program holds, such as 64M [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
    /// Stop after this many opcodes
    #[arg(long, value_name = "N", value_parser = steps)]
    pub max_steps: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// How the VM gets from one opcode to the next; see `cost explain dispatch`
    #[arg(long, value_name = "WAY", value_parser = dispatches(), default_value = "fused")]
    #[arg(help_heading = "Machine")]
    pub dispatch: Dispatch,
}

impl Limits {
    /// The VM's memory limit. Under `ulimit -v` or `-d` it leaves room for the report.
    pub fn memory(&self) -> u64 {
        let asked = self.max_memory.unwrap_or(cost_vm::DEFAULT_MEMORY_LIMIT as u64);
        let allowed = [Resource::As, Resource::Data].into_iter().flat_map(|r| getrlimit(r).current);
        let for_vm = |all: u64| (all.saturating_sub(OWN_ADDRESS_SPACE) / 8 * 7).max(all / 4);
        allowed.map(for_vm).fold(asked, u64::min)
    }

    /// Makes the VM that `builder` describes, with this memory limit, and puts it at the program's
    /// first instruction. The other limits are a [`Supervisor`](super::supervise::Supervisor)'s.
    pub fn start(&self, builder: Builder, program: &Program, argv: &[String]) -> Result<Script> {
        let started = builder.max_memory(self.memory()).load(program).and_then(|mut script| {
            script.vm_mut().set_dispatch(self.dispatch);
            script.start_command(argv)?;
            Ok(script)
        });
        started.map_err(|error| match error {
            Error::Call(CallError::OutOfMemory) => Problem::OutOfMemory(program.path().into()),
            Error::Call(cause) => Problem::new(format_args!(
                "{} is not a command: {cause}\n\
                 a command exports `init: fn(ctxt: ref Draw->Context, argv: list of string)`",
                program.path()
            )),
            other => other.into(),
        })
    }
}

type Parsed<T> = std::result::Result<T, String>;

fn dispatches() -> impl TypedValueParser<Value = Dispatch> {
    const WAYS: [(&str, Dispatch); 3] =
        [("loop", Dispatch::Loop), ("threaded", Dispatch::Threaded), ("fused", Dispatch::Fused)];
    let named = |name: String| WAYS.into_iter().find(|way| way.0 == name).expect("it is listed").1;
    PossibleValuesParser::new(WAYS.map(|way| way.0)).map(named)
}

fn folder(text: &str) -> Parsed<PathBuf> {
    match std::fs::metadata(text) {
        Ok(found) if found.is_dir() => Ok(text.into()),
        Ok(_) => Err("it is not a folder".into()),
        Err(cause) => Err(cause.to_string()),
    }
}

fn positive(text: &str) -> Option<f64> {
    text.trim().replace('_', "").parse().ok().filter(|&n: &f64| n > 0.0 && n.is_finite())
}

pub fn size(text: &str) -> Parsed<u64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let shift = match text[number.len()..].to_ascii_lowercase().as_str() {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    match positive(number).zip(shift).map(|(n, shift)| (n * f64::from(1 << shift)) as u64) {
        None | Some(0) => Err("give a size such as 500K, 64M or 1.5G".into()),
        Some(bytes) if bytes <= LARGEST_MEMORY_LIMIT => Ok(bytes),
        Some(_) => Err(format!("the most is {}G", LARGEST_MEMORY_LIMIT >> 30)),
    }
}

fn steps(text: &str) -> Parsed<u64> {
    let whole = positive(text).filter(|n| n.fract() == 0.0).map(|n| n as u64);
    whole.ok_or("give a whole number above 0, such as 5000 or 1e9".into())
}

fn seconds(text: &str) -> Parsed<Duration> {
    let seconds = positive(text.strip_suffix('s').unwrap_or(text));
    let duration = seconds.map(|n| Duration::try_from_secs_f64(n).unwrap_or(Duration::MAX));
    duration.ok_or("give a number of seconds above 0, such as 10 or 0.5".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_read_as_people_write_them() {
        assert_eq!(size("4096"), Ok(4096));
        assert_eq!(size("64m"), Ok(64 << 20));
        assert_eq!(size("64 MiB"), Ok(64 << 20));
        assert_eq!(size("1.5G"), Ok(3 << 29));
        assert_eq!(steps("1_000"), Ok(1000));
        assert_eq!(steps("1e9"), Ok(1_000_000_000));
        assert_eq!(seconds("0.5s"), Ok(Duration::from_millis(500)));
    }

    #[test]
    fn other_limits_are_refused() {
        for text in ["", "0", "-1", "G", "1,5", "nan", "inf", "12é", "5ms"] {
            assert!(
                size(text).is_err() && steps(text).is_err() && seconds(text).is_err(),
                "{text}"
            );
        }
        assert_eq!(size("17G"), Err("the most is 16G".into()));
        assert!(steps("1.5").is_err());
    }
}
