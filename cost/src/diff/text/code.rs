//! Two programs or profiles: exact counts, then times, then the answer.

use std::cmp::Reverse;

use super::{
    Comparison, Layout, Measured, add_changes, interval, signed_percent, style, terms, word,
    write_limit,
};
use crate::diff::code::{CodeDiff, Edit, Evidence, RISK, Row};
use crate::diff::stats::{Change, Verdict};
use crate::profile::Ending;
use crate::view::format::{self, counted, time};
use crate::view::page::{BOLD, FAINT, PLAIN, Page, WARM};
use crate::view::table::Table;

const USUAL_ROWS: usize = 10;
/// Rows in which nothing moved fill a table up to this many.
const QUIET_ROWS: usize = 4;
/// In fewer columns, the program's own lines go without their file's name, to make room for source.
const ROOMY_COLUMNS: usize = 100;

impl Comparison for CodeDiff {
    fn text(&self, layout: &Layout) -> String {
        let top = layout.top.map(|top| if top == 0 { usize::MAX } else { top });
        let mut writer = Writer { diff: self, page: layout.page(), titles: layout.titles(), top };
        writer.counts();
        writer.times();
        writer.caveats();
        writer.answer();
        writer.page.finish()
    }

    fn is_regression(&self) -> bool {
        self.is_over_limit()
    }
}

#[derive(Clone, Copy)]
enum Level {
    Function,
    Line,
}

struct Writer<'a> {
    diff: &'a CodeDiff,
    page: Page,
    titles: [String; 2],
    top: Option<usize>,
}

impl<'a> Writer<'a> {
    fn levels(&self) -> [(Level, &'a [Row]); 2] {
        [(Level::Function, &self.diff.functions), (Level::Line, &self.diff.lines)]
    }

    fn counts(&mut self) {
        self.page.heading("Exact counts; those of functions and lines are of opcodes");
        let run = self.diff.run.sides.each_ref();
        let mut table = self.count_table(&[run.map(|s| s.steps), run.map(|s| s.allocations)]);
        table.pictures("whole run", ["opcodes", "allocations"].into_iter());
        self.write(table, 0);

        for (level, rows) in self.levels() {
            let mut rows: Vec<_> = rows.iter().filter(|row| row.has_changed()).collect();
            rows.sort_by_key(|row| Reverse(row.added_steps().abs()));
            self.write_rows(level, rows, |writer, rows| {
                let steps = rows.iter().map(|row| row.sides.each_ref().map(|side| side.steps));
                let mut table = writer.count_table(&steps.collect::<Vec<_>>());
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
            _ => "Times: one profile each".into(),
        });
        let mut table = self.time_table(&[&self.diff.run]);
        table.pictures("", ["whole run"].into_iter());
        self.write(table, 0);

        let size = |row: &Row| {
            row.time.map_or(0.0, |t| if row.is_suspect() { t.shift.abs() } else { t.medians[1] })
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
            medians: [(0, Edit::New), (1, Edit::Removed)].map(|(side, absent)| {
                row.time.filter(|_| row.edit != absent).map(|t| t.medians[side])
            }),
            change: row.time,
            otherwise: "",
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

    fn caveats(&mut self) {
        let diff = self.diff;
        let method = match diff.evidence {
            Evidence::Runs { sampled, .. } => format!(
                "{}. Functions and lines show their own costs, timed in {} a side.",
                terms(RISK, "the run", diff.limit),
                counted(sampled as u64, "sampled run"),
            ),
            Evidence::CountsOnly(Some(why)) => format!("Times are not compared: {why}."),
            _ => "Functions and lines show their own costs, without what they call.".into(),
        };
        self.page.prose(FAINT, &method);
        for ((title, ending), &runs) in self.titles.iter().zip(&diff.endings).zip(&diff.merged_runs)
        {
            if runs > 1 {
                self.page
                    .prose(FAINT, &format!("{title} adds up {runs} runs; their mean is shown."));
            }
            if let Ending::Failed(why) | Ending::Interrupted(why) = ending {
                self.page.prose(WARM, &format!("The run in {title} did not finish: {why}"));
            }
        }
        let parts = diff.functions.iter().chain(&diff.lines).filter_map(|row| row.time);
        let needed = diff.run.time.into_iter().chain(parts).map(|time| match time.verdict {
            Verdict::TooFew(needed) => Some(needed),
            _ => None,
        });
        if let Some(advice) = self.advice(&needed.collect::<Vec<_>>()) {
            self.page.prose(PLAIN, &advice);
        }
        self.page.blank();
    }

    /// What to do about too few runs, given how many the run and then each part would need.
    fn advice(&self, needed: &[Option<usize>]) -> Option<String> {
        let most = needed.iter().flatten().max()?;
        Some(match (self.diff.evidence, needed[0]) {
            (Evidence::Runs { .. }, Some(run)) => format!(
                "Too few runs for a verdict: --runs {run} would do for the run, and --runs {most} for its lines."
            ),
            (Evidence::Runs { .. }, None) => {
                format!("Verdicts on functions and lines need --runs {most}.")
            }
            (_, run) => format!(
                "A profile is one run, too few to tell a change in time from noise; {} runs of each \
                 would do. Give `cost diff` the two programs, and it makes them.",
                run.unwrap_or(*most)
            ),
        })
    }

    fn answer(&mut self) {
        let diff = self.diff;
        let subject = match (diff.evidence, diff.run.time) {
            (Evidence::Runs { .. }, Some(Change { interval: None, .. })) => {
                let [before, after] = &self.titles;
                let sentence = format!("No verdict on {after} against {before}: too few runs.");
                return self.page.prose(BOLD, &sentence);
            }
            (Evidence::Runs { .. }, Some(change)) => {
                self.answer_by_time(change);
                "the run's time"
            }
            _ => {
                self.answer_by_count();
                "the count of opcodes"
            }
        };
        write_limit(&mut self.page, diff.limit, diff.is_regression(), subject);
    }

    fn answer_by_time(&mut self, change: Change) {
        let [before, after] = &self.titles;
        let shift = signed_percent(change.relative(change.shift));
        let interval = interval(&change, &time).unwrap_or_default();
        let sentence = match change.verdict {
            Verdict::Unclear => {
                format!("There is no clear difference between {before} and {after}")
            }
            verdict => format!("{after} is {} than {before}", word(verdict)),
        };
        let sentence = format!("{sentence}: time {shift} ({interval}).");
        self.page.prose(style(change.verdict).bold(), &sentence);
        self.blame(|row| time(row.time.map_or(0.0, |time| time.shift.abs())));
    }

    fn answer_by_count(&mut self) {
        let ([before, after], run) = (&self.titles, &self.diff.run);
        let steps = |row: &Row| counted(row.added_steps().unsigned_abs() as u64, "opcode");
        let part = signed_percent(run.added_steps() as f64 / run.sides[0].steps.max(1) as f64);
        let sentence = match run.added_steps() {
            0 => format!("{after} runs the same number of opcodes as {before}."),
            1.. => format!("{after} runs {} more than {before} ({part}).", steps(run)),
            _ => format!("{after} runs {} fewer than {before} ({part}).", steps(run)),
        };
        self.page.prose(BOLD, &sentence);
        self.blame(steps);
    }

    fn blame(&mut self, amount: impl Fn(&Row) -> String) {
        if let Some(row) = self.diff.blame() {
            let edit = if row.edit == Edit::None {
                String::new()
            } else {
                format!(", {}", mark(row.edit))
            };
            let line =
                format!("Most of all at {} ({}{edit}): {}", row.name(), amount(row), row.source);
            self.page.line(PLAIN, &format::clip(&line, self.page.width()));
        }
    }
}

fn mark(edit: Edit) -> &'static str {
    match edit {
        Edit::None => "",
        Edit::Edited => "edited",
        Edit::New => "new",
        Edit::Removed => "removed",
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
