use cost::diff::{Change, Comparison, ResultsDiff, Verdict};

use crate::{read, text};

/// A summary line for each run.
fn runs(name: &str, quantity: &str, means: impl IntoIterator<Item = u32>) -> String {
    let line = |mean| format!("{name}:summary:Sample:n:{quantity} 9 {mean} 0 {mean} 1\n");
    means.into_iter().map(line).collect()
}

fn compare(before: &str, after: &str, limit: &str) -> ResultsDiff {
    ResultsDiff::new([&read(before).unwrap(), &read(after).unwrap()], limit.parse().ok())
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
        compare(&before, &after, limit).is_regression()
    };
    assert!(fails("Time:us", 100, 106, "5%") && fails("Rate:MB/s", 100, 94, "5"));
    assert!(fails("Time:us", 100, 101, "0.5%") && fails("Time:us", 0, 1, "5%"));
    assert!(!fails("Time:us", 100, 105, "5%") && !fails("Time:us", 100, 50, "5%"));
    assert!(!fails("Rate:MB/s", 100, 200, "5%") && !fails("Time:us", 100, 200, ""));
}
