//! Sharing each function's exact totals among the paths that lead to it.
//!
//! If every call was followed, what was seen on each path is its share. Otherwise it is an estimate
//! from the bursts, which is scaled to fit the totals.

use super::tree::{Nodes, Path, Seen};
use crate::profile::{Callee, Cost, Instruction, Node, NodeKind, Profile};
use crate::stats::apportion;
use cost_vm::Site;
use cost_vm::code::Flow;
use rustc_hash::FxHashMap;

/// Estimates are scaled to the threads' totals, then to the functions', this many times.
const FITTINGS: usize = 30;

/// What a null opcode takes at full speed, and what the mean opcode of this run does.
#[derive(Default)]
pub(super) struct Rates {
    pub dispatch_ns: f64,
    pub step_ns: f64,
}

/// The profile's call tree. Its instructions, calls and threads must be there already.
pub(super) fn tree(nodes: Nodes, profile: &Profile, rates: &Rates) -> Vec<Node> {
    let (mut tree, mut seen): (Vec<Node>, Vec<Seen>) =
        nodes.into_iter().map(|(path, seen)| (node(&path), seen)).unzip();
    let body =
        |function: usize| &profile.instructions[profile.functions[function].instructions.clone()];
    let costs: Vec<Cost> = (0..profile.functions.len())
        .map(|function| body(function).iter().map(Instruction::cost).sum())
        .collect();
    let mut by_function = vec![Vec::new(); costs.len()];
    tree.iter().enumerate().for_each(|(index, node)| by_function[node.function].push(index));
    for (function, own) in by_function.iter_mut().enumerate() {
        if own.is_empty() && costs[function].steps > 0 {
            own.push(tree.len());
            tree.push(Node { function, kind: NodeKind::Folded, ..Node::default() });
            seen.push(Seen::default());
        }
    }

    let steps = fitted_steps(&tree, &seen, profile, &costs);
    for (function, own) in by_function.iter().enumerate() {
        let weights =
            |of: &dyn Fn(usize) -> f64| own.iter().map(|&index| of(index)).collect::<Vec<_>>();
        let per_step = |index: usize, total: f64| (total / seen[index].steps).max(0.0);
        let steps_here = whole_parts(costs[function].steps, &weights(&|index| steps[index]));
        let work = weights(&|index| steps[index] * per_step(index, seen[index].work).max(1.0));
        let work = whole_parts(costs[function].work, &work);
        let times =
            weights(&|index| steps[index] * (per_step(index, seen[index].ns) + rates.dispatch_ns));
        let waits = weights(&|index| seen[index].waited.priced(rates.step_ns));
        let waits = if waits.iter().any(|&ns| ns > 0.0) { waits } else { times.clone() };
        let blocked_ns: f64 = body(function).iter().map(|instruction| instruction.blocked_ns).sum();
        for (place, (time, wait)) in shares(&times).zip(shares(&waits)).enumerate() {
            let node = &mut tree[own[place]];
            (node.steps, node.work) = (steps_here[place], work[place]);
            node.self_ns = profile.timing.as_ref().map(|_| costs[function].ns * time);
            node.blocked_ns = blocked_ns * wait;
        }
    }
    share_calls(&mut tree, &seen, profile);
    tree
}

fn node(path: &Path) -> Node {
    Node {
        parent: path.parent.map(|parent| parent as usize),
        thread: path.thread as usize,
        function: path.function as usize,
        site: path.site.map(Site::index),
        kind: path.kind,
        ..Node::default()
    }
}

/// Each node's opcodes, so that those of each thread and of each function add up to their counts.
fn fitted_steps(tree: &[Node], seen: &[Seen], profile: &Profile, functions: &[Cost]) -> Vec<f64> {
    if profile.tree_is_exact || profile.threads.len() < 2 {
        return seen.iter().map(|seen| seen.steps).collect();
    }
    // A node that no burst saw running may still have had a part.
    let mut steps: Vec<f64> = seen.iter().map(|seen| seen.steps.max(1e-3)).collect();
    let mut scale = |totals: &[u64], group: fn(&Node) -> usize| {
        let mut sums = vec![0.0; totals.len()];
        tree.iter().zip(&steps).for_each(|(node, steps)| sums[group(node)] += steps);
        for (node, steps) in tree.iter().zip(&mut steps).filter(|(_, steps)| **steps > 0.0) {
            *steps *= totals[group(node)] as f64 / sums[group(node)];
        }
    };
    let threads: Vec<u64> =
        profile.threads.iter().map(|thread| thread.steps.unwrap_or(0)).collect();
    let functions: Vec<u64> = functions.iter().map(|cost| cost.steps).collect();
    for _ in 0..FITTINGS {
        scale(&threads, |node| node.thread);
        scale(&functions, |node| node.function);
    }
    steps
}

/// Shares each site's exact calls of a function among the nodes that they led to.
fn share_calls(tree: &mut [Node], seen: &[Seen], profile: &Profile) {
    let mut groups = FxHashMap::<_, (u64, Vec<usize>)>::default();
    for (index, node) in tree.iter_mut().enumerate() {
        match (node.site, node.kind) {
            // The threads that started here were counted one by one.
            (None, NodeKind::Plain) => node.calls = seen[index].calls as u64,
            (site, _) => groups.entry((site, node.function)).or_default().1.push(index),
        }
    }
    for call in &profile.calls {
        let Callee::Function(function) = call.callee else { continue };
        let own = (Some(call.instruction), function);
        if profile.instructions[call.instruction].opcode().is_some_and(|op| op.flow() == Flow::Call)
        {
            let key = if groups.contains_key(&own) { own } else { (None, function) };
            groups.entry(key).or_default().0 += call.count;
        }
    }
    for (calls, nodes) in groups.into_values() {
        let weights: Vec<f64> = nodes.iter().map(|&index| seen[index].calls).collect();
        for (&index, part) in nodes.iter().zip(whole_parts(calls, &weights)) {
            tree[index].calls = part;
        }
    }
}

/// Each weight's part of the whole; equal parts if there is none.
fn shares(weights: &[f64]) -> impl Iterator<Item = f64> {
    let whole: f64 = weights.iter().sum();
    weights
        .iter()
        .map(move |weight| if whole > 0.0 { weight / whole } else { 1.0 / weights.len() as f64 })
}

fn whole_parts(whole: u64, weights: &[f64]) -> Vec<u64> {
    apportion(whole, &weights.iter().map(|weight| weight.round() as u64).collect::<Vec<_>>())
}
