//! `cost` beside other interpreters: `cargo bench --bench speed [-- PART-OR-WORKLOAD...]`.
//!
//! The parts are `workloads`, `exact`, `start`, `check` and `commands`. It needs `lua5.4`, and times
//! `luajit` if there is one. `INFERNO_ROOT` names an Inferno tree, for `check`. With `INFERNO_EMU`
//! too, `commands` runs that tree's programs beside Inferno's JIT. With `INFERNO_LIMBO`, Inferno's
//! compiler and interpreter join the other tables.

#[path = "speed/commands.rs"]
mod commands;
mod common;

use common::{cost, name, output, profile, programs, words};
use cost::stats::median;
use std::env::var_os;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const PARTS: [&str; 5] = ["workloads", "exact", "start", "check", "commands"];
const ROUNDS: usize = 5;
const START_ROUNDS: usize = 200;
/// The workloads' scale in exact mode, which is some fifty times slower.
const EXACT_SCALE: &str = "1";
/// A source file counts as large from this many lines.
const LARGE_FILE: usize = 2000;
/// The emulator's options for its two ways to run.
const INTERPRETER: &str = "-c0";
const JIT: &str = "-c1";

/// Makes a command afresh for each round, or is `None` if there is none to time.
type Contender<'a> = Option<&'a dyn Fn() -> Command>;

fn main() {
    let (parts, names): (Vec<_>, Vec<_>) =
        words().into_iter().partition(|word| PARTS.contains(&word.as_str()));
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    for folder in ["workloads", "workloads/fresh"] {
        let mut chosen = programs(folder);
        chosen.retain(|program| names.is_empty() || names.contains(&name(program)));
        if wants("workloads") && !chosen.is_empty() {
            workloads(folder, &chosen);
        }
        if wants("exact") && !chosen.is_empty() {
            exact(folder, &chosen);
        }
    }
    if wants("start") && names.is_empty() {
        start();
    }
    if let Some(root) = var_os("INFERNO_ROOT").filter(|_| wants("check") && names.is_empty()) {
        check(Path::new(&root));
    }
    if let (Some(root), Some(emulator)) = (var_os("INFERNO_ROOT"), var_os("INFERNO_EMU"))
        && wants("commands")
    {
        commands::run(Path::new(&root), Path::new(&emulator), &names);
    }
}

fn with(mut command: Command, words: &[&str], file: &Path) -> Command {
    command.args(words).arg(file).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// The milliseconds of each command in each round, the commands taking turns. `None` for one that
/// is absent or cannot be started.
fn interleave(commands: &[Contender], rounds: usize) -> Vec<Option<Vec<f64>>> {
    let mut times = vec![Some(Vec::new()); commands.len()];
    for _ in 0..rounds {
        for (command, times) in commands.iter().zip(&mut times) {
            let (command, began) = (command.map(|make| make()), Instant::now());
            match (command.and_then(|mut c| c.stderr(Stdio::null()).status().ok()), times.as_mut())
            {
                (Some(_), Some(times)) => times.push(began.elapsed().as_secs_f64() * 1e3),
                _ => *times = None,
            }
        }
    }
    times
}

/// Noise only ever adds time, so the best of a few rounds is the steadiest figure.
fn best(commands: &[Contender]) -> Vec<Option<f64>> {
    let least = |times: Vec<f64>| times.into_iter().fold(f64::MAX, f64::min);
    interleave(commands, ROUNDS).into_iter().map(|times| times.map(least)).collect()
}

fn geometric_mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let logs: Vec<f64> = values.map(|value| value.map(f64::ln)).collect::<Option<_>>()?;
    Some((logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

fn row(label: &str, cells: impl IntoIterator<Item = Option<f64>>) {
    let cell = |value: Option<f64>| value.map_or(format!("{:>11}", "-"), |x| format!("{x:>11.2}"));
    println!("{label:<16}{}", cells.into_iter().map(cell).collect::<String>());
}

fn heading(label: &str, titles: &[&str]) {
    println!(
        "\n{label:<16}{}",
        titles.iter().map(|title| format!("{title:>11}")).collect::<String>()
    );
}

/// Prints a row for each program, then the geometric mean of each column.
fn table(programs: &[PathBuf], measure: impl Fn(&Path) -> Vec<Option<f64>>) {
    let measured = programs.iter().map(|program| (name(program), measure(program)));
    let rows: Vec<_> = measured.inspect(|(name, cells)| row(name, cells.clone())).collect();
    let mean = |column: usize| geometric_mean(rows.iter().map(|row| row.1[column]));
    row("geometric mean", (0..rows[0].1.len()).map(mean));
}

/// Inferno's compiler, writing into its own tree.
fn limbo(source: &Path) -> Option<Command> {
    let root = PathBuf::from(var_os("INFERNO_ROOT")?);
    let object = root.join("cost-benchmark.dis");
    let mut limbo = Command::new(var_os("INFERNO_LIMBO")?);
    limbo.arg("-I").arg(root.join("module")).arg("-o").arg(&object).arg(source);
    Some(limbo)
}

/// Inferno's emulator, running a shell script. It kills its process group as it ends, so it is given
/// a session of its own; and its JIT needs memory that is both writable and executable.
fn emulator(program: &Path, root: &Path, mode: &str, script: &str) -> Command {
    let mut root_option = std::ffi::OsString::from("-r");
    root_option.push(root);
    let mut command = Command::new("setsid");
    command.args(["-w", "setarch", "-X"]).arg(program).arg(root_option);
    command.args([mode, "-pheap=512m", "-pmain=512m", "/dis/sh.dis", "-c"]);
    command.arg(format!("{script}; echo halt >/dev/sysctl"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Compiles a workload with Inferno's compiler, and gives a way to run it in Inferno's interpreter.
fn interpreted(program: &Path) -> Option<impl Fn() -> Command> {
    let (emu, root) = (var_os("INFERNO_EMU")?, var_os("INFERNO_ROOT")?);
    output(&mut limbo(program)?);
    Some(move || emulator(emu.as_ref(), root.as_ref(), INTERPRETER, "/cost-benchmark.dis"))
}

fn workloads(folder: &str, programs: &[PathBuf]) {
    let titles = ["run, ms", "run/lua", "luajit/lua", "emu/lua", "sample/run", "count/run"];
    heading(folder, &titles);
    table(programs, |program| {
        let (twin, expected) = (program.with_extension("lua"), program.with_extension("out"));
        let expected = std::fs::read_to_string(expected).expect("a workload has its output");
        assert_eq!(output(cost().arg("run").arg(program)), expected);
        assert_eq!(output(Command::new("lua5.4").arg(&twin)), expected);
        let inferno = interpreted(program);
        let times = best(&[
            Some(&|| with(cost(), &["run"], program)),
            Some(&|| with(Command::new("lua5.4"), &[], &twin)),
            Some(&|| with(Command::new("luajit"), &["-joff"], &twin)),
            inferno.as_ref().map(|make| make as _),
            Some(&|| with(cost(), &["--mode", "sample"], program)),
            Some(&|| with(cost(), &["--mode", "count"], program)),
        ]);
        let ratio = |(over, under): (usize, usize)| Some(times[over]? / times[under]?);
        let ratios = [(0, 1), (2, 1), (3, 1), (4, 0), (5, 0)].map(ratio);
        [times[0]].into_iter().chain(ratios).collect()
    });
}

/// What `cost clock` says that a read of the first clock in its table costs.
fn clock_read_ns() -> Option<f64> {
    let report = output(cost().arg("clock"));
    report.lines().nth(1)?.split_whitespace().find_map(|word| word.parse().ok())
}

fn exact(folder: &str, programs: &[PathBuf]) {
    heading(folder, &["M opcodes", "ns, run", "ns, added", "ns, a read", "added/read"]);
    table(programs, |program| {
        let counted = profile("count", program, &[EXACT_SCALE]);
        let steps = counted.instructions.iter().map(|i| i.count).sum::<u64>() as f64 / 1e6;
        let scaled = |words: &[&str]| {
            let mut command = with(cost(), words, program);
            command.arg(EXACT_SCALE);
            command
        };
        let times = best(&[Some(&|| scaled(&["run"])), Some(&|| scaled(&["--mode", "exact"]))]);
        let read = clock_read_ns();
        let added = times[1].zip(times[0]).map(|(exact, plain)| (exact - plain) / steps);
        let ratio = added.zip(read).map(|(added, read)| added / read);
        vec![Some(steps), times[0].map(|ms| ms / steps), added, read, ratio]
    });
}

fn start() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let (hello, twin) = (folder.path().join("hello.b"), folder.path().join("hello.lua"));
    std::fs::write(&hello, include_str!("hello.b")).expect("it can be written");
    std::fs::write(&twin, "print('hello, world')\n").expect("it can be written");
    let commands: [Contender; 3] = [
        Some(&|| with(cost(), &["run"], &hello)),
        Some(&|| with(Command::new("lua5.4"), &[], &twin)),
        Some(&|| with(cost(), &["-f", "bench.b", "-s"], "bench".as_ref())),
    ];
    heading("whole process", &["hello", "in Lua", "the paper"]);
    row("median, ms", interleave(&commands, START_ROUNDS).into_iter().map(|t| t.map(median)));
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        match path.extension() {
            _ if path.is_dir() => sources(&path, found),
            Some(ending) if ending == "b" => found.push(path),
            _ => {}
        }
    }
}

/// One process for each large file, as a user would run it. Included lines are not counted.
fn check(root: &Path) {
    let mut files = Vec::new();
    sources(&root.join("appl"), &mut files);
    let (mut count, mut lines, mut ms) = (0, 0, [Some(0.0); 2]);
    for file in files {
        let length = std::fs::read(&file).map_or(0, |text| text.split(|&b| b == b'\n').count());
        let ours = || {
            let mut command = cost();
            command.arg("check").arg("--root").arg(root).arg(&file).stderr(Stdio::null());
            command
        };
        if length < LARGE_FILE || !ours().status().is_ok_and(|status| status.success()) {
            continue;
        }
        let theirs = || limbo(&file).expect("it was made before");
        let times = best(&[Some(&ours), limbo(&file).map(|_| &theirs as _)]);
        (count, lines) = (count + 1, lines + length);
        ms = [0, 1].map(|who| Some(ms[who]? + times[who]?));
    }
    heading(&format!("{count} large files"), &["cost check", "limbo"]);
    row("1000 lines/s", ms.map(|ms| Some(lines as f64 / ms?)));
}
