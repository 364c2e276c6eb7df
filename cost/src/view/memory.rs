//! Allocations by line, and the peak heap.

use super::format::{bytes, counted};
use super::page::{PLAIN, Page};
use super::rank::{self, Detail, Keys, Ranked};
use super::table::Table;
use crate::profile::fraction;
use crate::selection::{Report, Sort};

const USUAL_ROWS: usize = 40;

pub fn write(report: &Report, page: &mut Page) {
    let run = &report.totals.run;
    page.heading(&format!(
        "Memory of {}: {} of {} in all; peak heap {}",
        report.title(),
        counted(run.allocations, "allocation"),
        bytes(run.allocated_bytes),
        bytes(report.profile.peak_heap_bytes),
    ));
    let lines =
        report.lines().filter(|line| line.tally.allocations > 0 || line.tally.allocated_bytes > 0);
    let Ranked { rows, hidden } = rank::rank(report, lines, (Sort::Own, USUAL_ROWS), |line| {
        let own = line.tally.allocated_bytes as f64;
        Keys { own, total: own, count: line.tally.allocations, ..Keys::of_line(report, line) }
    });
    if rows.is_empty() {
        return page.prose(PLAIN, "No line allocated anything.");
    }

    let tallies = || rows.iter().map(|line| &line.tally);
    let shares = tallies().map(|t| fraction(t.allocated_bytes as f64, run.allocated_bytes as f64));
    let each = tallies().map(|t| t.allocated_bytes.checked_div(t.allocations).map(bytes));
    let mut table = Table::default();
    table.numbers("allocations", tallies().map(|tally| tally.allocations.to_string()));
    table.numbers("bytes", tallies().map(|tally| tally.allocated_bytes.to_string()));
    rank::add_shares(&mut table, shares, Detail::Full);
    table.numbers("each", each.map(Option::unwrap_or_default)).spare(3);
    rank::add_sources(&mut table, report, rows.iter().copied());
    page.table(table, hidden);
}
