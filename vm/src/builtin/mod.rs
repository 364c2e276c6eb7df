//! The built-in modules, and the small operating system behind them.

#[allow(dead_code, unused_imports)]
mod system;

pub use system::System;
