//! A script's functions and channels, which the host can keep.

use super::error::ValueError;
use super::mailbox::{Mailbox, Message};
use super::signature::Ty;
use super::transfer::{Bridge, Transfer, pointer};
use super::value::{Copied, Nullable, Sealed, Value};
use crate::heap::Object;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// A counted reference from the host into a VM's heap.
pub(crate) struct Root {
    object: Object,
    mailbox: Arc<Mailbox>,
}

// SAFETY: `object` gives the pointer only to the VM that owns it.
unsafe impl Send for Root {}
// SAFETY: as for `Send`.
unsafe impl Sync for Root {}

impl Root {
    /// Takes over a counted reference to an object of the VM that has this bridge.
    pub fn new(object: Object, bridge: &Bridge) -> Arc<Root> {
        Arc::new(Root { object, mailbox: bridge.mailbox.clone() })
    }

    /// The object, which is live, if it belongs to the VM that has this bridge.
    #[inline]
    pub fn object(&self, bridge: &Bridge) -> Result<Object, ValueError> {
        let is_ours = Arc::ptr_eq(&self.mailbox, &bridge.mailbox);
        is_ours.then_some(self.object).ok_or(ValueError::OtherVm)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.mailbox.post(Message::Release(self.object));
    }
}

/// Ties a reference to `T` and no subtype of it, without holding one.
type Exactly<T> = PhantomData<fn(T) -> T>;

/// A script's `ref fn` that takes the arguments `A` and gives `R`. It keeps its module alive.
pub struct Function<A, R = ()> {
    pub(crate) root: Arc<Root>,
    pub(crate) ty: Exactly<(A, R)>,
}

/// A script's `chan of T`.
pub struct Channel<T> {
    pub(crate) root: Arc<Root>,
    pub(crate) ty: Exactly<T>,
}

macro_rules! reference {
    ($name:ident<$($T:ident),+> = $ty:expr) => {
        impl<$($T),+> Clone for $name<$($T),+> {
            fn clone(&self) -> Self {
                $name { root: self.root.clone(), ty: PhantomData }
            }
        }

        impl<$($T),+> fmt::Debug for $name<$($T),+> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}({:p})", stringify!($name), self.root.object.0)
            }
        }

        impl<$($T: Value),+> Sealed for $name<$($T),+> {}

        impl<$($T: Value),+> Nullable for $name<$($T),+> {}

        impl<$($T: Value),+> Value for $name<$($T),+> {
            const TYPE: Ty = $ty;

            unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
                // SAFETY: the slot holds a live object or nil.
                let object = unsafe { pointer(at).ok_or(ValueError::Nil)?.retain() };
                Ok($name { root: Root::new(object, transfer.bridge), ty: PhantomData })
            }

            unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
                let object = self.root.object(transfer.bridge)?;
                // SAFETY: it is this VM's, and came from a slot of the same type as this one.
                unsafe { transfer.store(at, object.retain()) };
                Ok(())
            }
        }
    };
}
reference!(Function<A, R> = Ty::Function(&A::TYPE, &R::TYPE));
reference!(Channel<T> = Ty::Channel(&T::TYPE));
