//! `cost clock`.

use super::output;
use super::status::{Result, Status};

pub fn run() -> Result {
    output::print(crate::measure::compare_clocks)?;
    Ok(Status::Success)
}
