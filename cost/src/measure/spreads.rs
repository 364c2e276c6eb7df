//! How the time of one pass over each line varies, in memory that does not grow with the run.

use super::code::Facts;
use super::paged::Paged;

/// A bucket is the leading bits of a time as a float: 16 buckets to each doubling.
const DROPPED_BITS: u32 = 19;
/// Added first, so that the shortest times have a bucket for each nanosecond and no more.
const OFFSET_NS: f32 = 16.5;

/// The pass over a line that a frame is in the middle of.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    line: u32,
    /// Whether it was seen from the start of a statement.
    is_whole: bool,
    pub ns: f64,
}

/// A histogram for each of [`Code::lines`](super::code::Code::lines).
#[derive(Default)]
pub(super) struct Spreads(pub Paged<Histogram>);

impl Spreads {
    /// Begins a new pass, if this instruction does. A loop's step and its test make one pass.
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
            self.0.entry(pass.line as usize).add(pass.ns);
        }
        (pass.is_whole, pass.ns) = (false, 0.0);
    }
}

/// It spans only the buckets in use, since most lines of a large program run once.
#[derive(Default)]
pub(super) struct Histogram {
    first: u32,
    counts: Vec<u64>,
}

impl Histogram {
    #[inline(always)]
    fn add(&mut self, ns: f64) {
        let bucket = ((ns as f32).max(0.0) + OFFSET_NS).to_bits() >> DROPPED_BITS;
        match self.counts.get_mut(bucket.wrapping_sub(self.first) as usize) {
            Some(count) => *count += 1,
            None => self.widen_for(bucket),
        }
    }

    #[cold]
    fn widen_for(&mut self, bucket: u32) {
        if self.counts.is_empty() {
            self.first = bucket;
        }
        let below = self.first.saturating_sub(bucket);
        self.counts.splice(..0, std::iter::repeat_n(0, below as usize));
        self.first -= below;
        let place = (bucket - self.first) as usize;
        self.counts.resize(self.counts.len().max(place + 1), 0);
        self.counts[place] += 1;
    }

    pub fn passes(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The middle of each bucket in use, in nanoseconds, and its count.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        let middle = |bucket: u32| f32::from_bits((2 * bucket + 1) << (DROPPED_BITS - 1));
        let used = (self.first..).zip(&self.counts).filter(|(_, count)| **count > 0);
        used.map(move |(bucket, &count)| (f64::from(middle(bucket) - OFFSET_NS), count))
    }

    /// The time that this fraction of the passes took no longer than.
    pub fn quantile_ns(&self, fraction: f64) -> f64 {
        let mut left = self.passes() as f64 * fraction;
        let reaches = |&(_, count): &(f64, u64)| {
            left -= count as f64;
            left <= 0.0
        };
        self.buckets().find(reaches).map_or(0.0, |(ns, _)| ns)
    }
}
