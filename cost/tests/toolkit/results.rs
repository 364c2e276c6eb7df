use cost::diff::{Change, Comparison, Outcome, ResultsDiff, Verdict};

use crate::{fails, read, rules, text};

/// A summary line for each run.
fn runs(name: &str, quantity: &str, means: impl IntoIterator<Item = u32>) -> String {
    let line = |mean| format!("{name}:summary:Sample:n:{quantity} 9 {mean} 0 {mean} 1\n");
    means.into_iter().map(line).collect()
}

fn compare(before: &str, after: &str, limit: &str) -> ResultsDiff {
    ResultsDiff::new([&read(before).unwrap(), &read(after).unwrap()], rules(limit))
}

fn change(before: &str, after: &str) -> Change {
    compare(before, after, "").changes().next().unwrap().1
}

#[test]
fn a_table_has_a_row_for_each_test() {
    let before = [
        runs("UP", "Time:us", 100..108),
        runs("RATE", "Rate:msg/s", 5000..5008),
        runs("UNITS", "Time:ms", [2; 8]),
        runs("ONCE", "Time:us", [5]),
        runs("GONE", "Time:us", [5]),
        "OBS:1l:Observation::Time:us 0 0 0 0 1 0 0 0\n".into(),
    ];
    let after = [
        runs("UP", "Time:us", 120..128),
        runs("RATE", "Rate:msg/s", 6000..6008),
        runs("UNITS", "Time:us", [2000; 8]),
        runs("ONCE", "Time:us", [50]),
        runs("ADDED", "Time:us", [5]),
        "OBS:1l:Observation::Time:us 2 2 2 3 2 2 2 2\n".into(),
    ];
    let diff = compare(&before.concat(), &after.concat(), "5%");
    insta::assert_snapshot!(text(&diff, ["old/x", "new/x"]));
}

/// Of the 50 differences, the exact 95% interval runs from the 9th to the 42nd.
#[test]
fn the_interval_is_of_the_ordered_differences() {
    let x = "-0.20 -0.17 0.89 0.04 0.45 0.38 0.91 0.64 -0.27 0.46";
    let change = change("0.15 -0.12 -0.10 -0.26 0.21", x);
    let [low, high] = change.interval.unwrap();
    assert!((change.shift - 0.305).abs() + (low + 0.15).abs() + (high - 0.76).abs() < 1e-9);
    assert_eq!(change.verdict, Verdict::Unclear);
}

#[test]
fn positive_values_go_by_their_ratios() {
    let change = change("900 1000 1100 1200 2000", "9 10 11 12 20");
    assert!((change.relative(change.shift) + 0.99).abs() < 1e-9);
    assert!(change.interval.unwrap().iter().all(|&end| change.relative(end) > -1.0));
}

#[test]
fn the_runs_that_are_asked_for_do() {
    let verdict = |rows: u32, n: u32| {
        let file =
            |from| (0..rows).map(move |row| runs(&format!("T{row}"), "Time:us", from..from + n));
        change(&file(100).collect::<String>(), &file(200).collect::<String>()).verdict
    };
    assert_eq!([verdict(1, 1), verdict(1, 3)], [Verdict::TooFew(4); 2]);
    assert_eq!(verdict(1, 4), Verdict::Slower);
    assert_eq!(verdict(20, 4), Verdict::TooFew(7));
    assert_eq!(verdict(20, 7), Verdict::Slower);
}

#[test]
fn ties_and_tiny_changes_are_no_difference() {
    assert_eq!(change("0 0 0 0 0 0", "0 0 0 0 0 -0").verdict, Verdict::Unclear);
    assert_eq!(change("5 5 5 5 5 5", "6 6 6 6 6 6").verdict, Verdict::Slower);
    assert_eq!(change(&"1000 ".repeat(9), &"1010 ".repeat(9)).verdict, Verdict::Unclear);
}

#[test]
fn a_run_that_prints_both_forms_counts_once() {
    let run = |mean| runs("T", "Time:us", [mean]) + &format!("T:1l:Observation::Time:us {mean}\n");
    let (before, after) = (run(10) + &run(11), run(20) + &run(21));
    assert_eq!(change(&before, &after).verdict, Verdict::TooFew(4));
}

#[test]
fn only_a_clear_loss_past_the_limit_is_a_regression() {
    let fails = |quantity, before, after, limit| {
        let [before, after] = [before, after].map(|mean| runs("T", quantity, [mean; 6]));
        fails(&compare(&before, &after, limit))
    };
    assert!(fails("Time:us", 100, 106, "5%") && fails("Rate:MB/s", 100, 94, "5"));
    assert!(fails("Time:us", 100, 101, "0.5%") && fails("Time:us", 0, 1, "5%"));
    assert!(!fails("Time:us", 100, 105, "5%") && !fails("Time:us", 100, 50, "5%"));
    assert!(!fails("Rate:MB/s", 100, 200, "5%") && !fails("Time:us", 100, 200, ""));
}

/// Readings of a clock whose step is 1: `twos` of a thousand are 2, and the rest 1.
fn coarse(twos: usize) -> String {
    "1 ".repeat(1000 - twos) + &"2 ".repeat(twos)
}

#[test]
fn tied_readings_do_not_hide_a_rise() {
    let change = change(&coarse(50), &coarse(450));
    let [low, high] = change.interval.unwrap().map(|end| change.relative(end));
    assert!((change.relative(change.shift) - 0.381).abs() < 0.001);
    assert!(0.34 < low && low < 0.36 && 0.40 < high && high < 0.42, "{change:?}");
    assert_eq!(change.verdict, Verdict::Slower);
}

#[test]
fn one_run_a_side_gives_a_verdict_only_beyond_what_runs_differ_by() {
    let [before, near, far] =
        [50, 250, 450].map(|twos| format!("T:1l:Observation::Time:us {}", coarse(twos)));
    let text = text(&compare(&before, &near, "5%"), ["a", "b"]);
    assert!(text.contains("+19.0%  too few runs"), "{text}");
    let outcome = |before, after| compare(before, after, "5%").outcome().unwrap();
    assert_eq!(outcome(&before, &near), Outcome::Undecided);
    assert_eq!(outcome(&near, &before), Outcome::Passed);
    assert_eq!(outcome(&before, &far), Outcome::Failed);
}

#[test]
fn files_with_nothing_in_common_never_pass() {
    let [before, after] = ["A", "B"].map(|name| runs(name, "Time:us", [5; 9]));
    assert_eq!(compare(&before, &after, "5%").outcome(), Some(Outcome::Undecided));
}
