//! The slowest single executions: where, when, among what, and why.

use indexmap::IndexMap;

use super::format::{self, bytes, counted, time};
use super::page::{BOLD, FAINT, PLAIN, Page};
use super::rank::{self, Keys, Ranked};
use super::table::Table;
use crate::profile::{Cause, Mode, Outlier};
use crate::selection::{Report, Sort};

/// Of host interruptions, and again of the rest, so that a busy host cannot hide the program's own.
const USUAL_ROWS: usize = 10;

pub fn write(report: &Report, page: &mut Page) {
    page.heading(&format!("Slowest single executions of {}", report.title()));
    let outliers = report.profile.outliers.iter().filter(|outlier| {
        report.shows_instruction(outlier.instruction) && in_thread(report, outlier.thread)
    });
    let Ranked { rows, hidden } = ranked(report, outliers.clone());
    if rows.is_empty() {
        let why = match report.profile.mode {
            Mode::Count => "Count mode times nothing; profile with --mode exact to find outliers.",
            _ => "None was recorded.",
        };
        return page.prose(PLAIN, why);
    }
    page.table(table(report, &rows), hidden);
    page.blank();
    page.prose(BOLD, "Their neighbours in time");
    for (outlier, number) in rows.iter().zip(1..) {
        let prefix = format!("{number:>2}  ");
        let lines = format::wrap(&neighbours(report, outlier), page.width() - prefix.len());
        for (index, line) in lines.iter().enumerate() {
            let prefix = if index == 0 { prefix.clone() } else { " ".repeat(prefix.len()) };
            page.line(PLAIN, &(prefix + line));
        }
    }
    page.blank();
    page.prose(PLAIN, &by_cause(outliers));
    if rows.iter().any(|outlier| outlier.cause == Cause::Host) {
        let meaning = "an interrupt, a page fault or time off the processor";
        page.prose(FAINT, &format!("A host interruption is {meaning}."));
    }
    if report.profile.mode == Mode::Sample {
        page.prose(FAINT, "Only the part of the run that was stamped can show outliers.");
    }
}

fn ranked<'p>(report: &Report, outliers: impl Iterator<Item = &'p Outlier>) -> Ranked<&'p Outlier> {
    let mut ranked = rank::rank(report, outliers, (Sort::Own, rank::ALL), |outlier| {
        let (ns, instruction) =
            (outlier.duration_ns, &report.profile.instructions[outlier.instruction]);
        let (name, place) = (&instruction.op, (instruction.file, instruction.line));
        Keys { own: ns, total: ns, max: ns, count: 1, name, place }
    });
    if report.options.top.is_none() {
        let (all, mut seen) = (ranked.rows.len(), [0; 2]);
        ranked.rows.retain(|outlier| {
            let seen = &mut seen[usize::from(outlier.cause == Cause::Host)];
            *seen += 1;
            *seen <= USUAL_ROWS
        });
        ranked.hidden = all - ranked.rows.len();
    }
    ranked
}

/// The last entry of the profile's threads may stand for all the later ones.
fn in_thread(report: &Report, id: u32) -> bool {
    let chosen = report.thread.map(|thread| &report.profile.threads[thread]);
    chosen.is_none_or(|thread| id == thread.id || thread.threads > 1 && id > thread.id)
}

fn table(report: &Report, rows: &[&Outlier]) -> Table {
    let code = || rows.iter().map(|outlier| &report.profile.instructions[outlier.instruction]);
    let mut table = Table::default();
    table.numbers("#", (1..=rows.len()).map(|number| number.to_string()));
    table.numbers("took", rows.iter().map(|outlier| time(outlier.duration_ns)));
    rank::add_times(&mut table, report, "mean", code().map(|i| i.mean_ns)).spare(2);
    table.numbers("at", rows.iter().map(|outlier| time(outlier.at_ns))).spare(0);
    if report.profile.threads.len() > 1 {
        table.numbers("thread", rows.iter().map(|outlier| outlier.thread.to_string())).spare(1);
    }
    table.pictures("opcode", code().map(|instruction| &instruction.op));
    table.places("line", rows.iter().map(|outlier| report.place_of(outlier.instruction)));
    table.text("cause", rows.iter().map(|outlier| cause(&outlier.cause)));
    table.text("source", code().map(|i| report.names.source(i.file, i.line))).spare(3);
    table
}

/// Such as `lea 1.00 ns, [mcall 9.00 us], blew 2.00 ns`.
pub(crate) fn neighbours(report: &Report, outlier: &Outlier) -> String {
    let op = |instruction: usize| &report.profile.instructions[instruction].op;
    let step = |&(instruction, ns): &(usize, f64)| format!("{} {}", op(instruction), time(ns));
    let name =
        if outlier.cause == Cause::Collector { "collector" } else { op(outlier.instruction) };
    let itself = format!("[{name} {}]", time(outlier.duration_ns));
    let steps =
        outlier.before.iter().map(step).chain([itself]).chain(outlier.after.iter().map(step));
    steps.collect::<Vec<_>>().join(", ")
}

pub(crate) fn cause(cause: &Cause) -> String {
    match cause {
        Cause::Free(objects) => format!("freed {}", counted(*objects, "object")),
        Cause::Allocation(size) => format!("heap or stack grew by {}", bytes(*size)),
        Cause::Builtin(name) => format!("built-in {name}"),
        other => cause_kind(other).into(),
    }
}

pub(crate) fn cause_kind(cause: &Cause) -> &'static str {
    match cause {
        Cause::Collector => "cycle collector",
        Cause::Free(_) => "freeing",
        Cause::Allocation(_) => "growing the heap or a stack",
        Cause::Builtin(_) => "built-in functions",
        Cause::Host => "host interruption",
        Cause::Work => "its own work",
    }
}

fn by_cause<'p>(outliers: impl Iterator<Item = &'p Outlier>) -> String {
    let mut causes = IndexMap::<_, (u64, f64)>::new();
    for outlier in outliers {
        let (count, ns) = causes.entry(cause_kind(&outlier.cause)).or_default();
        *count += 1;
        *ns += outlier.duration_ns;
    }
    causes.sort_by(|_, a, _, b| b.1.total_cmp(&a.1));
    let causes: Vec<_> = causes
        .iter()
        .map(|(kind, &(count, ns))| format!("{kind} {count} ({})", time(ns)))
        .collect();
    format!("By cause: {}.", causes.join(", "))
}
