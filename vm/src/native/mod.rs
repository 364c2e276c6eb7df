//! Rust functions that compiled code loads and calls, and the values that pass between the two.
//!
//! A function's Limbo type comes from its Rust type, and `load` links it only to a member of the
//! same name and structure. That check is what lets values be read straight from their slots.
//!
//! ```
//! use cost_vm::native::{Context, NativeModule};
//!
//! let module = NativeModule::new("$Text")
//!     .function("shout", |_: &mut Context, text: String| text.to_uppercase());
//! assert_eq!(module.path(), "$Text");
//! ```
#![allow(unsafe_code)]

mod adt;
mod context;
mod error;
mod handle;
mod later;
mod mailbox;
mod module;
mod objects;
#[cfg(feature = "crypto")]
mod original;
mod reference;
mod signature;
mod transfer;
mod value;
mod words;

pub use crate::system::Region;
pub use adt::{Adt, Reader, Writer};
pub(crate) use context::Requests;
pub use context::{Array, Context, Memory, Number, Parameter, Returned, Varargs};
pub use error::{Stop, ValueError};
pub use handle::{Guard, Handle, HostObject};
pub use later::{Answer, Later, later};
pub(crate) use mailbox::{Mailbox, Message};
pub use module::{IntoMethod, IntoNative, NativeFunction, NativeModule};
#[cfg(feature = "crypto")]
pub(crate) use original::Original;
pub(crate) use reference::Root;
pub use reference::{Channel, Function};
pub use signature::{AdtType, Description, Field, Signature, Ty, Variant};
pub(crate) use transfer::{Bridge, Transfer};
pub(crate) use value::Resource;
pub use value::{List, Nullable, Opaque, Record, Value};
pub(crate) use words::{Borrowed, Words};
