//! A per-line, per-opcode cost profiler for Limbo.

pub mod explain;
pub mod export;
pub mod measure;
pub mod profile;
pub mod report;
pub mod step;
mod suggest;
pub mod toolkit;
pub mod view;
