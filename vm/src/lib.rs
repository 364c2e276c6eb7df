//! A Dis-like register machine: instruction set, heap, threads and probe interface.
//!
//! This crate knows no Limbo syntax and no terminal. A compiler hands it a [`code::Module`]. A
//! [`Vm`] makes an [`Instance`] of that, starts a function, and runs under a [`Probe`] until there
//! is an [`Outcome`]. It reaches the world only through its [`host::Host`].
//!
//! `unsafe` is confined to `heap`, `machine` and `native`, behind the checks of `code::Module::new`.

pub mod arithmetic;
mod budget;
mod builtin;
pub mod code;
mod heap;
pub mod host;
mod machine;
pub mod native;
mod outcome;
mod system;
#[doc(hidden)]
pub mod text;
mod work;

pub use heap::Allocations;
pub use machine::*;
pub use outcome::{Cause, Failure, Fault, Location, Outcome, Trace};
pub use work::of_opcode as opcode_work;
