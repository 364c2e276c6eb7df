//! A server of the Debug Adapter Protocol, which puts the stepper in an editor.
//!
//! `server` answers what comes before a launch, and `session` all that follows. They speak to the
//! editor through `client`. The other files each turn one part of the stepper into the protocol.

mod breakpoints;
mod client;
mod disassembly;
mod server;
mod session;
mod sources;
mod variables;

pub use client::Client;
pub use server::{Configuration, serve};
