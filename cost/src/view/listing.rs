//! The paper's report: the source, with a row under each line for each instruction that ran.

use super::format::{harmless, one_line, time};
use super::page::{BOLD, FAINT, PLAIN, Page, heat};
use crate::profile::{Instruction, Mode};
use crate::selection::Report;

const OPCODE_COLUMNS: usize = 6;
const COUNT_COLUMNS: usize = 4;
const TIME_COLUMNS: usize = 9;

struct Row<'p> {
    under: u32,
    instruction: &'p Instruction,
    count: String,
    /// Mean, minimum, maximum and deviation.
    times: Option<[String; 4]>,
}

pub fn write(report: &Report, page: &mut Page) {
    let main = if report.profile.files.is_empty() { &[][..] } else { &[0] };
    let files = if report.files.is_empty() { main } else { &report.files };
    for (index, &file) in files.iter().enumerate() {
        if index > 0 {
            page.blank();
        }
        write_file(report, file, page);
    }
}

fn write_file(report: &Report, file: usize, page: &mut Page) {
    page.line(BOLD, &format!("-- {}", one_line(&report.profile.files[file].path)));
    let rows = rows(report, file);
    let layout = Layout::of(&rows, report.profile.mode);
    let write_row = |page: &mut Page, row: &Row| {
        let style = heat(report.totals.share(row.instruction.cost()));
        page.line(if style == PLAIN { FAINT } else { style }, &layout.text(row));
    };
    let mut rows = rows.iter().peekable();
    for (text, line) in report.names.lines(file).iter().zip(1..) {
        page.line(PLAIN, &harmless(text));
        while let Some(row) = rows.next_if(|row| row.under <= line) {
            write_row(page, row);
        }
    }
    rows.for_each(|row| write_row(page, row));
}

/// Rows keep code order, so each goes under the highest line that its function has reached.
fn rows<'p>(report: &Report<'p>, file: usize) -> Vec<Row<'p>> {
    let mut rows = Vec::new();
    for function in &report.profile.functions {
        let mut under = 0;
        let body = &report.profile.instructions[function.instructions.clone()];
        for instruction in body.iter().filter(|instruction| instruction.file == file) {
            under = instruction.line.max(under);
            if instruction.count > 0 {
                let Instruction { mean_ns, min_ns, max_ns, stddev_ns, .. } = *instruction;
                let cell = |ns: Option<f64>| ns.map_or("-".into(), time);
                let times = mean_ns.map(|_| [mean_ns, min_ns, max_ns, stddev_ns].map(cell));
                rows.push(Row { under, instruction, count: instruction.count.to_string(), times });
            }
        }
    }
    rows.sort_by_key(|row| row.under);
    rows
}

/// `- %-6s %4d %9s %9s %9s %9s`, widened for a whole file.
struct Layout {
    opcode: usize,
    count: usize,
    time: usize,
    mode: Mode,
}

impl Layout {
    fn of(rows: &[Row], mode: Mode) -> Layout {
        let times = rows.iter().flat_map(|row| row.times.iter().flatten());
        Layout {
            opcode: rows
                .iter()
                .map(|row| row.instruction.op.len())
                .fold(OPCODE_COLUMNS, usize::max),
            count: rows.iter().map(|row| row.count.len()).fold(COUNT_COLUMNS, usize::max),
            time: times.map(String::len).fold(TIME_COLUMNS, usize::max),
            mode,
        }
    }

    fn text(&self, row: &Row) -> String {
        let Layout { opcode, count, time: columns, mode } = *self;
        let mut text = format!("- {:opcode$} {:>count$}", row.instruction.op, row.count);
        match &row.times {
            Some(times) => text.extend(times.iter().map(|cell| format!(" {cell:>columns$}"))),
            None if mode == Mode::Count => {}
            None => text += " ran but was never timed",
        }
        if row.instruction.blocked_ns > 0.0 {
            text += &format!("  blocked {}", time(row.instruction.blocked_ns));
        }
        text
    }
}
