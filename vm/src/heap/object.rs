//! Pointers to heap objects, and the header in front of each.

use super::Shape;

/// The bytes in a slot. A pointer has a slot to itself, however narrow the host's are.
pub(crate) const SLOT: usize = 8;

/// What sort of object follows a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Form {
    /// Slots: a `ref` adt, a list cell, a module's data or a handle.
    Record,
    /// A string whose characters all fit a byte.
    Narrow,
    /// A string with four bytes for each character.
    Wide,
    /// A string that shares the characters of another.
    Substring,
    Array,
    /// An array that shares the elements of another.
    Slice,
    Channel,
    /// A record that stands for something of the host's, whose number is in its last slot.
    Resource,
    Free,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Header {
    pub references: u32,
    pub shape: Shape,
    /// The object's size in slots, header included; 0 if it is an allocation of its own.
    pub class: u8,
    pub form: Form,
}

/// The address just past an object's header, or nil. An object is *live* until it is freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Object(pub *mut u8);

impl Object {
    pub const NIL: Object = Object(std::ptr::null_mut());

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0.is_null()
    }

    /// # Safety
    /// It is in the heap, and its header does not change while the reference is in use.
    #[inline(always)]
    pub unsafe fn header<'a>(self) -> &'a Header {
        // SAFETY: the caller's promise.
        unsafe { &*self.header_ptr() }
    }

    #[inline(always)]
    pub(super) fn header_ptr(self) -> *mut Header {
        debug_assert!(!self.is_nil());
        self.0.cast::<Header>().wrapping_sub(1)
    }

    /// # Safety
    /// It is live, and has this slot.
    #[inline(always)]
    pub unsafe fn slot<T>(self, index: usize) -> *mut T {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(index * SLOT).cast() }
    }

    /// Counts one more reference.
    ///
    /// # Safety
    /// It is live or nil.
    #[inline(always)]
    pub unsafe fn retain(self) -> Object {
        if !self.is_nil() {
            // SAFETY: the caller's promise.
            let header = unsafe { &mut *self.header_ptr() };
            debug_assert_ne!(header.form, Form::Free);
            header.references += 1;
        }
        self
    }

    /// Counts one reference fewer, and says whether the object must now be freed.
    ///
    /// # Safety
    /// It is nil, or the caller is giving up a counted reference.
    #[inline(always)]
    #[must_use]
    pub unsafe fn decrement(self) -> bool {
        if self.is_nil() {
            return false;
        }
        // SAFETY: a counted reference keeps it live.
        let header = unsafe { &mut *self.header_ptr() };
        debug_assert_ne!(header.form, Form::Free);
        header.references -= 1;
        header.references == 0
    }

    /// # Safety
    /// It is a live string or array, or nil.
    #[inline(always)]
    pub unsafe fn length(self) -> u32 {
        if self.is_nil() {
            return 0;
        }
        // SAFETY: every form of string and array begins with its length.
        unsafe {
            debug_assert!(self.is_string() || self.is_array());
            *self.0.cast()
        }
    }

    /// The cells of a list.
    ///
    /// # Safety
    /// It is nil, or a list that stays live while the iterator is in use.
    pub unsafe fn cells(self) -> impl Iterator<Item = Object> {
        let present = |cell: Object| (!cell.is_nil()).then_some(cell);
        // SAFETY: a list cell's first slot holds the rest of the list.
        std::iter::successors(present(self), move |cell| present(unsafe { *cell.slot(0) }))
    }
}
