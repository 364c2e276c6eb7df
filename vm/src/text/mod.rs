//! Numbers as text and text as numbers, as Limbo writes and reads them.

mod parse;
mod print;
mod real;
mod utf8;

pub use parse::{parse_big, parse_int, parse_real};
pub use print::{Argument, format};
pub use real::real_to_string;
pub use utf8::{Decoded, decode_char, decode_utf8, whole_prefix};
