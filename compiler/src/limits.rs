//! The most that the compiler accepts of each thing. All are far above real code.

/// Bytes of source, with all that it includes.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Files included within one another.
pub const INCLUDE_DEPTH: usize = 32;
/// `include` directives followed in all.
pub const INCLUDES: usize = 2000;
/// Statements and expressions within one another. Each operator of a chain counts, as does each `else if`.
pub const NESTING: u32 = 5000;
/// Types within one another, and declarations that wait for one another.
pub const TYPE_NESTING: u32 = 100;
/// Parts of one type when it is written out, with an adt as one part.
pub const TYPE_PARTS: u32 = 5000;
/// Type variables of one adt or function.
pub const TYPE_VARIABLES: usize = 64;
/// Bytes of string constants made by folding.
pub const FOLDED_BYTES: usize = 64 << 20;
/// Parts of one constant or initial value, and eight-byte slots of a module's data.
pub const DATA_SLOTS: u32 = 1 << 21;
/// Instructions in one module.
pub const INSTRUCTIONS: usize = 1 << 21;
/// Errors reported in one run.
pub const ERRORS: usize = 50;
