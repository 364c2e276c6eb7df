//! "Did my change help?": two programs, two profiles or two files of result lines, compared.
//!
//! Whatever comes in twos is an array of the side before and the side after.

mod align;
mod code;
mod programs;
mod record;
mod results;
mod stats;
mod text;

use std::fmt;
use std::str::FromStr;

pub use code::CodeDiff;
pub use programs::{Runner, compare_programs};
pub use results::ResultsDiff;
pub use stats::{Change, Verdict};
pub use text::{Comparison, Layout};

/// Where code and data happen to lie in memory can make like programs differ by less than this.
const SMALLEST_DIFFERENCE: f64 = 0.02;

/// How much worse the side after may be before it is a regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    percent: f64,
}

impl Limit {
    fn fraction(self) -> f64 {
        self.percent / 100.0
    }
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Limit, Self::Err> {
        let percent = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>().ok();
        let percent = percent.filter(|percent| percent.is_finite() && percent.is_sign_positive());
        percent.map(|percent| Limit { percent }).ok_or("expected a percentage, such as 5% or 0.5%")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", self.percent)
    }
}

/// The least change that gets a verdict, as a fraction. A limit must be able to bite.
fn smallest_difference(limit: Option<Limit>) -> f64 {
    limit.map_or(SMALLEST_DIFFERENCE, |limit| limit.fraction().min(SMALLEST_DIFFERENCE))
}
