//! The playground's engine: the compiler, VM, profiler and stepper, behind requests in JSON.
//!
//! It adds nothing of its own to them. `page/protocol.ts` gives the same requests and replies as
//! types for the page, and `exports.rs` carries them in and out of WebAssembly.

mod exports;
mod host;
mod listing;
mod page;
mod run;
mod session;
mod stepping;
