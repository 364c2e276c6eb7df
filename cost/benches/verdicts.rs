//! How often `cost diff` is right: `cargo bench --bench verdicts [-- PROGRAM...]`.
//!
//! Raising a program's constant `EXTRA` slows the line that is marked `# SLOWED`.

#[expect(dead_code, reason = "this benchmark needs only some of it")]
mod common;

use common::{cost, name, output, programs, words};
use cost::stats::median;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

const TRIES: usize = 20;
const SLOWDOWN: f64 = 0.10;
const TUNING_RUNS: [&str; 3] = ["10", "30", "100"];
const UNCHANGED: &str = "EXTRA: con 0;";

fn main() {
    let chosen: Vec<PathBuf> = words().iter().map(PathBuf::from).collect();
    let folder = tempfile::tempdir().expect("a scratch folder");
    println!("program       false alarms  slowdown  caught  blamed  seconds a try");
    for program in if chosen.is_empty() { programs("verdicts") } else { chosen } {
        judge(&program, &folder.path().join("slowed.b"));
    }
}

fn diff(before: &Path, after: &Path, options: &[&str]) -> String {
    output(cost().arg("diff").args([before, after]).args(options))
}

/// The change in the run's time, as a fraction, from the answer at the foot of a comparison.
fn estimate(text: &str) -> f64 {
    let (_, answer) = text.rsplit_once(": time").expect("an answer");
    let (percent, _) = answer.split_once('%').expect("a percentage");
    percent.trim().parse::<f64>().expect("a number") / 100.0
}

/// Writes the version that is slower by about [`SLOWDOWN`].
fn make_slowed(program: &Path, source: &str, slowed: &Path) {
    let write = |extra: f64| {
        let text = source.replace(UNCHANGED, &format!("EXTRA: con {extra:.0};"));
        fs::write(slowed, text).expect("the scratch folder takes a file");
    };
    let refine = |extra: f64, runs| {
        write(extra);
        let slowdown = estimate(&diff(program, slowed, &["--runs", runs]));
        extra * SLOWDOWN / slowdown.max(SLOWDOWN / 10.0)
    };
    write(TUNING_RUNS.into_iter().fold(1000.0, refine));
}

fn judge(program: &Path, slowed: &Path) {
    let source = fs::read_to_string(program).expect("the program can be read");
    let line = source.lines().position(|line| line.ends_with("# SLOWED")).expect("a marked line");
    make_slowed(program, &source, slowed);

    let started = Instant::now();
    let tries =
        |after: &Path| -> Vec<String> { (0..TRIES).map(|_| diff(program, after, &[])).collect() };
    let (same, different) = (tries(program), tries(slowed));
    let seconds = started.elapsed().as_secs_f64() / (2 * TRIES) as f64;

    let alarms = same.iter().filter(|text| text.contains("slower") || text.contains("faster"));
    let caught = || different.iter().filter(|text| text.contains("slowed.b is slower"));
    let blame = format!("Most of all at slowed.b:{} ", line + 1);
    println!(
        "{:<12} {:>10}/{TRIES} {:>8.1}% {:>4}/{TRIES} {:>4}/{TRIES} {seconds:>14.1}",
        name(program),
        alarms.count(),
        median(different.iter().map(|text| estimate(text))) * 100.0,
        caught().count(),
        caught().filter(|text| text.contains(&blame)).count(),
    );
}
