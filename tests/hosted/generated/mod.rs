//! Generated programs agree with a simple evaluator, in every mode, and leave no live heap.
//!
//! The seeds are fixed. `COST_SEEDS=100000` tries that many.

mod evaluate;
mod invent;
mod tree;

use cost::{List, Mode, Script, Settings, Sources};
use cost_tests::{assert_leaves_no_heap, assert_same_counts};

const SEEDS: u64 = 150;

/// Equal text means equal bits, except that all NaNs are alike.
fn spelt(wholes: &[i64], reals: &[f64]) -> Vec<String> {
    wholes.iter().map(i64::to_string).chain(reals.iter().map(|x| format!("{x:?}"))).collect()
}

fn check(seed: u64) {
    let statements = invent::Inventor::program(seed);
    let mut evaluator = evaluate::Evaluator::default();
    assert!(evaluator.run(&statements).is_ok());
    let expected = spelt(&evaluator.wholes, &evaluator.reals);

    let source = tree::module(&statements);
    let program = Sources::default().compile("generated.b", &*source);
    let program = program.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    let mut profiles = Vec::new();
    for mode in [None, Some(Mode::Count), Some(Mode::Sample), Some(Mode::Exact)] {
        let mut script = Script::builder().load(&program).unwrap();
        if let Some(mode) = mode {
            script.start_profiling(Settings { mode, ..Settings::default() }).unwrap();
        }
        let (List(mut wholes), List(mut reals)) = script.call("run", 1).unwrap();
        wholes.reverse();
        reals.reverse();
        assert_eq!(spelt(&wholes, &reals), expected, "seed {seed}, mode {mode:?}:\n{source}");
        profiles.extend(script.profile());
        assert_leaves_no_heap(script);
    }
    profiles[1..].iter().for_each(|profile| assert_same_counts(&profiles[0], profile));
}

#[test]
fn generated_programs_agree_with_the_evaluator() {
    let seeds = std::env::var("COST_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(check);
}
