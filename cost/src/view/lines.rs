//! Lines, costliest first.

use super::format::{self, time};
use super::page::{FAINT, Page};
use super::rank::{self, Detail, Keys, Ranked};
use super::table::Table;
use crate::profile::{Cost, LineTotal, Spread};
use crate::selection::{Report, Sort};

const USUAL_ROWS: usize = 40;
const HISTOGRAM_COLUMNS: usize = 10;

/// A line that ran and, if it makes calls, its cost with them.
type Row<'r> = (&'r LineTotal<'r>, Option<Cost>);

pub fn write(report: &Report, page: &mut Page) {
    let run = rank::amount_in_words(report, report.totals.run.cost);
    page.heading(&format!("Lines of {}: {run}", report.title()));
    let Ranked { rows, hidden } = ranked(report, USUAL_ROWS, Detail::Full);
    page.table(table(report, &rows, Detail::Full), hidden);
    page.blank();
    let mut legend = "A line's total adds what it calls.".to_string();
    if !report.profile.spreads.is_empty() {
        legend += " p50, p99 and the histogram (logarithmic, from the fastest pass to the slowest) \
                   are of one pass over the line, without its callees.";
    }
    page.prose(FAINT, &legend);
}

pub fn ranked<'r>(report: &'r Report, usual_rows: usize, detail: Detail) -> Ranked<Row<'r>> {
    let needs_tree = detail == Detail::Full || report.options.sort == Some(Sort::Total);
    let totals = if needs_tree { report.tree().lines } else { Vec::new() };
    let rows = report.totals.lines.iter().zip(totals.into_iter().chain(std::iter::repeat(None)));
    let rows = rows.filter(|(line, _)| line.tally.ran > 0 && report.shows(line.file));
    rank::rank(report, rows, (Sort::Own, usual_rows), |(line, total)| Keys {
        total: report.totals.weight(total.unwrap_or(line.tally.cost)),
        ..Keys::of_line(report, line)
    })
}

pub fn table(report: &Report, rows: &[Row], detail: Detail) -> Table {
    let lines = || rows.iter().map(|&(line, _)| line);
    let mut table = Table::default();
    table.numbers("count", lines().map(|line| line.count.to_string()));
    table.numbers(rank::own_title(report), lines().map(|l| rank::own_amount(report, &l.tally)));
    let total = |&(_, total): &Row| total.map_or(String::new(), |cost| rank::amount(report, cost));
    table.numbers("total", rows.iter().map(total));
    rank::add_shares(&mut table, lines().map(|line| report.totals.share(line.tally.cost)), detail);
    if detail == Detail::Full {
        let spreads = |cell: fn(&Spread) -> String| {
            let spreads = lines().map(|line| line.spread.filter(|spread| spread.passes() > 1));
            spreads.map(move |spread| spread.map(cell).unwrap_or_default())
        };
        table.numbers("blocked", lines().map(|line| rank::blocked(&line.tally)));
        table.numbers("p50", spreads(|spread| time(spread.p50_ns))).spare(3);
        table.numbers("p99", spreads(|spread| time(spread.p99_ns))).spare(3);
        let histogram =
            |s: &Spread| format::sparkline(&format::bins(&s.histogram, HISTOGRAM_COLUMNS));
        table.pictures("histogram", spreads(histogram)).spare(4);
    }
    rank::add_sources(&mut table, report, lines());
    table
}
