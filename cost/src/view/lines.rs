//! Lines, costliest first.

use super::format::{self, Certainty};
use super::page::{FAINT, Page};
use super::rank::{self, Detail, Keys, Ranked};
use super::table::Table;
use crate::profile::{Cost, LineTotal, Measure, Spread};
use crate::selection::{Report, Sort};

const USUAL_ROWS: usize = 40;
const HISTOGRAM_COLUMNS: usize = 10;

/// A line that ran and, if it makes calls, its cost with them.
type Row<'r> = (&'r LineTotal<'r>, Option<Cost>);

pub fn write(report: &Report, page: &mut Page) {
    page.heading(&format!("Lines of {}: {}", report.title(), rank::run_in_words(report)));
    let Ranked { rows, hidden } = ranked(report, USUAL_ROWS, Detail::Full);
    page.table(table(report, &rows, Detail::Full), hidden);
    page.blank();
    let mut legend = "A line's total adds what it calls.".to_string();
    if !report.profile.spreads.is_empty() {
        legend += " p50, p99 and the histogram (logarithmic, from the fastest pass to the slowest) \
                   are of one pass over the line, without its callees.";
    }
    let costs = || rows.iter().map(|(line, _)| line.tally.cost);
    legend += &rank::legend(report, costs().map(|cost| report.totals.share(cost)), costs());
    page.prose(FAINT, &legend);
}

pub fn ranked<'r>(report: &'r Report, usual_rows: usize, detail: Detail) -> Ranked<Row<'r>> {
    let needs_tree = detail == Detail::Full || report.options.sort == Some(Sort::Total);
    let totals = if needs_tree { report.tree().lines } else { Vec::new() };
    let rows = report.totals.lines.iter().zip(totals.into_iter().chain(std::iter::repeat(None)));
    let rows = rows.filter(|(line, _)| line.tally.ran > 0 && report.shows_line(line));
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
    let split = Certainty::exact_if(report.profile.has_exact_tree());
    let total = |&(_, total): &Row| total.map(|cost| rank::amount(report, cost, split));
    table.numbers("total", rows.iter().map(total).map(Option::unwrap_or_default));
    if report.totals.measure == Measure::Work {
        let opcodes = lines().map(|line| rank::certainty(report).show(line.tally.cost.steps));
        table.numbers("opcodes", opcodes).spare(2);
    }
    let shares = || lines().map(|line| report.totals.share(line.tally.cost));
    let margins = shares().map(|share| rank::uncertainty(report, share));
    rank::add_shares_with(&mut table, shares(), margins.filter(|_| detail == Detail::Full), detail);
    if detail == Detail::Full {
        let spreads = || lines().map(|line| line.spread.filter(|spread| spread.passes() > 1));
        table.numbers("blocked", lines().map(|line| rank::blocked(line.tally.cost)));
        rank::add_times(&mut table, report, "p50", spreads().map(|s| Some(s?.p50_ns))).spare(3);
        rank::add_times(&mut table, report, "p99", spreads().map(|s| Some(s?.p99_ns))).spare(3);
        let histogram =
            |s: &Spread| format::sparkline(&format::bins(&s.histogram, HISTOGRAM_COLUMNS));
        table
            .pictures("histogram", spreads().map(|s| s.map(histogram).unwrap_or_default()))
            .spare(4);
    }
    rank::add_sources(&mut table, report, lines());
    table
}
