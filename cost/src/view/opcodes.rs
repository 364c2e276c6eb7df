//! Opcodes, costliest first.

use cost_vm::code::Op;

use super::page::{FAINT, Page};
use super::rank::{self, Detail, Keys, Ranked};
use super::table::Table;
use crate::profile::{Measure, OpcodeTotal, Tally};
use crate::selection::{Report, Sort};

pub fn write(report: &Report, page: &mut Page) {
    page.heading(&format!("Opcodes of {}: {}", report.title(), rank::run_in_words(report)));
    let Ranked { rows, hidden } = ranked(report, rank::ALL);
    page.table(table(report, &rows, Detail::Full), hidden);
    let legend = rank::legend(report, [], rows.iter().map(|row| row.tally.cost));
    if !legend.is_empty() {
        page.blank();
        page.prose(FAINT, legend.trim_start());
    }
}

pub fn ranked<'r>(report: &'r Report, usual_rows: usize) -> Ranked<OpcodeTotal<'r>> {
    let rows = report.totals.opcodes(|instruction| report.shows_instruction(instruction));
    rank::rank(report, rows, (Sort::Own, usual_rows), |row| Keys {
        name: row.op,
        ..Keys::of(report, &row.tally, row.tally.count)
    })
}

pub fn table(report: &Report, rows: &[OpcodeTotal], detail: Detail) -> Table {
    let tallies = || rows.iter().map(|row| &row.tally);
    let mean = |t: &Tally| t.is_timed().then(|| t.cost.ns / t.count as f64);
    let mut table = Table::default();
    table.pictures("opcode", rows.iter().map(|row| row.op));
    table.numbers("count", tallies().map(|tally| tally.count.to_string()));
    if report.totals.measure != Measure::Opcodes {
        table.numbers(
            rank::own_title(report),
            tallies().map(|tally| rank::own_amount(report, tally)),
        );
    }
    rank::add_shares(&mut table, tallies().map(|tally| report.totals.share(tally.cost)), detail);
    rank::add_times(&mut table, report, "mean", tallies().map(mean)).spare(0);
    if detail == Detail::Full {
        rank::add_times(&mut table, report, "min", tallies().map(|tally| tally.min_ns)).spare(3);
        rank::add_times(&mut table, report, "max", tallies().map(|tally| tally.max_ns)).spare(3);
        table.numbers("blocked", tallies().map(|tally| rank::blocked(tally.cost))).spare(4);
    }
    let meanings = rows.iter().map(|row| Op::from_name(row.op).map_or("", Op::meaning));
    table.text("meaning", meanings).spare(5);
    table
}
