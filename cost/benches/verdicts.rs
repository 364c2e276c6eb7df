//! How often `cost diff` is right: `cargo bench --bench verdicts [-- PROGRAM...]`.
//!
//! Each program prints its own microseconds. Raising its constant `EXTRA` slows the line that is
//! marked `# SLOWED`.

#[expect(dead_code, reason = "this benchmark needs only some of it")]
mod common;

use common::{cost, name, output, programs, words};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

const TRIES: usize = 20;
const SLOWDOWN: f64 = 0.10;
const CALIBRATION_ROUNDS: usize = 100;
const UNCHANGED: &str = "EXTRA: con 0;";

fn main() {
    let chosen: Vec<PathBuf> = words().iter().map(PathBuf::from).collect();
    let folder = tempfile::tempdir().expect("a scratch folder");
    println!("program       run, ms  false alarms  slowdown  caught  blamed  seconds a try");
    for program in if chosen.is_empty() { programs("verdicts") } else { chosen } {
        judge(&program, &folder.path().join("slowed.b"));
    }
}

fn milliseconds(program: &Path) -> f64 {
    output(cost().arg("run").arg(program)).trim().parse::<f64>().expect("microseconds") / 1e3
}

/// Each program's least time in interleaved runs. Load can only add to a time.
fn best<const N: usize>(programs: [&Path; N]) -> [f64; N] {
    let rounds: Vec<_> = (0..CALIBRATION_ROUNDS).map(|_| programs.map(milliseconds)).collect();
    std::array::from_fn(|at| rounds.iter().map(|round| round[at]).fold(f64::MAX, f64::min))
}

/// Writes the version that is slower by about [`SLOWDOWN`], and gives by how much it really is.
fn make_slowed(program: &Path, source: &str, slowed: &Path) -> f64 {
    let with_extra = |extra: f64| {
        let text = source.replace(UNCHANGED, &format!("EXTRA: con {extra:.0};"));
        fs::write(slowed, text).expect("the scratch folder takes a file");
        let [before, after] = best([program, slowed]);
        after / before - 1.0
    };
    let refine = |extra: f64, _| extra * SLOWDOWN / with_extra(extra).max(SLOWDOWN / 10.0);
    with_extra((0..3).fold(1000.0, refine))
}

fn judge(program: &Path, slowed: &Path) {
    let source = fs::read_to_string(program).expect("the program can be read");
    let line = source.lines().position(|line| line.ends_with("# SLOWED")).expect("a marked line");
    let slowdown = make_slowed(program, &source, slowed);

    let started = Instant::now();
    let tries = |after: &Path| -> Vec<String> {
        (0..TRIES).map(|_| output(cost().arg("diff").args([program, after]))).collect()
    };
    let (same, different) = (tries(program), tries(slowed));
    let seconds = started.elapsed().as_secs_f64() / (2 * TRIES) as f64;

    let alarms = same.iter().filter(|text| text.contains("slower") || text.contains("faster"));
    let caught = || different.iter().filter(|text| text.contains("slowed.b is slower"));
    let blame = format!("Most of all at slowed.b:{} ", line + 1);
    println!(
        "{:<12} {:>8.1} {:>10}/{TRIES} {:>8.1}% {:>4}/{TRIES} {:>4}/{TRIES} {seconds:>14.1}",
        name(program),
        best([program])[0],
        alarms.count(),
        slowdown * 100.0,
        caught().count(),
        caught().filter(|text| text.contains(&blame)).count(),
    );
}
