//! Running several instructions with one dispatch.

use super::{Cell, Threaded, Variety};

/// Instructions that one handler runs.
pub(in crate::machine) struct Group {
    pub head: usize,
    pub followers: Vec<usize>,
    pub handler: Threaded,
}

pub(in crate::machine) fn fuse(_: &[Cell], _: &[Variety], _: &[bool]) -> Vec<Group> {
    Vec::new()
}
