//! The paper's report: the source, with a row under each line for each instruction that ran.

use std::ops::RangeInclusive;

use anstyle::Style;

use super::format::{harmless, one_line, time};
use super::page::{BOLD, FAINT, PLAIN, Page, heat};
use super::rank;
use crate::profile::{Function, Instruction, Mode};
use crate::selection::Report;

const OPCODE_COLUMNS: usize = 6;
const COUNT_COLUMNS: usize = 4;
const TIME_COLUMNS: usize = 9;

struct Row<'p> {
    /// The line that it is printed under.
    under: u32,
    instruction: &'p Instruction,
}

impl Row<'_> {
    /// Mean, minimum, maximum and deviation.
    fn times(&self) -> [Option<f64>; 4] {
        let Instruction { mean_ns, min_ns, max_ns, stddev_ns, .. } = *self.instruction;
        [mean_ns, min_ns, max_ns, stddev_ns]
    }
}

pub fn write(report: &Report, page: &mut Page) {
    let main = if report.profile.files.is_empty() { &[][..] } else { &[0] };
    let files = if report.files.is_empty() { main } else { &report.files };
    for &file in files {
        write_file(report, file, page);
        page.blank();
    }
    let columns = match report.profile.mode {
        Mode::Count => "Columns: opcode, count.",
        _ => "Columns: opcode, count, mean, minimum, maximum, standard deviation.",
    };
    let costs =
        report.lines().filter(|line| files.contains(&line.file)).map(|line| line.tally.cost);
    page.prose(FAINT, &(columns.to_string() + &rank::legend(report, [], costs)));
}

fn write_file(report: &Report, file: usize, page: &mut Page) {
    page.line(BOLD, &format!("-- {}", one_line(&report.profile.files[file].path)));
    let rows = rows(report, file);
    let layout = Layout::of(&rows);
    let functions = report.profile.functions.iter().enumerate();
    let chosen = functions.filter(|&(index, f)| f.file == file && report.shows_function(index));
    let extents: Option<Vec<_>> = (!report.shows_whole_file(file))
        .then(|| chosen.map(|(_, function)| extent(report, function)).collect());

    let mut rows = rows.iter().peekable();
    for (text, line) in report.names.lines(file).iter().zip(1..) {
        if extents.as_ref().is_none_or(|all| all.iter().any(|extent| extent.contains(&line))) {
            page.line(PLAIN, &harmless(text));
        }
        while let Some(row) = rows.next_if(|row| row.under <= line) {
            page.spans(layout.spans(report, row));
        }
    }
    rows.for_each(|row| page.spans(layout.spans(report, row)));
}

/// A function's lines: from its name to the last closing brace before the next function.
fn extent(report: &Report, function: &Function) -> RangeInclusive<u32> {
    let body = report.profile.instructions[function.instructions.clone()].iter();
    let last_code = body.map(|instruction| instruction.line).fold(function.line, u32::max);
    let later = report.profile.functions.iter().filter(|f| f.file == function.file);
    let next = later.map(|f| f.line).filter(|&line| line > last_code).min();
    let lines = report.names.lines(function.file).iter().zip(1..next.unwrap_or(u32::MAX));
    let closing = lines.filter(|&(text, line)| line >= last_code && text.trim() == "}");
    function.line..=closing.map(|(_, line)| line).fold(last_code, u32::max)
}

/// Rows keep code order, so each goes under the highest line that its function has reached.
fn rows<'p>(report: &Report<'p>, file: usize) -> Vec<Row<'p>> {
    let mut rows = Vec::new();
    for function in &report.profile.functions {
        let mut under = 0;
        for index in function.instructions.clone() {
            let instruction = &report.profile.instructions[index];
            if instruction.file == file && report.shows_instruction(index) {
                under = instruction.line.max(under);
                rows.extend((instruction.count > 0).then_some(Row { under, instruction }));
            }
        }
    }
    rows.sort_by_key(|row| row.under);
    rows
}

/// `- %-6s %4d %9s %9s %9s %9s`, widened for a whole file.
#[derive(Clone, Copy)]
struct Layout {
    opcode: usize,
    count: usize,
    time: usize,
}

impl Layout {
    fn of(rows: &[Row]) -> Layout {
        let code = || rows.iter().map(|row| row.instruction);
        let times = rows.iter().flat_map(Row::times).flatten();
        Layout {
            opcode: code().map(|i| i.op.len()).fold(OPCODE_COLUMNS, usize::max),
            count: code().map(|i| i.count.to_string().len()).fold(COUNT_COLUMNS, usize::max),
            time: times.map(|ns| time(ns).len()).fold(TIME_COLUMNS, usize::max),
        }
    }

    fn spans(&self, report: &Report, row: &Row) -> Vec<(Style, String)> {
        let (Layout { opcode, count, time: columns }, instruction) = (*self, row.instruction);
        let style = heat(report.totals.share(instruction.cost()));
        let mut spans =
            vec![(style, format!("- {:opcode$} {:>count$}", instruction.op, instruction.count))];
        match instruction.mean_ns {
            Some(_) => spans.extend(row.times().map(|ns| {
                let is_faint = ns.is_some_and(|ns| rank::is_below_step(report, ns));
                let cell = ns.map_or("-".into(), time);
                (if is_faint { FAINT } else { style }, format!(" {cell:>columns$}"))
            })),
            None if report.profile.mode == Mode::Count => {}
            None => spans.push((style, " ran but was never timed".into())),
        }
        if instruction.library_steps > 0 {
            let steps = rank::certainty(report).show(instruction.library_steps);
            spans.push((style, format!("  with {steps} library opcodes")));
        }
        if instruction.blocked_ns > 0.0 {
            spans.push((style, format!("  blocked {}", time(instruction.blocked_ns))));
        }
        spans
    }
}
