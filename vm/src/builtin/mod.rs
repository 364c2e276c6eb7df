//! The built-in modules, and the small operating system behind them.

#[allow(dead_code, unused_imports)]
mod system;

pub use system::System;

/// The built-in module that `load` finds at this path.
pub fn module(_path: &str) -> Option<crate::native::NativeModule> {
    None
}
