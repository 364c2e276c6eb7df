//! The flat profile and the call graph, in the manner of gprof.

use cost_vm::code::Flow;
use indexmap::IndexMap;

use super::format::{self, percent};
use super::page::{BOLD, FAINT, PLAIN, Page, heat};
use super::rank::{self, Keys, Ranked};
use super::table::Table;
use crate::profile::{CallTree, Callee, Cost, Edge, FunctionTotal, Mode, fraction};
use crate::selection::{Report, Sort};

pub fn write_flat(report: &Report, page: &mut Page) {
    let tree = report.tree();
    page.heading(&heading("Functions", report, &tree));
    let Ranked { rows, hidden } = ranked(report, &tree, Sort::Own);
    let totals = || rows.iter().map(|&function| tree.functions[function]);
    let amount = |cost| rank::amount(report, cost);
    let per_call = |cost: Cost, total: FunctionTotal| match total.calls as f64 {
        0.0 => String::new(),
        calls if report.totals.is_timed() => format::time(cost.ns / calls),
        calls => format!("{:.1}", cost.steps as f64 / calls),
    };
    let cumulative = totals().scan(Cost::default(), |sum, total| {
        *sum += total.own;
        Some(amount(*sum))
    });
    let place = |&function: &usize| {
        let function = &report.profile.functions[function];
        report.names.place(function.file, function.line)
    };

    let mut table = Table::default();
    table.numbers("share", totals().map(|total| percent(share(report, &tree, total.own))));
    table.numbers("cumulative", cumulative).spare(1);
    table.numbers("self", totals().map(|total| amount(total.own)));
    table.numbers("calls", totals().map(|total| total.calls.to_string()));
    table.numbers("self/call", totals().map(|total| per_call(total.own, total))).spare(0);
    table.numbers("total/call", totals().map(|total| per_call(total.total, total))).spare(0);
    table.numbers("total", totals().map(|total| amount(total.total))).spare(2);
    table.text("function", rows.iter().map(|&function| report.names.function(function)));
    table.places("line", rows.iter().map(place)).spare(3);
    table.style_rows(totals().map(|total| heat(share(report, &tree, total.own))));
    page.table(table, hidden);
    write_notes(report, &tree, "Total adds a function's callees; recursion counts once.", page);
}

/// A row of the call graph. The default is the gap between two entries.
#[derive(Default)]
struct Row {
    /// Only the function that an entry is about has a share.
    share: Option<f64>,
    costs: Option<(Cost, Cost)>,
    calls: String,
    name: String,
    place: String,
}

pub fn write_graph(report: &Report, page: &mut Page) {
    let tree = report.tree();
    page.heading(&heading("Call graph", report, &tree));
    let Ranked { rows: functions, hidden } = ranked(report, &tree, Sort::Total);
    let arcs = arcs(report, &tree);
    let mut callers = vec![Vec::new(); tree.functions.len()];
    let mut callees = callers.clone();
    for arc in &arcs {
        callees[report.totals.function_of[arc.site]].push(arc);
        if let Callee::Function(function) = arc.callee {
            callers[function].push(arc);
        }
    }

    let mut rows = Vec::new();
    for function in functions {
        let (total, defined) = (tree.functions[function], &report.profile.functions[function]);
        rows.extend((!rows.is_empty()).then(Row::default));
        rows.extend(callers[function].iter().rev().map(|arc| {
            let caller = report.names.function(report.totals.function_of[arc.site]);
            arc_row(report, arc, format!("  from {caller}"))
        }));
        rows.push(Row {
            share: Some(share(report, &tree, total.total)),
            costs: Some((total.own, total.total)),
            calls: total.calls.to_string(),
            name: report.names.function(function).into(),
            place: report.names.place(defined.file, defined.line),
        });
        rows.extend(callees[function].iter().map(|arc| {
            let name = match &arc.callee {
                Callee::Function(callee) => format!("  to {}", report.names.function(*callee)),
                Callee::Builtin(name) => format!("  to {name} (built in)"),
            };
            arc_row(report, arc, name)
        }));
    }
    page.table(graph_table(report, &rows), hidden);
    let legend = "Callers stand above each function and callees below it, with the cost of those \
                  calls alone. A recursive call's cost is counted once, in the outermost call. A \
                  built-in's cost is part of its caller's self cost.";
    write_notes(report, &tree, legend, page);
}

/// Edges joined by calling line, costliest first.
fn arcs(report: &Report, tree: &CallTree) -> Vec<Edge> {
    let totals = &report.totals;
    let mut arcs = IndexMap::<_, Edge>::new();
    for edge in tree.edges(totals) {
        let key = (totals.function_of[edge.site], totals.line_of[edge.site], edge.callee.clone());
        let add = |arc: &mut Edge| {
            arc.calls += edge.calls;
            arc.own += edge.own;
            arc.total += edge.total;
            arc.recursive = arc.recursive.or(edge.recursive);
        };
        arcs.entry(key).and_modify(add).or_insert(edge);
    }
    let mut arcs: Vec<Edge> = arcs.into_values().collect();
    arcs.sort_by(|a, b| totals.weight(b.total).total_cmp(&totals.weight(a.total)));
    arcs
}

fn arc_row(report: &Report, arc: &Edge, mut name: String) -> Row {
    if report.profile.instructions[arc.site].opcode().is_some_and(|op| op.flow() != Flow::Call) {
        name += " (spawn)";
    } else if arc.recursive.is_some() {
        name += " (recursive)";
    }
    Row {
        share: None,
        costs: (arc.total != Cost::default()).then_some((arc.own, arc.total)),
        calls: arc.calls.to_string(),
        name,
        place: report.place_of(arc.site),
    }
}

fn graph_table(report: &Report, rows: &[Row]) -> Table {
    let costs = |pick: fn((Cost, Cost)) -> Cost| {
        let cell = move |costs| rank::amount(report, pick(costs));
        rows.iter().map(move |row| row.costs.map(cell).unwrap_or_default())
    };
    let mut table = Table::default();
    table.numbers("share", rows.iter().map(|row| row.share.map(percent).unwrap_or_default()));
    table.numbers("self", costs(|(own, _)| own)).spare(0);
    table.numbers("total", costs(|(_, total)| total));
    table.numbers("calls", rows.iter().map(|row| &row.calls));
    table.text("function", rows.iter().map(|row| &row.name));
    table.places("line", rows.iter().map(|row| &row.place)).spare(1);
    table.style_rows(rows.iter().map(|row| if row.share.is_some() { BOLD } else { PLAIN }));
    table
}

fn heading(what: &str, report: &Report, tree: &CallTree) -> String {
    let thread = report.thread.map(|thread| format!(", thread {}", report.profile.threads[thread]));
    let cost = rank::amount_in_words(report, tree.whole);
    format!("{what} of {}{}: {cost}", report.title(), thread.unwrap_or_default())
}

fn share(report: &Report, tree: &CallTree, cost: Cost) -> f64 {
    fraction(report.totals.weight(cost), report.totals.weight(tree.whole))
}

fn ranked(report: &Report, tree: &CallTree, usual: Sort) -> Ranked<usize> {
    let functions = &report.profile.functions;
    let ran = |&index: &usize| tree.functions[index] != FunctionTotal::default();
    let rows = (0..functions.len()).filter(ran).filter(|&i| report.shows(functions[i].file));
    rank::rank(report, rows, (usual, rank::ALL), |&index| Keys {
        own: report.totals.weight(tree.functions[index].own),
        total: report.totals.weight(tree.functions[index].total),
        count: tree.functions[index].calls,
        max: report.totals.functions[index].max_ns.unwrap_or(0.0),
        name: report.names.function(index),
        place: (functions[index].file, functions[index].line),
    })
}

fn write_notes(report: &Report, tree: &CallTree, legend: &str, page: &mut Page) {
    page.blank();
    page.prose(FAINT, legend);
    caveats(report, tree).iter().for_each(|note| page.prose(FAINT, note));
}

/// Where the call tree is less than the whole truth.
pub(crate) fn caveats(report: &Report, tree: &CallTree) -> Vec<String> {
    let mut notes = Vec::new();
    let chosen = || tree.frames.iter().filter(|frame| frame.chosen);
    if report.profile.tree.is_empty() {
        notes.push("This profile has no call tree, so totals hold no callees.".into());
    } else if report.profile.mode != Mode::Exact {
        notes.push("Outside exact mode, a function's split among its callers is estimated.".into());
    }
    if chosen().any(|frame| frame.is_recursive()) {
        notes.push(
            "Recursion is folded: all deeper activations share one level of the tree.".into(),
        );
    }
    if chosen().any(|frame| frame.is_folded()) {
        let folded = chosen().filter(|frame| frame.is_folded()).map(|frame| frame.total).sum();
        notes.push(format!(
            "{} is folded, in calls whose path is not known because the tree was full or no burst \
             saw them. Self costs are exact, but callers' totals leave that part out.",
            percent(share(report, tree, folded))
        ));
    }
    notes
}
