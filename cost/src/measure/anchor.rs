//! Tying a sampled profile to the time that really passed.
//!
//! Between bursts the program runs at full speed, and how long that takes is known exactly, as is
//! how often each instruction ran in it. Every millisecond or so, that time is shared out among
//! those executions in proportion to what the bursts say of them. So the bursts need only be right
//! about which opcodes are dearer, and the total is right by construction.

use super::calibration::Correction;
use super::clock::{Absence, Clock};
use super::timings::Timings;
use cost_vm::{Site, Tally};

const SHORTEST_PERIOD_NS: f64 = 1e6;
/// A period is at least this many times as long as sharing it out takes.
const PERIOD_PER_COST: f64 = 50.0;

/// The executions of one instruction that were given a share of real time.
#[derive(Clone, Copy, Default)]
pub(super) struct Anchored {
    pub count: u64,
    pub ns: f64,
}

pub(super) struct Anchor {
    shares: Vec<Anchored>,
    /// The time spent running freely in this period, and the start of the stretch under way.
    free_ns: f64,
    free_since: Option<u64>,
    period_ns: f64,
    absence: Absence,
}

impl Anchor {
    pub fn new(clock: &Clock) -> Anchor {
        Anchor {
            shares: Vec::new(),
            free_ns: 0.0,
            free_since: None,
            period_ns: SHORTEST_PERIOD_NS,
            absence: Absence::from_now(clock),
        }
    }

    #[inline]
    pub fn begin_free(&mut self, clock: &Clock) {
        self.free_since.get_or_insert_with(|| clock.read());
    }

    #[inline(always)]
    pub fn is_running_free(&self) -> bool {
        self.free_since.is_some()
    }

    /// Gives the length of the free stretch that ends.
    pub fn end_free(&mut self, clock: &Clock) -> f64 {
        let ns = self.free_since.take().map_or(0.0, |since| clock.since(since));
        self.free_ns += ns;
        ns
    }

    pub fn is_due(&self) -> bool {
        self.free_ns >= self.period_ns
    }

    /// Shares out the period that ends.
    pub fn share_out(
        &mut self,
        tallies: impl FnOnce() -> Vec<Tally>,
        timings: &Timings,
        (clock, correction): (&Clock, &Correction),
    ) {
        let began = clock.read();
        let tallies = tallies();
        self.shares.resize(tallies.len(), Anchored::default());
        let unseen = (0..).map(Site).zip(&tallies).filter_map(|(site, tally)| {
            let accounted = timings.timed(site) + self.shares[site.index()].count;
            let count = tally.count.checked_sub(accounted).filter(|&count| count > 0)?;
            let each = timings.plain_ns(site, timings.measured(site)?.usual, correction);
            Some((site, count, count as f64 * each))
        });
        let unseen: Vec<_> = unseen.collect();
        let expected: f64 = unseen.iter().map(|share| share.2).sum();
        let (elapsed, absent) = self.absence.take(clock);
        let free_ns = std::mem::take(&mut self.free_ns);
        let lost = if absent > 0.0 { free_ns * absent / elapsed } else { 0.0 };
        for (site, count, ns) in unseen.into_iter().filter(|_| expected > 0.0) {
            let share = &mut self.shares[site.index()];
            share.count += count;
            share.ns += (free_ns - lost) * ns / expected;
        }
        self.period_ns = SHORTEST_PERIOD_NS.max(PERIOD_PER_COST * clock.since(began));
    }

    pub fn anchored(&self, site: Site) -> Anchored {
        self.shares.get(site.index()).copied().unwrap_or_default()
    }
}
