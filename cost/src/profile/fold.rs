//! Charging library code to the user's own lines that led to it.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Call, CallTree, Callee, Cost, Frame, Function, Instruction, Node, Profile, Totals};
use crate::stats::apportion;

impl CallTree {
    /// For each frame of a function outside the files that `is_own` accepts, the nearest call within
    /// them that led there.
    pub fn leading_calls(
        &self,
        totals: &Totals,
        is_own: impl Fn(usize) -> bool,
    ) -> Vec<Option<usize>> {
        let is_own = |function: usize| is_own(totals.profile.functions[function].file);
        let usual = usual_leading_calls(totals, &is_own);
        let mut leading: Vec<Option<usize>> = Vec::with_capacity(self.frames.len());
        for Frame { node, .. } in &self.frames {
            let direct = node.site.filter(|&site| is_own(totals.function_of[site]));
            let found = direct.or_else(|| leading[node.parent?]).or(usual[node.function]);
            leading.push(found.filter(|_| !is_own(node.function)));
        }
        leading
    }
}

/// For each function, the busiest call or spawn in the user's code from which it is reached. This
/// stands in where the tree has no path, as for a thread that a library started.
fn usual_leading_calls(totals: &Totals, is_own: &impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let mut calls: Vec<&Call> = totals.profile.calls.iter().collect();
    calls.sort_by_key(|call| Reverse(call.count));
    let mut callees = vec![Vec::new(); totals.functions.len()];
    let mut pending = VecDeque::new();
    for call in calls {
        let Callee::Function(callee) = call.callee else { continue };
        match totals.function_of[call.instruction] {
            caller if is_own(caller) => pending.push_back((callee, call.instruction)),
            caller => callees[caller].push(callee),
        }
    }
    let mut usual = vec![None; callees.len()];
    while let Some((function, site)) = pending.pop_front() {
        if usual[function].is_none() {
            usual[function] = Some(site);
            pending.extend(callees[function].iter().map(|&callee| (callee, site)));
        }
    }
    usual
}

impl Profile {
    /// The profile with only the files that `is_own` accepts. What any other code cost, built-in
    /// functions included, is added to the instruction that led there, so every total is kept.
    pub fn fold_libraries(&self, is_own: impl Fn(usize) -> bool) -> Profile {
        let is_kept = |function: &Function| is_own(function.file);
        let kept = self.functions.iter().filter(|function| is_kept(function));
        let Some(first) = kept.flat_map(|function| function.instructions.clone()).next() else {
            return self.clone();
        };
        let totals = Totals::new(self);
        let tree = CallTree::new(&totals, None);
        let leading = tree.leading_calls(&totals, &is_own).into_iter().zip(&tree.frames);
        let leading = leading.map(|(site, frame)| {
            (!is_kept(&self.functions[frame.node.function])).then(|| site.unwrap_or(first))
        });
        let leading: Vec<Option<usize>> = leading.collect();

        let mut folded = Profile { libraries_folded: true, ..self.clone() };
        // For each instruction, the one that stands for it from now on.
        let mut heirs: Vec<usize> = (0..self.instructions.len()).collect();
        for (function, frames) in tree.frames_by_function().iter().enumerate() {
            if is_kept(&self.functions[function]) {
                continue;
            }
            let sites = || frames.iter().map(|&frame| leading[frame].unwrap_or(first));
            let steps: Vec<u64> = frames.iter().map(|&f| tree.frames[f].own.steps).collect();
            let tally = &totals.functions[function];
            let [objects, bytes] =
                [tally.allocations, tally.allocated_bytes].map(|whole| apportion(whole, &steps));
            for (index, site) in sites().enumerate() {
                let call = &mut folded.instructions[site];
                absorb(call, tree.frames[frames[index]].own);
                call.allocations += objects[index];
                call.allocated_bytes += bytes[index];
            }
            let busiest = sites().zip(&steps).max_by_key(|&(_, steps)| steps);
            heirs[self.functions[function].instructions.clone()]
                .fill(busiest.map_or(first, |(site, _)| site));
        }
        folded.tree = fold_tree(&totals, &tree, &leading, &heirs);
        folded.retain_code(is_kept, &heirs);
        folded
    }

    /// Drops the other functions and their files. References to their instructions go to `heirs`.
    fn retain_code(&mut self, is_kept: impl Fn(&Function) -> bool, heirs: &[usize]) {
        let code = std::mem::take(&mut self.instructions);
        let mut moved = vec![0; code.len()];
        let mut functions = Vec::new();
        for mut function in std::mem::take(&mut self.functions) {
            functions.push(is_kept(&function).then_some(self.functions.len()));
            if is_kept(&function) {
                let start = self.instructions.len();
                function.instructions.clone().zip(start..).for_each(|(old, new)| moved[old] = new);
                self.instructions.extend_from_slice(&code[function.instructions.clone()]);
                function.instructions = start..self.instructions.len();
                self.functions.push(function);
            }
        }
        let follow = |instruction: &mut usize| *instruction = moved[heirs[*instruction]];

        for node in &mut self.tree {
            node.function = functions[node.function].expect("the folded tree has only kept code");
            node.site.iter_mut().for_each(follow);
        }
        self.calls.retain_mut(|call| {
            follow(&mut call.instruction);
            let Callee::Function(callee) = &mut call.callee else { return false };
            functions[*callee].map(|kept| *callee = kept).is_some()
        });
        for outlier in &mut self.outliers {
            follow(&mut outlier.instruction);
            for neighbours in [&mut outlier.before, &mut outlier.after] {
                neighbours.retain(|&(instruction, _)| heirs[instruction] == instruction);
                neighbours.iter_mut().for_each(|(instruction, _)| follow(instruction));
            }
        }
        self.memory.iter_mut().flat_map(|memory| memory.instructions_mut()).for_each(follow);
        self.retain_files();
    }

    /// Drops the files that have no code, apart from the program's own.
    fn retain_files(&mut self) {
        let mut is_used = vec![false; self.files.len()];
        let in_code = self.instructions.iter().map(|instruction| instruction.file);
        (in_code.chain(self.functions.iter().map(|function| function.file)).chain([0]))
            .for_each(|file| is_used[file] = true);
        let used: Vec<usize> = (0..is_used.len()).filter(|&file| is_used[file]).collect();
        self.files = used.iter().map(|&file| std::mem::take(&mut self.files[file])).collect();
        self.spreads.retain(|spread| is_used[spread.file]);
        (self.instructions.iter_mut().map(|instruction| &mut instruction.file))
            .chain(self.functions.iter_mut().map(|function| &mut function.file))
            .chain(self.spreads.iter_mut().map(|spread| &mut spread.file))
            .for_each(|file| *file = used.partition_point(|kept| kept < file));
    }
}

/// Adds what a call led to. Only the mean of the whole is known, so its spread goes.
fn absorb(call: &mut Instruction, cost: Cost) {
    call.library_steps += cost.steps;
    call.work = call.work.map(|work| work + cost.work);
    call.blocked_ns += cost.blocked_ns;
    if cost.ns > 0.0 {
        let total = call.total_ns.unwrap_or(0.0) + cost.ns;
        (call.total_ns, call.mean_ns) = (Some(total), Some(total / call.count.max(1) as f64));
        (call.min_ns, call.max_ns, call.stddev_ns) = (None, None, None);
    }
}

/// The tree in which each library frame has joined a node of the function that led to it.
fn fold_tree(
    totals: &Totals,
    tree: &CallTree,
    leading: &[Option<usize>],
    heirs: &[usize],
) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut stand_ins = FxHashMap::default();
    let mut places: Vec<usize> = Vec::with_capacity(tree.frames.len());
    for (Frame { node, own, .. }, site) in tree.frames.iter().zip(leading) {
        let parent = node.parent.map(|parent| places[parent]);
        let blank = Node { parent, thread: node.thread, kind: node.kind, ..Node::default() };
        let mut add = |node: Node| {
            nodes.push(node);
            nodes.len() - 1
        };
        let place = match site.map(|site| totals.function_of[site]) {
            None => {
                // A call back from a library is made by the line that called the library.
                let site = node.parent.and_then(|parent| leading[parent]);
                let site = site.or(node.site.map(|site| heirs[site]));
                add(Node { function: node.function, site, calls: node.calls, ..blank })
            }
            Some(function) => match node.parent {
                Some(up) if holder(totals, tree, leading, up) == function => places[up],
                _ => *(stand_ins.entry((parent, node.thread, function)))
                    .or_insert_with(|| add(Node { function, ..blank })),
            },
        };
        let sum = &mut nodes[place];
        sum.steps += own.steps;
        sum.work += own.work;
        sum.blocked_ns += own.blocked_ns;
        sum.self_ns = totals.is_timed().then(|| sum.self_ns.unwrap_or(0.0) + own.ns);
        places.push(place);
    }
    nodes
}

/// The function that is charged for a frame.
fn holder(totals: &Totals, tree: &CallTree, leading: &[Option<usize>], frame: usize) -> usize {
    leading[frame].map_or(tree.frames[frame].node.function, |site| totals.function_of[site])
}
