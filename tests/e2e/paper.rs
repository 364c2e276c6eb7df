//! The paper's command, from an empty folder.

use crate::scratch::{Scratch, data, read};

trials![
    the_listing_has_the_papers_rows,
    the_library_can_be_listed,
    the_footer_says_what_was_done,
    the_standard_clock_times_it_too,
    asm_has_the_papers_opcodes
];

type Rows = Vec<(String, u64)>;

fn papers_rows() -> Vec<(String, Rows)> {
    let statements: Vec<serde_json::Value> =
        serde_json::from_str(&read(&data("paper-listing.json"))).unwrap();
    let parts = |entry: &serde_json::Value| {
        let rows = serde_json::from_value(entry["rows"].clone()).unwrap();
        (entry["statement"].as_str().unwrap().to_owned(), rows)
    };
    assert!(!statements.is_empty());
    statements.iter().map(parts).collect()
}

/// The words of each row under the first line that is this statement.
fn rows_under<'a>(listing: &'a str, statement: &str) -> Vec<Vec<&'a str>> {
    let lines = listing.lines().skip_while(|line| line.trim() != statement).skip(1);
    lines.map_while(|line| Some(line.strip_prefix("- ")?.split_whitespace().collect())).collect()
}

fn check_listing(options: &str) {
    let listing = Scratch::new().cost(&format!("{options} -f bench.b -s bench")).succeeds().stdout;
    let mut lines = listing.lines();
    let summary: Vec<_> = lines.next().unwrap().split(' ').collect();
    assert_eq!((&summary[..2], summary.len()), (&["BASE:summary:Sample:n:Time:us", "1000"][..], 6));
    assert_eq!((lines.next(), lines.next()), (Some(""), Some("-- bench.b")));
    for (statement, expected) in papers_rows() {
        let rows = rows_under(&listing, &statement);
        let found: Rows = rows.iter().map(|row| (row[0].into(), row[1].parse().unwrap())).collect();
        assert_eq!(found, expected, "under {statement}");
        for time in rows.iter().flat_map(|row| row[2..10].chunks(2)) {
            assert!(time[0].parse::<f64>().is_ok() && ["ns", "us", "ms", "s"].contains(&time[1]));
        }
    }
}

fn the_listing_has_the_papers_rows() {
    check_listing("");
}

fn the_standard_clock_times_it_too() {
    check_listing("--clock monotonic");
    Scratch::new().cost("clock").succeeds().shows("monotonic");
}

fn the_library_can_be_listed() {
    let run = Scratch::new().cost("-f sample.b -s bench").succeeds().shows("\n\n-- sample.b\n");
    assert!(!run.shows("- ret    1000 ").stdout.contains("-- bench.b"));
}

fn the_footer_says_what_was_done() {
    let scratch = Scratch::new();
    scratch.cost("-f bench.b").succeeds().shows("removed");
    scratch.cost("--raw -f bench.b").succeeds().shows("raw times");
}

fn asm_has_the_papers_opcodes() {
    let listing = Scratch::new().cost("asm bench").succeeds().stdout;
    assert!(listing.starts_with("-- bench.b\n"));
    for (statement, expected) in papers_rows() {
        let found: Vec<_> = rows_under(&listing, &statement).iter().map(|row| row[0]).collect();
        assert_eq!(found, Vec::from_iter(expected.iter().map(|row| &row.0)), "under {statement}");
    }
}
