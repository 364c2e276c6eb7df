//! The words for what is in a scene, shared by the full-screen view and the plain one.

use super::inspect::Execution;
use super::scene::{Scene, Thread};
use crate::explain::Subject;
use crate::profile::Cost;
use crate::view::format::{count, counted, time};

/// How many of the program's latest lines `output` gives.
const OUTPUT_LINES: usize = 1000;
/// How far back from the end of the output its latest lines are looked for.
const OUTPUT_BYTES: usize = 64 << 10;

/// Such as `bench.b:71 mcall`.
pub fn site(subject: &Subject, site: usize) -> String {
    format!("{} {}", subject.place(site), subject.instruction(site).op)
}

/// Such as `12 opcodes, 9.10 ns`.
pub fn cost(subject: &Subject, cost: Cost) -> String {
    match counted(cost.steps, "opcode") {
        opcodes if subject.totals.is_timed() => format!("{opcodes}, {}", time(cost.ns)),
        opcodes => opcodes,
    }
}

/// Such as `addw i=3, 1, i=3 → 4`.
pub fn execution(subject: &Subject, execution: &Execution) -> String {
    format!("{} {execution}", subject.instruction(execution.site).op).trim_end().into()
}

/// Such as `bench.b:71 mcall in tstamp, thread 1`.
pub fn stop(subject: &Subject, scene: &Scene) -> String {
    match (scene.site(), scene.focus) {
        (Some(at), Some(focus)) => {
            format!("{} in {}, thread {}", site(subject, at), subject.function(at), focus.thread)
        }
        (Some(last), None) => format!("the end, after {}", site(subject, last)),
        (None, _) => "the end".into(),
    }
}

/// Such as `step 12 of 3,400`.
pub fn progress(step: u64, end: u64) -> String {
    format!("step {} of {}", count(step), count(end))
}

/// What lies between two scenes, if anything does.
pub fn journey(subject: &Subject, from: &Scene, to: &Scene) -> Option<String> {
    let (before, after) = (from.readings.run, to.readings.run);
    let between = Cost {
        steps: from.step.abs_diff(to.step),
        work: after.work.abs_diff(before.work),
        ns: (after.ns - before.ns).abs(),
    };
    Some(match &to.ran {
        _ if between.steps == 0 => return None,
        _ if to.step < from.step => format!("went back {}", cost(subject, between)),
        Some(ran) if between.steps == 1 => {
            let price = subject.instruction(ran.site).mean_ns.map(|ns| format!(" ({})", time(ns)));
            format!("ran {}{}", execution(subject, ran), price.unwrap_or_default())
        }
        _ => format!("ran {}", cost(subject, between)),
    })
}

fn pointer(is_chosen: bool) -> char {
    if is_chosen { '>' } else { ' ' }
}

/// `rows`, and a last one for those of `all` that they leave out.
fn with_rest(rows: impl Iterator<Item = String>, all: usize, noun: &str) -> Vec<String> {
    let mut rows: Vec<_> = rows.collect();
    match all.saturating_sub(rows.len()) as u64 {
        _ if all == 0 => rows.push(format!("no {noun}s")),
        0 => {}
        rest => rows.push(format!("  … and {}", counted(rest, &format!("more {noun}")))),
    }
    rows
}

pub fn stack(subject: &Subject, scene: &Scene) -> Vec<String> {
    let row = |(frame, &at): (usize, &usize)| {
        let pointer = pointer(scene.focus.is_some_and(|focus| focus.frame == frame));
        format!("{pointer} {} at {}", subject.function(at), site(subject, at))
    };
    with_rest(scene.stack.iter().enumerate().map(row), scene.depth, "frame")
}

pub fn threads(subject: &Subject, scene: &Scene) -> Vec<String> {
    let row = |&Thread { id, state, site: at }: &Thread| {
        let pointer = pointer(scene.focus.is_some_and(|focus| focus.thread == id));
        format!("{pointer} {id} {state} at {} in {}", site(subject, at), subject.function(at))
    };
    with_rest(scene.threads.iter().map(row), scene.thread_count, "thread")
}

pub fn locals(scene: &Scene) -> Vec<String> {
    let rows = scene.locals.iter().map(|(name, value)| format!("{name} = {value}"));
    with_rest(rows, scene.locals.len(), "local variable")
}

/// The last `lines` lines of what a program wrote.
pub fn tail(output: &[u8], lines: usize) -> Vec<String> {
    let text = String::from_utf8_lossy(&output[output.len().saturating_sub(OUTPUT_BYTES)..]);
    let mut tail: Vec<_> = text.lines().rev().take(lines).map(String::from).collect();
    tail.reverse();
    tail
}

pub fn output(output: &[u8]) -> Vec<String> {
    let mut lines = tail(output, OUTPUT_LINES);
    if output.is_empty() {
        lines.push("the program has written nothing yet".into());
    } else if lines.len() == OUTPUT_LINES || output.len() > OUTPUT_BYTES {
        lines.insert(0, format!("… the last of {}:", counted(output.len() as u64, "byte")));
    }
    lines
}
