//! How well does work follow time? `cargo bench --bench work [-- PART...]`.
//!
//! It prints the time of a plain run for each unit of work. The parts are `workloads`, `pairs` and,
//! if `INFERNO_ROOT` names an Inferno tree, `commands`. The model is good where every row is within
//! a factor of two of the median.

#[allow(dead_code)]
mod common;

use cost::vm::Outcome;
use cost::{OsHost, Script, SearchPath, Sources};
use std::path::{Path, PathBuf};
use std::time::Instant;

const REPEATS: usize = 3;
/// Inferno's commands, each run on `words`: lines of random words and numbers.
const COMMANDS: [&str; 14] = [
    "wc words",
    "sort words",
    "sort -n words",
    "grep a.*b.*c words",
    "sed s/a[a-m]*/x/g words",
    "uniq words",
    "cmp words words",
    "xd words",
    "sum words",
    "fmt words",
    "freq words",
    "strings words",
    "tail -r words",
    "gzip words",
];

struct Row {
    name: String,
    work: u64,
    ns: f64,
}

impl Row {
    fn rate(&self) -> f64 {
        self.ns / self.work as f64
    }
}

/// The best of a few runs. The first compiles whatever the program loads, and is left out.
fn measure(name: String, command: &[&str], root: Option<&Path>) -> Row {
    let search = SearchPath { root: root.map(Into::into), ..SearchPath::default() };
    let program = Sources::on_disk(search).program(command[0]).expect("the program compiles");
    let argv: Vec<String> = command.iter().map(|&word| word.into()).collect();
    let run = |_| {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        std::fs::write(folder.path().join("words"), words()).expect("it can be written");
        let host = OsHost::new().stdout(std::io::sink()).directory(folder.path());
        let script = Script::builder().host(host.expect("it can be opened")).load(&program);
        let mut script = script.expect("the program loads");
        script.start_command(&argv).expect("it is a command");
        let began = Instant::now();
        let outcome = script.run(u64::MAX);
        let ns = began.elapsed().as_nanos() as f64;
        assert_eq!(outcome, Outcome::Finished, "{name}");
        (script.vm().work(), ns)
    };
    let runs = (0..=REPEATS).map(run).skip(1);
    let (work, ns) = runs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are runs");
    Row { name, work, ns }
}

fn words() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut line = || {
        let count = random.usize(1..10);
        let mut word = |_| (0..random.usize(1..9)).map(|_| random.lowercase()).collect::<String>();
        let words: Vec<_> = (0..count).map(&mut word).collect();
        format!("{} {}\n", random.u32(..100_000), words.join(" "))
    };
    (0..10_000).map(|_| line()).collect()
}

fn text(path: &Path) -> &str {
    path.to_str().expect("the checkout's path is text")
}

fn workloads() -> Vec<Row> {
    let programs = ["workloads", "workloads/fresh"].into_iter().flat_map(common::programs);
    programs.map(|path| measure(common::name(&path), &[text(&path)], None)).collect()
}

fn commands() -> Vec<Row> {
    let Some(root) = std::env::var_os("INFERNO_ROOT").map(PathBuf::from) else { return Vec::new() };
    let row = |command: &str| {
        let (name, arguments) = command.split_once(' ').expect("each has an argument");
        let path = root.join(format!("appl/cmd/{name}.b"));
        let words: Vec<_> = [text(&path)].into_iter().chain(arguments.split(' ')).collect();
        measure(command.into(), &words, Some(&root))
    };
    COMMANDS.map(row).into()
}

/// The slow and the fast way of each pair.
fn pairs() -> Vec<[Row; 2]> {
    let mut pairs = Vec::new();
    for path in common::programs("pairs") {
        let source = std::fs::read_to_string(&path).expect("it can be read");
        let cases = source.lines().filter(|line| line.contains("(n"));
        let kinds = cases.filter_map(|line| line.strip_prefix("\t\"")?.split_once("\" =>"));
        let mut kinds: Vec<_> = kinds.map(|(kind, _)| kind.to_owned()).collect();
        if kinds.is_empty() {
            kinds.push(common::name(&path));
        }
        for kind in kinds {
            let row = |way| measure(kind.clone(), &[text(&path), way, &kind, "100000"], None);
            pairs.push(["slow", "fast"].map(row));
        }
    }
    pairs
}

fn main() {
    let parts = common::words();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|word| word == part);
    let mut rows = Vec::new();
    rows.extend(wants("workloads").then(workloads).into_iter().flatten());
    rows.extend(wants("commands").then(commands).into_iter().flatten());
    rows.sort_by(|a, b| a.rate().total_cmp(&b.rate()));
    if let Some(median) = rows.get(rows.len() / 2).map(Row::rate) {
        println!("{:26}{:>14}{:>10}{:>9}{:>11}", "program", "work", "ms", "ns/unit", "/ median");
        for row @ Row { name, work, ns } in &rows {
            let (ms, rate) = (ns / 1e6, row.rate());
            println!("{name:26}{work:14}{ms:10.1}{rate:9.3}{:11.2}", rate / median);
        }
    }
    if wants("pairs") {
        println!(
            "\n{:14}{:>12}{:>12}{:>14}{:>14}",
            "slow / fast", "in time", "in work", "slow ns/unit", "fast ns/unit"
        );
        for [slow, fast] in pairs() {
            let (time, work) = (slow.ns / fast.ns, slow.work as f64 / fast.work as f64);
            println!(
                "{:14}{time:12.1}{work:12.1}{:14.3}{:14.3}",
                slow.name,
                slow.rate(),
                fast.rate()
            );
        }
    }
}
