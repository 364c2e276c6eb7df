//! Host objects, which a script can hold and pass around but not look inside.

use super::error::ValueError;
use super::mailbox::lock;
use super::signature::Ty;
use super::transfer::{Transfer, pointer};
use super::value::{Copied, Nullable, Sealed, Value};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// A type that can be handed to a script in a [`Handle`].
pub trait HostObject: Send + 'static {
    /// The name of the adt that stands for it.
    const NAME: &'static str;
}

/// A host object, shared with any scripts that it is given to. To them it is a `ref` to an adt with
/// [methods](super::NativeModule::method) and no fields.
///
/// Clones are the same object. It is dropped when the host and the scripts have all let go.
pub struct Handle<T>(Arc<Shared<T>>);

struct Shared<T> {
    value: Mutex<T>,
    /// The [`this_thread`] that holds the lock, or 0.
    holder: AtomicUsize,
}

/// A number that no other running thread has.
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl<T: HostObject> Handle<T> {
    pub fn new(value: T) -> Handle<T> {
        Handle(Arc::new(Shared { value: value.into(), holder: 0.into() }))
    }

    /// The object itself, once no other thread is using it.
    ///
    /// If this thread is using it, as when a script calls `a.attack(a)`, that is
    /// [`ValueError::InUse`] rather than a deadlock.
    #[inline]
    pub fn lock(&self) -> Result<Guard<'_, T>, ValueError> {
        let Shared { value, holder } = &*self.0;
        if holder.load(Relaxed) == this_thread() {
            return Err(ValueError::InUse);
        }
        let value = lock(value);
        holder.store(this_thread(), Relaxed);
        Ok(Guard { value, holder })
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Handle(self.0.clone())
    }
}

/// Whether both are the same object.
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T: HostObject> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Handle<{}>({:p})", T::NAME, self.0)
    }
}

/// The use of a [`Handle`]'s object.
pub struct Guard<'a, T> {
    value: MutexGuard<'a, T>,
    holder: &'a AtomicUsize,
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.holder.store(0, Relaxed);
    }
}

impl<T: HostObject> Sealed for Handle<T> {}

impl<T: HostObject> Nullable for Handle<T> {}

impl<T: HostObject> Value for Handle<T> {
    const TYPE: Ty = Ty::Handle(T::NAME);

    #[inline]
    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a record or nil.
        let value = unsafe { transfer.bridge.objects.get(pointer(at).ok_or(ValueError::Nil)?) };
        let shared = value.and_then(|value| value.clone().downcast().ok());
        shared.map(Handle).ok_or(ValueError::NotTheHosts)
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        let record = transfer.bridge.objects.record(transfer.heap, self.0)?;
        // SAFETY: the slot holds a `ref` to an adt with no fields, which any record can be.
        unsafe { transfer.store(at, record) };
        Ok(())
    }
}
