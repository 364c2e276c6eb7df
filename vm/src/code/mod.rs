//! Compiled code as plain data: what a compiler hands to the VM. `docs/bytecode.md` has the rules.

mod module;
mod op;
mod types;

pub use module::*;
pub use op::{Family, Op, Role};
pub use types::*;
