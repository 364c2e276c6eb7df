//! The Limbo source that ships inside `cost`: interfaces, library, benchmarks and lessons.
//!
//! The text is embedded at build time, so an installed binary needs no checkout. This crate only
//! hands it out; it reads no file and knows no Limbo.
//!
//! ```
//! let interface = cost_programs::get("module/sys.m").unwrap();
//! assert!(interface.contains("Sys: module"));
//! assert!(cost_programs::paths().any(|path| path == "bench.b"));
//! ```

mod files;
mod lessons;

pub use files::{get, paths};
pub use lessons::{Lesson, lessons};
