//! Joining the VM's code and counts with what was measured, into a profile.

use super::calibration::Overlap;
use super::recorder::Recorder;
use super::timings::Measured;
use super::tree::{Path, Seen};
use crate::profile::{self, *};
use cost_vm::code::{Family, Op, SourceFile};
use cost_vm::{Site, Tally, Vm};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

/// The source files of all modules, each once.
struct Files<'a> {
    sources: Vec<&'a SourceFile>,
    /// By module, then by the module's own numbering.
    places: Vec<Vec<usize>>,
}

impl<'a> Files<'a> {
    fn of(vm: &'a Vm) -> Self {
        let mut files = Files { sources: Vec::new(), places: Vec::new() };
        for module in vm.modules() {
            let places = module.files.iter().map(|file| files.place(file)).collect();
            files.places.push(places);
        }
        files
    }

    fn place(&mut self, file: &'a SourceFile) -> usize {
        self.sources.iter().position(|&known| known == file).unwrap_or_else(|| {
            self.sources.push(file);
            self.sources.len() - 1
        })
    }
}

impl Recorder {
    pub fn profile(&self, vm: &Vm) -> Profile {
        let (files, tallies) = (Files::of(vm), self.regions.tallies(vm));
        let file = |source: &&SourceFile| File {
            path: source.path.clone(),
            text: source.text.clone(),
            bundled: false,
        };
        let mut profile = Profile {
            format: FORMAT.into(),
            version: VERSION,
            mode: self.settings.mode,
            runs: 1,
            regions: self.regions.are_used,
            files: files.sources.iter().map(file).collect(),
            calls: calls(vm, &tallies),
            threads: self.digest.tree.threads.clone(),
            peak_heap_bytes: vm.peak_heap_bytes(),
            ..Profile::default()
        };
        add_code(&mut profile, vm, &files, &tallies);
        if self.settings.mode != Mode::Count {
            self.add_times(&mut profile, vm, &files);
        }
        self.add_tree(&mut profile);
        profile.activities = self.activities(&profile, vm);
        profile
    }

    fn add_times(&self, profile: &mut Profile, vm: &Vm, files: &Files) {
        let Recorder { digest, clock, correction, .. } = self;
        // How much more each line measured than it is reckoned to take.
        let mut shifts = vec![0.0; digest.spreads.line_count()];
        for (site, instruction) in (0..).map(Site).zip(&mut profile.instructions) {
            if let Some(measured) = digest.timings.measured(site).filter(|_| instruction.count > 0)
            {
                let mean = self.estimate(site, &measured, instruction);
                let line = digest.timings.facts(site).line as usize;
                shifts[line] += (measured.mean - mean) * measured.kept as f64;
            }
        }
        let (steps, ns) = totals(profile);
        let waits = self.waits.totals(clock, vm);
        for (instruction, waited) in profile.instructions.iter_mut().zip(waits) {
            instruction.blocked_ns = waited.ns + waited.steps as f64 * each(ns, steps);
        }
        profile.spreads =
            digest.spreads.spreads(&shifts, |module, file| files.places[module][file as usize]);
        profile.outliers = digest.outliers.ranked();
        name_causes(profile);
        profile.timing = Some(Timing {
            clock: clock.name().into(),
            step_ns: correction.step_ns,
            overhead_ns: correction.null_ns,
            dispatch_ns: correction.dispatch_ns,
            raw: correction.raw,
            wall_ns: self.wall_ns(),
            ..Timing::default()
        });
    }

    /// Fills in an instruction's times, and gives the mean.
    fn estimate(&self, site: Site, measured: &Measured, instruction: &mut Instruction) -> f64 {
        let plain = |ns| self.digest.timings.plain_ns(site, ns, &self.correction);
        let (count, anchored) = (instruction.count, self.anchor.anchored(site));
        let others = count.saturating_sub(anchored.count + 1) as f64;
        let total = plain(measured.first) + anchored.ns + others * plain(measured.usual);
        let mean = total / count as f64;
        // The correction moves all executions alike, and none takes less than no time.
        let shift = measured.mean - mean;
        let (min, max) = match measured.kept {
            ..=1 => (mean, mean),
            _ => ((measured.min - shift).clamp(0.0, mean), (measured.max - shift).max(mean)),
        };
        let widest = ((max - mean) * (mean - min)).sqrt();
        let variance = (measured.variance - self.correction.removed_variance()).max(0.0);
        instruction.timed = measured.kept + measured.set_aside;
        instruction.set_aside = measured.set_aside;
        instruction.mean_ns = Some(mean);
        (instruction.min_ns, instruction.max_ns) = (Some(min), Some(max));
        instruction.stddev_ns = Some(variance.sqrt().min(widest));
        instruction.total_ns = Some(mean * count as f64);
        mean
    }

    /// Shares each function's exact totals among its nodes, in proportion to what was seen there.
    fn add_tree(&self, profile: &mut Profile) {
        let mut nodes: Vec<(Path, Seen)> =
            self.digest.tree.nodes.iter().map(|(path, seen)| (*path, *seen)).collect();
        let mut by_function = vec![Vec::new(); profile.functions.len()];
        for (index, (path, _)) in nodes.iter().enumerate() {
            by_function[path.function as usize].push(index);
        }
        let mut tree: Vec<Node> = nodes.iter().map(|(path, _)| node(path)).collect();
        for (function, mut own) in by_function.into_iter().enumerate() {
            let body = &profile.instructions[profile.functions[function].instructions.clone()];
            let steps: u64 = body.iter().map(|instruction| instruction.count).sum();
            if own.is_empty() && steps > 0 {
                own.push(tree.len());
                tree.push(Node { function, kind: NodeKind::Folded, ..Node::default() });
                nodes.push((Path::default(), Seen::default()));
            }
            let weights =
                |of: &dyn Fn(&Seen) -> f64| own.iter().map(|&i| of(&nodes[i].1)).collect();
            for (&index, share) in own.iter().zip(apportion(steps, weights(&|seen| seen.steps))) {
                tree[index].steps = share;
            }
            let ns: f64 = body.iter().filter_map(|instruction| instruction.total_ns).sum();
            let times: Vec<f64> = weights(&|seen| self.correction.plain_total(seen.steps, seen.ns));
            for (&index, share) in own.iter().zip(shares(&times)) {
                tree[index].self_ns = profile.timing.as_ref().map(|_| ns * share);
            }
        }
        share_calls(&mut tree, &nodes, profile);
        if profile.threads.is_empty() && !tree.is_empty() {
            profile.threads.push(Thread { id: 1, threads: 1, steps: None });
        }
        profile.tree = tree;
    }

    fn activities(&self, profile: &Profile, vm: &Vm) -> Vec<Activity> {
        let measured = || {
            (0..).map(Site).zip(&profile.instructions).filter_map(|(site, instruction)| {
                Some((self.digest.timings.measured(site)?, instruction, vm.instruction(site).op))
            })
        };
        // An opcode that allocates does its freeing in passing, and cannot be split.
        let only_drops =
            |op: Op| matches!(op.family(), Family::Move | Family::List) || op == Op::Ret;
        let freeing = measured().filter(|(.., op)| only_drops(*op));
        let freeing =
            freeing.map(|(measured, of, _)| measured.freeing * of.total_ns.unwrap_or(0.0));
        let (mut interruptions, mut interrupted_ns) = self.digest.interruptions;
        for (measured, ..) in measured() {
            interruptions -= measured.faults.0;
            interrupted_ns = (interrupted_ns - measured.faults.1).max(0.0);
        }
        let switch_ns = each(self.timed_switches.1, self.timed_switches.0);
        let switch_ns = self.correction.plain_ns(switch_ns, Overlap::Some, true);
        let mut spent = self.activities.clone();
        spent.insert(ActivityKind::Interruption, (interruptions, interrupted_ns));
        let named: f64 = spent.values().map(|activity| activity.1).sum();
        let probe_ns =
            (self.wall_ns() - totals(profile).1 - named + self.first_calibration_ns).max(0.0);
        let timed = profile.instructions.iter().map(|instruction| instruction.timed).sum();
        spent.extend([
            (ActivityKind::Freeing, (self.objects_freed(vm), freeing.sum::<f64>().max(0.0))),
            (ActivityKind::Scheduler, (self.switches, self.switches as f64 * switch_ns)),
            (ActivityKind::Probe, (timed, probe_ns)),
        ]);
        let is_timed = profile.timing.is_some();
        // How often a run waits depends on the host, and count mode gives the same bytes each time.
        let present = spent
            .into_iter()
            .filter(|&(kind, (count, _))| count > 0 && (is_timed || kind != ActivityKind::Idle));
        let activity =
            |(kind, (count, ns))| Activity { kind, count, total_ns: is_timed.then_some(ns) };
        present.map(activity).collect()
    }
}

fn each(ns: f64, count: u64) -> f64 {
    ns / count.max(1) as f64
}

fn totals(profile: &Profile) -> (u64, f64) {
    let Cost { steps, ns, .. } = profile.instructions.iter().map(Instruction::cost).sum();
    (steps, ns)
}

fn add_code(profile: &mut Profile, vm: &Vm, files: &Files, tallies: &[Tally]) {
    profile.instructions.reserve(tallies.len());
    for (module, places) in vm.modules().zip(&files.places) {
        for (function, operands) in module.functions.iter().zip(module.disassemble()) {
            let first = profile.instructions.len();
            for (instruction, operands) in function.instructions.iter().zip(operands) {
                let site = Site(profile.instructions.len() as u32);
                let tally = &tallies[site.index()];
                profile.instructions.push(Instruction {
                    file: places[instruction.position.file as usize],
                    line: instruction.position.line,
                    function: function.name.to_string(),
                    op: instruction.op.name().into(),
                    operands,
                    begins_statement: instruction.begins_statement,
                    fused: vm.is_fused(site),
                    count: tally.count,
                    taken: tally.taken,
                    allocations: tally.allocations.count,
                    allocated_bytes: tally.allocations.bytes,
                    ..Instruction::default()
                });
            }
            profile.functions.push(Function {
                name: function.name.to_string(),
                module: module.name.to_string(),
                file: places[function.position.file as usize],
                line: function.position.line,
                instructions: first..profile.instructions.len(),
            });
        }
    }
}

fn calls(vm: &Vm, tallies: &[Tally]) -> Vec<Call> {
    let sites = tallies.iter().enumerate();
    let made = sites.flat_map(|(site, tally)| tally.calls.iter().map(move |call| (site, call)));
    let call = |(instruction, &(callee, count))| {
        let callee = match callee {
            cost_vm::Callee::Function(function) => profile::Callee::Function(function as usize),
            native => profile::Callee::Builtin(vm.callee_name(native)),
        };
        Call { instruction, callee, count }
    };
    made.map(call).filter(|call| call.count > 0).collect()
}

/// Names the built-in function behind each slow `mcall`.
fn name_causes(profile: &mut Profile) {
    for outlier in &mut profile.outliers {
        if !matches!(outlier.cause, Cause::Builtin(_)) {
            continue;
        }
        let calls = profile.calls.iter().filter(|call| call.instruction == outlier.instruction);
        let names = calls.filter_map(|call| match &call.callee {
            Callee::Builtin(name) => Some(name.as_str()),
            Callee::Function(_) => None,
        });
        let names: Vec<_> = names.collect::<IndexSet<_>>().into_iter().collect();
        outlier.cause =
            if names.is_empty() { Cause::Work } else { Cause::Builtin(names.join(" or ")) };
    }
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

/// Shares each site's exact calls of a function among the nodes that they led to. The calls that
/// have no such node, spawns among them, go to the function's roots.
fn share_calls(tree: &mut [Node], seen: &[(Path, Seen)], profile: &Profile) {
    let mut groups = FxHashMap::<_, (u64, Vec<usize>)>::default();
    for (index, node) in tree.iter().enumerate() {
        groups.entry((node.site, node.function)).or_default().1.push(index);
    }
    for call in &profile.calls {
        let Callee::Function(function) = call.callee else { continue };
        let own = (Some(call.instruction), function);
        let key = if groups.contains_key(&own) { own } else { (None, function) };
        groups.entry(key).or_default().0 += call.count;
    }
    for ((site, _), (calls, nodes)) in groups {
        let weights: Vec<f64> = nodes.iter().map(|&index| seen[index].1.calls).collect();
        // No instruction calls what the host starts.
        let by_host = site.is_none() && calls == 0;
        let calls = if by_host { weights.iter().sum::<f64>() as u64 } else { calls };
        for (&index, share) in nodes.iter().zip(apportion(calls, weights)) {
            tree[index].calls = share;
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

/// Whole numbers in proportion to `weights` that add up to `total`.
fn apportion(total: u64, weights: Vec<f64>) -> Vec<u64> {
    let (mut reached, mut given) = (0.0, 0);
    let parts = shares(&weights).enumerate().map(|(index, share)| {
        reached += share;
        let is_last = index + 1 == weights.len();
        let due =
            if is_last { total } else { ((total as f64 * reached).round() as u64).min(total) };
        due - std::mem::replace(&mut given, due)
    });
    parts.collect()
}
