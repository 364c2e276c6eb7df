//! `cost step`, `cost explain` and the tutorial, through the built binary.

mod controls;
mod explain;
mod lessons;
mod machine;
mod script;
mod terminal;
mod tutorial;

use std::path::{Path, PathBuf};
use std::process::Output;

const COST: &str = env!("CARGO_BIN_EXE_cost");

fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stepping/programs")
}

/// What a command printed, and how it ended.
struct Said {
    out: String,
    errors: String,
    status: Option<i32>,
}

impl From<Output> for Said {
    fn from(output: Output) -> Said {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Said { out: text(output.stdout), errors: text(output.stderr), status: output.status.code() }
    }
}

fn cost_in(folder: &Path, arguments: &[&str], input: &str) -> Said {
    let mut command = assert_cmd::Command::new(COST);
    command.current_dir(folder).args(arguments).write_stdin(input).output().unwrap().into()
}

/// Runs `cost` among the test programs.
fn cost(arguments: &str, input: &str) -> Said {
    cost_in(&programs(), &arguments.split_whitespace().collect::<Vec<_>>(), input)
}

/// Steps by count, so that nothing depends on a clock. Commands are parted by `;`.
fn step(program: &str, commands: &str) -> Said {
    cost(&format!("step --mode count {program}"), &commands.replace(';', "\n"))
}

/// The `file:line` of each stop after the first.
fn stops(said: &Said) -> Vec<&str> {
    let places = said.out.lines().filter_map(|line| line.strip_prefix("at ")?.split(' ').next());
    places.skip(1).collect()
}

/// The last stop, with its operands and meter.
fn last_stop(said: &Said) -> &str {
    said.out.rsplit_once("\nat ").unwrap().1
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| match rest.split_once(part) {
        Some((_, after)) => after,
        None => panic!("`{part}` is missing or out of order in:\n{text}"),
    });
}
