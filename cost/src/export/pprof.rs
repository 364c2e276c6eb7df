//! pprof's gzipped protocol buffer: a sample for each instruction in each frame, labelled with its opcode.

use std::cmp::Reverse;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::{IndexMap, IndexSet};
use prost::Message;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ledger::{self, Amount, Ledger};
use super::stacks::{Entry, Stacks};
use crate::profile::{BuiltinCalls, Frame};
use crate::selection::Report;
use crate::stats::apportion;

/// Every frame of a function gets a share of every instruction, unless that would take this many
/// times as many samples as the function has frames and instructions.
const MOST_SAMPLES_EACH: usize = 16;

/// The sample types for memory, under the names that Go gives them. `inuse` is at the run's end.
const MEMORY_TYPES: [(&str, &str); 4] = [
    ("alloc_objects", "count"),
    ("alloc_space", "bytes"),
    ("inuse_objects", "count"),
    ("inuse_space", "bytes"),
];

/// A sample's values, or their types. Memory goes before the last, which pprof shows by default.
fn in_order<T: Copy>(report: &Report, amount: [T; 2], memory: [T; 4]) -> Vec<T> {
    let known = if report.profile.memory.is_some() { &memory[..] } else { &memory[..2] };
    let (others, last) = amount[..ledger::measures(report)].split_at(ledger::measures(report) - 1);
    [others, known, last].concat()
}

/// The parts of pprof's `profile.proto` that are used here. Numbers that name text index `strings`.
mod proto {
    use prost::Message;

    #[derive(Message)]
    pub struct Profile {
        #[prost(message, repeated, tag = "1")]
        pub sample_types: Vec<ValueType>,
        #[prost(message, repeated, tag = "2")]
        pub samples: Vec<Sample>,
        #[prost(message, repeated, tag = "3")]
        pub mappings: Vec<Mapping>,
        #[prost(message, repeated, tag = "4")]
        pub locations: Vec<Location>,
        #[prost(message, repeated, tag = "5")]
        pub functions: Vec<Function>,
        #[prost(string, repeated, tag = "6")]
        pub strings: Vec<String>,
    }

    #[derive(Message)]
    pub struct ValueType {
        #[prost(uint64, tag = "1")]
        pub name: u64,
        #[prost(uint64, tag = "2")]
        pub unit: u64,
    }

    #[derive(Message)]
    pub struct Sample {
        #[prost(uint64, repeated, tag = "1")]
        pub locations: Vec<u64>,
        #[prost(uint64, repeated, tag = "2")]
        pub values: Vec<u64>,
        #[prost(message, repeated, tag = "3")]
        pub labels: Vec<Label>,
    }

    #[derive(Message)]
    pub struct Label {
        #[prost(uint64, tag = "1")]
        pub key: u64,
        #[prost(uint64, tag = "2")]
        pub text: u64,
    }

    #[derive(Message)]
    pub struct Mapping {
        #[prost(uint64, tag = "1")]
        pub id: u64,
        #[prost(uint64, tag = "5")]
        pub file: u64,
        #[prost(bool, tag = "7")]
        pub has_functions: bool,
        #[prost(bool, tag = "8")]
        pub has_filenames: bool,
        #[prost(bool, tag = "9")]
        pub has_line_numbers: bool,
    }

    #[derive(Message)]
    pub struct Location {
        #[prost(uint64, tag = "1")]
        pub id: u64,
        #[prost(uint64, tag = "2")]
        pub mapping: u64,
        #[prost(message, repeated, tag = "4")]
        pub lines: Vec<Line>,
    }

    #[derive(Message)]
    pub struct Line {
        #[prost(uint64, tag = "1")]
        pub function: u64,
        #[prost(uint32, tag = "2")]
        pub line: u32,
    }

    #[derive(Message)]
    pub struct Function {
        #[prost(uint64, tag = "1")]
        pub id: u64,
        #[prost(uint64, tag = "2")]
        pub name: u64,
        #[prost(uint64, tag = "4")]
        pub file: u64,
        #[prost(uint32, tag = "5")]
        pub start_line: u32,
    }
}

const MAPPING: u64 = 1;

/// Gives strings, functions and locations their numbers as they are first used.
struct Tables<'r> {
    report: &'r Report<'r>,
    strings: IndexSet<String, FxBuildHasher>,
    /// A function of the profile, or the words for a gap.
    functions: IndexSet<Result<usize, &'static str>, FxBuildHasher>,
    locations: IndexSet<(u64, u32), FxBuildHasher>,
}

impl Tables<'_> {
    fn string(&mut self, text: &str) -> u64 {
        let known = self.strings.get_index_of(text);
        known.unwrap_or_else(|| self.strings.insert_full(text.into()).0) as u64
    }

    fn location(&mut self, function: Result<usize, &'static str>, line: u32) -> u64 {
        let function = self.functions.insert_full(function).0 as u64 + 1;
        self.locations.insert_full((function, line)).0 as u64 + 1
    }

    fn label(&mut self, key: &str, text: &str) -> proto::Label {
        proto::Label { key: self.string(key), text: self.string(text) }
    }

    /// The locations of a stack's callers, each at the line of its call where that is known.
    fn callers(&mut self, ledger: &Ledger, stack: &[Entry]) -> Vec<u64> {
        let Report { profile, totals, .. } = self.report;
        let node = |frame: usize| &ledger.tree.frames[frame].node;
        let locations = stack.windows(2).map(|pair| match (pair[0], pair[1]) {
            (_, Entry::Gap(words)) => self.location(Err(words), 0),
            (callee, Entry::Frame(caller)) => {
                let function = node(caller).function;
                let site = if let Entry::Frame(callee) = callee { node(callee).site } else { None };
                let site = site.filter(|&site| totals.function_of[site] == function);
                let line = site.map(|site| profile.instructions[site].line);
                self.location(Ok(function), line.unwrap_or(profile.functions[function].line))
            }
        });
        locations.collect()
    }

    fn finish(mut self) -> proto::Profile {
        let report = self.report;
        let unit = if report.totals.is_timed() { "nanoseconds" } else { "count" };
        let name = report.totals.measure.noun().replace(' ', "_");
        let types = in_order(report, [("opcodes", "count"), (&name, unit)], MEMORY_TYPES);
        let sample_types = (types.into_iter())
            .map(|(name, unit)| proto::ValueType {
                name: self.string(name),
                unit: self.string(unit),
            })
            .collect();
        let mapping = proto::Mapping {
            id: MAPPING,
            file: self.string(report.profile.files.first().map_or("", |main| &main.path)),
            has_functions: true,
            has_filenames: true,
            has_line_numbers: true,
        };
        let functions =
            std::mem::take(&mut self.functions).into_iter().zip(1..).map(|(label, id)| {
                let (name, file, start_line) = label.map_or_else(
                    |words| (words, "", 0),
                    |index| {
                        let function = report.profile.functions.get(index);
                        let path = function.map_or("", |f| &report.profile.files[f.file].path);
                        (report.names.function(index), path, function.map_or(0, |f| f.line))
                    },
                );
                proto::Function { id, name: self.string(name), file: self.string(file), start_line }
            });
        let functions = functions.collect();
        let locations = self.locations.into_iter().zip(1..).map(|((function, line), id)| {
            proto::Location { id, mapping: MAPPING, lines: vec![proto::Line { function, line }] }
        });
        proto::Profile {
            sample_types,
            samples: Vec::new(),
            mappings: vec![mapping],
            locations: locations.collect(),
            functions,
            strings: self.strings.into_iter().collect(),
        }
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let profile = report.profile;
    let ledger = Ledger::new(report);
    let builtin_calls = profile.builtin_calls();
    let stacks = Stacks::new(&ledger.tree);
    let memory = memory_by_frame(report, &ledger);
    let strings = [String::new()].into_iter().collect();
    let mut tables =
        Tables { report, strings, functions: IndexSet::default(), locations: IndexSet::default() };
    let mut gzip = GzEncoder::new(out, Compression::fast());
    for (function, frames) in ledger.frames_by_function.iter().enumerate() {
        if !report.shows_function(function) {
            continue;
        }
        let body = profile.functions[function].instructions.clone();
        let ran: Vec<usize> = body.filter(|&i| ledger.instructions[i] != [0; 2]).collect();
        let mut pool = Pool::new(ran.iter().map(|&i| ledger.instructions[i]), frames.len());
        for &frame in frames {
            let shares = pool.draw(ledger.frames[frame]);
            let Frame { node, chosen: true, .. } = &ledger.tree.frames[frame] else { continue };
            let callers = tables.callers(&ledger, &stacks.of(frame));
            let thread = profile.threads.get(node.thread).map_or(1, |thread| thread.id).to_string();
            let mut samples = Vec::new();
            for (index, mut amount) in shares {
                let instruction = &profile.instructions[ran[index]];
                let line = tables.location(Ok(function), instruction.line);
                let builtins = take_builtins(&builtin_calls, ran[index], &mut amount);
                for (builtin, amount) in [(None, amount)].into_iter().chain(builtins) {
                    let values = in_order(report, amount, [0; 4]);
                    if values.iter().all(|&value| value == 0) {
                        continue;
                    }
                    let leaf = builtin.map(|builtin| tables.location(Ok(builtin), 0));
                    samples.push(proto::Sample {
                        locations: [leaf.as_slice(), &[line], &callers].concat(),
                        values,
                        labels: vec![
                            tables.label("opcode", &instruction.op),
                            tables.label("thread", &thread),
                        ],
                    });
                }
            }
            for &(site, memory) in memory.get(&frame).into_iter().flatten() {
                let line = tables.location(Ok(function), profile.instructions[site].line);
                samples.push(proto::Sample {
                    locations: [&[line], &callers[..]].concat(),
                    values: in_order(report, [0; 2], memory),
                    labels: vec![tables.label("thread", &thread)],
                });
            }
            // Messages written one after another read as one, so samples need not be kept.
            let part = proto::Profile { samples, ..Default::default() };
            gzip.write_all(&part.encode_to_vec())?;
        }
    }
    gzip.write_all(&tables.finish().encode_to_vec())?;
    gzip.try_finish()
}

/// For each frame, the instructions that allocated in it, with a value for each of
/// [`MEMORY_TYPES`]. Memory is known by instruction, so it is shared among the function's busiest
/// frames by the opcodes that they ran.
fn memory_by_frame(report: &Report, ledger: &Ledger) -> FxHashMap<usize, Vec<(usize, [u64; 4])>> {
    let code = &report.profile.instructions;
    let mut by_site: Vec<_> =
        code.iter().map(|it| [it.allocations, it.allocated_bytes, 0, 0]).collect();
    for holding in report.profile.memory.iter().flat_map(|memory| &memory.end) {
        let Some([.., objects, bytes]) = holding.instruction.map(|site| &mut by_site[site]) else {
            continue;
        };
        (*objects, *bytes) = (*objects + holding.objects, *bytes + holding.bytes);
    }
    let mut by_frame = FxHashMap::<_, Vec<_>>::default();
    for (function, frames) in report.profile.functions.iter().zip(&ledger.frames_by_function) {
        let (mut frames, steps) = (frames.clone(), |frame: &usize| ledger.frames[*frame][0]);
        frames.sort_by_key(|frame| Reverse(steps(frame)));
        let weights: Vec<u64> = frames.iter().take(MOST_SAMPLES_EACH).map(steps).collect();
        for site in function.instructions.clone().filter(|&site| by_site[site] != [0; 4]) {
            let parts = by_site[site].map(|whole| apportion(whole, &weights));
            for (place, &frame) in frames.iter().enumerate().take(weights.len()) {
                by_frame
                    .entry(frame)
                    .or_default()
                    .push((site, parts.each_ref().map(|part| part[place])));
            }
        }
    }
    by_frame
}

/// Takes out of an instruction's `amount` the part that went on each built-in function.
fn take_builtins(
    all: &[BuiltinCalls],
    site: usize,
    amount: &mut Amount,
) -> Vec<(Option<usize>, Amount)> {
    let (first, whole) = (all.partition_point(|calls| calls.site < site), amount[1]);
    let parts = all[first..].iter().take_while(|calls| calls.site == site).map(|calls| {
        let part = ((whole as f64 * calls.share).round() as u64).min(amount[1]);
        amount[1] -= part;
        (Some(calls.function), [0, part])
    });
    parts.collect()
}

/// The cost of a function's instructions, to be shared among its frames so that both keep their totals.
struct Pool {
    left: [Vec<u64>; 2],
    /// Set when there are too many pairs to share in proportion: each measure's first instruction
    /// that has any cost left.
    next: Option<[usize; 2]>,
}

impl Pool {
    fn new(instructions: impl Iterator<Item = Amount> + Clone, frames: usize) -> Pool {
        let left = [0, 1].map(|m| instructions.clone().map(|amount| amount[m]).collect::<Vec<_>>());
        let crowded = frames * left[0].len() > MOST_SAMPLES_EACH * (frames + left[0].len());
        Pool { left, next: crowded.then_some([0; 2]) }
    }

    fn draw(&mut self, wanted: Amount) -> IndexMap<usize, Amount, FxBuildHasher> {
        let mut shares = IndexMap::<usize, Amount, FxBuildHasher>::default();
        for (measure, left) in self.left.iter_mut().enumerate() {
            let parts = match &mut self.next {
                None => apportion(wanted[measure], left).into_iter().enumerate().collect(),
                Some(next) => in_turn(wanted[measure], left, &mut next[measure]),
            };
            for (index, part) in parts.into_iter().filter(|&(_, part)| part > 0) {
                left[index] = left[index].saturating_sub(part);
                shares.entry(index).or_default()[measure] = part;
            }
        }
        shares
    }
}

/// Takes `wanted` from `left` in order, starting at `next`, which it moves past those used up.
fn in_turn(mut wanted: u64, left: &[u64], next: &mut usize) -> Vec<(usize, u64)> {
    let mut parts = Vec::new();
    while let Some(&available) = left.get(*next).filter(|_| wanted > 0) {
        let part = available.min(wanted);
        parts.push((*next, part));
        wanted -= part;
        *next += usize::from(part == available);
    }
    parts
}
