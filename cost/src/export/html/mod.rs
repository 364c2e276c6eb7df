//! One page that needs nothing else: its style, its script and the figures are all inside it.

use std::io::{self, Write};

use cost_vm::code::Op;
use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::profile::{CallTree, Callee, Cost, Ending, LineTotal};
use crate::selection::Report;
use crate::view::{self, format};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 7] = [
    include_str!("model.js"),
    include_str!("widgets.js"),
    include_str!("source.js"),
    include_str!("tables.js"),
    include_str!("flame.js"),
    include_str!("charts.js"),
    include_str!("main.js"),
];
const HISTOGRAM_BINS: usize = 24;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Users' text reaches the page only as JSON, where no `<` is left to end the element.
    let data = data(report).to_string().replace('<', "\\u003c");
    let page = PAGE.replace("/* style */", STYLE).replace("/* script */", &SCRIPTS.join("\n"));
    out.write_all(page.replace("/* data */", &data).as_bytes())
}

/// Rows are arrays, to keep the page small. `model.js` names their fields.
fn data(report: &Report) -> Value {
    let profile = report.profile;
    let tree = report.tree();
    let opcodes: IndexSet<&str> = profile.instructions.iter().map(|i| &*i.op).collect();
    let describe = |name: &&str| match Op::from_name(name) {
        Some(op) => json!([name, op.meaning(), op.slow_because()]),
        None => json!([name, "", ""]),
    };
    let files = profile.files.iter().enumerate().map(|(index, file)| {
        let lines: Vec<_> = report.names.lines(index).iter().map(|l| format::harmless(l)).collect();
        json!([file.path, report.names.file(index), lines.join("\n")])
    });
    let lines = report.totals.lines.iter().zip(&tree.lines);
    let parts = view::parts(report).into_iter();
    json!({
        "title": report.title(),
        "mode": profile.mode,
        "timed": report.totals.is_timed(),
        "finished": profile.ending == Ending::Finished,
        "step": profile.timing.as_ref().map(|timing| timing.step_ns),
        "wall": profile.timing.as_ref().map(|timing| timing.wall_ns / f64::from(profile.runs.max(1))),
        "peakHeap": profile.peak_heap_bytes,
        "advice": view::advice(report).finding,
        "notes": view::notes(report),
        "caveats": view::caveats(report, &tree),
        "firstFile": report.files.first(),
        "threads": profile.threads.iter().map(ToString::to_string).collect::<Value>(),
        "opcodes": opcodes.iter().map(describe).collect::<Value>(),
        "files": files.collect::<Value>(),
        "functions": functions(report, &tree),
        "lines": lines.map(|(total, inclusive)| line(report, total, *inclusive)).collect::<Value>(),
        "instructions": instructions(report, &opcodes),
        "frames": frames(report, &tree),
        "edges": edges(report, &tree),
        "parts": parts.map(|p| json!([p.name, p.count, short(p.ns), p.share])).collect::<Value>(),
        "outliers": outliers(report),
    })
}

/// A time with no more digits than a page can show.
fn short(ns: f64) -> Value {
    if ns >= 1e4 || ns.fract() == 0.0 {
        json!(ns.round() as u64)
    } else {
        json!((ns * 1e3).round() / 1e3)
    }
}

fn weight(report: &Report, cost: Cost) -> Value {
    short(report.totals.weight(cost))
}

/// A row without its trailing zeros and nulls.
fn trimmed(mut row: Value) -> Value {
    if let Some(cells) = row.as_array_mut() {
        while cells.pop_if(|cell| cell.is_null() || *cell == 0).is_some() {}
    }
    row
}

fn functions(report: &Report, tree: &CallTree) -> Value {
    let functions = report.profile.functions.iter().zip(&tree.functions).enumerate();
    let rows = functions.map(|(index, (function, total))| {
        let (own, whole) = (weight(report, total.own), weight(report, total.total));
        json!([report.names.function(index), function.file, function.line, total.calls, own, whole])
    });
    rows.collect()
}

fn line(report: &Report, line: &LineTotal, inclusive: Option<Cost>) -> Value {
    let spread = line.spread.filter(|spread| spread.passes() > 1).map(|spread| {
        let ends = [spread.histogram.first(), spread.histogram.last()];
        let [low, high] = ends.map(|bucket| short(bucket.map_or(0.0, |&(ns, _)| ns)));
        let bins = format::bins(&spread.histogram, HISTOGRAM_BINS);
        json!([short(spread.p50_ns), short(spread.p99_ns), low, high, bins])
    });
    trimmed(json!([
        line.file,
        line.line,
        line.function,
        line.count,
        weight(report, line.tally.cost),
        spread,
        inclusive.map(|cost| weight(report, cost)),
        line.tally.allocations,
        line.tally.allocated_bytes,
        short(line.tally.blocked_ns),
    ]))
}

fn instructions(report: &Report, opcodes: &IndexSet<&str>) -> Value {
    let rows = report.profile.instructions.iter().zip(&report.totals.line_of).map(|(i, line)| {
        let mut row = vec![json!(line), json!(opcodes.get_index_of(&*i.op))];
        if i.count > 0 {
            row.extend([json!(i.operands), json!(i.count)]);
        }
        if i.count > 0 && i.total_ns.is_some() {
            let times = [i.total_ns, i.mean_ns, i.min_ns, i.max_ns, i.stddev_ns];
            row.extend(times.map(|ns| ns.map_or(Value::Null, short)));
        }
        Value::from(row)
    });
    rows.collect()
}

fn frames(report: &Report, tree: &CallTree) -> Value {
    let rows = tree.frames.iter().map(|frame| {
        let node = &frame.node;
        let (own, folded) = (weight(report, frame.own), u8::from(frame.is_folded()));
        json!([node.parent, node.function, node.thread, node.calls, own, folded])
    });
    rows.collect()
}

fn edges(report: &Report, tree: &CallTree) -> Value {
    let rows = tree.edges(&report.totals).into_iter().map(|edge| {
        let callee = match edge.callee {
            Callee::Function(function) => json!(function),
            Callee::Builtin(name) => json!(name),
        };
        let (total, recursive) = (weight(report, edge.total), u8::from(edge.recursive.is_some()));
        json!([edge.site, callee, edge.calls, total, recursive])
    });
    rows.collect()
}

fn outliers(report: &Report) -> Value {
    let rows = report.profile.outliers.iter().map(|o| {
        let (at, took) = (short(o.at_ns), short(o.duration_ns));
        let (kind, cause) = (view::cause_kind(&o.cause), view::cause(&o.cause));
        json!([o.instruction, o.thread, at, took, kind, cause, view::neighbours(report, o)])
    });
    rows.collect()
}
