//! The paper's kernel profile: time by part of the VM.

use cost_vm::code::{Family, Op};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::format::{self, percent, time};
use super::page::{FAINT, PLAIN, Page, heat};
use super::rank::{self, Keys};
use super::table::Table;
use crate::profile::{ActivityKind, Cost, Profile, fraction};
use crate::selection::{Report, ReportOptions, Sort, View};

const BAR_COLUMNS: usize = 10;

/// Parts that are not the work of running the program.
const APART: [(ActivityKind, &str); 6] = [
    (ActivityKind::Compilation, "compilation of loaded modules"),
    (ActivityKind::Idle, "waiting: no thread could run"),
    (ActivityKind::Interruption, "host: interruptions set aside"),
    (ActivityKind::Probe, "profiler: overhead of the probe"),
    (ActivityKind::Calibration, "profiler: calibration"),
    (ActivityKind::Replay, "profiler: replays for the observer"),
];

/// The families whose opcodes drop pointers, and so do the freeing.
const FREEING: [Family; 4] = [Family::Move, Family::List, Family::Allocation, Family::Call];

pub(crate) struct Part {
    pub name: String,
    /// Of executions, calls, objects, switches or pauses.
    pub count: u64,
    pub ns: f64,
    /// Of the VM's own work; `None` for what stands apart from that.
    pub share: Option<f64>,
}

/// The table of `--view vm` as plain text.
pub fn vm_table(profile: &Profile) -> String {
    let options = ReportOptions { view: Some(View::Vm), ..ReportOptions::default() };
    let report = Report::whole(profile, &options);
    let mut page = Page::new(&options);
    write_table(&report, &mut page);
    page.finish()
}

pub fn write(report: &Report, page: &mut Page) {
    page.heading(&format!("Parts of the VM under {}", report.title()));
    write_table(report, page);
    page.blank();
    let legend = if report.totals.is_timed() {
        "Each opcode's time is split into dispatch and the work of its family. Rows with no share \
         are not the work of running the program."
    } else {
        &format!("Shares are of {}.", report.totals.measure.noun())
    };
    page.prose(FAINT, legend);
}

fn write_table(report: &Report, page: &mut Page) {
    let timed = report.totals.is_timed();
    let (work, apart): (Vec<_>, Vec<_>) =
        parts(report).into_iter().partition(|part| part.share.is_some());
    let mut ranked = rank::rank(report, &work, (Sort::Own, rank::ALL), |&part| {
        let own = if timed { part.ns } else { part.share.unwrap_or(0.0) };
        Keys { own, total: own, count: part.count, name: &part.name, ..Keys::default() }
    });
    ranked.rows.extend(&apart);

    let rows = || ranked.rows.iter();
    let most = rows().filter_map(|part| part.share).fold(0.0, f64::max);
    let bar = |share| format::bar(fraction(share, most), BAR_COLUMNS);
    let mut table = Table::default();
    if timed {
        table.numbers("time", rows().map(|part| time(part.ns)));
    }
    table.numbers("share", rows().map(|part| part.share.map(percent).unwrap_or_default()));
    table.pictures("", rows().map(|part| part.share.map(bar).unwrap_or_default())).spare(2);
    table.numbers("count", rows().map(|part| part.count.to_string()));
    if timed {
        table.numbers("each", rows().map(|part| time(part.ns / part.count.max(1) as f64))).spare(1);
    }
    table.text("part", rows().map(|part| &part.name));
    table.style_rows(rows().map(|part| part.share.map_or(FAINT, heat)));
    if ranked.rows.is_empty() {
        page.prose(PLAIN, "No instruction ran.");
    }
    page.table(table, ranked.hidden);
}

/// Every part that did anything. Those with a share add up to the whole run.
pub(crate) fn parts(report: &Report) -> Vec<Part> {
    let profile = report.profile;
    let Split { dispatch, mut families, builtins } = split(profile);
    let freeing = take(profile.activity(ActivityKind::Freeing), &FREEING, &mut families);
    let switching =
        take(profile.activity(ActivityKind::Scheduler), &[Family::Thread], &mut families);
    let activity = |kind| {
        let (steps, ns) = profile.activity(kind);
        Cost { steps, ns, ..Cost::default() }
    };
    let families = families.into_iter().map(|(family, cost)| (family_name(family).into(), cost));
    let builtins = builtins.into_iter().map(|(name, cost)| (format!("built-in {name}"), cost));
    let opcodes: Vec<(String, Cost)> = families.chain(builtins).collect();
    let others = [
        ("dispatch", dispatch),
        ("freeing", freeing),
        ("cycle collector", activity(ActivityKind::Collector)),
        (
            "scheduler",
            Cost { ns: switching.ns + activity(ActivityKind::Preemption).ns, ..switching },
        ),
    ];

    let timed = report.totals.is_timed();
    let whole = opcodes.iter().map(|part| part.1).chain(others.map(|part| part.1)).sum::<Cost>().ns;
    let part =
        |name: String, cost: Cost, share| Part { name, count: cost.steps, ns: cost.ns, share };
    let by_time = |cost: Cost| timed.then(|| fraction(cost.ns, whole));
    let opcodes = opcodes
        .into_iter()
        .map(|(name, cost)| part(name, cost, by_time(cost).or(Some(report.totals.share(cost)))));
    let others = others.into_iter().map(|(name, cost)| part(name.into(), cost, by_time(cost)));
    let apart = APART.iter().map(|&(kind, name)| part(name.into(), activity(kind), None));
    let apart = apart.filter(|part| part.count > 0 || part.ns > 0.0);
    opcodes.chain(others).chain(apart).collect()
}

#[derive(Default)]
struct Split<'p> {
    dispatch: Cost,
    families: IndexMap<Option<Family>, Cost>,
    builtins: IndexMap<&'p str, Cost>,
}

fn split(profile: &Profile) -> Split<'_> {
    let mut split = Split::default();
    let mut own = Vec::with_capacity(profile.instructions.len());
    for instruction in &profile.instructions {
        let cost = instruction.cost();
        let dispatch = profile.dispatch(instruction);
        split.dispatch += dispatch;
        own.push(Cost { ns: cost.ns - dispatch.ns, ..cost });
    }
    let mut left = vec![1.0; own.len()];
    for calls in profile.builtin_calls() {
        *split.builtins.entry(calls.name).or_default() +=
            own[calls.site].part(calls.share, calls.share);
        left[calls.site] -= calls.share;
    }
    let own =
        own.into_iter().zip(left).map(|(cost, left): (Cost, f64)| cost.part(left, left.max(0.0)));
    let families: FxHashMap<_, _> = Op::ALL.iter().map(|op| (op.name(), op.family())).collect();
    for (instruction, cost) in profile.instructions.iter().zip(own).filter(|(_, c)| c.steps > 0) {
        *split.families.entry(families.get(&*instruction.op).copied()).or_default() += cost;
    }
    split
}

/// Takes an activity's time out of the families whose opcodes did it.
fn take(
    (steps, ns): (u64, f64),
    from: &[Family],
    families: &mut IndexMap<Option<Family>, Cost>,
) -> Cost {
    let did_it = |family: &Option<Family>| family.is_some_and(|family| from.contains(&family));
    let doers: Vec<_> = families.iter_mut().filter(|(f, _)| did_it(f)).map(|(_, c)| c).collect();
    let available: f64 = doers.iter().map(|cost| cost.ns).sum();
    doers.into_iter().for_each(|cost| cost.ns *= 1.0 - fraction(ns, available));
    Cost { steps, ns: ns.min(available), ..Cost::default() }
}

pub(crate) fn family_name(family: Option<Family>) -> &'static str {
    match family {
        Some(Family::Move) => "moves",
        Some(Family::Arithmetic) => "arithmetic",
        Some(Family::Conversion) => "conversions",
        Some(Family::Text) => "reading numbers",
        Some(Family::Branch) => "branches",
        Some(Family::Index) => "indexing",
        Some(Family::List) => "lists",
        Some(Family::Allocation) => "allocation",
        Some(Family::Call) => "calls and returns",
        Some(Family::Thread) => "threads and channels",
        None => "unknown opcodes",
    }
}
