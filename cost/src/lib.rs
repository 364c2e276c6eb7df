//! A per-line, per-opcode cost profiler for Limbo.

pub mod export;
pub mod measure;
pub mod profile;
pub mod report;
pub mod toolkit;
pub mod view;
