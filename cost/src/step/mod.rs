//! Stepping through a profiled run, forwards and back.
//!
//! The program runs once, under the profiler and a recorder. A [`Stepper`] then moves through
//! the recording and prices each opcode at its measured mean. It takes commands as text, from
//! the full-screen view ([`screen`]) or a line at a time ([`plain`]).

mod breakpoints;
mod command;
mod describe;
pub mod inspect;
mod moves;
pub mod plain;
mod replay;
mod scene;
#[cfg(feature = "cli")]
pub mod screen;
mod stepper;

pub use stepper::Stepper;
