//! Comparisons as text: what programs, profiles and result lines have in common.

mod code;
mod results;

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};

use super::{Change, Limit, Verdict};
use crate::selection::{ReportOptions, View};
use crate::view::format;
use crate::view::page::{BOLD, HOT, PLAIN, Page};
use crate::view::table::Table;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const SIDES: [&str; 2] = ["before", "after"];
const TITLE_COLUMNS: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The sides, as the user named them.
    pub names: [String; 2],
    /// The most functions or lines to show in a table; 0 shows all.
    pub top: Option<usize>,
    pub colour: bool,
    /// The terminal's columns, if the text goes to one.
    pub width: Option<usize>,
}

/// What the user gets from a comparison of any kind.
pub trait Comparison {
    fn text(&self, layout: &Layout) -> String;
    /// Whether the side after is worse by more than the limit.
    fn is_regression(&self) -> bool;
}

impl Layout {
    /// A page that starts by saying which side is which.
    fn page(&self) -> Page {
        let (view, colour, width) = (Some(View::Lines), self.colour, self.width);
        let mut page = Page::new(&ReportOptions { view, colour, width, ..Default::default() });
        for (side, name) in SIDES.iter().zip(&self.names) {
            page.line(BOLD, &format!("{side:<6}  {}", format::clip_start(name, page.width() - 8)));
        }
        page.blank();
        page
    }

    /// The shortest ends of the sides' paths that tell them apart.
    fn titles(&self) -> [String; 2] {
        let paths = self.names.each_ref().map(|name| Path::new(name).iter().collect::<Vec<_>>());
        let ends = |parts: usize| {
            paths.each_ref().map(|path| {
                let end: PathBuf = path[path.len().saturating_sub(parts)..].iter().collect();
                format::clip_start(&end.to_string_lossy(), TITLE_COLUMNS)
            })
        };
        let depth = paths[0].len().max(paths[1].len());
        let will_do = |[a, b]: &[String; 2]| a != b && a.contains(char::is_alphabetic);
        let distinct = (1..=depth).map(ends).find(will_do);
        let distinct = distinct.or(Some(ends(depth)).filter(|[before, after]| before != after));
        distinct
            .unwrap_or_else(|| [0, 1].map(|side| format!("{} ({})", ends(1)[side], SIDES[side])))
    }
}

/// A row of a table of changes, whose amounts `show` can write with their unit.
struct Measured<'a> {
    medians: [Option<f64>; 2],
    change: Option<Change>,
    /// What stands in the place of a verdict if there is no change.
    otherwise: &'static str,
    show: &'a dyn Fn(f64) -> String,
}

/// Adds both sides, the change, its interval and the verdict.
fn add_changes(table: &mut Table, titles: &[String; 2], rows: &[Measured]) {
    for (side, title) in titles.iter().enumerate() {
        table.numbers(title, rows.iter().map(|row| row.medians[side].map_or("-".into(), row.show)));
    }
    let shift = |row: &Measured| row.change.map(|c| amount(&c, c.shift, row.show));
    table.numbers("change", rows.iter().map(|row| shift(row).unwrap_or_default()));
    let intervals = rows.iter().map(|row| interval(&row.change?, row.show));
    table.numbers("interval", intervals.map(Option::unwrap_or_default)).spare(1);
    let verdicts = || rows.iter().map(|row| row.change.map(|change| change.verdict));
    table.pictures("verdict", verdicts().zip(rows).map(|(v, row)| v.map_or(row.otherwise, word)));
    table.style_rows(verdicts().map(|verdict| verdict.map_or(PLAIN, style)));
}

/// A part of a change: a percentage or, if there was nothing before, an amount.
fn amount(change: &Change, amount: f64, show: &dyn Fn(f64) -> String) -> String {
    match change.relative(amount) {
        fraction if fraction.is_finite() => signed_percent(fraction),
        _ => format!("{}{}", if amount > 0.0 { "+" } else { "" }, show(amount)),
    }
}

fn interval(change: &Change, show: &dyn Fn(f64) -> String) -> Option<String> {
    Some(change.interval?.map(|end| amount(change, end, show)).join(" to "))
}

fn signed_percent(fraction: f64) -> String {
    format!("{:+.1}%", fraction * 100.0)
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Faster => "faster",
        Verdict::Slower => "slower",
        Verdict::Unclear => "no clear difference",
        Verdict::TooFew(_) => "too few runs",
    }
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Faster => GOOD,
        Verdict::Slower => HOT,
        Verdict::Unclear | Verdict::TooFew(_) => PLAIN,
    }
}

/// Says what `--fail-over` made of `subject`.
fn write_limit(page: &mut Page, limit: Option<Limit>, is_over: bool, subject: &str) {
    match limit {
        Some(limit) if is_over => {
            page.prose(HOT, &format!("Regression: {subject} rose past the limit of {limit}."));
        }
        Some(limit) => {
            page.prose(PLAIN, &format!("No sign that {subject} rose by over {limit}."));
        }
        None => {}
    }
}

/// The terms on which verdicts were given.
fn terms(risk: f64, scope: &str, limit: Option<Limit>) -> String {
    let [risk, smallest] =
        [risk, super::smallest_difference(limit)].map(|f| format::number(f * 100.0));
    format!(
        "Mann-Whitney, with a {risk}% chance of a false alarm over {scope}; a change under {smallest}% does not count"
    )
}
