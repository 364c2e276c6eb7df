//! `cost` beside other interpreters: `cargo bench --bench speed [-- PART-OR-WORKLOAD...]`.
//!
//! The parts are `workloads`, `exact`, `start` and `check`. It needs `lua5.4`, and times `luajit`
//! if there is one. `INFERNO_ROOT` names an Inferno tree for `check`; with `INFERNO_EMU` and
//! `INFERNO_LIMBO`, its interpreter and compiler are timed too.

mod common;

use common::{cost, name, output, profile, programs, words};
use cost::stats::median;
use std::env::var_os;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const PARTS: [&str; 4] = ["workloads", "exact", "start", "check"];
const ROUNDS: usize = 5;
const START_ROUNDS: usize = 200;
/// The workloads' scale in exact mode, which is some fifty times slower.
const EXACT_SCALE: &str = "1";
/// A source file counts as large from this many lines.
const LARGE_FILE: usize = 2000;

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
}

fn with(mut command: Command, words: &[&str], file: &Path) -> Command {
    command.args(words).arg(file);
    command
}

/// The milliseconds of each command in each round, the commands taking turns. `None` for one that
/// is absent or cannot be started.
fn interleave(commands: &mut [Option<Command>], rounds: usize) -> Vec<Option<Vec<f64>>> {
    let mut times = vec![Some(Vec::new()); commands.len()];
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let began = Instant::now();
            let quiet = |c: &mut Command| {
                c.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()
            };
            match (command.as_mut().and_then(quiet), times.as_mut()) {
                (Some(_), Some(times)) => times.push(began.elapsed().as_secs_f64() * 1e3),
                _ => *times = None,
            }
        }
    }
    times
}

/// Noise only ever adds time, so the best of a few rounds is the steadiest figure.
fn best(commands: &mut [Option<Command>]) -> Vec<Option<f64>> {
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

/// Inferno's interpreter, which kills its process group as it ends, and so is given its own session.
fn emulator(program: &Path) -> Option<Command> {
    let (emulator, mut limbo) = (var_os("INFERNO_EMU")?, limbo(program)?);
    output(&mut limbo);
    let mut root = std::ffi::OsString::from("-r");
    root.push(var_os("INFERNO_ROOT")?);
    let mut command = Command::new("setsid");
    command.arg("-w").arg(emulator).arg("-c0").arg(root);
    command.args(["/dis/sh.dis", "-c", "/cost-benchmark.dis; echo halt >/dev/sysctl"]);
    Some(command)
}

fn workloads(folder: &str, programs: &[PathBuf]) {
    let titles = ["run, ms", "run/lua", "luajit/lua", "emu/lua", "sample/run", "count/run"];
    heading(folder, &titles);
    table(programs, |program| {
        let (twin, expected) = (program.with_extension("lua"), program.with_extension("out"));
        let expected = std::fs::read_to_string(expected).expect("a workload has its output");
        assert_eq!(output(&mut with(cost(), &["run"], program)), expected);
        assert_eq!(output(&mut with(Command::new("lua5.4"), &[], &twin)), expected);
        let times = best(&mut [
            Some(with(cost(), &["run"], program)),
            Some(with(Command::new("lua5.4"), &[], &twin)),
            Some(with(Command::new("luajit"), &["-joff"], &twin)),
            emulator(program),
            Some(with(cost(), &["--mode", "sample"], program)),
            Some(with(cost(), &["--mode", "count"], program)),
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
        let mut commands = [&["run"][..], &["--mode", "exact"]].map(|words| {
            let mut command = with(cost(), words, program);
            command.arg(EXACT_SCALE);
            Some(command)
        });
        let (times, read) = (best(&mut commands), clock_read_ns());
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
    let mut commands = [
        Some(with(cost(), &["run"], &hello)),
        Some(with(Command::new("lua5.4"), &[], &twin)),
        Some(with(cost(), &["-f", "bench.b", "-s"], "bench".as_ref())),
    ];
    heading("whole process", &["hello", "in Lua", "the paper"]);
    row("median, ms", interleave(&mut commands, START_ROUNDS).into_iter().map(|t| t.map(median)));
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
        let mut ours = cost();
        ours.arg("check").arg("--root").arg(root).arg(&file).stderr(Stdio::null());
        if length < LARGE_FILE || !ours.status().is_ok_and(|status| status.success()) {
            continue;
        }
        let times = best(&mut [Some(ours), limbo(&file)]);
        (count, lines) = (count + 1, lines + length);
        ms = [0, 1].map(|who| Some(ms[who]? + times[who]?));
    }
    heading(&format!("{count} large files"), &["cost check", "limbo"]);
    row("1000 lines/s", ms.map(|ms| Some(lines as f64 / ms?)));
}
