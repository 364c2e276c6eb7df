//! A resource that a built-in function can give back as the very object that it was given.

use super::signature::Ty;
use super::transfer::Transfer;
use super::value::{Copied, Resource, Sealed, Value};
use crate::heap::Object;

/// One that was a parameter must not be kept past its call.
pub(crate) struct Original<T> {
    pub resource: Resource<T>,
    /// Nil for a new resource.
    object: Object,
}

impl<T> Original<T> {
    pub fn is_nil(&self) -> bool {
        self.object.is_nil() && self.resource.0.is_none()
    }
}

impl<T> From<Resource<T>> for Original<T> {
    fn from(resource: Resource<T>) -> Original<T> {
        Original { resource, object: Object::NIL }
    }
}

impl<T: Value> Sealed for Original<T> {}

impl<T: Value> Value for Original<T> {
    const TYPE: Ty = Resource::<T>::TYPE;

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a pointer of a resource's type.
        unsafe { Ok(Original { resource: Resource::read(transfer, at)?, object: *at.cast() }) }
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: the slot is of the same type, and the call's frame still holds the object.
        unsafe {
            if self.object.is_nil() {
                return self.resource.write(transfer, at);
            }
            transfer.store(at, self.object.retain());
        }
        Ok(())
    }
}
