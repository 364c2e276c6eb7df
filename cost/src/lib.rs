//! A per-line, per-opcode cost profiler for Limbo, and the way to host Limbo in a Rust program.
//!
//! ```
//! use cost::{Context, List, NativeModule, Script, Settings, View};
//!
//! let text = NativeModule::new("$Text")
//!     .function("shout", |_: &mut Context, word: String| word.to_uppercase());
//! let mut script = Script::builder().module(text).compile("join.b", r#"
//!     implement Join;
//!     include "text.m";
//!     Join: module { join: fn(words: list of string, end: string): string; };
//!     join(words: list of string, end: string): string {
//!         text := load Text Text->PATH;
//!         for(all := ""; words != nil; words = tl words)
//!             all += text->shout(hd words);
//!         return all + end;
//!     }"#)?;
//!
//! script.start_profiling(Settings::default())?;
//! let words = List(vec!["lim".to_string(), "bo".to_string()]);
//! assert_eq!(script.call::<String>("join", (words, "!".to_string()))?, "LIMBO!");
//! assert!(script.profile().unwrap().view(View::Listing).contains("- mcall     2 "));
//! # Ok::<(), cost::Error>(())
//! ```
//!
//! Data moves one way. [`Sources`] compiles a [`Program`]. A [`Builder`] loads that into a VM, as a
//! [`Script`] that reaches only what it is granted. Under the profiler its runs yield a
//! [`Profile`], of which every [`report`] is a function. `docs/embedding.md` is the guide.
//!
//! Only the command line, which is built on these same pieces, prints or chooses an exit status.

#[cfg(feature = "cli")]
mod dap;
mod embed;
mod error;
pub mod profile;
pub mod report;
mod selection;
mod sources;
mod suggest;

// Not part of the API: these are open to the binary, the playground and this crate's tests.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod diff;
#[cfg(feature = "step")]
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod measure;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod stats;
#[cfg(feature = "step")]
#[doc(hidden)]
pub mod step;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod toolkit;
#[doc(hidden)]
pub mod view;

pub use cost_compiler::{Diagnostic, Diagnostics};
pub use cost_derive::Adt;
pub use cost_vm as vm;
pub use cost_vm::host::OsHost;
pub use cost_vm::native::{Adt, Guard, Handle, HostObject, List, Record, Value, ValueError};
pub use cost_vm::native::{Answer, Channel, Context, Function, Later, NativeModule, Stop, later};
pub use cost_vm::{Pending, Status};
pub use embed::{Budget, Builder, Script, declaration};
pub use error::Error;
pub use measure::{ClockError, ClockKind, Settings};
pub use profile::{Mode, Profile};
pub use report::{Format, ReportOptions, View};
pub use sources::{Program, SearchPath, Sources, bundled_programs};

/// What the code of `#[derive(Adt)]` uses.
#[doc(hidden)]
pub mod derived {
    pub use cost_vm::native::{Field, Reader, Variant, Writer};
}
