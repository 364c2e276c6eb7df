//! A compiler from Limbo to the cost virtual machine. It reads no file and prints nothing: source
//! comes through [`Includes`], and errors go back as [`Diagnostics`].
#![allow(dead_code)]

mod diagnostic;
mod error;
mod limits;
mod source;
mod syntax;

pub use cost_vm::code::SourceFile;
pub use diagnostic::{Diagnostic, Diagnostics, Label};
pub use limits::SOURCE_BYTES as MAX_SOURCE_BYTES;
pub use source::{IncludeError, Includes, decode};

use cost_vm::code::Module;
use std::sync::Arc;

/// Compiles one implementation file.
pub fn compile(main: Arc<SourceFile>, includes: &mut dyn Includes) -> Result<Module, Diagnostics> {
    syntax::parse(main, includes, &bumpalo::Bump::new())?;
    Err(Diagnostic::unplaced("the source parses, but there is no code generator yet".into()).into())
}
