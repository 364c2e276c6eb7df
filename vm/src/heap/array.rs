//! Arrays, and slices that share their elements.

use super::{Allocated, Form, Heap, Object, OutOfMemory, SLOT, Shape};
use crate::code::Kind;

/// The first two slots of an array or slice. An array's elements follow; so does a slice's root.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Descriptor {
    length: u32,
    stride: u32,
    elements: *mut u8,
}

const _: () = assert!(size_of::<Descriptor>() == 2 * SLOT);

/// How the elements of an array are stored.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub stride: u32,
    pub shape: Shape,
}

impl Packing {
    pub const BYTES: Packing = Packing { stride: 1, shape: Shape::PLAIN };
}

impl Object {
    /// # Safety
    /// It is live.
    #[inline]
    pub(super) unsafe fn is_array(self) -> bool {
        // SAFETY: the caller's promise.
        matches!(unsafe { self.header().form }, Form::Array | Form::Slice)
    }

    /// # Safety
    /// It is a live array.
    #[inline(always)]
    unsafe fn descriptor<'a>(self) -> &'a Descriptor {
        // SAFETY: the caller's promise. A descriptor never changes.
        unsafe {
            debug_assert!(self.is_array());
            &*self.0.cast()
        }
    }

    /// # Safety
    /// It is a live array.
    #[inline(always)]
    pub unsafe fn elements(self) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.descriptor().elements }
    }

    /// # Safety
    /// It is a live array.
    #[inline(always)]
    pub unsafe fn stride(self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.descriptor().stride as usize }
    }

    /// # Safety
    /// It is a live array of at least `index` elements.
    #[inline]
    pub unsafe fn element(self, index: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert!(index <= self.length() as usize);
            self.elements().add(index * self.stride())
        }
    }

    /// The slot that holds the object whose contents this one shares.
    ///
    /// # Safety
    /// It is a live slice or substring.
    #[inline(always)]
    pub unsafe fn slice_root(self) -> *mut Object {
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert!(matches!(self.header().form, Form::Slice | Form::Substring));
            self.slot(2)
        }
    }

    /// The elements of an array of numbers.
    ///
    /// # Safety
    /// It is nil, or an array of `T` that is live for `'a`, whose elements nothing else uses.
    #[inline]
    pub unsafe fn numbers<'a, T>(self) -> &'a mut [T] {
        if self.is_nil() {
            return &mut [];
        }
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert_eq!(self.stride(), size_of::<T>());
            std::slice::from_raw_parts_mut(self.elements().cast(), self.length() as usize)
        }
    }
}

impl Heap {
    /// The packing of elements with this layout. Only bytes and words themselves are packed;
    /// an adt of one int still fills a slot.
    pub(crate) fn packing(&mut self, layout: &[Kind], is_scalar: bool) -> Allocated<Packing> {
        let stride = match layout {
            [Kind::Byte] if is_scalar => 1,
            [Kind::Word] if is_scalar => 4,
            _ => layout.len() * SLOT,
        };
        Ok(Packing { stride: stride as u32, shape: self.shape(layout)? })
    }

    #[inline]
    pub(crate) fn array(&mut self, packing: Packing, length: usize) -> Allocated {
        let Packing { stride, shape } = packing;
        let length = i32::try_from(length).map_err(|_| OutOfMemory)? as u32;
        let bytes = u64::from(length) * u64::from(stride) + size_of::<Descriptor>() as u64;
        let bytes = isize::try_from(bytes).map_err(|_| OutOfMemory)?;
        let array = self.allocate(Form::Array, shape, bytes as usize)?;
        // SAFETY: the array has room for its descriptor and elements.
        unsafe { *array.slot(0) = Descriptor { length, stride, elements: array.slot(2) } };
        Ok(array)
    }

    pub(crate) fn byte_array(&mut self, bytes: &[u8]) -> Allocated {
        let array = self.array(Packing::BYTES, bytes.len())?;
        // SAFETY: it is a new array of bytes.
        unsafe { array.numbers().copy_from_slice(bytes) };
        Ok(array)
    }

    /// An array that shares elements `start..end` of another.
    ///
    /// # Safety
    /// `array` is a live array that has those elements.
    #[inline]
    pub(crate) unsafe fn slice(&mut self, array: Object, start: u32, end: u32) -> Allocated {
        // SAFETY: the caller's promise, and all three slots of the new slice are written.
        unsafe {
            debug_assert!(start <= end && end <= array.length());
            let slice = self.allocate_dirty(Form::Slice, array.header().shape, 3 * SLOT)?;
            let (length, elements) = (end - start, array.element(start as usize));
            *slice.slot(0) = Descriptor { length, elements, ..*array.descriptor() };
            let root = if array.header().form == Form::Slice { *array.slice_root() } else { array };
            *slice.slice_root() = root.retain();
            Ok(slice)
        }
    }
}
