//! Choosing and ordering a view's rows, and the columns that rankings share.

use super::format;
use super::page::heat;
use super::table::Table;
use crate::profile::{Cost, LineTotal, Tally, fraction};
use crate::selection::{Report, Sort};

const BAR_COLUMNS: usize = 6;
pub const NOT_TIMED: &str = "not timed";
pub const ALL: usize = 0;

/// What a row can be sorted by.
#[derive(Default)]
pub struct Keys<'a> {
    pub own: f64,
    pub total: f64,
    pub count: u64,
    pub max: f64,
    pub name: &'a str,
    pub place: (usize, u32),
}

impl Keys<'_> {
    /// The keys of something that has no callees, no name and no place.
    pub fn of(report: &Report, tally: &Tally, count: u64) -> Self {
        let own = report.totals.weight(tally.cost);
        Keys { own, total: own, count, max: tally.max_ns.unwrap_or(0.0), ..Keys::default() }
    }
}

impl<'a> Keys<'a> {
    pub fn of_line(report: &'a Report, line: &LineTotal) -> Self {
        Keys {
            name: report.names.file(line.file),
            place: (line.file, line.line),
            ..Keys::of(report, &line.tally, line.count)
        }
    }
}

pub struct Ranked<T> {
    pub rows: Vec<T>,
    pub hidden: usize,
}

/// Orders rows as `--sort` asks and keeps as many as `--top` does.
pub fn rank<'k, T>(
    report: &Report,
    rows: impl IntoIterator<Item = T>,
    usual: (Sort, usize),
    keys: impl Fn(&T) -> Keys<'k>,
) -> Ranked<T> {
    let mut rows: Vec<_> = rows.into_iter().map(|row| (keys(&row), row)).collect();
    let mean = |keys: &Keys| keys.own / keys.count.max(1) as f64;
    rows.sort_by(|(a, _), (b, _)| {
        let order = match report.options.sort.unwrap_or(usual.0) {
            Sort::Own => b.own.total_cmp(&a.own),
            Sort::Total => b.total.total_cmp(&a.total),
            Sort::Count => b.count.cmp(&a.count),
            Sort::Mean => mean(b).total_cmp(&mean(a)),
            Sort::Max => b.max.total_cmp(&a.max),
            Sort::Name => (a.name, a.place).cmp(&(b.name, b.place)),
            Sort::Line => a.place.cmp(&b.place),
        };
        order.then(b.own.total_cmp(&a.own))
    });
    let shown = match report.options.top.unwrap_or(usual.1) {
        ALL => rows.len(),
        top => top.min(rows.len()),
    };
    let hidden = rows.len() - shown;
    Ranked { rows: rows.into_iter().take(shown).map(|(_, row)| row).collect(), hidden }
}

/// A cost in the measure that ranks it.
pub fn amount(report: &Report, cost: Cost) -> String {
    if report.totals.is_timed() { format::time(cost.ns) } else { cost.steps.to_string() }
}

/// The same, for a sentence.
pub fn amount_in_words(report: &Report, cost: Cost) -> String {
    let opcodes = format::counted(cost.steps, "opcode");
    if report.totals.is_timed() {
        format!("{} in {opcodes}", format::time(cost.ns))
    } else {
        opcodes
    }
}

/// The title of a column of self costs.
pub fn own_title(report: &Report) -> &'static str {
    if report.totals.is_timed() { "self" } else { "opcodes" }
}

pub fn own_amount(report: &Report, tally: &Tally) -> String {
    if report.totals.is_timed() && !tally.is_timed() {
        NOT_TIMED.into()
    } else {
        amount(report, tally.cost)
    }
}

pub fn time_if_any(ns: Option<f64>) -> String {
    ns.map(format::time).unwrap_or_default()
}

pub fn blocked(tally: &Tally) -> String {
    time_if_any(Some(tally.blocked_ns).filter(|&ns| ns > 0.0))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Brief,
    Full,
}

/// Adds the share, the running share and a bar, and colours the rows by heat.
pub fn add_shares(table: &mut Table, shares: impl Iterator<Item = f64>, detail: Detail) {
    let shares: Vec<f64> = shares.collect();
    table.numbers("share", shares.iter().map(|&share| format::percent(share)));
    if detail == Detail::Full {
        let running = shares.iter().scan(0.0, |sum, share| {
            *sum += share;
            Some(format::percent(sum.min(1.0)))
        });
        table.numbers("cum.", running).spare(1);
    }
    let most = shares.iter().copied().fold(0.0, f64::max);
    let bars = shares.iter().map(|&share| format::bar(fraction(share, most), BAR_COLUMNS));
    table.pictures("", bars).spare(2);
    table.style_rows(shares.into_iter().map(heat));
}

/// Adds each line's place and text.
pub fn add_sources<'l>(
    table: &mut Table,
    report: &Report,
    lines: impl Iterator<Item = &'l LineTotal<'l>> + Clone,
) {
    table.places("line", lines.clone().map(|line| report.names.place(line.file, line.line)));
    table.text("source", lines.map(|line| report.names.source(line.file, line.line)));
}
