//! A row for each instruction, run or not.

use std::io::{self, Write};

use serde::Serialize;

use crate::selection::Report;
use crate::view::format::{clip, one_line};

/// Every instruction repeats its line, and a spreadsheet's cell has a limit too.
const SOURCE_COLUMNS: usize = 500;

#[derive(Serialize)]
struct Row {
    file: String,
    line: u32,
    function: String,
    op: String,
    operands: String,
    count: u64,
    timed: u64,
    mean_ns: Option<f64>,
    min_ns: Option<f64>,
    max_ns: Option<f64>,
    stddev_ns: Option<f64>,
    total_ns: Option<f64>,
    blocked_ns: f64,
    allocations: u64,
    allocated_bytes: u64,
    line_count: u64,
    source: String,
    work: Option<u64>,
    observations: u64,
    fused: bool,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Report { profile, totals, names, .. } = report;
    let source = |file, line| text(&clip(names.source(file, line), SOURCE_COLUMNS));
    let sources: Vec<String> =
        totals.lines.iter().map(|line| source(line.file, line.line)).collect();
    let mut writer = csv::Writer::from_writer(out);
    for (index, (i, &line)) in profile.instructions.iter().zip(&totals.line_of).enumerate() {
        if !report.shows_instruction(index) {
            continue;
        }
        let row = Row {
            file: text(&profile.files[i.file].path),
            line: i.line,
            function: text(&i.function),
            op: text(&i.op),
            operands: text(&i.operands),
            count: i.count,
            timed: i.timed,
            mean_ns: i.mean_ns,
            min_ns: i.min_ns,
            max_ns: i.max_ns,
            stddev_ns: i.stddev_ns,
            total_ns: i.total_ns,
            blocked_ns: i.blocked_ns,
            allocations: i.allocations,
            allocated_bytes: i.allocated_bytes,
            line_count: totals.lines[line].count,
            source: sources[line].clone(),
            work: i.work,
            observations: i.observations,
            fused: i.fused,
        };
        // The kind of an error must survive, so that a closed pipe is known for one.
        writer.serialize(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
    }
    writer.flush()
}

/// A leading apostrophe keeps a spreadsheet from reading text as a formula.
fn text(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
