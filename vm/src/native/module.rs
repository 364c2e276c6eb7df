//! Turning Rust closures into a module that compiled code can load.

use super::context::{Context, Parameter, Returned};
use super::error::Stop;
use super::handle::{Handle, HostObject};
use super::signature::{Signature, Ty};
use super::value::Value;
use crate::heap::SLOT;

type Body = Box<dyn FnMut(&mut Context) -> Result<(), Stop> + Send>;

/// A Rust function, ready to be called from compiled code.
pub struct NativeFunction {
    pub(crate) signature: Signature<'static>,
    pub(crate) body: Body,
}

/// A closure that takes `&mut Context` and up to thirteen [`Parameter`]s, and gives a [`Returned`].
pub trait IntoNative<Parameters> {
    #[doc(hidden)]
    fn into_native(self) -> NativeFunction;
}

/// Like [`IntoNative`], with `&mut T` before the other parameters.
pub trait IntoMethod<T, Parameters> {
    #[doc(hidden)]
    fn into_native(self) -> NativeFunction;
}

macro_rules! into_native {
    () => { into_native!(@function); };
    ($first:ident $($rest:ident)*) => {
        into_native!(@function $first $($rest)*);
        into_native!(@method $($rest)*);
        into_native!($($rest)*);
    };
    (@function $($P:ident)*) => {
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
                    let returned = match Out::awaited(cx) {
                        Some(returned) => returned,
                        None => {
                            let mut at = cx.memory.arguments;
                            $(
                                let $P = $P::take(&mut cx.memory, at)?;
                                at = at.add($P::SLOTS * SLOT);
                            )*
                            self(cx, $($P),*)
                        }
                    };
                    let value = returned.into_result(cx)?;
                    Ok(value.write(&mut cx.memory.transfer, cx.memory.result)?)
                };
                NativeFunction { signature, body: Box::new(body) }
            }
        }
    };
    (@method $($P:ident)*) => {
        impl<Function, This, Out, $($P),*> IntoMethod<This, ($($P,)*)> for Function
        where
            Function: FnMut(&mut Context, &mut This, $($P),*) -> Out + Send + 'static,
            This: HostObject,
            Out: Returned,
            $($P: Parameter,)*
        {
            #[allow(non_snake_case)]
            fn into_native(mut self) -> NativeFunction {
                IntoNative::into_native(move |cx: &mut Context, this: Handle<This>, $($P: $P),*| {
                    Ok::<Out, Stop>(self(cx, &mut *this.lock()?, $($P),*))
                })
            }
        }
    };
}
into_native!(A B C D E F G H I J K L M);

/// Rust functions under a path that `load` can name.
pub struct NativeModule {
    path: String,
    pub(crate) functions: Vec<(String, NativeFunction)>,
    declared: Vec<Ty>,
}

impl NativeModule {
    /// By custom the path is `$` and the module's name.
    pub fn new(path: impl Into<String>) -> NativeModule {
        NativeModule { path: path.into(), functions: Vec::new(), declared: Vec::new() }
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

    /// Adds a function that a script calls on a [`Handle<T>`], as `object.name(...)`.
    #[must_use]
    pub fn method<T: HostObject, P>(
        mut self,
        name: &str,
        method: impl IntoMethod<T, P>,
    ) -> NativeModule {
        self.functions.push((format!("{}.{name}", T::NAME), method.into_native()));
        self
    }

    /// Has the module declare the adts in `T`, although none of its functions mentions them.
    #[must_use]
    pub fn declare<T: Value>(mut self) -> NativeModule {
        self.declared.push(T::TYPE);
        self
    }

    /// Each function's name and type. A method's name is `Adt.name`.
    #[doc(hidden)]
    pub fn signatures(&self) -> impl Iterator<Item = (&str, Signature<'static>)> {
        self.functions.iter().map(|(name, function)| (name.as_str(), function.signature))
    }

    /// The types given to [`declare`](Self::declare).
    #[doc(hidden)]
    pub fn declared(&self) -> &[Ty] {
        &self.declared
    }
}
