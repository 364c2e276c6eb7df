//! What is known of one side: its counts, and its times in each profile that was taken.

use std::hash::Hash;

use cost_vm::code::Op;
use indexmap::IndexMap;

use crate::profile::{ActivityKind, Callee, Names, Profile, Tally, Totals, fraction};

/// A function, a line or the whole run.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Such as `init` or `bench.b:71`.
    pub name: String,
    /// Calls of a function, or passes over a line.
    pub count: u64,
    pub steps: u64,
    pub work: u64,
    pub allocations: u64,
    pub allocated_bytes: u64,
    /// Its own nanoseconds in each timed profile.
    pub times: Vec<f64>,
}

#[derive(Default)]
pub struct SideCosts {
    /// Each file's text by its path. The program's own comes first.
    pub files: IndexMap<String, String>,
    pub run: Part,
    /// By place in `files`, and name.
    pub functions: IndexMap<(usize, String), Part>,
    /// By place in `files`, and line.
    pub lines: IndexMap<(usize, u32), Part>,
}

impl SideCosts {
    /// Takes the counts of one run, on average, and no times.
    pub fn of(profile: &Profile) -> SideCosts {
        let (totals, names) = (Totals::new(profile), Names::new(profile));
        let runs = u64::from(profile.runs.max(1));
        let part = |name: String, count: u64, tally: &Tally| Part {
            name,
            count: count / runs,
            steps: tally.cost.steps / runs,
            work: tally.cost.work / runs,
            allocations: tally.allocations / runs,
            allocated_bytes: tally.allocated_bytes / runs,
            times: Vec::new(),
        };
        let mut side =
            SideCosts { run: part(String::new(), 1, &totals.run), ..SideCosts::default() };
        let files = profile.files.iter().map(|file| (file.path.clone(), file.text.clone()));
        let files: Vec<usize> =
            files.map(|(path, text)| side.files.insert_full(path, text).0).collect();
        for (index, (function, calls)) in profile.functions.iter().zip(calls(profile)).enumerate() {
            let part = part(names.function(index).into(), calls, &totals.functions[index]);
            add(&mut side.functions, (files[function.file], function.name.clone()), part);
        }
        for line in &totals.lines {
            let part = part(names.place(line.file, line.line), line.count, &line.tally);
            add(&mut side.lines, (files[line.file], line.line), part);
        }
        side
    }

    /// Adds one more time to every part, from a profile of the same program.
    pub fn add_times(&mut self, profile: &Profile) {
        let round = self.run.times.len();
        self.run.times.push(0.0);
        let parts = self.functions.values_mut().chain(self.lines.values_mut());
        parts.for_each(|part| part.times.push(0.0));

        let times = own_times(profile);
        let runs = f64::from(profile.runs.max(1));
        let files: Vec<_> =
            profile.files.iter().map(|f| self.files.get_index_of(&f.path)).collect();
        let charge = |part: Option<&mut Part>, ns: f64| {
            part.into_iter().for_each(|part| part.times[round] += ns / runs)
        };
        charge(Some(&mut self.run), times.iter().sum::<f64>() + profile.between_instructions_ns());
        for function in &profile.functions {
            let key = files[function.file].map(|file| (file, function.name.clone()));
            let ns = times[function.instructions.clone()].iter().sum();
            charge(key.and_then(|key| self.functions.get_mut(&key)), ns);
        }
        for (instruction, &ns) in profile.instructions.iter().zip(&times) {
            let key = files[instruction.file].map(|file| (file, instruction.line));
            charge(key.and_then(|key| self.lines.get_mut(&key)), ns);
        }
    }
}

/// A file that was compiled into several modules has each of its parts more than once.
fn add<K: Hash + Eq>(parts: &mut IndexMap<K, Part>, key: K, part: Part) {
    let sum = parts.entry(key).or_insert_with(|| Part { name: part.name, ..Part::default() });
    sum.count = sum.count.saturating_add(part.count);
    sum.steps = sum.steps.saturating_add(part.steps);
    sum.work = sum.work.saturating_add(part.work);
    sum.allocations = sum.allocations.saturating_add(part.allocations);
    sum.allocated_bytes = sum.allocated_bytes.saturating_add(part.allocated_bytes);
}

fn calls(profile: &Profile) -> Vec<u64> {
    let mut calls = vec![0u64; profile.functions.len()];
    for call in &profile.calls {
        if let Callee::Function(function) = call.callee {
            calls[function] = calls[function].saturating_add(call.count);
        }
    }
    calls
}

/// What each instruction added to the run. Waiting counts only while no thread could run, and
/// then it is charged to the sleeps and reads, not to the channels that wait on them.
fn own_times(profile: &Profile) -> Vec<f64> {
    let code = &profile.instructions;
    let waits =
        || code.iter().map(|i| if i.opcode() == Some(Op::Mcall) { i.blocked_ns } else { 0.0 });
    let idle = fraction(profile.activity(ActivityKind::Idle).1, waits().sum());
    code.iter().zip(waits()).map(|(i, waited)| i.cost().ns + waited * idle).collect()
}
