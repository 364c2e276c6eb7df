//! One screen: totals, the hottest lines and opcodes, and what to look at first.

use indexmap::IndexMap;

use super::format::{self, counted, percent, time};
use super::page::{BOLD, FAINT, HOT, PLAIN, Page};
use super::rank::{self, Detail};
use super::{footer, lines, opcodes};
use crate::profile::{ActivityKind, Callee, Cost, Ending, LineTotal, Measure, Mode};
use crate::selection::{Format, Report};

const SCREEN_LINES: usize = 24;
/// The blank lines above, between and below the two tables, and their headers.
const FIXED_LINES: usize = 6;
const FEWEST_ROWS: usize = 5;
const NAME_COLUMNS: usize = 32;
/// Waiting less than this is not worth a reader's first look.
const NOTABLE_WAIT_NS: f64 = 1e6;

pub fn write(report: &Report, page: &mut Page) {
    let mut head = vec![(BOLD, headline(report, page.width())), (PLAIN, totals(report))];
    if report.profile.ending != Ending::Finished {
        head.push((HOT, format::clip(&footer::ending(report), 2 * page.width() - 20)));
    }
    let method = [footer::instruments(report), footer::clock(report), footer::set_aside(report)];
    let mut foot: Vec<_> = method.into_iter().flatten().map(|note| (FAINT, note)).collect();
    let Advice { finding, next, .. } = advice(report);
    foot.push((
        BOLD,
        if next.is_empty() { finding } else { format!("{finding} To see more, add {next}") },
    ));

    let prose: usize = head.iter().chain(&foot).map(|(_, text)| page.wrap(text).len()).sum();
    let rows = SCREEN_LINES.saturating_sub(prose + FIXED_LINES).max(FEWEST_ROWS);
    let hot_opcodes = opcodes::ranked(report, rows * 2 / 5).rows;
    let hot_lines = lines::ranked(report, rows - rows * 2 / 5, Detail::Brief).rows;

    head.iter().for_each(|(style, text)| page.prose(*style, text));
    page.blank();
    if !hot_lines.is_empty() {
        page.bare_table(lines::table(report, &hot_lines, Detail::Brief));
        page.blank();
        page.bare_table(opcodes::table(report, &hot_opcodes, Detail::Brief));
        page.blank();
    }
    foot.iter().for_each(|(style, text)| page.prose(*style, text));
}

fn headline(report: &Report, width: usize) -> String {
    let profile = report.profile;
    let mut total = format!("total {}", rank::run_in_words(report));
    if profile.runs > 1 {
        total += &format!(" over {} runs", profile.runs);
    }
    if profile.regions {
        total += ", in marked regions";
    }
    if profile.libraries_folded {
        total += ", libraries folded";
    }
    if profile.mode == Mode::Sample {
        total += ", sampled";
    }
    let room = width.saturating_sub(total.len() + 2).max(NAME_COLUMNS / 2);
    format!("{}: {total}", format::clip(&report.title(), room))
}

fn totals(report: &Report) -> String {
    let (profile, run) = (report.profile, &report.totals.run);
    let (threads, blocked) = (report.thread_count(), run.cost.blocked_ns);
    let (_, collector) = profile.activity(ActivityKind::Collector);
    let mut parts = Vec::from_iter((threads > 1).then(|| counted(threads, "thread")));
    let summed = rank::over_threads(report);
    parts.extend((blocked > 0.0).then(|| format!("blocked {}{summed}", time(blocked))));
    parts.push(counted(run.allocations, "allocation"));
    parts.push(format!("peak heap {}", format::bytes(profile.peak_heap_bytes)));
    parts.extend((collector > 0.0).then(|| format!("collector {}", time(collector))));
    parts.extend((profile.ending == Ending::Finished).then(|| "finished".into()));
    parts.join(", ")
}

/// What to look at first.
pub(crate) struct Advice {
    pub finding: String,
    /// The line that it is about, as a place in `Totals::lines`.
    pub line: Option<usize>,
    /// The option that shows more.
    next: String,
}

pub(crate) fn advice(report: &Report) -> Advice {
    let totals = &report.totals;
    let ran = || report.lines().rev().filter(|line| line.tally.ran > 0);
    let weight = |line: &LineTotal| totals.weight(line.tally.cost);
    let advise = |finding: String, line: Option<&LineTotal>, next: &str| Advice {
        finding,
        line: line.map(|line| totals.line_of[line.instructions[0]]),
        next: next.into(),
    };
    let Some(hottest) = ran().max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
        return advise("No instruction ran, so there is nothing to look at.".into(), None, "");
    };
    let columns = if report.options.format == Format::Text { NAME_COLUMNS } else { usize::MAX };
    let place_of =
        |line: &LineTotal| format::clip_start(&report.names.place(line.file, line.line), columns);

    let (_, idle) = report.profile.activity(ActivityKind::Idle);
    let waiter = ran().max_by(|a, b| a.tally.cost.blocked_ns.total_cmp(&b.tally.cost.blocked_ns));
    if let Some(waiter) = waiter.filter(|line| line.tally.cost.blocked_ns > 0.0)
        && totals.is_timed()
        && idle > totals.run.cost.ns.max(NOTABLE_WAIT_NS)
    {
        let (place, blocked) = (place_of(waiter), time(waiter.tally.cost.blocked_ns));
        let why = "the program waited longer than it ran";
        return advise(
            format!(
                "Look first at {place}, blocked for {blocked}{}: {why}.{}",
                rank::over_threads(report),
                led_there(report, waiter, place_of)
            ),
            Some(waiter),
            "--view lines",
        );
    }
    let (_, collector) = report.profile.activity(ActivityKind::Collector);
    if totals.is_timed() && collector > hottest.tally.cost.ns {
        let why = format!("its {} is more than any line took", time(collector));
        return advise(format!("Look first at the cycle collector: {why}."), None, "--view memory");
    }
    let finding = format!(
        "Look first at {} in {}: {} of the {}, {}.{}",
        place_of(hottest),
        format::clip(report.names.function(hottest.function), columns),
        percent(totals.share(hottest.tally.cost)),
        totals.measure.noun(),
        reason(report, hottest),
        led_there(report, hottest, place_of),
    );
    let next = match report.profile.is_library(hottest.file) {
        true => "--fold-libraries".into(),
        false => format!("-f {}", report.names.file(hottest.file)),
    };
    advise(finding, Some(hottest), &next)
}

/// For a line outside the program's own file, a sentence that names the user's line that led there.
fn led_there(report: &Report, line: &LineTotal, place_of: impl Fn(&LineTotal) -> String) -> String {
    let Report { profile, totals, .. } = report;
    if line.file == 0 {
        return String::new();
    }
    let tree = report.tree();
    let leading = tree.leading_calls(totals, |file| file != line.file && !profile.is_library(file));
    let mut callers = IndexMap::<usize, Cost>::new();
    for (frame, site) in tree.frames.iter().zip(leading) {
        if let Some(site) = site.filter(|_| frame.node.function == line.function) {
            *callers.entry(totals.line_of[site]).or_default() += frame.own;
        }
    }
    let measure = if line.tally.cost.blocked_ns > line.tally.cost.ns && totals.is_timed() {
        Measure::Wall
    } else {
        totals.measure
    };
    let most = callers.iter().max_by(|a, b| measure.of(*a.1).total_cmp(&measure.of(*b.1)));
    most.map_or(String::new(), |(&caller, _)| {
        let mostly = if callers.len() > 1 { "mostly " } else { "" };
        format!(" It is reached {mostly}from your line {}.", place_of(&totals.lines[caller]))
    })
}

/// Why a line is costly: one instruction that outweighs the rest, or just how often it runs.
fn reason(report: &Report, line: &LineTotal) -> String {
    let code = &report.profile.instructions;
    let passes = match line.count {
        1 => "run once".into(),
        count => format!("run {}", counted(count, "time")),
    };
    let half = report.totals.weight(line.tally.cost) / 2.0;
    let heavy = line.instructions.iter().find(|&&i| report.totals.weight(code[i].cost()) > half);
    let Some(&heavy) = heavy.filter(|_| line.tally.ran > 1) else { return passes };
    let builtin = report.profile.calls.iter().find_map(|call| match &call.callee {
        Callee::Builtin(name) if call.instruction == heavy => Some(name),
        _ => None,
    });
    match (builtin, code[heavy].opcode()) {
        _ if code[heavy].library_steps > 0 => format!("{passes}, mostly in a library"),
        (Some(name), _) => format!("{passes}, mostly in the built-in {name}"),
        (None, Some(op)) => format!("{passes}, mostly in {} ({})", op.name(), op.meaning()),
        (None, None) => passes,
    }
}
