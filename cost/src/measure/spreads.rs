//! How the time of one pass over each line varies, in memory that does not grow with the run.

use super::timings::Facts;
use crate::profile::Spread;
use cost_vm::code::Position;
use hdrhistogram::Histogram;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Buckets are within about 6% of each other, which is finer than the clock for any short line.
const SIGNIFICANT_DIGITS: u8 = 1;

/// The pass over a line that a frame is in the middle of.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    line: u32,
    /// Whether it was seen from the start of a statement.
    is_whole: bool,
    ns: f32,
}

#[derive(Default)]
pub(super) struct Spreads {
    /// By module and position. A histogram is made when its line first runs.
    lines: IndexMap<(usize, Position), Option<Box<Histogram<u64>>>, FxBuildHasher>,
}

impl Spreads {
    /// The number by which a line is known here.
    pub fn line(&mut self, module: usize, position: Position) -> u32 {
        let entry = self.lines.entry((module, position));
        let line = entry.index() as u32;
        entry.or_default();
        line
    }

    /// Adds an instruction to the frame's pass, or to a new one. A loop's step and its test make
    /// one pass.
    #[inline(always)]
    pub fn add(&mut self, pass: &mut Pass, facts: Facts, ns: f64) {
        if facts.line != pass.line || (facts.begins_statement && pass.is_whole) {
            self.finish(pass);
            pass.line = facts.line;
        }
        pass.is_whole |= facts.begins_statement;
        pass.ns += ns as f32;
    }

    #[inline(always)]
    pub fn finish(&mut self, pass: &mut Pass) {
        if pass.is_whole {
            let histogram = self.lines[pass.line as usize].get_or_insert_with(new_histogram);
            // It grows to fit any value, so this cannot fail.
            _ = histogram.record((pass.ns + 0.5) as u32 as u64);
        }
        (pass.is_whole, pass.ns) = (false, 0.0);
    }

    /// Each line's spread. `shift_ns` gives, for a line's number, how much more its instructions
    /// measured in all than they are reckoned to take; `file` numbers a module's file.
    pub fn spreads(&self, shift_ns: &[f64], file: impl Fn(usize, u32) -> usize) -> Vec<Spread> {
        let lines = self.lines.iter().zip(shift_ns);
        let spreads = lines.filter_map(|((&(module, position), histogram), shift_ns)| {
            let histogram = histogram.as_ref()?;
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

#[cold]
fn new_histogram() -> Box<Histogram<u64>> {
    Box::new(Histogram::new(SIGNIFICANT_DIGITS).expect("one digit is a valid precision"))
}
