//! Adding one run to another.

use std::hash::Hash;
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{
    Call, Callee, Ending, File, Function, Instruction, Mode, Node, Outlier, Profile, ProfileError,
    Spread, Timing, fraction,
};

/// Why two profiles do not add up.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MergeError {
    #[error("the source of {0} differs between the profiles; `cost diff` compares profiles")]
    Source(String),
    #[error("the code of {0} differs between the profiles, so an interface or cost has changed")]
    Code(String),
    #[error("one profile has times and the other only counts; record both in the same --mode")]
    Modes,
    #[error(
        "one profile has raw times and the other corrected times; use --raw for both or neither"
    )]
    Raw,
    #[error("the sum of the profiles is not valid: {0}")]
    Sum(#[from] ProfileError),
}

impl Profile {
    /// The sum of two runs. They may be of different programs, but a file that is in both must
    /// have the same text.
    pub fn merge(mut self, other: &Profile) -> Result<Profile, MergeError> {
        let has_work = self.work().is_some() && other.work().is_some();
        let is_higher = other.peak_heap_bytes > self.peak_heap_bytes;
        self.merge_settings(other)?;
        let files = self.merge_files(other)?;
        let program = other.files.first().filter(|_| files[0] != 0).map(|main| &main.path);
        for program in program.into_iter().chain(&other.other_programs) {
            if !self.other_programs.contains(program) {
                self.other_programs.push(program.clone());
            }
        }
        let (functions, instructions) = self.merge_code(other, &files)?;
        self.merge_tree(other, &functions, &instructions);

        let calls = other.calls.iter().map(|call| Call {
            instruction: instructions[call.instruction],
            callee: match call.callee {
                Callee::Function(function) => Callee::Function(functions[function]),
                ref builtin => builtin.clone(),
            },
            count: call.count,
        });
        let call_key = |call: &Call| (call.instruction, call.callee.clone());
        combine(&mut self.calls, calls, call_key, |sum, call| sum.count += call.count);

        let spreads = other.spreads.iter().map(|s| Spread { file: files[s.file], ..s.clone() });
        combine(&mut self.spreads, spreads, |spread| (spread.file, spread.line), add_spread);

        let activities = other.activities.iter().cloned();
        combine(
            &mut self.activities,
            activities,
            |activity| activity.kind,
            |sum, activity| {
                sum.count += activity.count;
                sum.total_ns = either(sum.total_ns, activity.total_ns, |a, b| a + b);
            },
        );
        self.merge_outliers(other, &instructions);
        if let Some(memory) = other.memory.as_ref().filter(|_| is_higher || self.memory.is_none()) {
            let memory = self.memory.insert(memory.clone());
            memory.instructions_mut().for_each(|index| *index = instructions[*index]);
        }
        if !has_work {
            // The work of only some of the runs would pass for that of all.
            self.instructions.iter_mut().for_each(|instruction| instruction.work = None);
        }
        self.check()?;
        Ok(self)
    }

    fn merge_settings(&mut self, other: &Profile) -> Result<(), MergeError> {
        if (self.mode == Mode::Count) != (other.mode == Mode::Count) {
            return Err(MergeError::Modes);
        }
        self.tree_is_exact = self.has_exact_tree() && other.has_exact_tree();
        if self.mode != other.mode {
            self.mode = Mode::Sample;
        }
        self.runs = self.runs.saturating_add(other.runs);
        match (&mut self.timing, &other.timing) {
            (Some(a), Some(b)) if a.raw != b.raw => return Err(MergeError::Raw),
            (Some(a), Some(b)) => add_timing(a, b, fraction(other.runs.into(), self.runs.into())),
            (Some(_), None) => {}
            (None, _) => self.timing.clone_from(&other.timing),
        }
        if self.ending == Ending::Finished {
            self.ending = other.ending.clone();
        }
        self.regions |= other.regions;
        self.libraries_folded |= other.libraries_folded;
        self.output_crc32 = self.output_crc32.filter(|_| self.output_crc32 == other.output_crc32);
        self.peak_heap_bytes = self.peak_heap_bytes.max(other.peak_heap_bytes);
        Ok(())
    }

    /// Where each of the other's files now is. A run from another folder has other paths.
    fn merge_files(&mut self, other: &Profile) -> Result<Vec<usize>, MergeError> {
        let name = |file: &File| Path::new(&file.path).file_name().map(ToOwned::to_owned);
        let known = self.files.len();
        let mut places = Vec::new();
        for (index, file) in other.files.iter().enumerate() {
            let mine = &self.files[..known];
            let same_path = || mine.iter().position(|f| f.path == file.path);
            let moved = || mine.iter().position(|f| f.text == file.text && name(f) == name(file));
            let renamed = || mine.first().filter(|f| index == 0 && f.text == file.text).map(|_| 0);
            match renamed().or_else(same_path).or_else(moved) {
                Some(place) if mine[place].text == file.text => places.push(place),
                Some(_) => return Err(MergeError::Source(file.path.clone())),
                None => {
                    places.push(self.files.len());
                    self.files.push(file.clone());
                }
            }
        }
        Ok(places)
    }

    /// Where each of the other's functions and instructions now is.
    fn merge_code(
        &mut self,
        other: &Profile,
        files: &[usize],
    ) -> Result<(Vec<usize>, Vec<usize>), MergeError> {
        let key = |f: &Function, file| (file, f.module.clone(), f.name.clone(), f.line);
        let mut unmatched = FxHashMap::<_, Vec<usize>>::default();
        for (index, function) in self.functions.iter().enumerate().rev() {
            unmatched.entry(key(function, function.file)).or_default().push(index);
        }
        let mut functions = Vec::new();
        let mut instructions = vec![0; other.instructions.len()];
        for function in &other.functions {
            let body = &other.instructions[function.instructions.clone()];
            let file = files[function.file];
            let index = match unmatched.get_mut(&key(function, file)).and_then(Vec::pop) {
                Some(index) => {
                    let mine = &mut self.instructions[self.functions[index].instructions.clone()];
                    let shape = |i: &Instruction| (i.line, i.op.clone());
                    if !mine.iter().map(shape).eq(body.iter().map(shape)) {
                        return Err(MergeError::Code(function.name.clone()));
                    }
                    mine.iter_mut().zip(body).for_each(|(sum, more)| add_instruction(sum, more));
                    index
                }
                None => {
                    let start = self.instructions.len();
                    let moved = |i: &Instruction| Instruction { file: files[i.file], ..i.clone() };
                    self.instructions.extend(body.iter().map(moved));
                    let instructions = start..self.instructions.len();
                    self.functions.push(Function { file, instructions, ..function.clone() });
                    self.functions.len() - 1
                }
            };
            functions.push(index);
            for (theirs, ours) in
                function.instructions.clone().zip(self.functions[index].instructions.clone())
            {
                instructions[theirs] = ours;
            }
        }
        Ok((functions, instructions))
    }

    fn merge_tree(&mut self, other: &Profile, functions: &[usize], instructions: &[usize]) {
        let theirs = other.threads.iter().cloned();
        let threads = combine(
            &mut self.threads,
            theirs,
            |thread| thread.id,
            |sum, thread| {
                sum.threads = sum.threads.max(thread.threads);
                sum.steps = sum.steps.zip(thread.steps).map(|(a, b)| a + b);
            },
        );
        let key = |node: &Node| (node.parent, node.thread, node.function, node.site, node.kind);
        let mut known: FxHashMap<_, _> = self.tree.iter().map(key).zip(0..).collect();
        let mut places: Vec<usize> = Vec::new();
        for node in &other.tree {
            let blank = Node {
                parent: node.parent.map(|parent| places[parent]),
                thread: threads[node.thread],
                function: functions[node.function],
                site: node.site.map(|site| instructions[site]),
                kind: node.kind,
                ..Node::default()
            };
            let place = *known.entry(key(&blank)).or_insert_with(|| {
                self.tree.push(blank);
                self.tree.len() - 1
            });
            let sum = &mut self.tree[place];
            sum.calls += node.calls;
            sum.steps += node.steps;
            sum.work += node.work;
            sum.blocked_ns += node.blocked_ns;
            sum.self_ns = either(sum.self_ns, node.self_ns, |a, b| a + b);
            places.push(place);
        }
    }

    fn merge_outliers(&mut self, other: &Profile, instructions: &[usize]) {
        let kept = self.outliers.len().max(other.outliers.len());
        let moved =
            |run: &[(usize, f64)]| run.iter().map(|&(i, ns)| (instructions[i], ns)).collect();
        self.outliers.extend(other.outliers.iter().map(|outlier| Outlier {
            instruction: instructions[outlier.instruction],
            before: moved(&outlier.before),
            after: moved(&outlier.after),
            ..outlier.clone()
        }));
        self.outliers.sort_by(|a, b| b.duration_ns.total_cmp(&a.duration_ns));
        self.outliers.truncate(kept);
    }
}

/// Adds each item to the one with its key, or appends it. Gives the place where each went.
fn combine<T, K: Hash + Eq>(
    sums: &mut Vec<T>,
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
    add: impl Fn(&mut T, T),
) -> Vec<usize> {
    let mut known: IndexMap<K, usize> = sums.iter().map(&key).zip(0..).collect();
    let places = items.map(|item| {
        let place = *known.entry(key(&item)).or_insert(sums.len());
        match sums.get_mut(place) {
            Some(sum) => add(sum, item),
            None => sums.push(item),
        }
        place
    });
    places.collect()
}

fn either<T>(a: Option<T>, b: Option<T>, both: impl FnMut(T, T) -> T) -> Option<T> {
    a.into_iter().chain(b).reduce(both)
}

fn blend(a: f64, b: f64, part_of_b: f64) -> f64 {
    a + (b - a) * part_of_b
}

fn add_timing(sum: &mut Timing, more: &Timing, part: f64) {
    if !sum.clock.contains(&more.clock) {
        sum.clock = format!("{} and {}", sum.clock, more.clock);
    }
    sum.step_ns = sum.step_ns.max(more.step_ns);
    sum.overhead_ns = blend(sum.overhead_ns, more.overhead_ns, part);
    sum.dispatch_ns = blend(sum.dispatch_ns, more.dispatch_ns, part);
    sum.wall_ns += more.wall_ns;
    sum.observations += more.observations;
    sum.replays = sum.replays.saturating_add(more.replays);
}

/// Means are weighted by count, not by how many were timed, so that totals add.
fn add_instruction(sum: &mut Instruction, more: &Instruction) {
    let count = sum.count + more.count;
    let part = fraction(more.count as f64, count as f64);
    let gap = sum.mean_ns.zip(more.mean_ns).map_or(0.0, |(a, b)| a - b);
    sum.stddev_ns = either(sum.stddev_ns, more.stddev_ns, |a, b| {
        (blend(a * a, b * b, part) + part * (1.0 - part) * gap * gap).sqrt()
    });
    sum.mean_ns = either(sum.mean_ns, more.mean_ns, |a, b| blend(a, b, part));
    sum.total_ns = match (sum.total_ns, more.total_ns) {
        (Some(a), Some(b)) => Some(a + b),
        (a, b) => sum.mean_ns.map(|mean| mean * count as f64).or(a).or(b),
    };
    sum.min_ns = either(sum.min_ns, more.min_ns, f64::min);
    sum.max_ns = either(sum.max_ns, more.max_ns, f64::max);
    keep_in_range(sum);
    sum.count = count;
    sum.library_steps += more.library_steps;
    sum.arms.resize(sum.arms.len().max(more.arms.len()), 0);
    sum.arms.iter_mut().zip(&more.arms).for_each(|(sum, more)| *sum += more);
    sum.observations += more.observations;
    sum.freeing_ns += more.freeing_ns;
    // It names a moment of one run.
    sum.slowest_step = None;
    sum.work = either(sum.work, more.work, |a, b| a + b);
    sum.taken = either(sum.taken, more.taken, |a, b| a + b);
    sum.timed += more.timed;
    sum.set_aside += more.set_aside;
    sum.blocked_ns += more.blocked_ns;
    sum.allocations += more.allocations;
    sum.allocated_bytes += more.allocated_bytes;
}

/// Keeps a row the statistics of one set of times. A mixture of such sets is one too, but rounding,
/// or a row from a release that did not promise this, can leave its figures out of range.
fn keep_in_range(row: &mut Instruction) {
    let (Some(mean), Some(min), Some(max)) = (row.mean_ns, row.min_ns, row.max_ns) else { return };
    let (min, max) = (min.min(mean), max.max(mean));
    let widest = ((max - mean) * (mean - min)).sqrt();
    row.stddev_ns = row.stddev_ns.map(|deviation| deviation.min(widest));
    let (min, max) = if row.stddev_ns == Some(0.0) { (mean, mean) } else { (min, max) };
    (row.min_ns, row.max_ns) = (Some(min), Some(max));
}

fn add_spread(sum: &mut Spread, more: Spread) {
    let bucket = |&(ns, _): &(f64, u64)| ns.to_bits();
    combine(&mut sum.histogram, more.histogram.into_iter(), bucket, |sum, more| sum.1 += more.1);
    sum.histogram.sort_by(|a, b| a.0.total_cmp(&b.0));
    let passes = sum.passes();
    // The percentile of a mixture lies between those of its parts, which are finer than the buckets.
    let percentile = |quantile: f64, a: f64, b: f64| {
        let mut reached = 0;
        let bucket = sum.histogram.iter().find(|&&(_, more)| {
            reached += more;
            reached as f64 >= quantile * passes as f64
        });
        bucket.map_or(a, |&(ns, _)| ns).max(a.min(b)).min(a.max(b))
    };
    (sum.p50_ns, sum.p99_ns) =
        (percentile(0.5, sum.p50_ns, more.p50_ns), percentile(0.99, sum.p99_ns, more.p99_ns));
}
