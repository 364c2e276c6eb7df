//! The flat profile and the call graph, in the manner of gprof.

use cost_vm::code::Flow;
use indexmap::IndexMap;

use super::format::{self, Certainty, percent};
use super::page::{BOLD, FAINT, PLAIN, Page, heat};
use super::rank::{self, Keys, Ranked};
use super::table::Table;
use crate::profile::{CallTree, Callee, Cost, Edge, FunctionTotal, Measure, fraction};
use crate::selection::{Report, Sort};

/// A report with its call tree.
struct Graph<'r> {
    report: &'r Report<'r>,
    tree: CallTree,
}

pub fn write_flat(report: &Report, page: &mut Page) {
    let graph = Graph { report, tree: report.tree_with_builtins() };
    page.heading(&graph.heading("Functions"));
    let Ranked { rows, hidden } = graph.ranked(Sort::Own);
    let totals = || rows.iter().map(|&function| graph.tree.functions[function]);
    let shares = || totals().map(|total| graph.share(total.own));
    let per_call = |cost: Cost, total: FunctionTotal| match total.calls as f64 {
        0.0 => String::new(),
        calls if report.totals.is_timed() => format::time(report.totals.weight(cost) / calls),
        calls => format!("{:.1}", report.totals.weight(cost) / calls),
    };
    let cumulative = totals().scan(Cost::default(), |sum, total| {
        *sum += total.own;
        Some(rank::amount(report, *sum, graph.own_certainty()))
    });

    let mut table = Table::default();
    table.numbers("share", shares().map(percent));
    if report.thread.is_none() {
        table.numbers("±", shares().map(|share| rank::uncertainty(report, share))).spare(1);
    }
    table.numbers("cumulative", cumulative).spare(5);
    table.numbers("self", rows.iter().map(|&function| graph.own(function)));
    table.numbers("calls", rows.iter().map(|&function| graph.calls(function)));
    table.numbers("self/call", totals().map(|total| per_call(total.own, total))).spare(0);
    table.numbers("total/call", totals().map(|total| per_call(total.total, total))).spare(3);
    table.numbers("total", rows.iter().map(|&function| graph.total(function))).spare(2);
    let opcodes = totals().map(|total| graph.opcodes(total.own, graph.own_certainty()));
    table.numbers("opcodes", opcodes).spare(if report.totals.is_timed() { 6 } else { 1 });
    table.numbers("blocked", totals().map(|total| rank::blocked(total.own))).spare(1);
    table.text("function", rows.iter().map(|&function| report.names.function(function)));
    table.places("line", rows.iter().map(|&function| graph.place(function))).spare(4);
    table.style_rows(shares().map(heat));
    page.table(table, hidden);
    let shares = shares().filter(|_| report.thread.is_none());
    let legend = "Total adds a function's callees; recursion counts once.".to_string()
        + &rank::legend(report, shares, totals().map(|total| total.own));
    graph.write_notes(&legend, page);
}

/// A row of the call graph. The default is the gap between two entries.
#[derive(Default)]
struct Row {
    /// Only the function that an entry is about has a share.
    share: Option<f64>,
    own: String,
    total: String,
    opcodes: String,
    blocked: String,
    calls: String,
    name: String,
    place: String,
}

pub fn write_graph(report: &Report, page: &mut Page) {
    let graph = Graph { report, tree: report.tree_with_builtins() };
    page.heading(&graph.heading("Call graph"));
    let Ranked { rows: functions, hidden } = graph.ranked(Sort::Total);
    let arcs = graph.arcs();
    let mut callers = vec![Vec::new(); graph.tree.functions.len()];
    let mut callees = callers.clone();
    for ((caller, _, callee), arc) in &arcs {
        callees[*caller].push((*callee, arc));
        callers[*callee].push((*caller, arc));
    }

    let mut rows = Vec::new();
    for &function in &functions {
        let total = graph.tree.functions[function].total;
        rows.extend((!rows.is_empty()).then(Row::default));
        rows.extend(callers[function].iter().rev().map(|&(caller, arc)| {
            graph.arc_row(arc, function, format!("  from {}", report.names.function(caller)))
        }));
        rows.push(Row {
            share: Some(graph.share(total)),
            own: graph.own(function),
            total: graph.total(function),
            opcodes: graph.opcodes(total, graph.total_certainty(function)),
            blocked: rank::blocked(total),
            calls: graph.calls(function),
            name: report.names.function(function).into(),
            place: graph.place(function),
        });
        rows.extend(callees[function].iter().map(|&(callee, arc)| {
            graph.arc_row(arc, callee, format!("  to {}", report.names.function(callee)))
        }));
    }

    let mut table = Table::default();
    table.numbers("share", rows.iter().map(|row| row.share.map(percent).unwrap_or_default()));
    table.numbers("self", rows.iter().map(|row| &row.own)).spare(0);
    table.numbers("total", rows.iter().map(|row| &row.total));
    table.numbers("opcodes", rows.iter().map(|row| &row.opcodes)).spare(2);
    table.numbers("blocked", rows.iter().map(|row| &row.blocked)).spare(1);
    table.numbers("calls", rows.iter().map(|row| &row.calls));
    table.text("function", rows.iter().map(|row| &row.name));
    table.places("line", rows.iter().map(|row| &row.place)).spare(1);
    table.style_rows(rows.iter().map(|row| if row.share.is_some() { BOLD } else { PLAIN }));
    page.table(table, hidden);
    let totals = functions.iter().map(|&function| graph.tree.functions[function].total);
    let legend = "Callers stand above each function and callees below it, with the cost of those \
                  calls alone. Every figure but self includes callees. A recursive call's cost is \
                  counted once, in the outermost call."
        .to_string()
        + &rank::legend(report, [], totals);
    graph.write_notes(&legend, page);
}

impl Graph<'_> {
    fn heading(&self, what: &str) -> String {
        let report = self.report;
        let Some(thread) = report.thread.map(|thread| &report.profile.threads[thread]) else {
            return format!("{what} of {}: {}", report.title(), rank::run_in_words(report));
        };
        let whole =
            Cost { steps: thread.steps.unwrap_or(self.tree.whole.steps), ..self.tree.whole };
        let split = self.split_certainty();
        let steps = if thread.steps.is_some() { Certainty::Exact } else { split };
        let cost = rank::in_words(report, whole, [split, steps]);
        format!("{what} of {}, thread {thread}: {cost}", report.title())
    }

    fn share(&self, cost: Cost) -> f64 {
        share(self.report, &self.tree, cost)
    }

    fn is_builtin(&self, function: usize) -> bool {
        function >= self.report.profile.functions.len()
    }

    fn place(&self, function: usize) -> String {
        let defined = self.report.profile.functions.get(function);
        defined.map_or("(built in)".into(), |f| self.report.names.place(f.file, f.line))
    }

    /// Of a figure that depends on how functions are split among their callers and threads.
    fn split_certainty(&self) -> Certainty {
        Certainty::exact_if(self.report.profile.has_exact_tree())
    }

    /// Of a function's own figures, which need that split only for one thread.
    fn own_certainty(&self) -> Certainty {
        match self.report.thread {
            Some(_) => self.split_certainty(),
            None => rank::certainty(self.report),
        }
    }

    fn total_certainty(&self, function: usize) -> Certainty {
        let total = self.tree.functions[function];
        let is_whole_run =
            self.report.thread.is_none() && total.total.steps == self.tree.whole.steps;
        match total.total.steps == total.own.steps || is_whole_run {
            true => self.own_certainty(),
            false => self.split_certainty(),
        }
    }

    /// Whether the parts of a function's work that went on built-in functions had to be estimated.
    fn shares_work(&self, function: usize) -> bool {
        self.tree.functions[function].shares_builtins && self.report.totals.measure == Measure::Work
    }

    fn own(&self, function: usize) -> String {
        let is_shared = self.report.thread.is_some() && self.shares_work(function);
        let certainty = self.own_certainty().unless(is_shared);
        rank::amount(self.report, self.tree.functions[function].own, certainty)
    }

    fn total(&self, function: usize) -> String {
        match self.is_builtin(function) {
            true => self.own(function),
            false => {
                let total = self.tree.functions[function].total;
                rank::amount(self.report, total, self.total_certainty(function))
            }
        }
    }

    fn calls(&self, function: usize) -> String {
        self.calls_of(function, self.tree.functions[function].calls)
    }

    fn calls_of(&self, function: usize, calls: u64) -> String {
        let is_shared = self.is_builtin(function) && self.tree.functions[function].shares_builtins;
        match self.report.thread {
            Some(_) => self.split_certainty().unless(is_shared).show(calls),
            None => calls.to_string(),
        }
    }

    /// Empty if the other columns are already in opcodes.
    fn opcodes(&self, cost: Cost, certainty: Certainty) -> String {
        match self.report.totals.measure == Measure::Opcodes || cost.steps == 0 {
            true => String::new(),
            false => certainty.show(cost.steps),
        }
    }

    fn ranked(&self, usual: Sort) -> Ranked<usize> {
        let Graph { report, tree } = self;
        // A built-in function is shown if any code that is shown calls it.
        let mut shown: Vec<bool> = (0..tree.functions.len())
            .map(|function| !self.is_builtin(function) && report.shows_function(function))
            .collect();
        for calls in report.profile.builtin_calls() {
            shown[calls.function] |= report.shows_instruction(calls.site);
        }
        let ran = |&index: &usize| {
            let FunctionTotal { calls, total, .. } = tree.functions[index];
            shown[index] && (calls > 0 || total != Cost::default())
        };
        rank::rank(report, (0..shown.len()).filter(ran), (usual, rank::ALL), |&index| Keys {
            own: report.totals.weight(tree.functions[index].own),
            total: report.totals.weight(tree.functions[index].total),
            count: tree.functions[index].calls,
            max: report.totals.functions.get(index).and_then(|own| own.max_ns).unwrap_or(0.0),
            name: report.names.function(index),
            place: report
                .profile
                .functions
                .get(index)
                .map_or((usize::MAX, 0), |f| (f.file, f.line)),
        })
    }

    /// Edges joined by caller, calling line and callee, costliest first.
    fn arcs(&self) -> IndexMap<(usize, usize, usize), Edge> {
        let Report { totals, profile, .. } = self.report;
        let builtins = profile.builtins();
        let mut arcs = IndexMap::<_, Edge>::new();
        for edge in self.tree.edges(totals) {
            let callee = match &edge.callee {
                Callee::Function(function) => *function,
                Callee::Builtin(name) => {
                    profile.functions.len() + builtins.get_index_of(&**name).unwrap_or(0)
                }
            };
            let add = |arc: &mut Edge| {
                arc.calls += edge.calls;
                arc.own += edge.own;
                arc.total += edge.total;
                arc.recursive = arc.recursive.or(edge.recursive);
            };
            let key = (totals.function_of[edge.site], totals.line_of[edge.site], callee);
            arcs.entry(key).and_modify(add).or_insert(edge);
        }
        arcs.sort_by(|_, a, _, b| totals.weight(b.total).total_cmp(&totals.weight(a.total)));
        arcs
    }

    fn arc_row(&self, arc: &Edge, callee: usize, mut name: String) -> Row {
        let report = self.report;
        if report.profile.instructions[arc.site].opcode().is_some_and(|op| op.flow() != Flow::Call)
        {
            name += " (spawn)";
        } else if arc.recursive.is_some() {
            name += " (recursive)";
        }
        let (calls, place) = (self.calls_of(callee, arc.calls), report.place_of(arc.site));
        if arc.total == Cost::default() {
            return Row { calls, name, place, ..Row::default() };
        }
        let is_shared = self.shares_work(callee);
        let [own, total] = match self.is_builtin(callee) {
            true => [self.own_certainty().unless(is_shared && report.thread.is_some()); 2],
            false => [self.split_certainty().unless(is_shared), self.split_certainty()],
        };
        Row {
            share: None,
            own: rank::amount(report, arc.own, own),
            total: rank::amount(report, arc.total, total),
            opcodes: self.opcodes(arc.total, total),
            blocked: rank::blocked(arc.total),
            calls,
            name,
            place,
        }
    }

    fn write_notes(&self, legend: &str, page: &mut Page) {
        page.blank();
        page.prose(FAINT, legend);
        caveats(self.report, &self.tree).iter().for_each(|note| page.prose(FAINT, note));
    }
}

/// A cost as a part of the run, or of the thread that was asked for.
fn share(report: &Report, tree: &CallTree, cost: Cost) -> f64 {
    match report.thread {
        Some(_) => fraction(report.totals.weight(cost), report.totals.weight(tree.whole)),
        None => report.totals.share(cost),
    }
}

/// Where the call tree is less than the whole truth.
pub(crate) fn caveats(report: &Report, tree: &CallTree) -> Vec<String> {
    let mut notes = Vec::new();
    let chosen = || tree.frames.iter().filter(|frame| frame.chosen);
    if report.profile.tree.is_empty() {
        notes.push("This profile has no call tree, so totals hold no callees.".into());
    } else if !report.profile.has_exact_tree() {
        notes.push(
            "Not every call was followed, so a function's split among its callers and threads is \
             estimated; ~ marks an estimated count."
                .into(),
        );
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
