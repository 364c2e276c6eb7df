//! The figures of two programs or sets of profiles: exact counts, then times.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::answer::{self, mark};
use super::{
    Comparison, Layout, Measured, Sentence, add_changes, change_as_json, signed_percent, verdict,
};
use crate::diff::code::{CodeDiff, Edit, Evidence, Row};
use crate::diff::gate::{Check, Figure};
use crate::view::format::{counted, time};
use crate::view::page::{PLAIN, Page};
use crate::view::table::Table;

const COUNTED: [Figure; 5] =
    [Figure::Work, Figure::Opcodes, Figure::Allocations, Figure::Allocated, Figure::PeakHeap];
const USUAL_ROWS: usize = 10;
/// Rows in which nothing moved fill a table up to this many.
const QUIET_ROWS: usize = 4;
/// In fewer columns, the program's own lines go without their file's name, to make room for source.
const ROOMY_COLUMNS: usize = 100;

impl Comparison for CodeDiff {
    fn write_tables(&self, layout: &Layout, page: &mut Page) {
        let top = layout.top.map(|top| if top == 0 { usize::MAX } else { top });
        let mut writer = Writer { diff: self, page, titles: layout.titles(), top };
        writer.counts();
        writer.times();
    }

    fn notes(&self, layout: &Layout) -> Vec<String> {
        answer::notes(self, &layout.titles())
    }

    fn findings(&self, layout: &Layout) -> Vec<Sentence> {
        answer::findings(self, &layout.titles())
    }

    fn checks(&self) -> Vec<Check> {
        self.gate()
    }

    fn figures(&self) -> Value {
        let time = |row: &Row| row.time.map(|time| change_as_json(&time, self.is_comparable()));
        let has_work = self.counted_figure() == Figure::Work;
        let rows = |rows: &[Row]| -> Value {
            let rows = rows.iter().filter(|row| row.has_changed() || row.time.is_some());
            let as_json = |row: &Row| {
                let sides = row.sides.each_ref();
                json!({
                    "names": sides.map(|side| Some(&side.name).filter(|name| !name.is_empty())),
                    "edit": Some(mark(row.edit)).filter(|mark| !mark.is_empty()),
                    "source": Some(&row.source).filter(|source| !source.is_empty()),
                    "count": sides.map(|side| side.count),
                    "opcodes": row.amounts(Figure::Opcodes),
                    "work": has_work.then(|| row.amounts(Figure::Work)),
                    "allocated_bytes": sides.map(|side| side.allocated_bytes),
                    "time": time(row),
                })
            };
            rows.map(as_json).collect()
        };
        json!({
            "comparable": self.is_comparable(),
            "endings": self.profiles.each_ref().map(|profile| &profile.ending),
            "run": {
                "work": self.counts(Figure::Work),
                "opcodes": self.counts(Figure::Opcodes),
                "allocations": self.counts(Figure::Allocations),
                "allocated_bytes": self.counts(Figure::Allocated),
                "peak_heap_bytes": self.counts(Figure::PeakHeap),
                "time": time(&self.run),
            },
            "functions": rows(&self.functions),
            "lines": rows(&self.lines),
        })
    }
}

#[derive(Clone, Copy)]
enum Level {
    Function,
    Line,
}

struct Writer<'a> {
    diff: &'a CodeDiff,
    page: &'a mut Page,
    titles: [String; 2],
    top: Option<usize>,
}

impl<'a> Writer<'a> {
    fn levels(&self) -> [(Level, &'a [Row]); 2] {
        [(Level::Function, &self.diff.functions), (Level::Line, &self.diff.lines)]
    }

    fn whole(&self) -> &'static str {
        let has_regions = self.diff.profiles.iter().any(|profile| profile.regions);
        if has_regions { "marked regions" } else { "whole run" }
    }

    fn counts(&mut self) {
        let figure = self.diff.counted_figure();
        let unit = figure.noun();
        self.page.heading(&format!("Exact counts; those of functions and lines are of {unit}"));
        let run = COUNTED.iter().filter_map(|&it| Some((it.noun(), self.diff.counts(it)?)));
        let (nouns, counts): (Vec<_>, Vec<_>) = run.unzip();
        let mut table = self.count_table(&counts);
        table.pictures(self.whole(), nouns.into_iter());
        self.write(table, 0);

        for (level, rows) in self.levels() {
            let mut rows: Vec<_> = rows.iter().filter(|row| row.has_changed()).collect();
            rows.sort_by_key(|row| Reverse(row.added(figure).abs()));
            self.write_rows(level, rows, |writer, rows| {
                let amounts = rows.iter().map(|row| row.amounts(figure));
                let mut table = writer.count_table(&amounts.collect::<Vec<_>>());
                let title = if matches!(level, Level::Function) { "calls" } else { "passes" };
                table.numbers(title, rows.iter().map(|row| passes(row))).spare(2);
                table
            });
        }
    }

    fn count_table(&self, counts: &[[u64; 2]]) -> Table {
        let mut table = Table::default();
        for (side, title) in self.titles.iter().enumerate() {
            table.numbers(title, counts.iter().map(|pair| pair[side].to_string()));
        }
        let added = |&[before, after]: &[u64; 2]| i128::from(after) - i128::from(before);
        let change =
            |pair| if added(pair) == 0 { "same".into() } else { format!("{:+}", added(pair)) };
        table.numbers("change", counts.iter().map(change));
        let part =
            |pair| (added(pair) != 0 && pair[0] > 0).then(|| added(pair) as f64 / pair[0] as f64);
        table
            .numbers("", counts.iter().map(|p| part(p).map_or(String::new(), signed_percent)))
            .spare(3);
        table
    }

    fn times(&mut self) {
        if self.diff.run.time.is_none() {
            return;
        }
        self.page.heading(&match self.diff.evidence {
            Evidence::Runs { plain, .. } => {
                format!("Times: medians of {} each, interleaved", counted(plain as u64, "run"))
            }
            Evidence::Profiles([1, 1]) | Evidence::CountsOnly(_) => {
                "Times: one profile each".into()
            }
            Evidence::Profiles([m, n]) => format!("Times: medians of {m} and {n} profiles"),
        });
        let mut table = self.time_table(&[&self.diff.run]);
        table.pictures("", [self.whole()].into_iter());
        self.write(table, 0);

        let size = |row: &Row| {
            row.time.map_or(0.0, |t| if row.is_suspect() { t.shift.abs() } else { t.typical[1] })
        };
        for (level, rows) in self.levels() {
            let mut rows: Vec<_> = rows.iter().filter(|row| row.time.is_some()).collect();
            rows.sort_by(|a, b| {
                b.is_suspect().cmp(&a.is_suspect()).then(size(b).total_cmp(&size(a)))
            });
            self.write_rows(level, rows, Writer::time_table);
        }
    }

    fn time_table(&self, rows: &[&Row]) -> Table {
        let measured = |row: &&Row| Measured {
            typical: [(0, Edit::New), (1, Edit::Removed)].map(|(side, absent)| {
                row.time.filter(|_| row.edit != absent).map(|t| t.typical[side])
            }),
            change: row.time,
            verdict: row.time.map_or((PLAIN, ""), |t| verdict(&t, self.diff.is_comparable())),
            show: &time,
        };
        let mut table = Table::default();
        add_changes(&mut table, &self.titles, &rows.iter().map(measured).collect::<Vec<_>>());
        table
    }

    /// Writes the first of `rows`: their `figures`, then what each is.
    fn write_rows(
        &mut self,
        level: Level,
        rows: Vec<&Row>,
        figures: impl Fn(&Self, &[&Row]) -> Table,
    ) {
        let usual =
            rows.iter().filter(|row| row.is_suspect()).count().clamp(QUIET_ROWS, USUAL_ROWS);
        let (shown, hidden) = rows.split_at(self.top.unwrap_or(usual).min(rows.len()));
        if shown.is_empty() {
            return;
        }
        let mut table = figures(self, shown);
        table.pictures("", shown.iter().map(|row| mark(row.edit)));
        if let Level::Function = level {
            table.text("function", shown.iter().map(|row| row.name()));
        } else {
            let is_brief = |row: &Row| row.is_main && self.page.width() < ROOMY_COLUMNS;
            let places =
                shown.iter().map(|r| if is_brief(r) { number(r.name()) } else { r.name() });
            table.places("line", places);
            table.numbers("was", shown.iter().map(|row| former_line(row))).spare(4);
            table.text("source", shown.iter().map(|row| &row.source)).spare(0);
        }
        self.write(table, hidden.len());
    }

    fn write(&mut self, table: Table, hidden: usize) {
        self.page.table(table, hidden);
        self.page.blank();
    }
}

fn passes(row: &Row) -> String {
    match (row.edit, row.sides.each_ref().map(|side| side.count)) {
        (Edit::New | Edit::Removed, [before, after]) => before.max(after).to_string(),
        (_, [0, 0]) => String::new(),
        (_, [before, after]) if before == after => after.to_string(),
        (_, [before, after]) => format!("{before} → {after}"),
    }
}

/// The end of a place such as `bench.b:71`.
fn number(place: &str) -> &str {
    place.rsplit_once(':').map_or(place, |(_, line)| line)
}

/// A line's number before, if it has another now.
fn former_line(row: &Row) -> &str {
    let [before, after] = row.sides.each_ref().map(|side| number(&side.name));
    if after.is_empty() || before == after { "" } else { before }
}
