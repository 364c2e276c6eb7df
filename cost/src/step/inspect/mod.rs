//! Reading a paused VM in Limbo's terms.

mod expression;
mod operands;
mod show;
mod value;

use cost_vm::Frame;
use cost_vm::code::Name;

pub use operands::Execution;
pub use show::MORE;

/// About how many characters `print` gives, and how many a list of variables gives each.
const PRINT_ROOM: usize = 600;
const VARIABLE_ROOM: usize = 60;

/// The value of an expression, as text.
pub fn print(text: &str, frame: &Frame) -> Result<String, String> {
    expression::evaluate(text, frame).map(|term| term.show(PRINT_ROOM))
}

/// The local variables in scope, with their values.
pub fn locals(frame: &Frame) -> Vec<(Name, String)> {
    let shown = |(name, value)| (name, expression::Term::Stored(value).show(VARIABLE_ROOM));
    value::locals(frame).into_iter().map(shown).collect()
}
