//! Call stacks with their self costs: folded for flame graph tools, and for speedscope.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::json;

use super::ledger;
use crate::profile::{CallTree, Frame};
use crate::selection::Report;
use crate::view::format::one_line;

/// These formats spell out every stack, so without a limit their size is the square of the depth.
const OUTER_FRAMES: usize = 64;
const INNER_FRAMES: usize = 63;

/// An entry of a stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A place in [`CallTree::frames`].
    Frame(usize),
    /// Stands for frames that are not shown.
    Gap(&'static str),
}

pub struct Stacks<'t> {
    tree: &'t CallTree,
    /// For each frame, its depth and its deepest ancestor among the outer frames.
    anchors: Vec<(usize, usize)>,
}

impl<'t> Stacks<'t> {
    pub fn new(tree: &'t CallTree) -> Self {
        let mut anchors: Vec<(usize, usize)> = Vec::with_capacity(tree.frames.len());
        for (index, frame) in tree.frames.iter().enumerate() {
            let (above, anchor) = frame.node.parent.map_or((0, index), |parent| anchors[parent]);
            anchors.push((above + 1, if above < OUTER_FRAMES { index } else { anchor }));
        }
        Stacks { tree, anchors }
    }

    /// A frame and its callers, innermost first.
    pub fn of(&self, frame: usize) -> Vec<Entry> {
        let path =
            |from: usize| std::iter::successors(Some(from), |&at| self.tree.frames[at].node.parent);
        let (depth, anchor) = self.anchors[frame];
        let mut stack: Vec<Entry> = if depth <= OUTER_FRAMES + INNER_FRAMES + 1 {
            path(frame).map(Entry::Frame).collect()
        } else {
            let inner = path(frame).take(INNER_FRAMES).map(Entry::Frame);
            let outer = path(anchor).map(Entry::Frame);
            inner.chain([Entry::Gap("(deep calls folded)")]).chain(outer).collect()
        };
        if path(anchor).last().is_some_and(|root| self.tree.frames[root].is_folded()) {
            stack.push(Entry::Gap("(callers folded)"));
        }
        stack
    }
}

/// What a stack shows of an entry: its function, or the words for a gap.
type Label = Result<usize, &'static str>;

/// The weight of each distinct stack, outermost first, under the key that `group` gives its thread.
fn weights(report: &Report, group: fn(usize) -> usize) -> IndexMap<(usize, Vec<Label>), u64> {
    let tree = report.tree_with_builtins();
    let frames = ledger::round(report, tree.frames.iter().map(|frame| frame.own));
    // A built-in function goes with its caller.
    let is_shown = |frame: &Frame| match frame.node.parent {
        Some(caller) if frame.node.function >= report.profile.functions.len() => {
            report.shows_function(tree.frames[caller].node.function)
        }
        _ => report.shows_function(frame.node.function),
    };
    let stacks = Stacks::new(&tree);
    let label = |entry| match entry {
        Entry::Frame(frame) => Ok(tree.frames[frame].node.function),
        Entry::Gap(words) => Err(words),
    };
    let mut weights = IndexMap::new();
    for (index, frame) in tree.frames.iter().enumerate().filter(|(_, frame)| frame.chosen) {
        let weight = frames[index][1];
        if weight > 0 && is_shown(frame) {
            let stack = stacks.of(index).into_iter().rev().map(label).collect();
            *weights.entry((group(frame.node.thread), stack)).or_default() += weight;
        }
    }
    weights
}

pub fn write_folded(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // A `;` parts frames, and a name that ends in a space and a number reads as a second weight.
    let name = |function| one_line(report.names.function(function)).replace([';', ' '], "_");
    let names: Vec<String> = (0..report.names.function_count()).map(name).collect();
    for ((_, stack), weight) in weights(report, |_| 0) {
        let stack: Vec<&str> =
            stack.iter().map(|label| label.map_or_else(|words| words, |f| &names[f])).collect();
        writeln!(out, "{} {weight}", stack.join(";"))?;
    }
    Ok(())
}

pub fn write_speedscope(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let profile = report.profile;
    let mut labels = indexmap::IndexSet::<Label>::new();
    let mut threads = IndexMap::<usize, (Vec<Vec<usize>>, Vec<u64>)>::new();
    for ((thread, stack), weight) in weights(report, |thread| thread) {
        let (samples, weights) = threads.entry(thread).or_default();
        samples.push(stack.into_iter().map(|label| labels.insert_full(label).0).collect());
        weights.push(weight);
    }
    if threads.is_empty() {
        threads.insert(report.thread.unwrap_or(0), Default::default());
    }
    threads.sort_keys();

    let frames = labels.into_iter().map(|label| match label {
        Ok(index) => match profile.functions.get(index) {
            Some(function) => json!({
                "name": report.names.function(index),
                "file": profile.files[function.file].path,
                "line": function.line,
            }),
            None => json!({ "name": report.names.function(index) }),
        },
        Err(words) => json!({ "name": words }),
    });
    let profiles = threads.into_iter().map(|(thread, (samples, weights))| {
        json!({
            "type": "sampled",
            "name": profile.threads.get(thread).map_or("run".into(), |t| format!("thread {t}")),
            "unit": if report.totals.is_timed() { "nanoseconds" } else { "none" },
            "startValue": 0,
            "endValue": weights.iter().sum::<u64>(),
            "samples": samples,
            "weights": weights,
        })
    });
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "name": report.title(),
        "exporter": "cost",
        "shared": { "frames": frames.collect::<Vec<_>>() },
        "profiles": profiles.collect::<Vec<_>>(),
    });
    writeln!(out, "{file}")
}
