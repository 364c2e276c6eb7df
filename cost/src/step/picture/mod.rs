//! The picture of the machine at one step: plain data, which outlasts the VM it was read from.

mod capture;
mod data;
mod numbering;

pub(super) use capture::objects_by_number;
pub use data::*;
pub(super) use numbering::Numbering;
