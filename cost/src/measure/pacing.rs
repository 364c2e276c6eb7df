//! When to trace, in the modes that do not trace everything.

use crate::profile::Mode;

/// The most instructions on one tape, which then stays in the first-level cache.
pub(super) const TAPE: u64 = 1024;
const BURST: u64 = 384;
/// A trace that begins at new code is just long enough to be worth starting.
const NEW_CODE_BURST: u64 = 48;
/// Sample mode aims for a burst this often; count mode, which has no clock, for this many opcodes.
const GAP_NS: f64 = 200_000.0;
const GAP_STEPS: f64 = 300_000.0;
const SHORTEST_GAP: f64 = 500.0;
const LONGEST_GAP: f64 = 2e6;
/// Finding its place in a deep stack takes a burst some time for each frame.
const GAP_PER_FRAME: f64 = 200.0;
/// A program is traced from its start for this long, so a short one's figures are exact.
const OPENING_TIMED: u64 = 8_000;
const OPENING_COUNTED: u64 = 100_000;
/// Count mode gives the same bytes on every run.
const SEED: u64 = 402;

pub(super) struct Pacer {
    random: fastrand::Rng,
    /// The steps at which the burst under way ends, and the next begins.
    burst_end: u64,
    next_burst: u64,
    weight: f64,
    /// The mean number of steps between bursts.
    gap: f64,
    deepest: usize,
}

impl Pacer {
    /// Paces a run that starts at step `now`.
    pub fn new(mode: Mode, now: u64) -> Pacer {
        let (random, opening) = match mode {
            Mode::Exact => (fastrand::Rng::with_seed(SEED), u64::MAX),
            Mode::Auto | Mode::Sample => (fastrand::Rng::new(), OPENING_TIMED),
            Mode::Count => (fastrand::Rng::with_seed(SEED), OPENING_COUNTED),
        };
        let burst_end = now.saturating_add(opening);
        let next_burst = burst_end.saturating_add(opening);
        Pacer { random, burst_end, next_burst, weight: 1.0, gap: GAP_STEPS, deepest: 0 }
    }

    /// How long the program may run freely from step `now`, if at all.
    #[inline]
    pub fn free_steps(&self, now: u64) -> Option<u64> {
        (self.burst_end..self.next_burst).contains(&now).then(|| self.next_burst - now)
    }

    /// How many instructions to trace now, and how many each stands for. `free_ns` is how long
    /// the last free stretch took, if it was timed.
    pub fn trace(&mut self, now: u64, free_ns: f64) -> (u64, f64) {
        if self.free_steps(now).is_some() {
            return (NEW_CODE_BURST, 1.0);
        }
        if now >= self.next_burst {
            self.begin_burst(now, free_ns);
        }
        ((self.burst_end - now).min(TAPE), self.weight)
    }

    fn begin_burst(&mut self, now: u64, free_ns: f64) {
        let unseen = (now - self.burst_end) as f64;
        if free_ns > 0.0 {
            // Moving halfway keeps one odd stretch from setting the pace.
            let fitting = unseen * GAP_NS / free_ns;
            self.gap = (self.gap * fitting).sqrt().clamp(SHORTEST_GAP, LONGEST_GAP);
        }
        let gap = self.gap.max(GAP_PER_FRAME * std::mem::take(&mut self.deepest) as f64);
        self.weight = 1.0 + unseen / BURST as f64;
        self.burst_end = now + BURST;
        self.next_burst = self.burst_end + 1 + (gap * (0.5 + self.random.f64())) as u64;
    }

    /// Puts the next burst off, in proportion to a stack that had to be walked.
    pub fn walked(&mut self, frames: usize) {
        self.deepest = self.deepest.max(frames);
    }
}
