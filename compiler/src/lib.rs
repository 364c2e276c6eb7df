//! A compiler from Limbo to the cost virtual machine. It reads no file and prints nothing: source
//! comes through [`Includes`], and errors go back as [`Diagnostics`].
//!
//! ```
//! let text = "implement Twice; Twice: module { twice: fn(n: int): int; }; twice(n: int): int { return 2 * n; }";
//! let file = cost_compiler::decode("twice.b", text.as_bytes())?;
//! let module = cost_compiler::compile(file, &mut Vec::new())?;
//! assert_eq!(module.functions[0].instructions[0].op.name(), "mulw");
//! # Ok::<(), cost_compiler::Diagnostics>(())
//! ```

mod check;
mod decode;
mod diagnostic;
mod error;
mod generate;
mod limits;
mod source;
mod suggest;
mod syntax;
mod tree;
mod types;

pub use cost_vm::code::SourceFile;
pub use decode::decode;
pub use diagnostic::{Diagnostic, Diagnostics, Label};
pub use limits::SOURCE_BYTES as MAX_SOURCE_BYTES;
pub use source::{IncludeError, Includes};
pub use suggest::closest;

use bumpalo::Bump;
use check::Failure;
use cost_vm::code::{Code, Module};
use error::{Error, Errors};
use std::sync::Arc;

/// Nesting that any thread's stack has room for. Deeper programs get a thread of their own.
const SHALLOW: u32 = 64;
/// Room for [`limits::NESTING`] levels. Only the pages that are touched cost anything.
const DEEP_STACK: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

/// Compiles one implementation file.
pub fn compile(main: Arc<SourceFile>, includes: &mut dyn Includes) -> Result<Module, Diagnostics> {
    let (arena, path) = (Bump::with_capacity(64 << 10), main.path.clone());
    let program = syntax::parse(main, includes, &arena)?;
    // WebAssembly has no threads, so there the host must link a large stack.
    let nesting = if cfg!(target_family = "wasm") { limits::NESTING } else { SHALLOW };
    let translated = match translate(&program, nesting) {
        Err(Failure::TooDeep(_)) if nesting < limits::NESTING => std::thread::scope(|scope| {
            let deep = std::thread::Builder::new().stack_size(DEEP_STACK);
            let running = deep.spawn_scoped(scope, || translate(&program, limits::NESTING))?;
            Ok(running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
        .map_err(|cause: std::io::Error| {
            Diagnostic::unplaced(format!(
                "{path} is deeply nested, and there is no room for the stack it needs: {cause}"
            ))
        })?,
        shallow => shallow,
    };
    let code =
        translated.map_err(|failure| errors_of(failure).into_diagnostics(&program.sources))?;
    // SAFETY: the checker has found the program well typed, and the generator uses each pointer only as its type says.
    #[allow(unsafe_code)]
    let verified = unsafe { Module::new(code) };
    verified.map_err(|fault| {
        let line = fault.position.map(|position| format!(":{}", position.line)).unwrap_or_default();
        Diagnostic::unplaced(format!(
            "{path}{line}: the compiler made code that the VM refuses: {fault}"
        ))
        .into()
    })
}

fn translate(program: &syntax::Program, nesting: u32) -> Result<Code, Failure> {
    let arena = Bump::with_capacity(32 << 10);
    let checked = check::check(program, nesting, &arena)?;
    generate::generate(checked, program, &arena).map_err(Failure::Errors)
}

fn errors_of(failure: Failure) -> Errors {
    match failure {
        Failure::Errors(errors) => errors,
        Failure::TooDeep(span) => {
            let mut errors = Errors::default();
            errors.report(Error::too_deep(span));
            errors
        }
    }
}
