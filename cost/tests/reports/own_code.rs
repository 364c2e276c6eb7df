//! Built-in frames, folded libraries, waiting by stack, and choosing code with `-f`.

use cost::profile::Totals;
use cost::report::{Format, Measure, ReportError, ReportOptions, View, render};

use crate::{bytes, every_report, fixture, format, text, view};

fn folding(options: ReportOptions) -> ReportOptions {
    ReportOptions { fold_libraries: true, ..options }
}

fn only(name: &str, options: ReportOptions) -> ReportOptions {
    ReportOptions { files: vec![name.into()], ..options }
}

#[test]
fn the_summary_names_the_line_that_led_into_a_library() {
    let mut profile = fixture::timed();
    profile.activities.clear();
    let summary = text(&profile, &view(View::Summary)).replace('\n', " ");
    assert!(summary.contains("Look first at lib.b:3"), "{summary}");
    assert!(summary.contains("reached from your line demo.b:8."), "{summary}");
}

#[test]
fn folding_moves_a_library_to_the_calling_line_and_keeps_every_total() {
    let profile = fixture::timed();
    let folded = profile.fold_libraries(|file| !profile.is_library(file));
    folded.check().unwrap();
    let (before, after) = (Totals::new(&profile), Totals::new(&folded));
    assert_eq!(before.run.cost.steps, after.run.cost.steps);
    assert!((before.run.cost.ns - after.run.cost.ns).abs() < 1e-6);
    let gained = after.line(0, 8).unwrap().tally.cost.ns - before.line(0, 8).unwrap().tally.cost.ns;
    assert!((gained - 2290.3).abs() < 1e-6);

    assert_eq!(text(&profile, &folding(format(Format::Folded))).lines().next(), Some("init 3189"));
    for options in every_report().filter(|options| options.view != Some(View::Vm)) {
        let report = bytes(&profile, &folding(options.clone()));
        assert!(!String::from_utf8_lossy(&report).contains("lib.b"), "{options:?}");
    }
}

#[test]
fn a_call_back_from_a_library_stays_the_users_own() {
    let mut profile = fixture::chain(3);
    profile.files.push(cost::profile::File { bundled: true, ..profile.files[0].clone() });
    profile.functions[1].file = 1;
    profile.instructions[2..4].iter_mut().for_each(|instruction| instruction.file = 1);
    let options = ReportOptions { measure: Some(Measure::Opcodes), ..format(Format::Folded) };
    assert_eq!(text(&profile, &folding(options)), "f0 4\nf0;f2 2\n");
}

#[test]
fn built_in_functions_are_frames() {
    let profile = fixture::timed();
    assert!(text(&profile, &format(Format::Folded)).contains("\ninit;put;Sys.print 2270\n"));
    assert!(text(&profile, &format(Format::Speedscope)).contains("Sys.print"));
    let functions = text(&profile, &view(View::Functions));
    assert!(functions.lines().nth(4).unwrap().contains("Sys.print"), "{functions}");
}

#[test]
fn waiting_is_seen_by_stack() {
    let wall = ReportOptions { measure: Some(Measure::Wall), ..format(Format::Folded) };
    assert!(text(&fixture::timed(), &wall).contains("\nnap;Sys.sleep 1050120\n"));
    let refusal = render(&fixture::counted(), &wall, &mut Vec::new()).unwrap_err();
    assert!(matches!(refusal, ReportError::NoTimes));
}

#[test]
fn a_function_can_be_listed_alone() {
    for name in ["fib", "Demo.fib", "demo.b:fib", "fib()"] {
        let listing = text(&fixture::counted(), &only(name, ReportOptions::default()));
        let source: Vec<_> = listing.lines().filter(|line| !line.starts_with("- ")).collect();
        assert_eq!(source[1..4], ["-- src/demo.b", "fib(n: int): int", "{"]);
        assert_eq!(source[7..10], ["\t\t+ fib(n-2);", "}", ""]);
    }
    let refusal = render(&fixture::timed(), &only("fob", view(View::Lines)), &mut Vec::new());
    assert!(refusal.unwrap_err().to_string().ends_with("did you mean fib?"));
}

#[test]
fn every_option_changes_a_report_or_is_said_to_be_unused() {
    type Change = fn(ReportOptions) -> ReportOptions;
    let changes: [(&str, Change); 3] = [
        ("-f", |options| only("fib", options)),
        ("--fold-libraries", folding),
        ("--by", |options| ReportOptions { measure: Some(Measure::Opcodes), ..options }),
    ];
    let mut profile = fixture::timed();
    // A library on disk, since lcov leaves bundled ones out anyway.
    (profile.files[1].path, profile.files[1].bundled) = ("appl/lib/lib.b".into(), false);
    for options in every_report() {
        for (name, change) in changes {
            let changed = change(options.clone());
            let is_same = bytes(&profile, &options) == bytes(&profile, &changed);
            assert_eq!(is_same, changed.unused() == [name], "{changed:?}");
        }
    }
}
