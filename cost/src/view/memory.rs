//! What the heap held at the end and at its peak, why, and what passed through it.

use std::collections::BTreeMap;

use super::format::{bytes, counted, sparkline};
use super::page::{BOLD, FAINT, PLAIN, Page};
use super::rank::{self, Detail, Keys, Ranked};
use super::table::Table;
use crate::profile::{Holding, LineTotal, Memory, fraction};
use crate::selection::{Report, Sort};

const USUAL_HOLDERS: usize = 10;
const USUAL_ALLOCATORS: usize = 40;
/// How many of the largest holders have their paths shown.
const PATHS: usize = 5;
const TIMELINE_COLUMNS: usize = 60;

/// Some objects that one line allocated.
struct Row<'r> {
    line: &'r LineTotal<'r>,
    objects: u64,
    bytes: u64,
    /// What keeps them alive, if they are live and that is known.
    path: &'r [String],
}

pub fn write(report: &Report, page: &mut Page) {
    let (run, peak) = (&report.totals.run, bytes(report.profile.peak_heap_bytes));
    let allocated = format!(
        "{} of {} in all",
        counted(run.allocations, "allocation"),
        bytes(run.allocated_bytes)
    );
    let Some(memory) = &report.profile.memory else {
        page.heading(&format!("Memory of {}: {allocated}; peak heap {peak}", report.title()));
        return allocations(report, page);
    };
    let end = bytes(total(&memory.end));
    page.heading(&format!(
        "Memory of {}: {end} held at the end, {peak} at the peak",
        report.title()
    ));
    holdings(report, page, "Held at the end", &memory.end);
    holdings(report, page, "Held at the peak", &memory.peak);
    blocked_threads(report, page, memory);
    timeline(page, memory);
    page.prose(BOLD, &format!("Passed through: {allocated}"));
    allocations(report, page);
}

fn total(holdings: &[Holding]) -> u64 {
    holdings.iter().map(|holding| holding.bytes).sum()
}

fn holdings(report: &Report, page: &mut Page, title: &str, holdings: &[Holding]) {
    let mut by_line = BTreeMap::new();
    // The largest come first, so a line gets the path of its largest holding.
    for Holding { instruction, objects, bytes, path } in holdings {
        let Some(site) = instruction.filter(|&site| report.shows_instruction(site)) else {
            continue;
        };
        let index = report.totals.line_of[site];
        let line = &report.totals.lines[index];
        let row = by_line.entry(index).or_insert(Row { line, objects: 0, bytes: 0, path });
        (row.objects, row.bytes) = (row.objects + objects, row.bytes + bytes);
    }
    let objects = counted(holdings.iter().map(|holding| holding.objects).sum(), "object");
    page.prose(BOLD, &format!("{title}: {} in {objects}", bytes(total(holdings))));
    let rows =
        table(report, page, ("objects", total(holdings)), by_line.into_values(), USUAL_HOLDERS);
    for row in rows.iter().take(PATHS).filter(|row| !row.path.is_empty()) {
        let place = report.names.place(row.line.file, row.line.line);
        page.prose(PLAIN, &format!("{place} is kept alive by {}", row.path.join(" → ")));
    }
    if let Some(rest) = holdings.iter().find(|holding| holding.instruction.is_none()) {
        let text =
            format!("The program's globals, constants and arguments take {}.", bytes(rest.bytes));
        page.prose(FAINT, &text);
    }
    page.blank();
}

fn allocations(report: &Report, page: &mut Page) {
    let rows = report.lines().map(|line| Row {
        line,
        objects: line.tally.allocations,
        bytes: line.tally.allocated_bytes,
        path: &[],
    });
    let rows = rows.filter(|row| row.objects > 0 || row.bytes > 0);
    let whole = ("allocations", report.totals.run.allocated_bytes);
    if table(report, page, whole, rows, USUAL_ALLOCATORS).is_empty() {
        page.prose(PLAIN, "No line allocated anything.");
    }
}

/// Ranks rows by their bytes, as shares of `whole`, and gives those that it shows.
fn table<'r>(
    report: &'r Report,
    page: &mut Page,
    (noun, whole): (&str, u64),
    rows: impl Iterator<Item = Row<'r>>,
    usual_rows: usize,
) -> Vec<Row<'r>> {
    let Ranked { rows, hidden } = rank::rank(report, rows, (Sort::Own, usual_rows), |row| {
        let own = row.bytes as f64;
        Keys { own, total: own, count: row.objects, ..Keys::of_line(report, row.line) }
    });
    if rows.is_empty() {
        return rows;
    }
    let shares = rows.iter().map(|row| fraction(row.bytes as f64, whole as f64));
    let each = rows.iter().map(|row| row.bytes.checked_div(row.objects).map(bytes));
    let mut table = Table::default();
    table.numbers(noun, rows.iter().map(|row| row.objects.to_string()));
    table.numbers("bytes", rows.iter().map(|row| row.bytes.to_string()));
    rank::add_shares(&mut table, shares, Detail::Full);
    table.numbers("each", each.map(Option::unwrap_or_default)).spare(3);
    rank::add_sources(&mut table, report, rows.iter().map(|row| row.line));
    page.table(table, hidden);
    rows
}

fn blocked_threads(report: &Report, page: &mut Page, memory: &Memory) {
    let shown = |site| report.shows_instruction(site);
    let groups = memory.blocked.iter();
    let groups = groups.filter(|group| shown(group.waiting) || group.spawned.is_some_and(shown));
    let threads: u64 = groups.clone().map(|group| group.threads).sum();
    if threads == 0 {
        return;
    }
    let line = |site: usize| &report.totals.lines[report.totals.line_of[site]];
    let Ranked { rows, hidden } = rank::rank(report, groups, (Sort::Own, USUAL_HOLDERS), |group| {
        let (own, line) = (group.threads as f64, line(group.spawned.unwrap_or(group.waiting)));
        Keys { own, total: own, count: group.threads, ..Keys::of_line(report, line) }
    });
    let spawned = rows.iter().map(|group| group.spawned.map(|site| report.place_of(site)));
    let waiting = || rows.iter().map(|group| line(group.waiting));
    let mut table = Table::default();
    table.numbers("threads", rows.iter().map(|group| group.threads.to_string()));
    table.places("spawned at", spawned.map(|place| place.unwrap_or("(main)".into())));
    table.places("waiting at", waiting().map(|line| report.names.place(line.file, line.line)));
    table.text("source", waiting().map(|line| report.names.source(line.file, line.line)));
    page.prose(BOLD, &format!("Left blocked: {}", counted(threads, "thread")));
    page.table(table, hidden);
    page.blank();
}

/// The heap from the start of the run to its end, at its highest in each column.
fn timeline(page: &mut Page, memory: &Memory) {
    let (Some(first), Some(last)) = (memory.timeline.first(), memory.timeline.last()) else {
        return;
    };
    let mut columns = vec![None; TIMELINE_COLUMNS.min(page.width())];
    for &(work, held) in &memory.timeline {
        let along =
            fraction(work.saturating_sub(first.0) as f64, last.0.saturating_sub(first.0) as f64);
        let column = (along * (columns.len() - 1) as f64) as usize;
        columns[column] = columns[column].max(Some(held));
    }
    let heights = columns.into_iter().scan(0, |height, column| {
        *height = column.unwrap_or(*height);
        Some(*height)
    });
    page.prose(BOLD, "The heap through the run");
    page.line(PLAIN, &sparkline(&heights.collect::<Vec<_>>()));
    page.blank();
}
