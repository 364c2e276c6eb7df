//! From stamps and observations to each instruction's row. `docs/accuracy.md` works an example.

use super::moments::{Moments, Spent};
use super::observer::Observed;
use super::stamps::SLOW_NS;

/// An instruction that was observed less often than this has no mean of its own.
const FEWEST_OBSERVATIONS: f64 = 4.0;

/// What both instruments say of one instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    pub count: u64,
    /// The mean of its stamps, with a dispatch: what it takes alone.
    pub alone_ns: f64,
    /// The executions whose stamps are taken as they stand.
    pub known: Spent,
    /// How many executions ran before the observer, and what it saw of them.
    pub watched: u64,
    pub observed: Observed,
}

/// Prices the executions that are not known by their stamps.
///
/// An instruction that was observed often enough costs what was observed. The others form a pool,
/// and share what was observed of them all.
pub(super) struct Prices {
    /// What one observation stands for; infinite if there were none.
    observation_ns: f64,
    /// What the pool was observed to take, over what its members claim.
    scale: f64,
}

impl Prices {
    pub fn new(all: impl Iterator<Item = Evidence> + Clone) -> Prices {
        let mut whole = Observed::default();
        all.clone().for_each(|evidence| whole += evidence.observed);
        if whole.ns == 0.0 {
            return Prices { observation_ns: f64::INFINITY, scale: 1.0 };
        }
        let prices = Prices { observation_ns: whole.ns / whole.count(), scale: 1.0 };
        // One more observation on each side keeps a pool that was never seen from costing nothing.
        let (mut observed_ns, mut claimed_ns) = (prices.observation_ns, prices.observation_ns);
        for member in all.filter(Evidence::is_pooled) {
            observed_ns += member.observed.ns;
            claimed_ns += prices.claim_ns(&member) * member.watched as f64;
        }
        Prices { scale: observed_ns / claimed_ns, ..prices }
    }

    /// A member's mean, if its stamps count for as much as one more observation.
    ///
    /// One that ran too briefly to be seen claims about what it takes alone. One that should have
    /// been seen a hundred times, and never was, claims about one observation.
    fn claim_ns(&self, member: &Evidence) -> f64 {
        let seen = member.observed.ns / self.observation_ns;
        let expected = member.alone_ns * member.watched as f64 / self.observation_ns;
        member.alone_ns * (seen + 1.0) / (expected + 1.0)
    }

    /// The instruction's share of a plain run.
    pub fn total_ns(&self, evidence: &Evidence) -> f64 {
        let each_ns = match evidence.is_pooled() {
            _ if evidence.watched == 0 => evidence.alone_ns,
            true => self.claim_ns(evidence) * self.scale,
            false => evidence.observed.ns / evidence.watched as f64,
        };
        evidence.known.ns + each_ns * evidence.count.saturating_sub(evidence.known.count) as f64
    }
}

impl Evidence {
    pub fn is_pooled(&self) -> bool {
        self.observed.count() < FEWEST_OBSERVATIONS
    }
}

/// Figures that could all be those of one set of times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub deviation: f64,
    /// What was taken off each stamp.
    pub shift: f64,
}

impl Row {
    /// The spread of `stamps` around a `mean` of `count` executions, to each of which a stamp
    /// may owe one dispatch.
    pub fn new(count: u64, mean: f64, stamps: &Moments, dispatch_ns: f64) -> Row {
        let (all, stamped) = (count as f64, stamps.count as f64);
        let is_all_stamped = stamps.count >= count;
        let shift = match stamps.mean() - mean {
            gap if is_all_stamped => gap,
            // The gap then says only how many of the slow executions happened to be stamped.
            _ if stamps.max > SLOW_NS => 0.0,
            // A mean above that comes from executions that had no stamp, and does not lift the rest.
            gap => gap.max(-dispatch_ns),
        };
        let unstamped_mean = match is_all_stamped {
            true => mean,
            false => (mean * all - (stamps.sum - shift * stamped)) / (all - stamped),
        };
        let below = (mean - (stamps.min - shift).min(unstamped_mean)).clamp(0.0, mean);
        let above = ((stamps.max - shift).max(unstamped_mean) - mean).max(0.0);
        // The other executions must be able to balance either extreme.
        let above = above.min(below * (all - 1.0));
        let below = below.min(above * (all - 1.0));
        let (min, max) = (mean - below, mean + above);
        if !(min < mean && mean < max) {
            return Row { mean, min: mean, max: mean, deviation: 0.0, shift };
        }
        // The extremes alone give the least variance, and nothing but extremes the most. That is
        // shaved, so that it holds however a reader rounds.
        let least = (above * above + below * below) / all;
        let most = (max - mean) * (mean - min) * (1.0 - 1e-9);
        Row { mean, min, max, deviation: stamps.variance().max(least).min(most).sqrt(), shift }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// An instruction that ran wholly before an observer whose gap was 1,000 ns.
    fn watched(count: u64, alone_ns: f64, observations: u32) -> Evidence {
        let mut observed = Observed::default();
        (0..observations).for_each(|_| observed += Observed::once(1000.0));
        Evidence { count, alone_ns, watched: count, observed, ..Evidence::default() }
    }

    fn totals(all: &[Evidence]) -> Vec<f64> {
        let prices = Prices::new(all.iter().copied());
        all.iter().map(|evidence| prices.total_ns(evidence).round()).collect()
    }

    #[test]
    fn what_was_observed_outweighs_the_stamps() {
        assert_eq!(totals(&[watched(10_000, 90.0, 30), watched(10, 2.0, 70)]), [30e3, 70e3]);
    }

    #[test]
    fn replays_give_the_mean_of_one_run() {
        let replayed = Evidence { watched: 5 * 2000, ..watched(2000, 9.0, 40) };
        assert_eq!(totals(&[replayed]), [8000.0]);
    }

    #[test]
    fn stamped_executions_cost_the_same_as_the_observed_ones_unless_they_are_known() {
        let partly = Evidence { watched: 900, ..watched(1000, 50.0, 9) };
        let with_slow = Evidence { known: Spent { count: 1, ns: 70_000.0 }, ..partly };
        assert_eq!(totals(&[partly, with_slow]), [10_000.0, 70_000.0 + 9_990.0]);
    }

    #[test]
    fn the_seldom_seen_share_their_observations_by_their_stamps() {
        // They claim 1.5, 0.5 and 1 observations, and had 1 between them: (1 + 1) / (3 + 1).
        let pool = [watched(100, 30.0, 1), watched(100, 10.0, 0), watched(100, 1e9, 0)];
        assert_eq!(totals(&pool), [750.0, 250.0, 500.0]);
    }

    #[test]
    fn without_observations_the_stamps_stand_alone() {
        let unwatched = Evidence { watched: 0, ..watched(100, 7.0, 0) };
        assert_eq!(totals(&[unwatched, watched(10, 3.0, 0)]), [700.0, 30.0]);
        assert_eq!(totals(&[unwatched, watched(10, 3.0, 50)]), [700.0, 50e3]);
    }

    fn moments(times: &[f64]) -> Moments {
        let mut moments = Moments::default();
        times.iter().for_each(|&ns| moments.add(ns));
        moments
    }

    #[test]
    fn a_row_keeps_the_spread_of_its_stamps() {
        let row = Row::new(4, 15.0, &moments(&[10.0, 20.0, 20.0, 30.0]), 1.0);
        assert_eq!((row.min, row.max, row.deviation), (5.0, 25.0, 50f64.sqrt()));
    }

    #[test]
    fn unstamped_slow_executions_raise_the_maximum_and_not_the_minimum() {
        let row = Row::new(4, 1000.0, &moments(&[9.0, 9.0]), 1.0);
        assert_eq!((row.min, row.max), (10.0, 1990.0));
    }

    proptest! {
        #[test]
        fn every_row_could_be_of_one_set_of_times(
            times in prop::collection::vec(prop_oneof![-20.0..200.0, 0.0..1e6], 0..6),
            unstamped in prop_oneof![0..3u64, 0..1u64 << 40],
            mean in prop_oneof![Just(0.0), 0.0..1.0, 0.0..1e4],
        ) {
            let count = (times.len() as u64 + unstamped).max(1);
            let Row { min, max, deviation, .. } = Row::new(count, mean, &moments(&times), 0.5);
            prop_assert!(0.0 <= min && min <= mean && mean <= max);
            prop_assert_eq!(deviation == 0.0, min == max);
            prop_assert!(deviation.powi(2) <= (max - mean) * (mean - min));
            prop_assert!(max + min * (count - 1) as f64 <= mean * count as f64 * (1.0 + 1e-9));
        }
    }
}
