//! How well a profile predicts the plain run: `cargo bench --bench accuracy [-- busy] [PROGRAM...]`.
//!
//! Each program prints the microseconds that each of its phases took. A phase is the function of
//! that name, with any called `name_*`. `busy` keeps another core busy meanwhile.

mod common;

use common::{cost, name, output, profile, programs, words};
use cost::profile::Profile;
use cost::stats::median;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 5;
const MODES: [&str; 2] = ["exact", "sample"];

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
    for program in if chosen.is_empty() { programs("accuracy") } else { chosen } {
        compare(&program);
    }
}

/// Each phase's name and milliseconds.
fn plain_phases(program: &Path) -> Vec<(String, f64)> {
    let phase = |line: &str| {
        let (name, microseconds) = line.split_once(' ')?;
        Some((name.to_owned(), microseconds.parse::<f64>().ok()? / 1e3))
    };
    output(cost().arg("run").arg(program)).lines().filter_map(phase).collect()
}

fn predicted_ms(profile: &Profile, phase: &str) -> f64 {
    let belongs = |function: &str| {
        function.strip_prefix(phase).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let own = profile.instructions.iter().filter(|instruction| belongs(&instruction.function));
    own.filter_map(|instruction| instruction.total_ns).sum::<f64>() / 1e6
}

/// Half the sum of the gaps between each phase's predicted and true share.
fn misplaced(predicted: &[f64], truth: &[f64]) -> f64 {
    let (whole, true_whole) = (predicted.iter().sum::<f64>(), truth.iter().sum::<f64>());
    predicted.iter().zip(truth).map(|(p, t)| (p / whole - t / true_whole).abs()).sum::<f64>() / 2.0
}

fn compare(program: &Path) {
    let round = |_| (plain_phases(program), MODES.map(|mode| profile(mode, program, &[])));
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let phases: Vec<&str> = rounds[0].0.iter().map(|phase| phase.0.as_str()).collect();
    let true_ms = |phase: usize| median(rounds.iter().map(|round| round.0[phase].1));
    let truth: Vec<f64> = (0..phases.len()).map(true_ms).collect();
    let predictions = [0, 1].map(|mode| -> Vec<Vec<f64>> {
        let predict = |profile| phases.iter().map(|phase| predicted_ms(profile, phase)).collect();
        rounds.iter().map(|round| predict(&round.1[mode])).collect()
    });
    println!("{:<22} {:>9} {:>9} {:>9}", name(program), "run, ms", MODES[0], MODES[1]);
    for (index, phase) in phases.iter().enumerate() {
        let [exact, sample] =
            predictions.each_ref().map(|runs| median(runs.iter().map(|run| run[index])));
        println!("  {phase:<20} {:>9.2} {exact:>9.2} {sample:>9.2}", truth[index]);
    }
    for (mode, runs) in MODES.iter().zip(&predictions) {
        let spread = |of: &dyn Fn(&[f64]) -> f64| {
            let values = || runs.iter().map(|run| of(run) * 100.0);
            let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max));
            format!("{:.1}% ({least:.1} to {most:.1})", median(values()))
        };
        let sum = spread(&|run| run.iter().sum::<f64>() / truth.iter().sum::<f64>());
        println!("  {mode}: sum {sum}, misplaced {}", spread(&|run| misplaced(run, &truth)));
    }
}
