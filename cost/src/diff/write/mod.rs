//! Comparisons as text, Markdown and JSON: what those of code and of result lines have in common.

mod answer;
mod code;
mod html;
mod results;

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::gate::{Check, Outcome, Rules};
use super::stats::{Change, Verdict};
use crate::selection::{ReportOptions, View};
use crate::view::format;
use crate::view::page::{BOLD, FAINT, HOT, PLAIN, Page, WARM};
use crate::view::table::Table;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const JSON_FORMAT: &str = "cost-diff";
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

/// A sentence of a comparison's answer.
pub struct Sentence {
    style: Style,
    words: String,
    /// A line of source or output that follows the words.
    quote: Option<String>,
}

impl Sentence {
    fn new(style: Style, words: String) -> Sentence {
        Sentence { style, words, quote: None }
    }

    fn plain(&self) -> String {
        self.quote.iter().fold(self.words.clone(), |words, quote| format!("{words} {quote}"))
    }

    fn write(&self, page: &mut Page) {
        match &self.quote {
            Some(quote) => page.quotation(self.style, &self.words, quote),
            None => page.prose(self.style, &self.words),
        }
    }
}

/// A comparison of any kind. It gives the parts, and the formats are made from them.
pub trait Comparison {
    fn write_tables(&self, layout: &Layout, page: &mut Page);
    /// How the figures were got, and what they cannot say.
    fn notes(&self, layout: &Layout) -> Vec<String>;
    fn findings(&self, layout: &Layout) -> Vec<Sentence>;
    fn checks(&self) -> Vec<Check>;
    /// The fields of the JSON form that are particular to this kind.
    fn figures(&self) -> Value;

    /// What the limits made of it, if there were any.
    fn outcome(&self) -> Option<Outcome> {
        self.checks().iter().map(|check| check.outcome).max()
    }

    fn answer(&self, layout: &Layout) -> Vec<Sentence> {
        let checks = self.checks().into_iter().map(|Check { outcome, message }| match outcome {
            Outcome::Passed => Sentence::new(PLAIN, message),
            Outcome::Undecided => Sentence::new(WARM, message),
            Outcome::Failed => Sentence::new(HOT, message),
        });
        self.findings(layout).into_iter().chain(checks).collect()
    }

    /// For a terminal, where the last lines are those that are seen, the answer comes last.
    fn text(&self, layout: &Layout) -> String {
        let mut page = layout.page();
        for (side, name) in SIDES.iter().zip(&layout.names) {
            page.line(BOLD, &format!("{side:<6}  {}", format::clip_start(name, page.width() - 8)));
        }
        page.blank();
        self.write_tables(layout, &mut page);
        self.notes(layout).iter().for_each(|note| page.prose(FAINT, note));
        let answer = self.answer(layout);
        if !answer.is_empty() {
            page.blank();
        }
        answer.iter().for_each(|sentence| sentence.write(&mut page));
        page.finish()
    }

    /// The answer alone.
    fn brief(&self, layout: &Layout) -> String {
        let mut page = layout.page();
        self.answer(layout).iter().for_each(|sentence| sentence.write(&mut page));
        page.finish()
    }

    /// For a pull request, the answer comes first.
    fn markdown(&self, layout: &Layout) -> String {
        let mut page = Page::markdown();
        let [before, after] = &layout.names;
        page.heading(&format!("Cost of {after} against {before}"));
        self.answer(layout).iter().for_each(|sentence| sentence.write(&mut page));
        self.write_tables(layout, &mut page);
        self.notes(layout).iter().for_each(|note| page.prose(FAINT, note));
        page.finish()
    }

    fn json(&self, layout: &Layout) -> String {
        let gate =
            self.outcome().map(|outcome| json!({ "outcome": outcome, "checks": self.checks() }));
        let mut json = self.figures();
        json["format"] = JSON_FORMAT.into();
        json["version"] = 1.into();
        json["sides"] = json!(layout.names);
        json["answer"] = self.answer(layout).iter().map(Sentence::plain).collect();
        json["notes"] = self.notes(layout).into();
        json["gate"] = json!(gate);
        format!("{json:#}\n")
    }
}

impl Layout {
    fn page(&self) -> Page {
        let (view, colour, width) = (Some(View::Lines), self.colour, self.width);
        Page::new(&ReportOptions { view, colour, width, ..Default::default() })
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
    typical: [Option<f64>; 2],
    change: Option<Change>,
    verdict: (Style, &'static str),
    show: &'a dyn Fn(f64) -> String,
}

/// Adds both sides, the change, its interval and the verdict.
fn add_changes(table: &mut Table, titles: &[String; 2], rows: &[Measured]) {
    for (side, title) in titles.iter().enumerate() {
        table.numbers(title, rows.iter().map(|row| row.typical[side].map_or("-".into(), row.show)));
    }
    let shift = |row: &Measured| row.change.map(|c| amount(&c, c.shift, row.show));
    table.numbers("change", rows.iter().map(|row| shift(row).unwrap_or_default()));
    let intervals = rows.iter().map(|row| interval(&row.change?, row.show));
    table.numbers("interval", intervals.map(Option::unwrap_or_default)).spare(1);
    table.pictures("verdict", rows.iter().map(|row| row.verdict.1));
    table.style_rows(rows.iter().map(|row| row.verdict.0));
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

/// A verdict's colour and words. Doing another job in less time is not being faster.
fn verdict(change: &Change, is_comparable: bool) -> (Style, &'static str) {
    match change.verdict {
        Verdict::Faster if is_comparable => (GOOD, "faster"),
        Verdict::Faster => (WARM, "not comparable"),
        Verdict::Slower => (HOT, "slower"),
        Verdict::Unclear => (PLAIN, "no clear difference"),
        Verdict::TooFew(_) => (PLAIN, "too few runs"),
    }
}

fn change_as_json(change: &Change, is_comparable: bool) -> Value {
    json!({
        "typical": change.typical,
        "change": change.relative(change.shift),
        "interval": change.interval.map(|ends| ends.map(|end| change.relative(end))),
        "verdict": verdict(change, is_comparable).1,
    })
}

/// The terms on which verdicts were given.
fn terms(risk: f64, scope: &str, rules: &Rules) -> String {
    let [risk, smallest] = [risk, rules.smallest_difference()].map(|f| format::number(f * 100.0));
    format!(
        "Mann-Whitney, with a {risk}% chance of a false alarm over {scope}; a change under {smallest}% does not count"
    )
}
