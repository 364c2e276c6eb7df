//! Breakpoints and watchpoints, which share one series of numbers.

mod breakpoint;
mod hunt;
mod place;
mod watch;

pub use breakpoint::{Breakpoint, Breakpoints};
pub use hunt::{Hit, Hunt};
pub use place::Place;
