//! A per-line, per-opcode cost profiler for Limbo.

pub mod cli;
pub mod diff;
mod embed;
pub mod explain;
pub mod export;
pub mod measure;
pub mod profile;
pub mod report;
mod sources;
pub mod step;
mod suggest;
pub mod toolkit;
pub mod view;

pub use cost_compiler::{Diagnostic, Diagnostics};
pub use cost_vm as vm;
pub use cost_vm::host::OsHost;
pub use cost_vm::native::{Context, List, NativeModule, Record, Stop, Value};
pub use embed::{Builder, Error, Script, declaration};
pub use measure::Settings;
pub use profile::{Mode, Profile};
pub use report::{Format, ReportOptions, View};
pub use sources::{Program, SearchPath, Sources, bundled_programs};
