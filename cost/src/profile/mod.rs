//! The profile: one plain value that a run yields, and of which every view and export is a function.

mod builtins;
mod check;
mod data;
mod fold;
mod json;
mod memory;
mod merge;
mod names;
mod totals;
mod tree;

pub use builtins::BuiltinCalls;
pub use data::*;
pub use json::ProfileError;
pub use memory::{BlockedThreads, Holding, Memory};
pub use merge::MergeError;
pub use names::{FileError, Names};
pub use totals::{Cost, LineTotal, Measure, OpcodeTotal, Tally, Totals};
pub use tree::{CallTree, Edge, Frame, FunctionTotal};

pub(crate) use totals::fraction;
