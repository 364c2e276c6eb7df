use cost::profile::{CallTree, MergeError, Node, Profile, Totals};
use proptest::prelude::*;

use crate::fixture;

#[test]
fn a_run_merged_with_itself_doubles() {
    let (one, two) = (fixture::timed(), fixture::timed().merge(&fixture::timed()).unwrap());
    assert_eq!((two.runs, two.tree.len(), two.calls[3].count), (2, one.tree.len(), 140));
    for (one, two) in one.instructions.iter().zip(&two.instructions) {
        assert_eq!((2 * one.count, one.total_ns.map(|ns| 2.0 * ns)), (two.count, two.total_ns));
        assert_eq!((one.mean_ns, one.stddev_ns), (two.mean_ns, two.stddev_ns));
    }
    assert_eq!((two.spreads[0].p50_ns, two.spreads[0].histogram[1]), (50.0, (50.0, 14)));
}

#[test]
fn deviations_are_pooled() {
    let run = |mean| {
        let mut profile = fixture::empty("x");
        fixture::add_function(&mut profile, 0, 1, "f", &[(1, "ret", 1, mean)]);
        profile
    };
    let sum = &run(10.0).merge(&run(30.0)).unwrap().instructions[0];
    let figures = [sum.mean_ns, sum.min_ns, sum.max_ns, sum.stddev_ns, sum.total_ns];
    assert_eq!(figures, [20.0, 10.0, 30.0, 10.0, 40.0].map(Some));
}

/// A run in which `init` loads these libraries, in this order, and calls each once.
fn loading(libraries: &[&str]) -> Profile {
    let mut profile = fixture::empty("main");
    fixture::add_function(&mut profile, 0, 1, "init", &[(1, "mcall", 2, 1.0)]);
    profile.tree.push(Node { calls: 1, steps: 2, ..Node::default() });
    for (name, index) in libraries.iter().zip(1..) {
        let mut file = profile.files[0].clone();
        (file.path, file.text) = (format!("{name}.b"), name.to_string());
        profile.files.push(file);
        fixture::add_function(&mut profile, 1, 1, name, &[(1, "ret", 1, 1.0)]);
        (profile.functions[index].file, profile.instructions[index].file) = (index, index);
        let (parent, site) = (Some(0), Some(0));
        profile.tree.push(Node { parent, site, function: index, calls: 1, ..Node::default() });
    }
    profile
}

#[test]
fn modules_may_load_in_another_order_or_in_one_run_only() {
    let mut other = loading(&["c", "b"]);
    other.files[0].path = "demo.b".into();
    let sum = loading(&["a", "b"]).merge(&other).unwrap().merge(&loading(&["b", "a"])).unwrap();
    let tree = CallTree::new(&Totals::new(&sum), None);
    let functions = sum.functions.iter().zip(&tree.functions);
    let calls: Vec<_> =
        functions.map(|(f, total)| (&*sum.files[f.file].path, total.calls)).collect();
    assert_eq!(calls, [("src/demo.b", 3), ("a.b", 2), ("b.b", 3), ("c.b", 1)]);
}

#[test]
fn what_cannot_be_added_is_refused() {
    let refusal = |change: fn(&mut Profile)| {
        let mut other = fixture::timed();
        change(&mut other);
        fixture::timed().merge(&other).unwrap_err()
    };
    assert_eq!(refusal(|p| p.files[1].text.push('#')), MergeError::Source("lib/lib.b".into()));
    assert_eq!(refusal(|p| p.instructions[15].op = "exit".into()), MergeError::Code("fib".into()));
    assert_eq!(refusal(|p| p.timing.as_mut().unwrap().raw = true), MergeError::Raw);
    assert_eq!(refusal(|p| *p = fixture::counted()), MergeError::Modes);
}

#[test]
fn different_programs_add_up_in_the_files_that_they_share() {
    let mut other = loading(&["b"]);
    (other.files[0].path, other.files[0].text) = ("other.b".into(), "other".into());
    let sum = loading(&["a", "b"]).merge(&other).unwrap();
    let counts: Vec<_> =
        sum.instructions.iter().map(|i| (&*sum.files[i.file].path, i.count)).collect();
    assert_eq!(counts, [("src/demo.b", 2), ("a.b", 1), ("b.b", 2), ("other.b", 2)]);
    assert_eq!(sum.other_programs, ["other.b"]);
}

proptest! {
    #[test]
    fn a_merged_row_could_be_the_statistics_of_one_set_of_times(
        runs in prop::collection::vec(prop::collection::vec(prop_oneof![Just(0.3), 0.0..50.0], 1..4), 2..5)
    ) {
        let statistics = |times: &[f64]| {
            let mean = times.iter().sum::<f64>() / times.len() as f64;
            let variance = times.iter().map(|ns| (ns - mean).powi(2)).sum::<f64>() / times.len() as f64;
            let [min, max] = [f64::min, f64::max].map(|pick| times.iter().copied().reduce(pick).unwrap());
            [mean, min, max, variance.sqrt()]
        };
        let profiles = runs.iter().map(|times| {
            let mut profile = fixture::empty("x");
            let [mean, min, max, deviation] = statistics(times);
            fixture::add_function(&mut profile, 0, 1, "f", &[(1, "ret", times.len() as u64, mean)]);
            let row = &mut profile.instructions[0];
            (row.min_ns, row.max_ns, row.stddev_ns) = (Some(min), Some(max), Some(deviation));
            profile
        });
        let sum = profiles.reduce(|sum, more| sum.merge(&more).unwrap()).unwrap();
        let row = &sum.instructions[0];
        let merged = [row.mean_ns, row.min_ns, row.max_ns, row.stddev_ns].map(Option::unwrap);
        let [mean, min, max, deviation] = merged;
        prop_assert!(min <= mean && mean <= max && (deviation > 0.0 || min == max));
        prop_assert!(deviation <= ((max - mean) * (mean - min)).sqrt());
        prop_assert!(merged.iter().zip(statistics(&runs.concat())).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
