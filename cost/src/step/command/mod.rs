//! Driving the stepper by text: a command goes in, and an answer comes out.

mod obey;
mod table;

pub use obey::Answer;
#[cfg(feature = "cli")]
pub use table::{COMMANDS, Command, Verb};
