//! Pointers to heap objects, and the header in front of each.

use super::channel::Channel;

/// The bytes in a slot.
pub(crate) const SLOT: usize = 8;

/// What sort of object follows a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Form {
    /// Slots: a `ref` adt, a list cell, a module's data or a handle.
    Record,
    /// A string whose characters all fit a byte.
    Narrow,
    Wide,
    Array,
    /// An array that shares the elements of another.
    Slice,
    Channel,
    /// A record that stands for something of the host's, whose number is in its last slot.
    Resource,
    Free,
}

/// Where the pointers lie in a record, or in each element of an array or channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape(pub(crate) u16);

impl Shape {
    /// No pointers.
    pub(crate) const PLAIN: Shape = Shape(0);
    /// One pointer, in slot 0: a list cell of numbers, a handle, an element that is a pointer.
    pub(crate) const LINK: Shape = Shape(1);
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Header {
    pub references: u32,
    pub shape: Shape,
    /// The object's size in slots, header included; 0 if it is too large for a chunk.
    pub class: u8,
    pub form: Form,
}

/// The address just past an object's header, or nil.
///
/// Unsafe methods need it to be a live object, of the form that they name. Those that say so also
/// take nil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Object(pub *mut u8);

impl Object {
    pub const NIL: Object = Object(std::ptr::null_mut());

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0.is_null()
    }

    #[inline(always)]
    pub unsafe fn header<'a>(self) -> &'a mut Header {
        &mut *self.0.cast::<Header>().sub(1)
    }

    #[inline(always)]
    pub unsafe fn slot<T>(self, index: usize) -> *mut T {
        self.0.add(index * SLOT).cast()
    }

    pub unsafe fn channel<'a>(self) -> &'a mut Channel {
        debug_assert_eq!(self.header().form, Form::Channel);
        &mut *self.0.cast()
    }

    /// Counts one more reference. Takes nil.
    #[inline(always)]
    pub unsafe fn retain(self) -> Object {
        if !self.is_nil() {
            debug_assert_ne!(self.header().form, Form::Free);
            self.header().references += 1;
        }
        self
    }

    /// Counts one reference fewer, and says whether the object must now be freed. Takes nil.
    #[inline(always)]
    #[must_use]
    pub unsafe fn forget(self) -> bool {
        if self.is_nil() {
            return false;
        }
        let header = self.header();
        debug_assert_ne!(header.form, Form::Free);
        header.references -= 1;
        header.references == 0
    }

    /// The length of a string or an array. Takes nil.
    #[inline(always)]
    pub unsafe fn length(self) -> u32 {
        if self.is_nil() { 0 } else { *self.0.cast() }
    }

    /// The cells of a list. Takes nil.
    pub unsafe fn cells(self) -> impl Iterator<Item = Object> {
        let present = |cell: Object| (!cell.is_nil()).then_some(cell);
        std::iter::successors(present(self), move |cell| present(*cell.slot(0)))
    }
}
