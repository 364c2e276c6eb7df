//! The words for what is in a picture, shared by all the stepper's faces.

use super::picture::{Execution, Frame, Object, ObjectKind, Picture, Reading, Role, Slot, Thread};
use crate::explain::Subject;
use crate::profile::Ending;
use crate::view::format::{bytes, count, counted, time};

/// How many of the program's latest lines `output` gives.
const OUTPUT_LINES: usize = 1000;
/// How far back from the end of the output its latest lines are looked for.
const OUTPUT_BYTES: usize = 64 << 10;

/// What the first run came to.
pub fn introduction(subject: &Subject, cut: Option<String>) -> String {
    let whole = subject.totals.run.cost;
    let run = cost(subject, Reading { opcodes: whole.steps, ns: whole.ns, since: None });
    let ending = match &subject.totals.profile.ending {
        Ending::Finished => String::new(),
        Ending::Failed(why) => format!(" It failed: {why}."),
        Ending::Interrupted(signal) => format!(" It was interrupted by {signal}."),
    };
    format!("Profiled {run}.{ending}{}", cut.map_or(String::new(), |cut| format!(" But {cut}.")))
}

/// Such as `12 opcodes, 9.10 ns`.
pub fn cost(subject: &Subject, reading: Reading) -> String {
    let ns = subject.totals.is_timed().then(|| format!(", {}", time(reading.ns)));
    let (opcodes, ns) = (counted(reading.opcodes, "opcode"), ns.unwrap_or_default());
    format!("{opcodes}{ns}{}", since(reading))
}

/// Says so if a reading does not go back to its true beginning.
pub fn since(reading: Reading) -> String {
    reading.since.map_or(String::new(), |step| format!(" since step {}", count(step)))
}

/// Such as `addw i=3, 1, i=3 → 4`.
pub fn execution(subject: &Subject, execution: &Execution) -> String {
    format!("{} {execution}", subject.instruction(execution.site).op).trim_end().into()
}

/// Such as `bench.b:71 mcall in tstamp, thread 1`.
pub fn stop(subject: &Subject, picture: &Picture) -> String {
    match (picture.site, picture.focus) {
        (Some(at), Some(focus)) => {
            format!("{} in {}, thread {}", subject.site(at), subject.function(at), focus.thread)
        }
        (Some(last), None) => format!("the end, after {}", subject.site(last)),
        (None, _) => "the end".into(),
    }
}

/// Such as `step 12 of 3,400`.
pub fn progress(step: u64, end: u64) -> String {
    format!("step {} of {}", count(step), count(end))
}

/// What lies between two pictures, and what one opcode did to the heap.
pub fn journey(subject: &Subject, from: &Picture, to: &Picture) -> Vec<String> {
    let (opcodes, ns) = (from.step.abs_diff(to.step), (to.meter.run.ns - from.meter.run.ns).abs());
    let between = cost(subject, Reading { opcodes, ns, since: None });
    match &to.ran {
        _ if opcodes == 0 => Vec::new(),
        _ if to.step < from.step => vec![format!("went back {between}")],
        Some(ran) if opcodes == 1 => {
            let price = subject.instruction(ran.site).mean_ns.map(|ns| format!(" ({})", time(ns)));
            let ran = format!("ran {}{}", execution(subject, ran), price.unwrap_or_default());
            [ran].into_iter().chain(heap_changes(from, to)).collect()
        }
        _ => vec![format!("ran {between}")],
    }
}

fn heap_changes(from: &Picture, to: &Picture) -> impl Iterator<Item = String> {
    let counts = to.heap.objects.iter().filter_map(|object| {
        let old = from.object(object.id)?.references;
        let verb = if object.references > old { "rose" } else { "fell" };
        let change = format!("#{}'s references {verb} to {}", object.id, object.references);
        (object.references != old).then_some(change)
    });
    let freed = to.heap.freed - from.heap.freed;
    counts.chain((freed > 0).then(|| format!("freed {}", counted(freed, "object"))))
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

pub fn stack(subject: &Subject, picture: &Picture) -> Vec<String> {
    let row = |&Frame { index, site, .. }: &Frame| {
        let pointer = pointer(picture.focus.is_some_and(|focus| focus.frame == index));
        format!("{pointer} {} at {}", subject.function(site), subject.site(site))
    };
    with_rest(picture.frames.iter().map(row), picture.depth, "frame")
}

pub fn threads(subject: &Subject, picture: &Picture) -> Vec<String> {
    let row = |&Thread { id, state, site }: &Thread| {
        let pointer = pointer(picture.focus.is_some_and(|focus| focus.thread == id));
        format!("{pointer} {id} {state} at {} in {}", subject.site(site), subject.function(site))
    };
    with_rest(picture.threads.iter().map(row), picture.thread_count, "thread")
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::Argument => "arg",
        Role::Local => "local",
        Role::Temporary | Role::Borrow => "temp",
        Role::Global => "global",
        Role::Member => "",
    }
}

/// Such as `local l → #2 list of {1, 2}`.
pub fn slot(slot: &Slot) -> String {
    let holds = slot.target.map_or("=".into(), |id| format!("→ #{id}"));
    format!("{:5} {} {holds} {}", role(slot.role), slot.name, slot.value)
}

/// A row for each of a frame's slots that `is_wanted`, and then the frames that it is building.
pub fn frame(frame: &Frame, is_wanted: impl Fn(&Slot) -> bool) -> Vec<String> {
    let mut rows: Vec<_> = frame.slots.iter().filter(|it| is_wanted(it)).map(slot).collect();
    for open in &frame.building {
        rows.push(format!("building a frame for {}", open.callee));
        rows.extend(open.slots.iter().map(|it| format!("  {}", slot(it))));
    }
    rows
}

/// A row for each object, such as `#2 1 ref  5 :: #3`, and under a channel one for its waiters.
pub fn heap(picture: &Picture) -> Vec<String> {
    let objects = &picture.heap.objects;
    let columns = objects.iter().map(|it| it.id.to_string().len()).max().unwrap_or(0);
    let rows = objects.iter().flat_map(|it| {
        let row = format!("#{:<columns$} {:6} {}", it.id, references(it), object(it));
        [row].into_iter().chain(waiters(it).map(|waiters| format!("  {waiters}")))
    });
    rows.chain(picture.heap.has_more.then(|| "… and more".into())).collect()
}

/// Such as `2 refs`.
pub fn references(object: &Object) -> String {
    counted(object.references.into(), "ref")
}

/// Such as `heap: 120 B`, the size of all live objects.
pub fn heap_title(picture: &Picture) -> String {
    format!("heap: {}", bytes(picture.heap.bytes))
}

/// What an object holds, with the number of each object that it points at.
pub fn object(object: &Object) -> String {
    let value = |slot: &Slot| slot.target.map_or(slot.value.clone(), |id| format!("#{id}"));
    let join = |parts: Vec<String>| parts.join(", ") + if object.more > 0 { ", …" } else { "" };
    let values = |slots: &[Slot]| join(slots.iter().map(value).collect());
    match (&object.kind, &object.members[..]) {
        (ObjectKind::String { shares: Some(id), .. }, _) => {
            format!("slice of #{id}: {}", object.value)
        }
        (ObjectKind::String { .. }, _) => object.value.clone(),
        (ObjectKind::Array { length }, all) => format!("array[{length}] {{{}}}", values(all)),
        (ObjectKind::Slice { length, array, start }, _) => {
            let array = array.map_or("an array".into(), |id| format!("#{id}"));
            format!("slice of {array}[{start}:{}]", start + length)
        }
        (ObjectKind::List, [head, tail]) => format!("{} :: {}", value(head), value(tail)),
        (ObjectKind::List, all) => {
            let (tail, head) = all.split_last().expect("a list cell has a tail");
            format!("({}) :: {}", values(head), value(tail))
        }
        (ObjectKind::Record { .. }, []) => object.value.clone(),
        (ObjectKind::Record { constructor }, all) => {
            let fields = all.iter().map(|slot| format!("{}: {}", slot.name, value(slot)));
            format!("{constructor}({})", join(fields.collect()))
        }
        (ObjectKind::Channel { capacity: 0, .. }, _) => "chan, no buffer".into(),
        (ObjectKind::Channel { capacity, .. }, all) => {
            format!("chan[{capacity}] {{{}}}", values(all))
        }
    }
}

/// Such as `threads 2, 3 wait to send`, for each way that a channel is waited on.
pub fn waiters(object: &Object) -> impl Iterator<Item = String> {
    let mut rows = Vec::new();
    if let ObjectKind::Channel { senders, receivers, more_waiters, .. } = &object.kind {
        for (ids, verb) in [(senders, "send"), (receivers, "receive")] {
            let listed: Vec<_> = ids.iter().map(u32::to_string).collect();
            match listed.len() {
                0 => {}
                1 => rows.push(format!("thread {} waits to {verb}", listed[0])),
                _ => rows.push(format!("threads {} wait to {verb}", listed.join(", "))),
            }
        }
        rows.extend(
            (*more_waiters > 0).then(|| format!("and {} more", count(*more_waiters as u64))),
        );
    }
    rows.into_iter()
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
