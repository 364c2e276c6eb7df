//! A recorded run that can be visited at any step.
//!
//! A VM only goes forward and cannot be copied, so an earlier step is reached by a new replay.

mod meter;
mod spare;
mod timeline;

pub use meter::{Arrival, Follow, Goal, Readings};
pub use timeline::{Halt, Patience, Timeline};
