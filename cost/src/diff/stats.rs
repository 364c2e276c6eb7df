//! Whether two sets of measurements differ, and by how much. Only ranks are trusted, so a few wild
//! runs change nothing.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::stats_tests::Alternative;
use statrs::stats_tests::mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu};

use super::Limit;

/// The test and the interval take quadratic time, so a larger sample is thinned to this size.
const MOST_VALUES: usize = 1000;
/// A crossover sets half of the rounds against the other half, so it needs more to find anything.
const FEWEST_CROSSOVER_ROUNDS: usize = 24;
/// Keeps a change of exactly 5% from passing for a hair more or less.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Faster,
    Slower,
    Unclear,
    /// No values could have given a verdict. This many on each side could.
    TooFew(usize),
}

impl Verdict {
    pub fn is_clear(self) -> bool {
        matches!(self, Verdict::Faster | Verdict::Slower)
    }
}

/// What it takes to be called different.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standard {
    /// The chance of a false alarm that this one test may have.
    pub risk: f64,
    /// The least change that counts, as a fraction of the value before.
    pub smallest: f64,
    /// The least change that counts, in the values' own unit.
    pub floor: f64,
    pub higher_is_faster: bool,
}

impl Standard {
    pub fn new(risk: f64, smallest: f64) -> Standard {
        Standard { risk, smallest, floor: 0.0, higher_is_faster: false }
    }

    /// Shares the risk among several tests (Bonferroni).
    pub fn among(self, tests: usize) -> Standard {
        Standard { risk: self.risk / tests.max(1) as f64, ..self }
    }

    /// How many of the differences between `m` and `n` values lie beyond each end of the interval.
    fn tail(self, m: usize, n: usize) -> Option<usize> {
        let (m, n) = (m as f64, n as f64);
        let deviations = Normal::standard().inverse_cdf(1.0 - self.risk / 2.0);
        let tail = m * n / 2.0 - deviations * (m * n * (m + n + 1.0) / 12.0).sqrt() - 0.5;
        (tail >= 0.0).then_some(tail as usize)
    }

    pub fn runs_needed(self) -> usize {
        (1..MOST_VALUES).find(|&runs| self.tail(runs, runs).is_some()).unwrap_or(MOST_VALUES)
    }
}

/// How a quantity moved from one side to the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub medians: [f64; 2],
    /// The typical amount added, from every pairing of a value before with one after (Hodges-Lehmann).
    pub shift: f64,
    /// The shifts that the test cannot rule out, unless there are too few values.
    pub interval: Option<[f64; 2]>,
    pub verdict: Verdict,
}

impl Change {
    /// Compares independent values. Each side must have at least one.
    pub(super) fn between(values: [&[f64]; 2], standard: Standard) -> Change {
        let scale = Scale::of(values);
        Change::judge(values.map(median), values.map(|side| scale.apply(side)), scale, standard)
    }

    /// Compares times from rounds of one run a side; `leaders` holds the side that began each.
    ///
    /// This is Koch's test for a crossover trial. A round's second time less its first is free of
    /// any load that lasted through the round. If the sides are alike, it does not depend on who
    /// led. If they are not, half of it is half the shift, with a sign that does.
    pub(super) fn over_rounds(times: [&[f64]; 2], leaders: &[usize], standard: Standard) -> Change {
        if leaders.len() < FEWEST_CROSSOVER_ROUNDS {
            return Change::between(times, standard);
        }
        let (medians, scale) = (times.map(median), Scale::of(times));
        let times = times.map(|side| scale.apply(side));
        let by_leader = [1, 0].map(|leader| {
            let rounds = (0..leaders.len()).filter(|&round| leaders[round] == leader);
            rounds.map(|r| (times[1 - leader][r] - times[leader][r]) / 2.0).collect::<Vec<_>>()
        });
        Change::judge(medians, by_leader, scale, standard)
    }

    fn judge(medians: [f64; 2], groups: [Vec<f64>; 2], scale: Scale, standard: Standard) -> Change {
        let [x, y] = groups.map(thin);
        let differences = x.iter().flat_map(|x| y.iter().map(move |y| y - x));
        let mut differences: Vec<f64> = differences.collect();
        let last = differences.len() - 1;
        let mut nth = |n| *differences.select_nth_unstable_by(n, f64::total_cmp).1;
        // What is never negative cannot fall by more than all of itself.
        let most_fall =
            if medians.iter().all(|&median| median >= 0.0) { medians[0] } else { f64::INFINITY };
        let amount = |difference| scale.amount(difference, medians[0]).max(-most_fall);
        let shift = amount(nth(last / 2).midpoint(nth(last.div_ceil(2))));
        let interval =
            standard.tail(x.len(), y.len()).map(|tail| [nth(tail), nth(last - tail)].map(amount));

        let least = standard.floor.max(standard.smallest * medians[0].abs());
        let verdict = match interval {
            None => Verdict::TooFew(standard.runs_needed()),
            _ if shift == 0.0 || shift.abs() < least * (1.0 - ROUNDING) => Verdict::Unclear,
            _ if p_value(&x, &y) > standard.risk => Verdict::Unclear,
            _ if (shift > 0.0) == standard.higher_is_faster => Verdict::Faster,
            _ => Verdict::Slower,
        };
        Change { medians, shift, interval, verdict }
    }

    /// An amount as a fraction of the value before; not finite if that was zero.
    pub fn relative(&self, amount: f64) -> f64 {
        amount / self.medians[0].abs()
    }

    pub fn is_over(&self, limit: Limit) -> bool {
        self.verdict == Verdict::Slower
            && self.relative(self.shift).abs() > limit.fraction() + ROUNDING
    }
}

/// Load multiplies times, so values are compared by their ratios wherever they have them.
#[derive(Clone, Copy)]
enum Scale {
    Logarithmic,
    Linear,
}

impl Scale {
    fn of(values: [&[f64]; 2]) -> Scale {
        let is_positive = values.into_iter().flatten().all(|&value| value > 0.0);
        if is_positive { Scale::Logarithmic } else { Scale::Linear }
    }

    fn apply(self, values: &[f64]) -> Vec<f64> {
        match self {
            Scale::Logarithmic => values.iter().map(|value| value.ln()).collect(),
            Scale::Linear => values.to_vec(),
        }
    }

    /// What a difference on this scale adds to the value `before`.
    fn amount(self, difference: f64, before: f64) -> f64 {
        match self {
            Scale::Logarithmic => before * difference.exp_m1(),
            Scale::Linear => difference,
        }
    }
}

pub(super) fn median(values: &[f64]) -> f64 {
    crate::stats::median(values.iter().copied())
}

/// The values in order or, if there are too many, evenly spaced ones from among them.
fn thin(mut sorted: Vec<f64>) -> Vec<f64> {
    sorted.sort_unstable_by(f64::total_cmp);
    let kept = sorted.len().min(MOST_VALUES);
    (0..kept).map(|part| sorted[(2 * part + 1) * sorted.len() / (2 * kept)]).collect()
}

/// The exact method of statrs 0.19 takes the wrong tail unless `x` is the longer, and takes
/// exponential time. The approximation errs on the side of caution for small samples.
fn p_value(x: &[f64], y: &[f64]) -> f64 {
    let method = MannWhitneyUMethod::AsymptoticInclContinuityCorrection;
    mannwhitneyu(x, y, method, Alternative::TwoSided).map_or(1.0, |(_, p)| p)
}
