//! How well a profile predicts the plain run: `cargo bench --bench accuracy [-- busy] [PROGRAM...]`.
//!
//! Each program prints the microseconds that each of its strands took. A strand is the function of
//! that name with any called `name_*`, or the line that ends in `# name`. `busy` keeps another core
//! busy meanwhile; for one core, run it under `taskset -c 0`.

mod common;

use common::{cost, name, output, profile, programs, words};
use cost::profile::{Instruction, Profile};
use cost::stats::median;
use std::path::{Path, PathBuf};
use std::time::Instant;

const ROUNDS: usize = 5;
const MODES: [&str; 3] = ["auto", "sample", "exact"];

fn main() {
    let (busy, chosen): (Vec<_>, Vec<_>) = words().into_iter().partition(|word| word == "busy");
    if !busy.is_empty() {
        std::thread::spawn(|| {
            loop {
                std::hint::black_box(());
            }
        });
    }
    let chosen: Vec<PathBuf> = chosen.iter().map(PathBuf::from).collect();
    for program in if chosen.is_empty() { programs("accuracy/fresh") } else { chosen } {
        compare(&program);
    }
}

/// Each strand's nanoseconds, and the seconds of the whole process.
struct Run {
    strands: Vec<f64>,
    seconds: f64,
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (job(), start.elapsed().as_secs_f64())
}

fn plain(program: &Path) -> (Vec<String>, Run) {
    let strand = |line: &str| {
        let (name, microseconds) = line.split_once(' ')?;
        Some((name.to_owned(), microseconds.parse::<f64>().ok()? * 1e3))
    };
    let (printed, seconds) = timed(|| output(cost().arg("run").arg(program)));
    let (names, strands) = printed.lines().filter_map(strand).unzip();
    (names, Run { strands, seconds })
}

fn predicted_ns(profile: &Profile, strand: &str) -> f64 {
    let belongs = |instruction: &&Instruction| {
        let rest = instruction.function.strip_prefix(strand);
        let line = profile.files[instruction.file].text.lines().nth(instruction.line as usize - 1);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
            || line.is_some_and(|line| line.ends_with(&format!("# {strand}")))
    };
    profile.instructions.iter().filter(belongs).filter_map(|instruction| instruction.total_ns).sum()
}

/// Half the sum of the gaps between each strand's share and its true share.
fn misplaced(strands: &[f64], truth: &[f64]) -> f64 {
    let (whole, true_whole) = (strands.iter().sum::<f64>(), truth.iter().sum::<f64>());
    strands.iter().zip(truth).map(|(p, t)| (p / whole - t / true_whole).abs()).sum::<f64>() / 2.0
}

/// Sets each profile beside the plain run just before it, and those plain runs beside each other.
fn compare(program: &Path) {
    let (names, mut previous) = plain(program);
    let mut rows: [Vec<[f64; 3]>; MODES.len() + 1] = Default::default();
    let against = |run: &Run, truth: &Run| {
        let sum = run.strands.iter().sum::<f64>() / truth.strands.iter().sum::<f64>();
        [100.0 * misplaced(&run.strands, &truth.strands), 100.0 * sum, run.seconds / truth.seconds]
    };
    for (place, mode) in (0..ROUNDS).flat_map(|_| MODES.into_iter().enumerate()) {
        let truth = plain(program).1;
        let (profile, seconds) = timed(|| profile(mode, program, &[]));
        let strands = names.iter().map(|strand| predicted_ns(&profile, strand)).collect();
        rows[0].push(against(&previous, &truth));
        rows[place + 1].push(against(&Run { strands, seconds }, &truth));
        previous = truth;
    }
    println!("{}, {:.2} s: the median, and the range", name(program), previous.seconds);
    for (label, row) in ["plain"].into_iter().chain(MODES).zip(rows) {
        let [misplaced, sum, slowdown] = [0, 1, 2].map(|column| {
            let values = || row.iter().map(|figures| figures[column]);
            let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max));
            format!("{:6.2} ({least:.2} to {most:.2})", median(values()))
        });
        println!("  {label:<6} misplaced % {misplaced}  sum % {sum}  slowdown {slowdown}");
    }
}
