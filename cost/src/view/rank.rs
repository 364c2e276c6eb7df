//! Choosing and ordering a view's rows, and the columns that rankings share.

use super::format::{self, Certainty};
use super::page::heat;
use super::table::{Column, Table};
use crate::profile::{Cost, LineTotal, Measure, Tally, fraction};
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

/// Of the self cost of a line or function. Folding a library moves costs along the call tree.
pub fn certainty(report: &Report) -> Certainty {
    Certainty::exact_if(!report.profile.libraries_folded || report.profile.has_exact_tree())
}

/// A cost in the measure that ranks it.
pub fn amount(report: &Report, cost: Cost, certainty: Certainty) -> String {
    match report.totals.measure {
        Measure::Time | Measure::Wall => format::time(report.totals.weight(cost)),
        Measure::Work => certainty.show(cost.work),
        Measure::Opcodes => certainty.show(cost.steps),
    }
}

/// Such as `1.20 ms in 3,000 opcodes`. The certainties are of its work and of its opcodes.
pub fn in_words(report: &Report, cost: Cost, [work, steps]: [Certainty; 2]) -> String {
    let counted = |certainty: Certainty, number, noun| match certainty {
        Certainty::Exact => format::counted(number, noun),
        Certainty::Estimated => format!("{} {noun}s", certainty.show(number)),
    };
    let (time, opcodes) =
        (format::time(report.totals.weight(cost)), counted(steps, cost.steps, "opcode"));
    match report.totals.measure {
        Measure::Time => format!("{time} in {opcodes}"),
        Measure::Wall => format!("{time} running or waiting{}, in {opcodes}", over_threads(report)),
        Measure::Work => format!("{} of work in {opcodes}", counted(work, cost.work, "unit")),
        Measure::Opcodes => opcodes,
    }
}

/// The cost of the whole run, for a heading.
pub fn run_in_words(report: &Report) -> String {
    in_words(report, report.totals.whole, [Certainty::Exact; 2])
}

/// What must follow a blocked time, which can exceed the length of a run that has several threads.
pub fn over_threads(report: &Report) -> &'static str {
    if report.thread_count() > 1 { " summed over threads" } else { "" }
}

/// The title of a column of self costs.
pub fn own_title(report: &Report) -> &'static str {
    if report.totals.is_timed() { "self" } else { report.totals.measure.noun() }
}

pub fn own_amount(report: &Report, tally: &Tally) -> String {
    if report.totals.is_timed() && !tally.is_timed() {
        NOT_TIMED.into()
    } else {
        amount(report, tally.cost, certainty(report))
    }
}

pub fn time_if_any(ns: Option<f64>) -> String {
    ns.map(format::time).unwrap_or_default()
}

pub fn blocked(cost: Cost) -> String {
    time_if_any(Some(cost.blocked_ns).filter(|&ns| ns > 0.0))
}

/// Whether a time is too short for one reading of the clock to show.
pub fn is_below_step(report: &Report, ns: f64) -> bool {
    report.profile.timing.as_ref().is_some_and(|timing| ns < timing.step_ns)
}

/// Adds a column of times, in which those below the clock's step are dimmed.
pub fn add_times<'t>(
    table: &'t mut Table,
    report: &Report,
    title: &str,
    times: impl Iterator<Item = Option<f64>>,
) -> &'t mut Column {
    let times: Vec<Option<f64>> = times.collect();
    let faint = times.iter().map(|ns| ns.is_some_and(|ns| is_below_step(report, ns)));
    table.numbers(title, times.iter().copied().map(time_if_any)).dim(faint)
}

/// Such as `±1.2%`, or nothing if the share is good to its last digit.
pub fn uncertainty(report: &Report, share: f64) -> String {
    let margin = report.totals.uncertainty(share);
    margin.map_or(String::new(), |margin| format!("±{}", format::percent(margin)))
}

/// The sentences that a table with these shares and costs needs, each with a space before it.
pub fn legend(
    report: &Report,
    shares: impl IntoIterator<Item = f64>,
    costs: impl IntoIterator<Item = Cost>,
) -> String {
    let mut legend = String::new();
    if shares.into_iter().any(|share| report.totals.uncertainty(share).is_some()) {
        legend += " ± is a share's uncertainty at 95% confidence, from the number of observations.";
    }
    if costs.into_iter().any(|cost| cost.blocked_ns > 0.0) {
        legend += &format!(" Blocked is waiting time{}.", over_threads(report));
    }
    legend
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Brief,
    Full,
}

/// Adds the share, the running share and a bar, and colours the rows by heat.
pub fn add_shares(table: &mut Table, shares: impl Iterator<Item = f64>, detail: Detail) {
    add_shares_with(table, shares, std::iter::empty(), detail);
}

/// The same, with each share's uncertainty beside it.
pub fn add_shares_with(
    table: &mut Table,
    shares: impl Iterator<Item = f64>,
    margins: impl Iterator<Item = String>,
    detail: Detail,
) {
    let shares: Vec<f64> = shares.collect();
    table.numbers("share", shares.iter().map(|&share| format::percent(share)));
    table.numbers("±", margins);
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
