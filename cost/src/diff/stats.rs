//! Whether two sets of measurements differ, and by how much. The test goes by ranks, so a few wild
//! runs change nothing.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::statistics::Statistics;
use statrs::stats_tests::Alternative;
use statrs::stats_tests::mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu};

/// The test and the interval take quadratic time, so a larger sample is thinned to this size.
const MOST_VALUES: usize = 1000;
/// A crossover sets half of the rounds against the other half, so it needs more to find anything.
const FEWEST_CROSSOVER_ROUNDS: usize = 24;
/// The factor by which two runs of one benchmark are taken to differ at most, where there are too few
/// runs to measure that. `docs/benchmarking.md` says how often they differ by more.
pub(super) const RUN_TO_RUN: f64 = 1.3;
/// Allows for rounding, so that a change of exactly 2% counts as 2%.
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

/// What a change must meet to get a verdict.
#[derive(Clone, Copy, Debug)]
pub(super) struct Criteria {
    /// The chance of a false alarm that this one test may have.
    pub risk: f64,
    /// The least change that counts, as a fraction of the value before.
    pub smallest: f64,
    /// The least change that counts, in the values' own unit.
    pub floor: f64,
    pub higher_is_faster: bool,
}

impl Criteria {
    pub fn new(risk: f64, smallest: f64) -> Criteria {
        Criteria { risk, smallest, floor: 0.0, higher_is_faster: false }
    }

    /// Shares the risk among several tests (Bonferroni).
    pub fn among(self, tests: usize) -> Criteria {
        Criteria { risk: self.risk / tests.max(1) as f64, ..self }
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
    /// Each side's median or, if many readings tie, its mean.
    pub typical: [f64; 2],
    /// The amount added: the median over every pairing of a value before with one after
    /// (Hodges-Lehmann) or, if many readings tie, the difference of the means.
    pub shift: f64,
    /// The shifts that the test cannot rule out, unless there are too few values.
    pub interval: Option<[f64; 2]>,
    pub verdict: Verdict,
    higher_is_faster: bool,
}

impl Change {
    /// Compares independent values. Each side must have at least one.
    pub(super) fn between(values: [&[f64]; 2], criteria: Criteria) -> Change {
        let scale = Scale::of(values);
        let groups = values.map(|side| thin(scale.apply(side)));
        let by_ranks = Estimate::by_ranks(values.map(median), &groups, scale, criteria);
        let is_pinned = by_ranks.interval.is_some_and(|[low, high]| low == high);
        match is_pinned || is_coarse(values) {
            true => Estimate::by_means(values, criteria).judge(&groups, criteria),
            false => by_ranks.judge(&groups, criteria),
        }
    }

    /// Compares the observations of too few runs to show how runs vary. The interval is widened by
    /// [`RUN_TO_RUN`] each way, and only a change beyond that gets a verdict.
    pub(super) fn within_runs(observations: [&[f64]; 2], criteria: Criteria) -> Change {
        let change = Change::between(observations, criteria);
        let before = change.typical[0];
        let widen = |[low, high]: [f64; 2]| {
            [(before + low) / RUN_TO_RUN - before, (before + high) * RUN_TO_RUN - before]
        };
        let has_ratio = change.typical.iter().all(|&typical| typical >= 0.0);
        let interval =
            change.interval.filter(|_| has_ratio && change.verdict.is_clear()).map(widen);
        match interval.filter(|&[low, high]| low > 0.0 || high < 0.0) {
            Some(_) => Change { interval, ..change },
            None => Change {
                interval: None,
                verdict: Verdict::TooFew(criteria.runs_needed()),
                ..change
            },
        }
    }

    /// Compares times from rounds of one run a side; `leaders` holds the side that began each.
    ///
    /// This is Koch's test for a crossover trial. A round's second time less its first is free of
    /// any load that lasted through the round. If the sides are alike, it does not depend on who
    /// led. If they are not, half of it is half the shift, with a sign that does.
    pub(super) fn over_rounds(times: [&[f64]; 2], leaders: &[usize], criteria: Criteria) -> Change {
        if leaders.len() < FEWEST_CROSSOVER_ROUNDS.max(2 * criteria.runs_needed()) {
            return Change::between(times, criteria);
        }
        let (medians, scale) = (times.map(median), Scale::of(times));
        let times = times.map(|side| scale.apply(side));
        let by_leader = [1, 0].map(|leader| {
            let rounds = (0..leaders.len()).filter(|&round| leaders[round] == leader);
            thin(rounds.map(|r| (times[1 - leader][r] - times[leader][r]) / 2.0).collect())
        });
        Estimate::by_ranks(medians, &by_leader, scale, criteria).judge(&by_leader, criteria)
    }

    /// An amount as a fraction of the value before; not finite if that was zero.
    pub fn relative(&self, amount: f64) -> f64 {
        amount / self.typical[0].abs()
    }

    /// The shift, with the sign that makes worse positive.
    pub(super) fn loss(&self) -> f64 {
        if self.higher_is_faster { -self.shift } else { self.shift }
    }
}

/// A [`Change`] before its verdict.
struct Estimate {
    typical: [f64; 2],
    shift: f64,
    interval: Option<[f64; 2]>,
}

impl Estimate {
    fn by_ranks(
        medians: [f64; 2],
        [x, y]: &[Vec<f64>; 2],
        scale: Scale,
        criteria: Criteria,
    ) -> Self {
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
            criteria.tail(x.len(), y.len()).map(|tail| [nth(tail), nth(last - tail)].map(amount));
        Estimate { typical: medians, shift, interval }
    }

    /// Welch's interval. A clock that is coarser than a change shows it only in how often each
    /// reading comes up, which moves the mean and not the median.
    fn by_means(values: [&[f64]; 2], criteria: Criteria) -> Self {
        let typical = values.map(|side| side.mean());
        let shift = typical[1] - typical[0];
        let [m, n] = values.map(|side| side.len());
        let interval = criteria.tail(m, n).map(|_| {
            let [a, b] = values.map(|side| (side.variance() / side.len() as f64).max(0.0));
            let freedom = (a + b).powi(2) / (a * a / (m as f64 - 1.0) + b * b / (n as f64 - 1.0));
            let t = StudentsT::new(0.0, 1.0, freedom.min(MOST_VALUES as f64));
            let reach =
                t.map_or(0.0, |t| t.inverse_cdf(1.0 - criteria.risk / 2.0)) * (a + b).sqrt();
            [shift - reach, shift + reach]
        });
        Estimate { typical, shift, interval }
    }

    fn judge(self, [x, y]: &[Vec<f64>; 2], criteria: Criteria) -> Change {
        let Estimate { typical, shift, interval } = self;
        let least = criteria.floor.max(criteria.smallest * typical[0].abs());
        let verdict = match interval {
            None => Verdict::TooFew(criteria.runs_needed()),
            Some([low, high]) if low < 0.0 && 0.0 < high => Verdict::Unclear,
            _ if shift == 0.0 || shift.abs() < least * (1.0 - ROUNDING) => Verdict::Unclear,
            _ if p_value(x, y) > criteria.risk => Verdict::Unclear,
            _ if (shift > 0.0) == criteria.higher_is_faster => Verdict::Faster,
            _ => Verdict::Slower,
        };
        Change { typical, shift, interval, verdict, higher_is_faster: criteria.higher_is_faster }
    }
}

/// Whether, on average, each reading occurs at least twice.
fn is_coarse(values: [&[f64]; 2]) -> bool {
    let mut all = values.concat();
    all.sort_unstable_by(f64::total_cmp);
    2 * all.chunk_by(|a, b| a == b).count() <= all.len()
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
