//! The built-in modules: `$Sys`, `$Math` and the rest, as native functions.

mod bench;
mod call;
#[cfg(feature = "crypto")]
mod digest;
mod dir;
#[cfg(feature = "crypto")]
mod ipints;
mod long;
mod math;
mod matrix;
mod strings;
mod sys;

use crate::native::NativeModule;

/// The built-in module that `load` knows by this path. Each is built only when asked for.
pub(crate) fn module(path: &str) -> Option<NativeModule> {
    match path {
        "$Sys" => Some(sys::module()),
        "$Math" => Some(math::module()),
        "$Bench" => Some(bench::module()),
        #[cfg(feature = "crypto")]
        "$IPints" => Some(ipints::module()),
        #[cfg(feature = "crypto")]
        "$Keyring" | "$Crypt" => Some(digest::module(path)),
        _ => None,
    }
}
