//! Stepping through a profiled run, forwards and back.
//!
//! The program runs once, under the profiler and a [`Recorder`]. A [`Stepper`] then moves through
//! the [`Recording`] and prices each opcode at its measured mean. It takes commands as text, from
//! the full-screen view ([`screen`]) or a line at a time ([`plain`]).

mod breakpoints;
mod command;
mod describe;
mod inspect;
mod moves;
pub mod plain;
mod replay;
mod scene;
pub mod screen;
mod stepper;

pub use replay::{Launch, Recorder, Recording};
pub use stepper::Stepper;
