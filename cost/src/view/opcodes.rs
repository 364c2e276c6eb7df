//! Opcodes, costliest first.

use cost_vm::code::Op;

use super::page::Page;
use super::rank::{self, Detail, Keys, Ranked, time_if_any};
use super::table::Table;
use crate::profile::{OpcodeTotal, Tally};
use crate::selection::{Report, Sort};

pub fn write(report: &Report, page: &mut Page) {
    let run = rank::amount_in_words(report, report.totals.run.cost);
    page.heading(&format!("Opcodes of {}: {run}", report.title()));
    let Ranked { rows, hidden } = ranked(report, rank::ALL);
    page.table(table(report, &rows, Detail::Full), hidden);
}

pub fn ranked<'r>(report: &'r Report, usual_rows: usize) -> Ranked<OpcodeTotal<'r>> {
    let rows = report.totals.opcodes(|file| report.shows(file));
    rank::rank(report, rows, (Sort::Own, usual_rows), |row| Keys {
        name: row.op,
        ..Keys::of(report, &row.tally, row.tally.cost.steps)
    })
}

pub fn table(report: &Report, rows: &[OpcodeTotal], detail: Detail) -> Table {
    let tallies = || rows.iter().map(|row| &row.tally);
    let mean = |t: &Tally| t.is_timed().then(|| t.cost.ns / t.cost.steps as f64);
    let mut table = Table::default();
    table.pictures("opcode", rows.iter().map(|row| row.op));
    table.numbers("count", tallies().map(|tally| tally.cost.steps.to_string()));
    if report.totals.is_timed() {
        table.numbers("self", tallies().map(|tally| rank::own_amount(report, tally)));
    }
    rank::add_shares(&mut table, tallies().map(|tally| report.totals.share(tally.cost)), detail);
    table.numbers("mean", tallies().map(|tally| time_if_any(mean(tally)))).spare(0);
    if detail == Detail::Full {
        table.numbers("min", tallies().map(|tally| time_if_any(tally.min_ns))).spare(3);
        table.numbers("max", tallies().map(|tally| time_if_any(tally.max_ns))).spare(3);
        table.numbers("blocked", tallies().map(rank::blocked)).spare(4);
    }
    let meanings = rows.iter().map(|row| Op::from_name(row.op).map_or("", Op::meaning));
    table.text("meaning", meanings).spare(5);
    table
}
