//! The stepper on a full screen.

mod console;
mod input;
mod layout;
mod machine;
mod opcodes;
mod pane;
mod session;
mod source;
mod view;

pub use session::run;
