//! From stamps and observations to each instruction's row. `docs/accuracy.md` works an example.

use super::moments::{Moments, Spent};
use super::observer::Observed;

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
/// and share what was observed of them all in proportion to their stamps.
pub(super) struct Prices {
    /// The most that a member of the pool can have taken, or it would have been observed more.
    ceiling_ns: f64,
    /// What the pool was observed to take, over what its stamps foretold.
    scale: f64,
}

impl Prices {
    pub fn new(all: impl Iterator<Item = Evidence> + Clone) -> Prices {
        let mut whole = Observed::default();
        all.clone().for_each(|evidence| whole += evidence.observed);
        if whole.ns == 0.0 {
            return Prices { ceiling_ns: f64::INFINITY, scale: 1.0 };
        }
        let one_observation_ns = whole.ns / whole.count();
        let ceiling_ns = FEWEST_OBSERVATIONS * one_observation_ns;
        // One more observation on each side keeps a pool that was never seen from costing nothing.
        let (mut observed_ns, mut foretold_ns) = (one_observation_ns, one_observation_ns);
        for member in all.filter(Evidence::is_pooled) {
            observed_ns += member.observed.ns;
            foretold_ns += (member.alone_ns * member.watched as f64).min(ceiling_ns);
        }
        Prices { ceiling_ns, scale: observed_ns / foretold_ns }
    }

    /// The instruction's share of a plain run.
    pub fn total_ns(&self, evidence: &Evidence) -> f64 {
        let watched = evidence.watched as f64;
        let each_ns = match evidence.is_pooled() {
            _ if evidence.watched == 0 => evidence.alone_ns,
            true => evidence.alone_ns.min(self.ceiling_ns / watched) * self.scale,
            false => evidence.observed.ns / watched,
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
        // A higher mean than that comes from executions that had no stamp, and does not lift the rest.
        let is_all_stamped = stamps.count >= count;
        let shift = stamps.mean() - mean;
        let shift = if is_all_stamped { shift } else { shift.max(-dispatch_ns) };
        let unstamped_mean = match is_all_stamped {
            true => mean,
            false => (mean * all - (stamps.sum - shift * stamped)) / (all - stamped),
        };
        let below = (mean - (stamps.min - shift)).clamp(0.0, mean);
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
        let observed = Observed::once(1000.0).part(observations.into());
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
        // The stamps foretell 1, 2 and at most 4 observations, and there were 3: (3 + 1) / (7 + 1).
        let pool = [watched(100, 10.0, 3), watched(100, 20.0, 0), watched(100, 900.0, 0)];
        assert_eq!(totals(&pool), [500.0, 1000.0, 2000.0]);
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
            times in prop::collection::vec(-20.0..200.0, 0..6),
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
