//! Reading a paused VM in Limbo's terms: values by their types, and slots by their names.

mod evaluate;
mod execution;
mod expression;
mod operands;
mod scope;
mod show;
mod value;

pub use evaluate::{Term, evaluate, named};
pub use execution::Execution;
pub use expression::Expression;
pub use operands::writes;
pub use scope::{Focus, Scope};
pub use value::Value;
