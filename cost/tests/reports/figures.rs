//! A report never lets an estimate pass for a count, or a part for the whole.

use std::collections::BTreeMap;

use cost::profile::{Activity, ActivityKind, Mode, Profile};
use cost::report::{Format, ReportOptions, View};
use cost::{Script, Settings};

use crate::{fixture, format, text, view};

fn branches() -> Profile {
    let source = include_str!("branches.b");
    let mut script = Script::builder().compile("branches.b", source).unwrap();
    script.start_profiling(Settings { mode: Mode::Exact, ..Settings::default() }).unwrap();
    script.start_command(&["branches".into()]).unwrap();
    script.run(u64::MAX);
    script.profile().unwrap()
}

#[test]
fn each_arm_of_a_case_is_a_branch() {
    let mut profile = fixture::empty("case n {");
    fixture::add_function(&mut profile, 0, 1, "kind", &[(1, "case", 1, 1.0)]);
    profile.instructions[0].arms = vec![1, 0, 0];
    let lcov = text(&profile, &format(Format::Lcov));
    assert!(lcov.contains("BRDA:1,0,0,1\nBRDA:1,0,1,0\nBRDA:1,0,2,0\nBRF:3\nBRH:1\n"), "{lcov}");
}

#[test]
fn no_instruction_makes_more_calls_than_it_has_executions() {
    let callgrind = text(&branches(), &format(Format::Callgrind));
    let mut all_calls = 0;
    for function in callgrind.split("\n\n").skip(1) {
        let mut left = BTreeMap::<&str, i64>::new();
        let mut calls = None;
        for words in function.lines().map(|line| line.split(' ').collect::<Vec<_>>()) {
            if let Some(count) = words[0].strip_prefix("calls=") {
                calls = count.parse::<i64>().ok();
            } else if words[0].starts_with("0x") {
                all_calls += calls.unwrap_or(0);
                let change = calls.take().map_or(words[2].parse().unwrap(), |calls| -calls);
                *left.entry(words[0]).or_default() += change;
            }
        }
        assert!(left.values().all(|&executions| executions >= 0), "{function}");
    }
    assert_eq!(all_calls, 1 + 11 + 12);
}

#[test]
fn the_headline_includes_the_collector() {
    let mut profile = fixture::timed();
    let total_ns = Some(5666.6);
    profile.activities.push(Activity { kind: ActivityKind::Collector, count: 1, total_ns });
    let summary = text(&profile, &view(View::Summary));
    assert!(summary.contains("total 10.00 us") && summary.contains(" 22.7% "), "{summary}");
    assert!(summary.contains("blocked 1.05 ms summed over threads"), "{summary}");
}

#[test]
fn an_estimated_split_is_not_a_whole_number() {
    let from_init = |profile: &Profile| {
        let graph = text(profile, &view(View::Callgraph));
        let row = graph.lines().find(|row| row.contains("from init") && row.ends_with(":5"));
        row.unwrap().split_whitespace().nth(4).unwrap().to_string()
    };
    let sampled = Profile { mode: Mode::Sample, ..fixture::timed() };
    assert_eq!([from_init(&fixture::timed()), from_init(&sampled)], ["510", "~510.0"]);

    let one_thread = text(&sampled, &ReportOptions { thread: Some(1), ..view(View::Functions) });
    assert!(one_thread.contains(" ~150.0 ") && !one_thread.contains(" 150 "), "{one_thread}");
    assert!(text(&sampled, &view(View::Functions)).contains(" 150 "));
}

#[test]
fn a_share_shows_its_uncertainty_while_observations_are_few() {
    let lines = |observations| {
        let mut profile = fixture::timed();
        profile.timing.as_mut().unwrap().observations = observations;
        text(&profile, &view(View::Lines)) + &text(&profile, &view(View::Functions))
    };
    // 1.96 * sqrt(0.524 * 0.476 / 400)
    assert_eq!(lines(400).matches("52.4%  ±4.9%").count(), 2, "{}", lines(400));
    assert!(lines(400).contains("means from 400 observations"));
    assert!(!lines(10_000_000).contains('±') && !lines(0).contains('±'));
}

#[test]
fn times_below_the_step_are_dimmed() {
    let listing = text(&fixture::timed(), &ReportOptions { colour: true, ..view(View::Listing) });
    let row = listing.lines().find(|row| row.contains("- cvtwc")).unwrap();
    let dimmed: Vec<_> =
        row.split("\x1b[0m").filter_map(|span| span.strip_prefix("\x1b[2m")).collect();
    assert_eq!(dimmed, ["   5.33 ns"], "{row:?}");
}
