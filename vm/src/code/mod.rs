//! Compiled code as plain data: what a compiler hands to the VM. `docs/bytecode.md` has the rules.

mod disassemble;
mod layouts;
mod module;
mod op;
mod structure;
mod types;
mod verified;
mod verify;

pub use module::*;
pub use op::{Allocation, Effort, Family, Flow, FrameUse, Op, Role};
pub(crate) use structure::same_named_type;
pub use structure::same_type;
pub use types::*;
pub use verified::{Module, VerifyError};
