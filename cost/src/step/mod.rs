//! Stepping through a profiled run, forwards and back.
//!
//! The program runs once, under the profiler and a recorder, which gives a [`Run`]. A [`Stepper`]
//! then moves through replays of it, and prices each opcode at its measured mean. At each stop it
//! has a [`Picture`] of the machine, from which the terminal, the debug adapter and the playground
//! all draw.
//!
//! From the bottom up: `timeline` moves a VM, `inspect` reads it, `picture` keeps what was read,
//! `breakpoints` says where to stop, and `stepper` joins them, for `moves` and `query`. `command`
//! drives those by text, for [`plain`] and `screen`. Only `screen` knows of a terminal.

mod breakpoints;
mod code;
mod command;
pub mod describe;
mod inspect;
mod moves;
pub mod picture;
pub mod plain;
mod position;
mod query;
mod run;
#[cfg(feature = "cli")]
pub mod screen;
mod stepper;
mod stop;
mod timeline;

pub use breakpoints::{Breakpoint, Place};
pub use command::Answer;
pub use inspect::Focus;
pub use moves::Move;
pub use picture::Picture;
pub use query::Variable;
pub use run::Run;
pub use stepper::Stepper;
pub use stop::{Reason, Stop};
