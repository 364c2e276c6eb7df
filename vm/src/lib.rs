//! A Dis-like register machine: instruction set, heap, threads and probe interface.
//!
//! This crate knows no Limbo syntax and no terminal.

pub mod arithmetic;
pub mod builtin;
pub mod code;
pub mod host;
pub mod text;
