//! How much of a run is stamped: an opening, and after it short bursts at random.

use super::tape::TAPE;
use crate::profile::Mode;

/// With no mode given, a run of up to this many opcodes is stamped whole.
const LONG_OPENING: u64 = 1_000_000;
const SHORT_OPENING: u64 = 8_000;
const BURST: u64 = 128;
/// The gap between bursts is the opcodes so far over this, so bursts cost a long run little.
const BURSTS_PER_AGE: u64 = 250;
const SHORTEST_GAP: u64 = 20_000;
const LONGEST_GAP: u64 = 2_000_000;
/// A burst must find its place in the stack, so a deep one puts the next burst off.
const GAP_PER_FRAME: u64 = 500;

pub(super) struct Pacer {
    random: fastrand::Rng,
    /// The steps at which the run began, the latest burst ends, and the next begins.
    start: u64,
    burst_end: u64,
    next_burst: u64,
    /// How many executions each in the latest burst stands for.
    weight: f64,
    deepest: u64,
}

impl Pacer {
    /// Paces a run that starts at step `now`.
    pub fn new(mode: Mode, now: u64, seed: u64) -> Pacer {
        let opening = match mode {
            Mode::Exact => u64::MAX,
            Mode::Auto => LONG_OPENING,
            Mode::Sample => SHORT_OPENING,
            Mode::Count => 0,
        };
        let burst_end = now.saturating_add(opening);
        let next_burst = burst_end.saturating_add(SHORTEST_GAP);
        Pacer {
            random: fastrand::Rng::with_seed(seed),
            start: now,
            burst_end,
            next_burst,
            weight: 1.0,
            deepest: 0,
        }
    }

    /// How long the program may run freely from step `now`, if at all.
    #[inline]
    pub fn free_steps(&self, now: u64) -> Option<u64> {
        (self.burst_end..self.next_burst).contains(&now).then(|| self.next_burst - now)
    }

    /// When it may not: how many instructions to stamp now, and how many each stands for.
    pub fn burst(&mut self, now: u64) -> (u64, f64) {
        if now >= self.next_burst {
            let gap = ((now - self.start) / BURSTS_PER_AGE).clamp(SHORTEST_GAP, LONGEST_GAP);
            let gap = gap.max(GAP_PER_FRAME * std::mem::take(&mut self.deepest));
            self.weight = 1.0 + (now - self.burst_end) as f64 / BURST as f64;
            self.burst_end = now + BURST;
            self.next_burst = self.burst_end + gap / 2 + self.random.u64(..gap);
        }
        ((self.burst_end - now).min(TAPE), self.weight)
    }

    /// Notes that a stack of this many frames had to be walked.
    pub fn walked(&mut self, frames: usize) {
        self.deepest = self.deepest.max(frames as u64);
    }
}
