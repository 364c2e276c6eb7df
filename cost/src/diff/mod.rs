//! "Did my change help?": two programs, two sets of profiles or two files of result lines, compared.
//!
//! Whatever comes in twos is an array of the side before and the side after.

mod align;
mod code;
mod gate;
mod programs;

mod costs;
mod results;
mod stats;
mod write;

pub use code::CodeDiff;
pub use gate::{Figure, Limit, Outcome, Rules};
pub use programs::{Plan, Runner, compare_programs};
pub use results::ResultsDiff;
pub use stats::{Change, Verdict};
pub use write::{Comparison, Layout};
