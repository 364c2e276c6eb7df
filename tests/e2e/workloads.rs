//! The benchmark programs give the right answers, and the same counts in every mode.

use std::path::Path;

use cost_tests::assert_same_counts;
use libtest_mimic::Trial;

use crate::cases::assert_is_sound;
use crate::scratch::{Scratch, programs_in, read};

/// Enough to reach every workload's inner loop, and few enough to time them all.
const TIMED_STEPS: u64 = 1_000_000;

pub fn trials() -> Vec<Trial> {
    let trials = ["workloads", "workloads/fresh"].into_iter().flat_map(|folder| {
        programs_in(folder).into_iter().map(move |path| {
            let name = format!("{folder}/{}", path.file_stem().unwrap().display());
            crate::trial(name, move || check(&path))
        })
    });
    trials.collect()
}

fn check(path: &Path) {
    let (scratch, name) = (Scratch::new(), path.file_name().unwrap().display());
    scratch.copy(path);
    scratch.cost(&format!("run {name}")).succeeds().prints(&read(&path.with_extension("out")));

    let small = scratch.cost(&format!("run {name} 1")).succeeds().stdout;
    let [counted, sampled] = ["count", "sample"].map(|mode| {
        scratch.cost(&format!("--mode {mode} -o p.json {name} 1")).succeeds().prints(&small);
        scratch.profile("p.json")
    });
    assert_same_counts(&counted, &sampled);
    assert_is_sound(&sampled);

    let [counted, exact] = ["count", "exact"].map(|mode| {
        scratch.cost(&format!("--mode {mode} --max-steps {TIMED_STEPS} -o p.json {name}")).exits(1);
        scratch.profile("p.json")
    });
    assert_same_counts(&counted, &exact);
    assert_is_sound(&exact);
    assert_eq!(exact.instructions.iter().map(|row| row.count).sum::<u64>(), TIMED_STEPS);
}
