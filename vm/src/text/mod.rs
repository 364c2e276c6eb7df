//! Numbers as text and text as numbers, as Limbo writes and reads them.

mod parse;
mod print;
mod real;
mod utf8;

pub use parse::{parse_big, parse_int, parse_real};
pub(crate) use print::{Argument, Printed};
pub use real::real_to_string;
pub(crate) use utf8::{Decoded, character, decode_char, decode_utf8, whole_prefix};
