//! One line taken apart: opcode by opcode, and then by what the cost went on.

use super::kinds::{self, Part};
use super::subject::Subject;
use super::topic::{FUSED, fused_mark};
use crate::profile::{CallTree, Cost, LineTotal, Measure, fraction};
use crate::report::ReportOptions;
use crate::view::format::{self, count, counted, percent, time};
use crate::view::page::{BOLD, FAINT, PLAIN, Page, heat};
use crate::view::table::Table;

const BAR_COLUMNS: usize = 16;
/// With fewer passes than this, a line's first and coldest sets its means.
const WARM_PASSES: u64 = 100;

/// Each opcode's count times its mean as a running sum, that sum by kind, and its share.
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
    if total.instructions.iter().any(|&site| subject.instruction(site).fused) {
        page.prose(FAINT, &format!("{FUSED} fused: it runs on the dispatch of the opcode before."));
    }
    if total.tally.ran > 0 {
        page.blank();
        page.bare_table(kinds_table(subject, total));
        page.blank();
        for sentence in verdict(subject, total)
            .into_iter()
            .chain(dispatch(subject, total))
            .chain(lesson(subject, total))
        {
            page.prose(PLAIN, &sentence);
        }
    }
    if !totals.is_timed() {
        page.prose(
            FAINT,
            &format!("Nothing was timed, so costs are in {}.", totals.measure.noun()),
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
    table.pictures(" opcode", rows().map(|row| format!("{}{}", fused_mark(row.fused), row.op)));
    table.text("operands", rows().map(|row| &row.operands));
    table.numbers("count", rows().map(|row| row.count.to_string()));
    if total.tally.is_timed() {
        let cell = |ns: Option<f64>| ns.map_or("-".into(), time);
        table.numbers("x mean", rows().map(|row| cell(row.mean_ns)));
        table.numbers("= cost", rows().map(|row| cell(row.total_ns)));
    }
    if totals.measure == Measure::Work {
        table.numbers("work", rows().map(|row| amount(subject, row.cost())));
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
    if subject.totals.is_timed() { time(cost.ns) } else { subject.totals.weight(cost).to_string() }
}

fn kinds_table(subject: &Subject, total: &LineTotal) -> Table {
    let totals = &subject.totals;
    let parts = kinds::parts(totals.profile, &total.instructions, totals.measure);
    let share = |part: &Part| fraction(totals.weight(part.cost), totals.weight(total.tally.cost));
    let mut table = Table::default();
    table.pictures("spent on", parts.iter().map(|part| part.name));
    table.numbers("cost", parts.iter().map(|part| amount(subject, part.cost)));
    table.numbers("of line", parts.iter().map(|part| percent(share(part))));
    table.pictures("", parts.iter().map(|part| format::bar(share(part), BAR_COLUMNS / 2)));
    table.text("", parts.iter().map(|part| part.meaning)).spare(1);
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
    } else if totals.measure == Measure::Work {
        let (work, run) = (count(own.work), count(totals.run.cost.work));
        vec![format!("It did {work} units of work in {opcodes}: {share} of the run's {run}.")]
    } else {
        vec![format!("It ran {opcodes}: {share} of the run's {}.", count(totals.run.cost.steps))]
    };
    let with_callees = CallTree::new(totals, None).lines[totals.line_of[total.instructions[0]]];
    if let Some(whole) = with_callees.filter(|whole| whole.steps > own.steps) {
        sentences.push(format!("With what it calls, it is {}.", percent(totals.share(whole))));
    }
    if total.tally.cost.blocked_ns > 0.0 {
        sentences
            .push(format!("Threads also waited here for {}.", time(total.tally.cost.blocked_ns)));
    }
    sentences
}

/// Dispatch is inside each opcode's mean, and no clock can take it out.
fn dispatch(subject: &Subject, total: &LineTotal) -> Option<String> {
    let profile = subject.totals.profile;
    let null_ns =
        profile.timing.as_ref().map(|timing| timing.dispatch_ns).filter(|&ns| ns > 0.0)?;
    let each = total.instructions.iter().map(|&site| profile.dispatch(subject.instruction(site)));
    let (dispatches, null) = (count(each.sum::<Cost>().steps), time(null_ns));
    Some(format!(
        "Its opcodes' times include dispatch, which {dispatches} of them needed. For a null opcode \
         that took {null}."
    ))
}

/// What makes the line slow: that it hardly ran, or an opcode that takes more than all the others.
fn lesson(subject: &Subject, total: &LineTotal) -> Option<String> {
    if total.count < WARM_PASSES && total.tally.is_timed() {
        return Some(
            "It ran too few times to warm the caches; in a loop it would cost less.".into(),
        );
    }
    let instructions = total.instructions.iter().map(|&site| subject.instruction(site));
    let weight = |cost| subject.totals.weight(cost);
    let mut costly = instructions.filter(|it| weight(it.cost()) > weight(total.tally.cost) / 2.0);
    let op = costly.next()?.opcode()?;
    Some(format!("Its costliest opcode is {} ({}). {}", op.name(), op.meaning(), op.slow_because()))
}
