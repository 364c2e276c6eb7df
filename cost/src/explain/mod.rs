//! Explanations for a student: what an opcode does, what a word means, and how a line's cost adds up.

mod kinds;
mod line;
mod subject;
mod topic;
mod word;

pub use line::line;
pub use subject::{Subject, split_place};
pub use topic::{FUSED, fused_mark};
pub use word::{find_opcode, glossary, word};
