//! A report's figures as the pages read them. `parts/data.d.ts` names the fields.

use cost_vm::code::Op;
use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::profile::{CallTree, Callee, Cause, Cost, Ending, Holding, LineTotal, Measure, Memory};
use crate::selection::Report;
use crate::view::{self, format};

const HISTOGRAM_BINS: usize = 24;

pub fn run(report: &Report) -> Value {
    let Report { profile, totals, .. } = report;
    let tree = report.tree_with_builtins();
    let rows = Rows { report, tree: &tree };
    let opcodes: IndexSet<&str> = profile.instructions.iter().map(|i| &*i.op).collect();
    let ran: IndexSet<&str> = totals.opcodes(|_| true).iter().map(|total| total.op).collect();
    let causes: IndexSet<_> = profile.outliers.iter().map(|o| describe_cause(&o.cause)).collect();
    let (advice, notes) = (view::advice(report), view::notes(report));
    let lines = report.totals.lines.iter().zip(&tree.lines);
    let parts = view::parts(report).into_iter();
    json!({
        "title": report.title(),
        "mode": profile.mode,
        "measure": totals.measure.noun(),
        "cost": rows.weigh(totals.whole),
        "time": totals.run.is_timed().then(|| short(totals.whole.ns)),
        "work": totals.whole.work,
        "steps": totals.whole.steps,
        "failure": notes.last().filter(|_| profile.ending != Ending::Finished),
        "step": profile.timing.as_ref().map(|timing| timing.step_ns),
        "wall": profile.timing.as_ref().map(|timing| timing.wall_ns / f64::from(profile.runs.max(1))),
        "peakHeap": profile.peak_heap_bytes,
        "advice": advice.finding,
        "opening": advice.line.or_else(|| totals.lines.iter().position(|l| report.shows_line(l))),
        "notes": notes,
        "caveats": view::caveats(report, &tree),
        "estimated": !profile.has_exact_tree(),
        "threads": profile.threads.iter().map(|t| json!([t.id, t.to_string()])).collect::<Value>(),
        "opcodes": opcodes.iter().map(|name| describe_opcode(name, ran.contains(name))).collect::<Value>(),
        "files": rows.files(),
        "functions": rows.functions(),
        "lines": lines.map(|(line, inclusive)| rows.line(line, *inclusive)).collect::<Value>(),
        "instructions": rows.instructions(&opcodes),
        "frames": rows.frames(),
        "edges": rows.edges(),
        "parts": parts.map(|p| json!([p.name, p.count, short(p.ns), p.share])).collect::<Value>(),
        "causes": causes.iter().collect::<Vec<_>>(),
        "outliers": rows.outliers(&causes),
        "memory": profile.memory.as_ref().map(|memory| rows.memory(memory)),
    })
}

/// A figure with no more digits than a page can show.
fn short(ns: f64) -> Value {
    if ns >= 100.0 || ns.fract() == 0.0 {
        json!(ns.round() as u64)
    } else {
        json!((ns * 1e2).round() / 1e2)
    }
}

/// A row without its trailing zeros and nulls.
fn trimmed(mut row: Value) -> Value {
    if let Some(cells) = row.as_array_mut() {
        while cells.pop_if(|cell| cell.is_null() || *cell == 0).is_some() {}
    }
    row
}

fn describe_opcode(name: &str, has_run: bool) -> Value {
    let op = Op::from_name(name);
    json!([name, op.map_or("", Op::meaning), op.filter(|_| has_run).map_or("", Op::slow_because)])
}

/// A kind of outlier's name, what it means, and whether it is set aside.
type CauseRow = (&'static str, &'static str, bool);

fn describe_cause(cause: &Cause) -> CauseRow {
    let meaning = match cause {
        Cause::Collector => "The VM paused after this opcode to look for cycles of garbage.",
        Cause::Free(_) => "The opcode dropped the last reference to many objects.",
        Cause::Builtin(_) => "The opcode called a function that is part of the VM.",
        Cause::Work => "The opcode takes longer on a longer string, list or array.",
        Cause::Host => {
            "The computer took the processor away for something else. That is not the program's \
             cost, so it is set aside: no mean, maximum or share includes it."
        }
        _ => "The opcode needed memory that the VM had to get from the system.",
    };
    (view::cause_kind(cause), meaning, *cause == Cause::Host)
}

struct Rows<'a> {
    report: &'a Report<'a>,
    tree: &'a CallTree,
}

impl Rows<'_> {
    fn weigh(&self, cost: Cost) -> Value {
        short(self.report.totals.weight(cost))
    }

    /// How far the share of a cost may be off, where that would show.
    fn margin(&self, cost: Cost) -> Option<f64> {
        let totals = &self.report.totals;
        totals.uncertainty(totals.share(cost)).map(|margin| (margin * 1e3).round() / 1e3)
    }

    fn line_of(&self, instruction: usize) -> usize {
        self.report.totals.line_of[instruction]
    }

    fn files(&self) -> Value {
        let Report { profile, names, .. } = self.report;
        let rows = profile.files.iter().enumerate().map(|(index, file)| {
            let lines: Vec<_> = names.lines(index).iter().map(|l| format::harmless(l)).collect();
            json!([file.path, names.file(index), lines.join("\n"), profile.is_library(index)])
        });
        rows.collect()
    }

    /// The program's functions, and then the built-in ones, which have no place.
    fn functions(&self) -> Value {
        let rows = self.tree.functions.iter().enumerate().map(|(index, total)| {
            let place = self.report.profile.functions.get(index).map(|f| (f.file, f.line));
            let [own, whole] = [total.own, total.total].map(|cost| self.weigh(cost));
            let name = self.report.names.function(index);
            trimmed(json!([name, place, total.calls, own, whole, self.margin(total.own)]))
        });
        rows.collect()
    }

    fn line(&self, line: &LineTotal, inclusive: Option<Cost>) -> Value {
        let spread = line.spread.filter(|spread| spread.passes() > 1).map(|spread| {
            let ends = [spread.histogram.first(), spread.histogram.last()];
            let [fastest, slowest] = ends.map(|bucket| short(bucket.map_or(0.0, |&(ns, _)| ns)));
            let bins = format::bins(&spread.histogram, HISTOGRAM_BINS);
            json!([short(spread.p50_ns), short(spread.p99_ns), fastest, slowest, bins])
        });
        trimmed(json!([
            line.file,
            line.line,
            line.function,
            line.count,
            self.weigh(line.tally.cost),
            self.margin(line.tally.cost),
            spread,
            inclusive.map(|cost| self.weigh(cost)),
            line.tally.allocations,
            line.tally.allocated_bytes,
            short(line.tally.cost.blocked_ns),
        ]))
    }

    /// For each line, its instructions. One that never ran is only its opcode.
    fn instructions(&self, opcodes: &IndexSet<&str>) -> Value {
        let row = |&index: &usize| {
            let i = &self.report.profile.instructions[index];
            let opcode = json!(opcodes.get_index_of(&*i.op));
            if i.count == 0 {
                return opcode;
            }
            let (work, fused, own) = (i.work.unwrap_or(0), u8::from(i.fused), self.weigh(i.cost()));
            let mut row =
                vec![opcode, json!(i.operands), json!(i.count), json!(work), json!(fused), own];
            let times = [i.mean_ns, i.min_ns, i.max_ns, i.stddev_ns];
            let alike = i.min_ns.is_some() && i.min_ns == i.max_ns;
            let shown = if i.mean_ns.is_none() {
                0
            } else if alike {
                1
            } else {
                times.len()
            };
            row.extend(times[..shown].iter().map(|ns| json!(ns.map(short))));
            row.into()
        };
        let lines = self.report.totals.lines.iter();
        lines.map(|line| line.instructions.iter().map(row).collect::<Value>()).collect()
    }

    fn frames(&self) -> Value {
        let rows = self.tree.frames.iter().map(|frame| {
            let node = &frame.node;
            let role = match (frame.is_folded(), frame.is_recursive()) {
                (true, _) => "folded",
                (false, true) => "recursive",
                (false, false) => "",
            };
            let (site, own) = (node.site.map(|i| self.line_of(i)), frame.own);
            let [running, blocked] = match self.report.totals.measure {
                Measure::Time | Measure::Wall => [own.ns, own.blocked_ns].map(short),
                Measure::Work | Measure::Opcodes => [self.weigh(own), json!(0)],
            };
            let (parent, function, thread) = (node.parent, node.function, node.thread);
            trimmed(json!([parent, function, thread, site, role, node.calls, running, blocked]))
        });
        rows.collect()
    }

    fn edges(&self) -> Value {
        let rows = self.tree.edges(&self.report.totals).into_iter().map(|edge| {
            let callee = match edge.callee {
                Callee::Function(function) => json!(function),
                Callee::Builtin(name) => json!(name),
            };
            let (line, total) = (self.line_of(edge.site), self.weigh(edge.total));
            json!([line, callee, edge.calls, total, edge.recursive.is_some()])
        });
        rows.collect()
    }

    fn outliers(&self, causes: &IndexSet<CauseRow>) -> Value {
        let rows = self.report.profile.outliers.iter().map(|o| {
            let (at, took) = (short(o.at_ns), short(o.duration_ns));
            let cause = causes.get_index_of(&describe_cause(&o.cause));
            let (detail, neighbours) = (view::cause(&o.cause), view::neighbours(self.report, o));
            let line = self.line_of(o.instruction);
            let code = &self.report.totals.lines[line].instructions;
            let place = code.iter().position(|&instruction| instruction == o.instruction);
            json!([line, place, o.thread, at, took, cause, detail, neighbours])
        });
        rows.collect()
    }

    fn memory(&self, memory: &Memory) -> Value {
        let line = |instruction: Option<usize>| instruction.map(|i| self.line_of(i));
        let holdings = |holdings: &[Holding]| -> Value {
            let row = |h: &Holding| json!([line(h.instruction), h.objects, h.bytes, h.path]);
            holdings.iter().map(row).collect()
        };
        let blocked = memory.blocked.iter();
        json!({
            "timeline": memory.timeline,
            "peak": holdings(&memory.peak),
            "end": holdings(&memory.end),
            "blocked": blocked
                .map(|group| json!([line(group.spawned), self.line_of(group.waiting), group.threads]))
                .collect::<Value>(),
        })
    }
}
