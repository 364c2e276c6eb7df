//! Lines that never ran, and lines that ran in part.

use super::format::percent;
use super::page::{HOT, PLAIN, Page, WARM};
use super::rank::{self, Keys, Ranked};
use super::table::Table;
use crate::profile::{LineTotal, fraction};
use crate::selection::{Report, Sort};

pub fn write(report: &Report, page: &mut Page) {
    page.heading(&format!("Coverage of {}", report.title()));
    page.table(by_file(report), 0);
    page.blank();

    let gaps = report.lines().filter(|line| line.tally.ran < line.tally.instructions);
    let Ranked { rows, hidden } =
        rank::rank(report, gaps, (Sort::Line, rank::ALL), |line| Keys::of_line(report, line));
    if rows.is_empty() {
        return page.prose(PLAIN, "Every instruction ran.");
    }
    let mut table = Table::default();
    table.pictures(
        "ran",
        rows.iter().map(|line| if line.tally.ran > 0 { "in part" } else { "never" }),
    );
    let instructions = |l: &&LineTotal| format!("{}/{}", l.tally.ran, l.tally.instructions);
    table.numbers("instructions", rows.iter().map(instructions)).spare(1);
    table.text("function", rows.iter().map(|line| report.names.function(line.function))).spare(2);
    rank::add_sources(&mut table, report, rows.iter().copied());
    table.style_rows(rows.iter().map(|line| if line.tally.ran > 0 { WARM } else { HOT }));
    page.table(table, hidden);
}

fn by_file(report: &Report) -> Table {
    let mut files: Vec<usize> = report.lines().map(|line| line.file).collect();
    files.dedup();
    let lines = |keep: fn(usize, usize) -> bool| {
        files.iter().map(move |&file| {
            let lines = report.totals.lines_in(file).iter().filter(|line| report.shows_line(line));
            lines.filter(|line| keep(line.tally.ran, line.tally.instructions)).count()
        })
    };
    let covered = lines(|ran, _| ran > 0).zip(lines(|_, _| true));
    let mut table = Table::default();
    table.numbers("covered", covered.map(|(ran, all)| percent(fraction(ran as f64, all as f64))));
    table.numbers("lines", lines(|_, _| true).map(|count| count.to_string()));
    table.numbers("in full", lines(|ran, all| ran == all).map(|count| count.to_string())).spare(1);
    table.numbers("in part", lines(|ran, all| 0 < ran && ran < all).map(|count| count.to_string()));
    table.numbers("never", lines(|ran, _| ran == 0).map(|count| count.to_string()));
    table.places("file", files.iter().map(|&file| &report.profile.files[file].path));
    table
}
