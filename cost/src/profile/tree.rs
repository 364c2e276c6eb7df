//! Inclusive costs, from the call tree. Recursion counts once: a function, or a calling line, takes
//! a subtree's cost only where it is not already on the path.

use cost_vm::code::Op;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Callee, Cost, LineTotal, Node, NodeKind, Profile, Totals, fraction};
use crate::stats::apportion;

/// Past this many, a function's calls of one built-in share a frame, whatever their lines.
const MOST_BUILTIN_FRAMES: usize = 100_000;

/// A node of the call tree, with its costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub node: Node,
    pub own: Cost,
    /// With all that it called.
    pub total: Cost,
    /// How many times its function is already on the path.
    pub reentries: usize,
    /// Whether it is in the chosen thread.
    pub chosen: bool,
}

impl Frame {
    pub fn is_recursive(&self) -> bool {
        self.reentries > 0
    }

    /// Whether it stands for calls whose path is not known.
    pub fn is_folded(&self) -> bool {
        self.node.kind == NodeKind::Folded
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FunctionTotal {
    pub calls: u64,
    pub own: Cost,
    /// With all that it called.
    pub total: Cost,
    /// Whether it makes, or is the callee of, built-in calls that had to be shared among frames.
    pub shares_builtins: bool,
}

/// The calls from one instruction to one function.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub site: usize,
    pub callee: Callee,
    pub calls: u64,
    /// The callee's self cost and its whole cost, in the calls that were not recursive.
    pub own: Cost,
    pub total: Cost,
    /// The whole cost of the recursive calls, which outer calls already count.
    pub recursive: Option<Cost>,
}

/// The call tree of the whole run or of one thread.
pub struct CallTree {
    /// [`Profile::tree`], and then a root for each function that ran but is not in it.
    pub frames: Vec<Frame>,
    /// One for each of [`Profile::functions`], and then for any built-in functions.
    pub functions: Vec<FunctionTotal>,
    /// For each of [`Totals::lines`] that calls a function, its cost with those calls.
    pub lines: Vec<Option<Cost>>,
    /// The cost of all the chosen frames.
    pub whole: Cost,
    thread: Option<usize>,
}

#[derive(Clone, Copy)]
enum Visit {
    Enter(usize),
    Leave(usize),
}

impl CallTree {
    /// `thread` is a place in [`Profile::threads`].
    pub fn new(totals: &Totals, thread: Option<usize>) -> Self {
        let mut frames = frames(totals, thread);
        for index in (0..frames.len()).rev() {
            if let Some(parent) = frames[index].node.parent {
                let total = frames[index].total;
                frames[parent].total += total;
            }
        }
        let visits = visits(&frames);
        mark_reentries(&mut frames, &visits, totals.functions.len());
        CallTree {
            functions: function_totals(totals.profile, &frames, thread),
            lines: line_totals(totals, &frames, &visits),
            whole: frames.iter().filter(|frame| frame.chosen).map(|frame| frame.own).sum(),
            frames,
            thread,
        }
    }

    /// Moves the cost of built-in functions out of their callers' frames, into frames of their own.
    ///
    /// The profile has these calls by instruction and not by path, so each frame of a caller gets a
    /// part in proportion to its own cost.
    pub fn with_builtins(mut self, totals: &Totals) -> Self {
        let groups = self.frames_by_function();
        let builtin_calls = totals.profile.builtin_calls();
        let frames_of = |site: usize| groups[totals.function_of[site]].len();
        let frames: usize = builtin_calls.iter().map(|calls| frames_of(calls.site)).sum();
        let mut made = IndexMap::<_, (usize, u64, Cost), FxBuildHasher>::default();
        for builtin in builtin_calls {
            let site = (frames <= MOST_BUILTIN_FRAMES).then_some(builtin.site);
            let key = (totals.function_of[builtin.site], builtin.function, site);
            let (_, calls, cost) = made.entry(key).or_insert((builtin.site, 0, Cost::default()));
            *calls += builtin.calls;
            *cost += builtin.cost;
        }
        let functions = groups.len() + totals.profile.builtins().len();
        self.functions.resize(functions, FunctionTotal::default());
        for ((caller, function, _), (site, calls, cost)) in made {
            let group = &groups[caller];
            let weights: Vec<Cost> = group.iter().map(|&frame| self.frames[frame].own).collect();
            let steps: Vec<u64> = weights.iter().map(|weight| weight.steps).collect();
            let parts = split(cost, &weights).into_iter().zip(apportion(calls, &steps));
            for (&parent, (own, calls)) in group.iter().zip(parts) {
                let above = &mut self.frames[parent];
                above.own = above.own.abs_diff(own);
                let (chosen, thread) = (above.chosen, above.node.thread);
                let (parent, site) = (Some(parent), Some(site));
                let node = Node { parent, thread, function, site, calls, ..Node::default() };
                if calls > 0 || own != Cost::default() {
                    self.frames.push(Frame { node, own, total: own, reentries: 0, chosen });
                }
                if chosen {
                    self.functions[caller].own = self.functions[caller].own.abs_diff(own);
                    let total = &mut self.functions[function];
                    total.calls += calls;
                    total.own += own;
                    total.total += own;
                }
            }
            self.functions[caller].shares_builtins |= group.len() > 1;
            self.functions[function].shares_builtins |= group.len() > 1;
        }
        self
    }

    /// Every call and spawn that was made. One thread's calls of built-ins are estimated.
    pub fn edges(&self, totals: &Totals) -> Vec<Edge> {
        let mut edges = IndexMap::<(usize, Callee), Edge, FxBuildHasher>::default();
        let blank = |(site, callee): &(usize, Callee)| Edge {
            site: *site,
            callee: callee.clone(),
            calls: 0,
            own: Cost::default(),
            total: Cost::default(),
            recursive: None,
        };
        let exact = self.thread.is_none() && !totals.profile.calls.is_empty();
        for call in totals.profile.calls.iter().filter(|_| exact) {
            if let Callee::Function(_) = call.callee {
                let key = (call.instruction, call.callee.clone());
                edges.entry(key).or_insert_with_key(blank).calls += call.count;
            }
        }
        for builtin in totals.profile.builtin_calls() {
            let caller = totals.function_of[builtin.site];
            let [chosen, all] = [self.functions[caller].own, totals.functions[caller].cost];
            let part = fraction(chosen.steps as f64, all.steps as f64);
            let key = (builtin.site, Callee::Builtin(builtin.name.into()));
            let edge = edges.entry(key).or_insert_with_key(blank);
            edge.calls += (builtin.calls as f64 * part).round() as u64;
            edge.own += builtin.cost.part(part, part);
            edge.total = edge.own;
        }
        let is_compiled = |frame: &&Frame| frame.node.function < totals.functions.len();
        for frame in self.frames.iter().filter(|frame| frame.chosen).filter(is_compiled) {
            let Some(site) = frame.node.site else { continue };
            let key = (site, Callee::Function(frame.node.function));
            let edge = edges.entry(key).or_insert_with_key(blank);
            edge.calls += if exact { 0 } else { frame.node.calls };
            if frame.is_recursive() {
                *edge.recursive.get_or_insert_default() += frame.total;
            } else {
                edge.own += frame.own;
                edge.total += frame.total;
            }
        }
        edges.into_values().filter(|edge| edge.calls > 0).collect()
    }

    /// For each function, its frames.
    pub(crate) fn frames_by_function(&self) -> Vec<Vec<usize>> {
        by_function(self.frames.iter().map(|frame| &frame.node), self.functions.len())
    }
}

fn by_function<'n>(nodes: impl Iterator<Item = &'n Node>, functions: usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); functions];
    nodes.enumerate().for_each(|(index, node)| groups[node.function].push(index));
    groups
}

/// Splits each measure of `whole` as `weights` do or, where they are all zero, as their opcodes do.
fn split(whole: Cost, weights: &[Cost]) -> Vec<Cost> {
    let sum: Cost = weights.iter().copied().sum();
    let steps: Vec<u64> = weights.iter().map(|weight| weight.steps).collect();
    let work: Vec<u64> = weights.iter().map(|weight| weight.work).collect();
    let work = apportion(whole.work, if sum.work > 0 { &work } else { &steps });
    let parts = apportion(whole.steps, &steps).into_iter().zip(work).zip(weights);
    let parts = parts.map(|((steps, work), weight)| {
        let by_steps = match sum.steps {
            0 => 1.0 / weights.len() as f64,
            all => weight.steps as f64 / all as f64,
        };
        let share = |part, all: f64| if all > 0.0 { fraction(part, all) } else { by_steps };
        let ns = whole.ns * share(weight.ns, sum.ns);
        let blocked_ns = whole.blocked_ns * share(weight.blocked_ns, sum.blocked_ns);
        Cost { steps, work, ns, blocked_ns }
    });
    parts.collect()
}

/// The tree only says how a function's cost splits, so frames always add up to the instructions.
fn frames(totals: &Totals, thread: Option<usize>) -> Vec<Frame> {
    let mut nodes = totals.profile.tree.clone();
    let mut groups = by_function(nodes.iter(), totals.functions.len());
    for (function, group) in groups.iter_mut().enumerate() {
        if group.is_empty() && totals.functions[function].cost != Cost::default() {
            group.push(nodes.len());
            let calls = apparent_calls(totals.profile, function);
            nodes.push(Node { function, calls, ..Node::default() });
        }
    }

    let mut costs = vec![Cost::default(); nodes.len()];
    for (group, tally) in groups.iter().zip(&totals.functions) {
        let weights = group.iter().map(|&index| {
            let Node { steps, work, self_ns, blocked_ns, .. } = nodes[index];
            Cost { steps, work, ns: self_ns.unwrap_or(0.0), blocked_ns }
        });
        let parts = split(tally.cost, &weights.collect::<Vec<_>>());
        group.iter().zip(parts).for_each(|(&index, part)| costs[index] = part);
    }
    let frame = |(node, own): (Node, Cost)| Frame {
        chosen: thread.is_none_or(|thread| thread == node.thread),
        node,
        own,
        total: own,
        reentries: 0,
    };
    nodes.into_iter().zip(costs).map(frame).collect()
}

/// How often a function was called, going by its instructions alone.
fn apparent_calls(profile: &Profile, function: usize) -> u64 {
    let body = &profile.instructions[profile.functions[function].instructions.clone()];
    body.iter().filter(|i| i.opcode() == Some(Op::Ret)).map(|i| i.count).sum::<u64>().max(1)
}

/// The chosen frames, depth first.
fn visits(frames: &[Frame]) -> Vec<Visit> {
    let mut children = vec![Vec::new(); frames.len()];
    let mut pending = Vec::new();
    for (index, frame) in frames.iter().enumerate().filter(|(_, frame)| frame.chosen) {
        frame.node.parent.map_or(&mut pending, |p| &mut children[p]).push(Visit::Enter(index));
    }
    let mut visits = Vec::with_capacity(2 * frames.len());
    while let Some(visit) = pending.pop() {
        if let Visit::Enter(index) = visit {
            pending.push(Visit::Leave(index));
            pending.append(&mut children[index]);
        }
        visits.push(visit);
    }
    visits
}

fn mark_reentries(frames: &mut [Frame], visits: &[Visit], functions: usize) {
    let mut open = vec![0usize; functions];
    for visit in visits {
        match *visit {
            Visit::Enter(index) => {
                let frame = &mut frames[index];
                frame.reentries = open[frame.node.function];
                open[frame.node.function] += 1;
            }
            Visit::Leave(index) => open[frames[index].node.function] -= 1,
        }
    }
}

fn function_totals(
    profile: &Profile,
    frames: &[Frame],
    thread: Option<usize>,
) -> Vec<FunctionTotal> {
    let mut functions = vec![FunctionTotal::default(); profile.functions.len()];
    for frame in frames.iter().filter(|frame| frame.chosen) {
        let function = &mut functions[frame.node.function];
        function.calls += frame.node.calls;
        function.own += frame.own;
        if !frame.is_recursive() {
            function.total += frame.total;
        }
    }
    if thread.is_none() {
        // An estimated tree may lack some calls, and `calls` lacks those that the host made.
        let mut counted = vec![0; functions.len()];
        for call in &profile.calls {
            if let Callee::Function(function) = call.callee {
                counted[function] += call.count;
            }
        }
        functions.iter_mut().zip(counted).for_each(|(f, calls)| f.calls = f.calls.max(calls));
    }
    functions
}

/// What lies under one calling line.
#[derive(Clone, Copy, Default)]
struct Beneath {
    open: usize,
    callees: Option<Cost>,
    /// The self cost of the line's own function within `callees`, as opcodes and nanoseconds.
    again: (f64, f64),
}

fn line_totals(totals: &Totals, frames: &[Frame], visits: &[Visit]) -> Vec<Option<Cost>> {
    let mut lines = vec![Beneath::default(); totals.lines.len()];
    let mut seen = vec![Cost::default(); totals.functions.len()];
    for visit in visits {
        let (Visit::Enter(index) | Visit::Leave(index)) = *visit;
        let Frame { node, own, total, .. } = &frames[index];
        // A root's site is a `spawn`, which does not wait for the thread's work.
        if let Some(site) = node.site.filter(|_| node.parent.is_some()) {
            let line = &mut lines[totals.line_of[site]];
            let so_far = seen[totals.function_of[site]];
            let (steps, ns) = line.again;
            match visit {
                Visit::Enter(_) if line.open == 0 => {
                    *line.callees.get_or_insert_default() += *total;
                    line.again = (steps - so_far.steps as f64, ns - so_far.ns);
                }
                Visit::Leave(_) if line.open == 1 => {
                    line.again = (steps + so_far.steps as f64, ns + so_far.ns);
                }
                _ => {}
            }
            line.open = if let Visit::Enter(_) = visit { line.open + 1 } else { line.open - 1 };
        }
        if let Visit::Enter(_) = visit {
            seen[node.function] += *own;
        }
    }
    let inclusive = |(line, beneath): (&LineTotal, Beneath)| {
        let function = totals.functions[line.function].cost;
        let outside = line.tally.cost.part(
            1.0 - fraction(beneath.again.0, function.steps as f64),
            1.0 - fraction(beneath.again.1, function.ns),
        );
        let (total, own) = (beneath.callees? + outside, line.tally.cost);
        Some(Cost {
            steps: total.steps.max(own.steps),
            work: total.work.max(own.work),
            ns: total.ns.max(own.ns),
            blocked_ns: total.blocked_ns.max(own.blocked_ns),
        })
    };
    totals.lines.iter().zip(lines).map(inclusive).collect()
}
