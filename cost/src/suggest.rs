//! What a mistyped name was meant to be.

pub use cost_compiler::closest;

/// The end of an error message: the name that `typed` is a slip for, or else `otherwise`.
#[cfg(feature = "step")]
pub fn hint<'a>(typed: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known).map_or(otherwise.into(), |name| format!("did you mean `{name}`?"))
}
