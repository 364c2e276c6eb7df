//! The profile: one plain value that a run yields, and of which every view and export is a function.

mod data;

pub use data::*;
