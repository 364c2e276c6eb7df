//! How the time of one pass over each line varies, in memory that does not grow with the run.

use super::fine::Fine;
use super::timings::Facts;
use crate::profile::Spread;
use cost_vm::code::Position;
use hdrhistogram::Histogram;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Buckets are within about 6% of each other, which is finer than the clock for any short line.
const SIGNIFICANT_DIGITS: u8 = 1;
const SHORT_NS: usize = 128;

/// The pass over a line that a frame is in the middle of.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    line: u32,
    /// Whether it was seen from the start of a statement.
    is_whole: bool,
    pub time: Fine,
}

#[derive(Default)]
pub(super) struct Spreads {
    /// By module and position.
    lines: IndexSet<(usize, Position), FxBuildHasher>,
    /// Made when a line first runs.
    passes: Vec<Option<Box<Passes>>>,
}

impl Spreads {
    /// The number by which a line is known here.
    pub fn line(&mut self, module: usize, position: Position) -> u32 {
        let (line, _) = self.lines.insert_full((module, position));
        self.passes.resize_with(self.lines.len(), || None);
        line as u32
    }

    /// Begins a new pass, if this instruction does. A loop's step and its test make
    /// one pass.
    #[inline(always)]
    pub fn enter(&mut self, pass: &mut Pass, facts: &Facts) {
        if facts.line != pass.line || (facts.begins_statement && pass.is_whole) {
            self.finish(pass);
            pass.line = facts.line;
        }
        pass.is_whole |= facts.begins_statement;
    }

    #[inline(always)]
    pub fn finish(&mut self, pass: &mut Pass) {
        if pass.is_whole {
            self.passes[pass.line as usize]
                .get_or_insert_with(Passes::new)
                .add(pass.time.whole_ns());
        }
        (pass.is_whole, pass.time) = (false, Fine::ZERO);
    }

    /// Each line's spread. `shift_ns` gives, for a line's number, how much more its instructions
    /// measured in all than they are reckoned to take; `file` numbers a module's file.
    pub fn spreads(&self, shift_ns: &[f64], file: impl Fn(usize, u32) -> usize) -> Vec<Spread> {
        let lines = self.lines.iter().zip(&self.passes).zip(shift_ns);
        let spreads = lines.filter_map(|((&(module, position), passes), shift_ns)| {
            let histogram = passes.as_ref()?.histogram();
            let shift = shift_ns / histogram.len() as f64;
            let ns = |value| (histogram.median_equivalent(value) as f64 - shift).max(0.0);
            let mut buckets: Vec<(f64, u64)> = Vec::new();
            for bucket in histogram.iter_recorded() {
                match (buckets.last_mut(), ns(bucket.value_iterated_to())) {
                    (Some(last), ns) if last.0 == ns => last.1 += bucket.count_at_value(),
                    (_, ns) => buckets.push((ns, bucket.count_at_value())),
                }
            }
            Some(Spread {
                file: file(module, position.file),
                line: position.line,
                p50_ns: ns(histogram.value_at_quantile(0.5)),
                p99_ns: ns(histogram.value_at_quantile(0.99)),
                histogram: buckets,
            })
        });
        spreads.collect()
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }
}

/// One line's passes. Short ones are counted by the nanosecond, and reach the histogram in bulk.
struct Passes {
    short: [u16; SHORT_NS],
    histogram: Histogram<u64>,
}

impl Passes {
    #[cold]
    fn new() -> Box<Passes> {
        let histogram = Histogram::new(SIGNIFICANT_DIGITS).expect("one digit is a valid precision");
        Box::new(Passes { short: [0; SHORT_NS], histogram })
    }

    #[inline(always)]
    fn add(&mut self, ns: u64) {
        match self.short.get_mut(ns as usize) {
            Some(count) if *count < u16::MAX => *count += 1,
            count => record(&mut self.histogram, ns, 1 + count.map_or(0, std::mem::take) as u64),
        }
    }

    fn histogram(&self) -> Histogram<u64> {
        let mut all = self.histogram.clone();
        let seen = (0..).zip(self.short).filter(|&(_, count)| count > 0);
        seen.for_each(|(ns, count)| record(&mut all, ns, count.into()));
        all
    }
}

#[cold]
fn record(histogram: &mut Histogram<u64>, ns: u64, count: u64) {
    histogram.record_n(ns, count).expect("the histogram grows to fit");
}
