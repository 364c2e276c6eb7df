//! The limits of `--fail-over`, and whether a comparison keeps within them.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::stats::{Change, Verdict};

/// Where code and data happen to lie in memory can make like programs differ by less than this.
const SMALLEST_DIFFERENCE: f64 = 0.02;
/// Allows for rounding, so that a rise of exactly 5% is within a limit of 5%.
const ROUNDING: f64 = 1e-12;

/// Something that a limit can be set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Figure {
    Time,
    Work,
    Opcodes,
    Allocations,
    Allocated,
    PeakHeap,
}

impl Figure {
    const NAMES: [(&str, Figure); 6] = [
        ("time", Figure::Time),
        ("work", Figure::Work),
        ("opcodes", Figure::Opcodes),
        ("allocations", Figure::Allocations),
        ("allocated", Figure::Allocated),
        ("peak-heap", Figure::PeakHeap),
    ];

    pub(super) fn noun(self) -> &'static str {
        match self {
            Figure::Time => "time",
            Figure::Work => "work",
            Figure::Opcodes => "opcodes",
            Figure::Allocations => "allocations",
            Figure::Allocated => "bytes allocated",
            Figure::PeakHeap => "peak heap",
        }
    }
}

/// How much worse the side after may be, such as `5%` or `peak-heap=10%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// By default, the figure that the comparison's answer goes by.
    pub figure: Option<Figure>,
    pub(super) percent: f64,
}

impl Limit {
    pub(super) fn fraction(self) -> f64 {
        self.percent / 100.0
    }

    /// Whether it applies to times, in a comparison that has them.
    pub fn is_on_time(self) -> bool {
        matches!(self.figure, None | Some(Figure::Time))
    }

    pub(super) fn on_counts(self, [before, after]: [u64; 2]) -> Outcome {
        let rise = after.saturating_sub(before) as f64 / before as f64;
        if rise > self.fraction() + ROUNDING { Outcome::Failed } else { Outcome::Passed }
    }

    /// A rise past the limit that there are too few runs to test neither passes nor fails.
    pub(super) fn on_change(self, change: &Change) -> Outcome {
        let is_over = change.relative(change.loss()) > self.fraction() + ROUNDING;
        match change.verdict {
            Verdict::Slower if is_over => Outcome::Failed,
            Verdict::TooFew(_) if is_over => Outcome::Undecided,
            _ => Outcome::Passed,
        }
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Limit, String> {
        let (name, number) = text.split_once('=').map_or((None, text), |(a, b)| (Some(a), b));
        let find = |name: &str| {
            let found = Figure::NAMES.iter().find(|(known, _)| name.trim() == *known);
            let names = Figure::NAMES.map(|(name, _)| name).join(", ");
            found.map(|&(_, figure)| figure).ok_or(format!("a limit can be on {names}"))
        };
        let figure = name.map(find).transpose()?;
        let percent = number.strip_suffix('%').unwrap_or(number).trim().parse::<f64>().ok();
        let percent = percent.filter(|percent| percent.is_finite() && percent.is_sign_positive());
        let percent = percent.ok_or("expected a percentage, such as 5% or peak-heap=10%")?;
        Ok(Limit { figure, percent })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", self.percent)
    }
}

/// What the user asks of a comparison.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub limits: Vec<Limit>,
    /// Whether the sides are meant to print different output or end differently.
    pub may_differ: bool,
}

impl Rules {
    /// The lowest limit on time, as a fraction.
    pub(super) fn time_limit(&self) -> Option<f64> {
        let limits = self.limits.iter().filter(|limit| limit.is_on_time());
        limits.map(|limit| limit.fraction()).reduce(f64::min)
    }

    /// The least change in time that gets a verdict. It is never above a limit.
    pub(super) fn smallest_difference(&self) -> f64 {
        self.time_limit().map_or(SMALLEST_DIFFERENCE, |limit| limit.min(SMALLEST_DIFFERENCE))
    }
}

/// Of one limit, or of the whole gate, which is the worst of its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    /// The sides lack the figure, or there are too few runs.
    Undecided,
    Failed,
}

/// One finding of the gate.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub outcome: Outcome,
    pub message: String,
}

impl Check {
    pub(super) fn of_limit(limit: Limit, outcome: Outcome, subject: &str) -> Check {
        let message = match outcome {
            Outcome::Passed => format!("No sign that {subject} rose by over {limit}."),
            Outcome::Failed => format!("Regression: {subject} rose past the limit of {limit}."),
            Outcome::Undecided => format!(
                "Undecided: {subject} seems to have risen by over {limit}, but there are too few \
                 runs to tell."
            ),
        };
        Check { outcome, message }
    }
}
