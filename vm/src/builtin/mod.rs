//! The built-in modules: `$Sys`, `$Math` and the rest, as native functions.

mod bench;
mod call;
mod dir;
mod ipints;
mod math;
mod matrix;
mod sys;

use crate::native::NativeModule;

/// The built-in module that `load` knows by this path. Each is built only when asked for.
pub(crate) fn module(path: &str) -> Option<NativeModule> {
    match path {
        "$Sys" => Some(sys::module()),
        "$Math" => Some(math::module()),
        "$Bench" => Some(bench::module()),
        "$IPints" => Some(ipints::module()),
        _ => None,
    }
}
