//! One line taken apart: opcode by opcode, and then by the kind of work.

use cost_vm::code::{Family, Op};

use super::subject::Subject;
use crate::profile::{CallTree, Callee, Cost, Instruction, LineTotal, fraction};
use crate::report::ReportOptions;
use crate::view::format::{self, count, counted, percent, time};
use crate::view::page::{BOLD, FAINT, PLAIN, Page, heat};
use crate::view::table::Table;

const BAR_COLUMNS: usize = 16;
/// With fewer passes than this, a line's first and coldest sets its means.
const WARM_PASSES: u64 = 100;

/// What an opcode's time goes on.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Dispatch,
    Calling,
    Allocation,
    Real,
}

impl Work {
    const ALL: [(Work, &str, &str); 4] = [
        (Work::Dispatch, "dispatch", "getting from one opcode to the next"),
        (Work::Calling, "calling", "frames, arguments, calls and returns"),
        (Work::Allocation, "allocation", "making and filling new objects"),
        (Work::Real, "real work", "all the rest, with built-in functions"),
    ];

    /// What an instruction does once it has been dispatched, unless it calls a built-in function.
    fn of(instruction: &Instruction) -> Work {
        let output = instruction.operands.rsplit(", ").next().unwrap_or_default();
        let passes_value = output.starts_with("%arg") || output.starts_with("%result");
        match Op::from_name(&instruction.op).map(Op::family) {
            Some(Family::Call) => Work::Calling,
            Some(Family::Move) if passes_value => Work::Calling,
            Some(Family::Allocation) => Work::Allocation,
            _ => Work::Real,
        }
    }
}

/// Each opcode's count times its mean as a running sum, that sum by kind of work, and its share.
pub fn line(
    subject: &Subject,
    file: usize,
    line: u32,
    options: &ReportOptions,
) -> Result<String, String> {
    let Subject { totals, names } = subject;
    let total = totals.line(file, line).ok_or_else(|| no_code(subject, file, line))?;
    let mut page = Page::new(options);
    let (place, function) = (names.place(file, line), names.function(total.function));
    let runs = if total.count == 0 {
        "never ran".into()
    } else {
        format!("ran {}", counted(total.count, "time"))
    };
    page.prose(BOLD, &format!("{place} in {function} {runs}"));
    page.line(PLAIN, &format!("    {}", format::clip(names.source(file, line), page.width() - 4)));
    page.blank();
    page.bare_table(opcode_table(subject, total));
    if total.tally.ran > 0 {
        page.blank();
        page.bare_table(work_table(subject, total));
        page.blank();
        for sentence in verdict(subject, total).into_iter().chain(lesson(subject, total)) {
            page.prose(PLAIN, &sentence);
        }
    }
    if !totals.is_timed() {
        page.prose(
            FAINT,
            "Nothing was timed, so costs are in opcodes executed, and dispatch is not told apart.",
        );
    }
    Ok(page.finish())
}

fn no_code(subject: &Subject, file: usize, line: u32) -> String {
    let lines = subject.totals.lines_in(file);
    let (before, after) = lines.split_at(lines.partition_point(|total| total.line < line));
    let near: Vec<_> =
        before.last().into_iter().chain(after.first()).map(|it| it.line.to_string()).collect();
    let hint = if near.is_empty() {
        String::new()
    } else {
        format!("; the nearest is at line {}", near.join(" and at "))
    };
    format!("no statement with code begins at {}{hint}", subject.names.place(file, line))
}

fn opcode_table(subject: &Subject, total: &LineTotal) -> Table {
    let totals = &subject.totals;
    let rows = || total.instructions.iter().map(|&site| subject.instruction(site));
    let sums: Vec<(Cost, Cost)> = rows()
        .scan(Cost::default(), |sum, row| Some((std::mem::replace(sum, *sum + row.cost()), *sum)))
        .collect();
    let part = |cost| fraction(totals.weight(cost), totals.weight(total.tally.cost));
    let mut table = Table::default();
    table.pictures("opcode", rows().map(|row| &row.op));
    table.text("operands", rows().map(|row| &row.operands));
    table.numbers("count", rows().map(|row| row.count.to_string()));
    if total.tally.is_timed() {
        let cell = |ns: Option<f64>| ns.map_or("-".into(), time);
        table.numbers("x mean", rows().map(|row| cell(row.mean_ns)));
        table.numbers("= cost", rows().map(|row| cell(row.total_ns)));
    }
    table.numbers("sum", sums.iter().map(|&(_, sum)| amount(subject, sum)));
    table.pictures("", sums.iter().map(|&(before, sum)| stair(part(before), part(sum))));
    table.style_rows(
        rows().map(|row| if row.count == 0 { FAINT } else { heat(totals.share(row.cost())) }),
    );
    table
}

/// A running sum as a bar: shaded as far as the opcodes before, then solid for this one.
fn stair(before: f64, after: f64) -> String {
    let shaded = (before * BAR_COLUMNS as f64).round();
    "░".repeat(shaded as usize) + &format::bar(after - shaded / BAR_COLUMNS as f64, BAR_COLUMNS)
}

fn amount(subject: &Subject, cost: Cost) -> String {
    if subject.totals.is_timed() { time(cost.ns) } else { cost.steps.to_string() }
}

/// The line's cost for each of [`Work::ALL`].
fn split(subject: &Subject, total: &LineTotal) -> [Cost; 4] {
    let profile = subject.totals.profile;
    let mut costs = [Cost::default(); 4];
    for &site in &total.instructions {
        let instruction = subject.instruction(site);
        let dispatch = profile.dispatch(instruction).ns;
        let rest = Cost { ns: instruction.cost().ns - dispatch, ..instruction.cost() };
        let calls = profile.calls.iter().filter(|call| call.instruction == site);
        let builtin: u64 =
            calls.filter(|it| matches!(it.callee, Callee::Builtin(_))).map(|it| it.count).sum();
        let builtin = fraction(builtin as f64, rest.steps as f64);
        costs[Work::Dispatch as usize].ns += dispatch;
        costs[Work::Real as usize] += rest.part(builtin, builtin);
        costs[Work::of(instruction) as usize] += rest.part(1.0 - builtin, 1.0 - builtin);
    }
    costs
}

fn work_table(subject: &Subject, total: &LineTotal) -> Table {
    let (totals, costs) = (&subject.totals, split(subject, total));
    let kinds = || Work::ALL.iter().filter(|kind| totals.is_timed() || kind.0 != Work::Dispatch);
    let cost = |kind: &(Work, _, _)| costs[kind.0 as usize];
    let part = |kind| fraction(totals.weight(cost(kind)), totals.weight(total.tally.cost));
    let mut table = Table::default();
    table.pictures("spent on", kinds().map(|kind| kind.1));
    table.numbers("cost", kinds().map(|kind| amount(subject, cost(kind))));
    table.numbers("of line", kinds().map(|kind| percent(part(kind))));
    table.pictures("", kinds().map(|kind| format::bar(part(kind), BAR_COLUMNS / 2)));
    table.text("", kinds().map(|kind| kind.2)).spare(1);
    table
}

/// What share of the run the line makes, a sentence at a time.
fn verdict(subject: &Subject, total: &LineTotal) -> Vec<String> {
    let (totals, own) = (&subject.totals, total.tally.cost);
    let (share, opcodes) = (percent(totals.share(own)), counted(own.steps, "opcode"));
    let mut sentences = if totals.is_timed() {
        let (each, run) = (time(own.ns / total.count.max(1) as f64), time(totals.run.cost.ns));
        vec![
            format!("It took {} for {opcodes}, or {each} a pass.", time(own.ns)),
            format!("That is {share} of the run's {run}."),
        ]
    } else {
        vec![format!("It ran {opcodes}: {share} of the run's {}.", count(totals.run.cost.steps))]
    };
    let with_callees = CallTree::new(totals, None).lines[totals.line_of[total.instructions[0]]];
    if let Some(whole) = with_callees.filter(|whole| whole.steps > own.steps) {
        sentences.push(format!("With what it calls, it is {}.", percent(totals.share(whole))));
    }
    if total.tally.blocked_ns > 0.0 {
        sentences.push(format!("Threads also waited here for {}.", time(total.tally.blocked_ns)));
    }
    sentences
}

/// What makes the line slow: that it hardly ran, or an opcode that takes more than all the others.
fn lesson(subject: &Subject, total: &LineTotal) -> Option<String> {
    if total.count < WARM_PASSES && total.tally.is_timed() {
        return Some(
            "It ran too few times to warm the caches; in a loop it would cost less.".into(),
        );
    }
    let instructions = total.instructions.iter().map(|&site| subject.instruction(site));
    let mut costly = instructions.filter(|it| it.cost().ns > total.tally.cost.ns / 2.0);
    let op = Op::from_name(&costly.next()?.op)?;
    Some(format!("Its costliest opcode is {} ({}). {}", op.name(), op.meaning(), op.slow_because()))
}
