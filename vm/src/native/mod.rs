//! Modules written in Rust, which compiled code loads and calls like any other.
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
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod context;
mod signature;
mod value;

pub use crate::system::Region;
pub(crate) use context::Requests;
pub use context::{Array, Context, Memory, Number, Varargs};
pub(crate) use signature::Signature;
pub use signature::Ty;
pub use value::{List, Opaque, Record, Resource, Value};

use crate::heap::{OutOfMemory, SLOT};

/// Why a native function gives no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Raise this string exception in the caller.
    Raise(String),
    /// Park the thread. When the system wakes it, the function is called again with the same
    /// arguments. Only built-in modules can arrange that.
    Block,
    /// End the run with [`Outcome::Stopped`](crate::Outcome::Stopped), because the stop flag is
    /// set. The next run begins by calling the function again with the same arguments.
    Pause,
    /// End the run, as the memory limit does.
    OutOfMemory,
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Stop {
        Stop::OutOfMemory
    }
}

/// A type that a native function can take: any [`Value`], an [`Array`], or last, [`Varargs`].
pub trait Parameter: Sized + value::Sealed {
    /// `None` stands for `*`.
    const DECLARED: Option<Ty>;

    #[doc(hidden)]
    unsafe fn take(at: *const u8, place: usize) -> Self;
}

impl<T: Value> Parameter for T {
    const DECLARED: Option<Ty> = Some(T::TYPE);

    #[inline(always)]
    unsafe fn take(at: *const u8, _: usize) -> Self {
        T::read(at)
    }
}

/// What a native function can return: a [`Value`], `()`, or either in a `Result` with [`Stop`].
pub trait Returned {
    type Value: Value;

    fn into_result(self) -> Result<Self::Value, Stop>;
}

impl<T: Value> Returned for T {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, Stop> {
        Ok(self)
    }
}

impl<T: Value> Returned for Result<T, Stop> {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, Stop> {
        self
    }
}

type Body = Box<dyn FnMut(&mut Context) -> Result<(), Stop> + Send>;

/// A Rust function, ready to be called from compiled code.
pub struct NativeFunction {
    pub(crate) signature: Signature<'static>,
    pub(crate) body: Body,
}

/// A closure that takes `&mut Context` and up to thirteen [`Parameter`]s, and gives a [`Returned`].
pub trait IntoNative<Parameters> {
    fn into_native(self) -> NativeFunction;
}

macro_rules! into_native {
    () => { into_native!(@one); };
    ($first:ident $($rest:ident)*) => {
        into_native!(@one $first $($rest)*);
        into_native!($($rest)*);
    };
    (@one $($P:ident)*) => {
        impl<Function, Out, $($P),*> IntoNative<($($P,)*)> for Function
        where
            Function: FnMut(&mut Context, $($P),*) -> Out + Send + 'static,
            Out: Returned,
            $($P: Parameter,)*
        {
            #[allow(non_snake_case, unused)]
            fn into_native(mut self) -> NativeFunction {
                let parameters = const { &[$($P::DECLARED),*] };
                let signature = Signature { parameters, result: Out::Value::TYPE };
                // SAFETY: `load` matched the call's types with this signature, so the frame holds
                // these parameters and has a place for this result.
                let body = move |cx: &mut Context| unsafe {
                    let (mut at, mut place) = (cx.memory.arguments, 0);
                    $(
                        let $P = $P::take(at, place);
                        at = at.add(const { signature::slots($P::DECLARED) } * SLOT);
                        place += 1;
                    )*
                    let value = self(cx, $($P),*).into_result()?;
                    Ok(value.write(cx.memory.heap, cx.memory.result)?)
                };
                NativeFunction { signature, body: Box::new(body) }
            }
        }
    };
}
into_native!(A B C D E F G H I J K L M);

/// Rust functions under a path that `load` can name.
pub struct NativeModule {
    path: String,
    pub(crate) functions: Vec<(String, NativeFunction)>,
}

impl NativeModule {
    /// By custom the path is `$` and the module's name.
    pub fn new(path: impl Into<String>) -> NativeModule {
        NativeModule { path: path.into(), functions: Vec::new() }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Adds a function. Several may share a name, if their types differ.
    #[must_use]
    pub fn function<P>(mut self, name: &str, function: impl IntoNative<P>) -> NativeModule {
        self.functions.push((name.into(), function.into_native()));
        self
    }

    /// Each function's name, parameter types (`None` for `*`) and result type.
    pub fn signatures(&self) -> impl Iterator<Item = (&str, &[Option<Ty>], Ty)> {
        let functions = self.functions.iter();
        functions.map(|(name, f)| (name.as_str(), f.signature.parameters, f.signature.result))
    }
}
