//! Joining the VM's code and counts with what was measured, into a profile.

use super::findings::Findings;
use super::moments::Spent;
use super::recorder::Recorder;
use super::split::{self, Rates};
use super::times::{Sums, Times};
use crate::profile::{self, *};
use cost_vm::code::{Operand, SourceFile};
use cost_vm::{Probe, Site, Tally, Vm};
use indexmap::IndexSet;

const SPARE_TALLIES: usize = 8192;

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
    pub fn profile(&mut self, vm: &Vm) -> Profile {
        self.gather(vm);
        let threads = self.close_threads(vm);
        let (files, tallies) = (Files::of(vm), self.regions.tallies(vm));
        let file = |source: &&SourceFile| File {
            path: source.path.clone(),
            text: source.text.clone(),
            bundled: false,
        };
        let mut profile = Profile {
            format: FORMAT.into(),
            version: VERSION,
            runs: 1,
            regions: self.regions.are_used,
            files: files.sources.iter().map(file).collect(),
            calls: calls(vm, &tallies),
            threads,
            peak_heap_bytes: vm.peak_heap_bytes(),
            memory: Some(self.heap.memory(vm)),
            ..Profile::default()
        };
        add_code(&mut profile, vm, &files, tallies);
        let stamped = self.findings.stamps.count;
        profile.tree_is_exact = self.follows_calls() || stamped == self.regions.steps(vm);
        profile.mode = match self.settings.mode {
            Mode::Auto if profile.tree_is_exact => Mode::Exact,
            Mode::Auto => Mode::Sample,
            chosen @ (Mode::Exact | Mode::Sample | Mode::Count) => chosen,
        };
        let (sums, rates) = self.add_times(&mut profile, vm, &files);
        profile.tree = self.tree(&profile, vm, &rates);
        profile.activities = self.activities(vm, stamped, &sums);
        profile
    }

    /// The profile's threads, with any that have yet to run.
    fn close_threads(&mut self, vm: &Vm) -> Vec<Thread> {
        let mut live: Vec<_> = vm.threads().map(|(thread, _)| thread).collect();
        live.sort_by_key(|thread| thread.id);
        // Outside a region, or before it, a thread that has not run is no part of the profile.
        for thread in live.into_iter().filter(|_| !self.regions.are_used) {
            self.findings.meet(thread, vm, &self.code);
        }
        self.findings.threads.entries(self.regions.steps(vm))
    }

    fn add_times(&self, profile: &mut Profile, vm: &Vm, files: &Files) -> (Sums, Rates) {
        let (Some(null), findings) = (&self.null, &self.findings) else {
            return Default::default();
        };
        let (clock, steps) = (&self.tape.clock, self.regions.steps(vm));
        let dispatch_ns = if self.settings.raw { 0.0 } else { null.dispatch_ns };
        let times = Times::new(findings, dispatch_ns);
        let sums = times.fill(&mut profile.instructions, &self.code);
        let total_ns: f64 =
            profile.instructions.iter().filter_map(|instruction| instruction.total_ns).sum();
        let step_ns = total_ns / steps.max(1) as f64;
        for (site, instruction) in (0..).map(Site).zip(&mut profile.instructions) {
            instruction.blocked_ns = findings.waits.ended_at(site).priced(step_ns);
        }
        for (site, waited) in findings.waits.unended(steps, clock) {
            profile.instructions[site.index()].blocked_ns += waited.priced(step_ns);
        }
        profile.spreads = self.spreads(&sums, files);
        profile.outliers = findings.stamps.outliers.ranked();
        name_causes(profile);
        let Findings { observations, replays, activities, stamping_ns, .. } = findings;
        let chores = activities.iter().filter(|(kind, _)| **kind != ActivityKind::Replay);
        profile.timing = Some(Timing {
            clock: clock.name().into(),
            step_ns: null.step_ns,
            overhead_ns: null.stamped_ns,
            dispatch_ns: null.dispatch_ns,
            raw: self.settings.raw,
            wall_ns: stamping_ns
                + observations.wall_ns
                + chores.map(|(_, spent)| spent.ns).sum::<f64>(),
            observations: (observations.total.count() + replays.observations.total.count()) as u64,
            replays: replays.rounds,
        });
        (sums, Rates { dispatch_ns, step_ns })
    }

    /// Each line's histogram, moved as its instructions' stamps were.
    fn spreads(&self, sums: &Sums, files: &Files) -> Vec<Spread> {
        let lines = self.code.lines.iter().zip(&sums.shifts_ns).enumerate();
        let lines =
            lines.filter_map(|(line, of_it)| Some((of_it, self.findings.spreads.0.get(line)?)));
        let stamped = lines.filter(|(_, histogram)| histogram.passes() > 0);
        let spreads = stamped.map(|((&(module, position), shifts_ns), histogram)| {
            let moved = |ns: f64| (ns - shifts_ns / histogram.passes() as f64).max(0.0);
            let buckets: Vec<_> =
                histogram.buckets().map(|(ns, passes)| (moved(ns), passes)).collect();
            let merged =
                |same: &[(f64, u64)]| (same[0].0, same.iter().map(|bucket| bucket.1).sum());
            Spread {
                file: files.places[module][position.file as usize],
                line: position.line,
                p50_ns: moved(histogram.quantile_ns(0.5)),
                p99_ns: moved(histogram.quantile_ns(0.99)),
                histogram: buckets
                    .chunk_by(|a, b| a.0 == b.0)
                    .map(merged)
                    .collect::<Box<_>>()
                    .into(),
            }
        });
        spreads.collect()
    }

    fn tree(&mut self, profile: &Profile, vm: &Vm, rates: &Rates) -> Vec<Node> {
        let (findings, step) = (&mut self.findings, self.regions.steps(vm));
        let mut unfinished = Vec::new();
        for (thread, _) in vm.threads().filter(|_| profile.timing.is_some()) {
            if let Some(waited) = findings.waits.unfinished(thread, step, &self.tape.clock) {
                unfinished
                    .extend(findings.node_of(thread, vm, &self.code).map(|node| (node, waited)));
            }
        }
        let mut nodes = findings.tree.nodes.clone();
        unfinished.into_iter().for_each(|(node, waited)| nodes[node].waited.add(waited));
        split::tree(nodes, profile, rates)
    }

    fn activities(&self, vm: &Vm, stamped: u64, sums: &Sums) -> Vec<Activity> {
        let Findings { stamps, observations, replays, .. } = &self.findings;
        let mut spent = self.findings.activities.clone();
        let mut add = |kind, count, ns| _ = spent.insert(kind, Spent { count, ns });
        add(
            ActivityKind::Freeing,
            vm.objects_freed() - self.findings.freed_before,
            sums.freeing_ns,
        );
        add(ActivityKind::Scheduler, self.findings.switches, sums.switching_ns);
        let is_timed = self.null.is_some();
        if is_timed {
            let (seen, runs) = if replays.rounds > 0 {
                (&replays.observations, replays.rounds)
            } else {
                (observations, 1)
            };
            add(
                ActivityKind::Preemption,
                seen.preempting.count() as u64,
                seen.preempting.ns / f64::from(runs),
            );
            add(ActivityKind::Interruption, stamps.interruptions.count, stamps.interruptions.ns);
            let probe_ns = self.findings.stamping_ns - sums.stamped_ns - stamps.interruptions.ns;
            add(ActivityKind::Probe, stamped, probe_ns.max(0.0));
        }
        // How often a run waits depends on the host, and count mode gives the same bytes each time.
        spent.retain(|&kind, spent| spent.count > 0 && (is_timed || kind != ActivityKind::Idle));
        let activity = |(kind, Spent { count, ns })| Activity {
            kind,
            count,
            total_ns: is_timed.then_some(ns),
        };
        spent.into_iter().map(activity).collect()
    }
}

fn add_code(profile: &mut Profile, vm: &Vm, files: &Files, mut tallies: Vec<Tally>) {
    profile.instructions.reserve(tallies.len());
    tallies.reverse();
    for (module, places) in vm.modules().zip(&files.places) {
        for (function, operands) in module.functions.iter().zip(module.disassemble()) {
            let first = profile.instructions.len();
            for (instruction, operands) in function.instructions.iter().zip(operands) {
                let site = Site(profile.instructions.len() as u32);
                let tally = tallies.pop().expect("there is one for each site");
                // Giving their room back as the rows take theirs lowers a large program's peak.
                if tallies.capacity() - tallies.len() > SPARE_TALLIES {
                    tallies.shrink_to_fit();
                }
                profile.instructions.push(Instruction {
                    file: places[instruction.position.file as usize],
                    line: instruction.position.line,
                    function: function.name.to_string(),
                    op: instruction.op.name().into(),
                    operands,
                    begins_statement: instruction.begins_statement,
                    fused: vm.is_fused(site),
                    count: tally.count,
                    work: Some(tally.work),
                    taken: tally.taken,
                    arms: tally.arms.iter().map(|arm| arm.1).collect(),
                    passes_value: matches!(
                        instruction.operands[2],
                        Operand::Argument { .. } | Operand::Result(_)
                    ),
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
