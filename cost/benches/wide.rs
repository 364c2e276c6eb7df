//! Do time and memory grow no faster than the job? `cargo bench --bench wide [-- PART...]`.
//!
//! Each command runs on one input and on another ten times its size. The parts are `programs`,
//! `runs`, `results` and `embedding`. A row shows the slowest of its commands, and `--all` gives
//! each its own row. It needs GNU `time`, for peak memory.

#[allow(dead_code)]
mod common;
#[path = "wide/embedding.rs"]
mod embedding;
#[path = "wide/inputs.rs"]
mod inputs;

use std::fs::{File, read_to_string, write};
use std::process::{Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;

const LINES: usize = 50_000;
/// Each job of `wide/jobs.b`, and its larger size.
const JOBS: [(&str, usize); 16] = [
    ("opcodes", 1_000_000_000),
    ("deep", 1_000_000),
    ("mutual", 1_000_000),
    ("branching", 2_000_000),
    ("unwinding", 2_000_000),
    ("rethrowing", 200_000),
    ("load", 200_000),
    ("missing", 20_000),
    ("cycles", 2_000_000),
    ("brief", 100_000),
    ("blocked", 100_000),
    ("alt", 100_000),
    ("sleeping", 100_000),
    ("deadlock", 100_000),
    ("killgrp", 100_000),
    ("kill", 100_000),
];
/// Exact mode reads the clock at every opcode, so it is given no more than this many.
const MOST_EXACT: usize = 100_000_000;
const VIEWS: &str = "summary listing lines opcodes functions callgraph coverage memory vm outliers";
const FORMATS: &str = "json html csv pprof callgrind folded speedscope lcov";
const STEPS: &str = "step\nnext\nhot\nwhere\nthreads\nback\ncontinue\nback\nwhere\nthreads\nquit\n";
/// A command is ended after this many seconds.
const PATIENCE: &str = "10";

/// What one command took.
#[derive(Clone, Copy)]
struct Usage {
    ms: f64,
    megabytes: f64,
}

/// A folder of inputs, at a tenth of the full size or at all of it.
struct Scale {
    folder: TempDir,
    divisor: usize,
}

impl Scale {
    fn new(divisor: usize) -> Scale {
        let scale = Scale { folder: TempDir::new().expect("there is a temporary folder"), divisor };
        inputs::write_shared(scale.folder.path(), LINES / divisor).expect("it can be written");
        scale.write("steps", STEPS);
        scale
    }

    fn write(&self, name: &str, text: &str) {
        write(self.folder.path().join(name), text).expect("it can be written");
    }

    /// Runs `cost` with these words. One such as `#500` is a size, and is scaled.
    fn measure(&self, words: &str) -> Usage {
        let scaled = words.split(' ').map(|word| match word.strip_prefix('#').map(str::parse) {
            Some(Ok::<usize, _>(size)) => (size / self.divisor).to_string(),
            _ => word.to_string(),
        });
        let folder = self.folder.path();
        let mut command = Command::new("time");
        command.args(["-q", "-f%M", "-opeak", "timeout", "-sKILL", PATIENCE]);
        command.arg(common::cost().get_program()).args(scaled).current_dir(folder);
        command.stdin(File::open(folder.join("steps")).expect("it was written"));
        let began = Instant::now();
        let output = command.stdout(Stdio::null()).output().expect("GNU time is installed");
        let ms = began.elapsed().as_secs_f64() * 1e3;
        if !output.status.success() && !words.contains("deadlock") {
            let message = String::from_utf8_lossy(&output.stderr);
            println!("FAILED, {}: cost {words}: {message:.200}", output.status);
        }
        let peak = read_to_string(folder.join("peak")).expect("time writes it");
        Usage { ms, megabytes: peak.trim().parse::<f64>().expect("it is in kilobytes") / 1024.0 }
    }
}

struct Table([Scale; 2]);

impl Table {
    fn heading(&self, title: &str) {
        println!("\n{title:<30}    ms, 1x   ms, 10x    growth    MB, 1x   MB, 10x");
    }

    /// Runs each command at both sizes, and prints the one that took longest.
    fn row(&self, input: &str, commands: impl IntoIterator<Item = (String, String)>) {
        let measure = |(name, words): (_, String)| {
            (format!("{input}: {name}"), self.0.each_ref().map(|scale| scale.measure(&words)))
        };
        let mut rows: Vec<_> = commands.into_iter().map(measure).collect();
        rows.sort_by(|(_, a), (_, b)| b[1].ms.total_cmp(&a[1].ms));
        if !std::env::args().any(|word| word == "--all") {
            rows.truncate(1);
        }
        for (label, [small, large]) in rows {
            let cells = [small.ms, large.ms, large.ms / small.ms, small.megabytes, large.megabytes];
            println!("{label:<30}{}", cells.map(|cell| format!("{cell:>10.1}")).concat());
        }
    }

    fn one(&self, input: &str, name: &str, words: &str) {
        self.row(input, [(name.to_string(), words.to_string())]);
    }

    /// Runs a program in every way, then makes every report of its profile.
    fn profile(&self, input: &str, program: &str, exact_program: &str) {
        self.one(input, "run", &format!("run {program}"));
        self.one(input, "count", &format!("--mode count {program}"));
        self.one(input, "sample", &format!("--mode sample {program}"));
        self.one(input, "exact", &format!("-o p.json {exact_program}"));
        self.one(input, "step", &format!("step {exact_program}"));
        let report = |flag: &'static str| {
            move |name: &str| (name.to_string(), format!("report p.json --top 0 {flag} {name}"))
        };
        let views = VIEWS.split(' ').map(report("--view"));
        let formats = FORMATS.split(' ').map(report("--format"));
        let others = [("merge", "report p.json p.json"), ("diff", "diff p.json p.json")];
        let others = others.map(|(name, words)| (name.to_string(), words.to_string()));
        self.row(input, views.chain(formats).chain(others));
    }

    fn programs(&self, wants: impl Fn(&str) -> bool) {
        self.heading("50,000 lines");
        for (name, shape) in inputs::SHAPES.into_iter().filter(|(name, _)| wants(name)) {
            for scale in &self.0 {
                let program = inputs::program(shape(LINES / scale.divisor));
                scale.write("p.b", &program);
                scale.write("edited.b", &program.replace("x += ", "x -= "));
            }
            self.one(name, "check", "check p.b");
            self.one(name, "asm", "asm p.b");
            self.profile(name, "p.b", "p.b");
            self.one(name, "explain", "explain p.b:6 p.json");
            self.one(name, "diff an edit", "diff --runs 2 p.b edited.b");
        }
    }

    fn runs(&self, wants: impl Fn(&str) -> bool) {
        self.heading("long runs");
        for (job, size) in JOBS.into_iter().filter(|(job, _)| wants(job)) {
            let program = |size| format!("jobs.b {job} #{size}");
            self.profile(job, &program(size), &program(size.min(MOST_EXACT)));
        }
    }

    fn results(&self) {
        self.heading("a million observations");
        for file in ["long", "many"] {
            for words in ["plot", "plot -ooo -p 1h", "plot -p 1d", "plot -g", "plot --svg p.svg"] {
                self.one(file, words, &format!("{words} {file}"));
            }
            self.one(file, "bgrep", &format!("bgrep T.*0 {file}"));
            self.one(file, "bcut", &format!("bcut 1,100- {file}"));
            self.one(file, "diff", &format!("diff {file} {file}"));
        }
    }
}

fn main() {
    let words = common::words();
    let wants = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    let table = Table([10, 1].map(Scale::new));
    table.programs(|name| wants("programs") || wants(name));
    table.runs(|job| wants("runs") || wants(job));
    if wants("results") {
        table.results();
    }
    if wants("embedding") {
        embedding::table();
    }
}
