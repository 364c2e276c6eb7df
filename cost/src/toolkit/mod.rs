//! The paper's tools for result lines: reading, picking, cutting and plotting them.

mod filter;
pub mod plot;
mod results;

pub use filter::{Fields, Pattern};
pub use results::{Label, Quantity, ReadError, Results, Series};
