//! Arrays, and slices that share their elements.

use super::{Allocated, Form, Heap, Object, SLOT, Shape};
use crate::code::Kind;

/// The start of an array or slice. An array's elements follow; so does a slice's root.
#[repr(C)]
struct Descriptor {
    length: u32,
    stride: u32,
    elements: *mut u8,
}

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
    #[inline(always)]
    unsafe fn descriptor<'a>(self) -> &'a mut Descriptor {
        debug_assert!(matches!(self.header().form, Form::Array | Form::Slice));
        &mut *self.0.cast()
    }

    #[inline(always)]
    pub unsafe fn elements(self) -> *mut u8 {
        self.descriptor().elements
    }

    #[inline(always)]
    pub unsafe fn stride(self) -> usize {
        self.descriptor().stride as usize
    }

    pub unsafe fn element(self, index: usize) -> *mut u8 {
        self.elements().add(index * self.stride())
    }

    pub unsafe fn slice_root(self) -> *mut Object {
        self.0.add(size_of::<Descriptor>()).cast()
    }

    /// The elements of an array of numbers. Takes nil.
    pub unsafe fn numbers<'a, T>(self) -> &'a mut [T] {
        if self.is_nil() {
            return &mut [];
        }
        debug_assert_eq!(self.stride(), size_of::<T>());
        std::slice::from_raw_parts_mut(self.elements().cast(), self.length() as usize)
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
        let length = i32::try_from(length).map_err(|_| super::OutOfMemory)? as u32;
        let bytes = u64::from(length) * u64::from(stride) + size_of::<Descriptor>() as u64;
        let bytes = isize::try_from(bytes).map_err(|_| super::OutOfMemory)?;
        let array = self.allocate(Form::Array, shape, bytes as usize)?;
        // SAFETY: the array has room for its descriptor and elements.
        unsafe {
            let elements = array.0.add(size_of::<Descriptor>());
            *array.descriptor() = Descriptor { length, stride, elements };
        }
        Ok(array)
    }

    pub(crate) fn byte_array(&mut self, bytes: &[u8]) -> Allocated {
        let array = self.array(Packing::BYTES, bytes.len())?;
        // SAFETY: it is an array of bytes.
        unsafe { array.numbers().copy_from_slice(bytes) };
        Ok(array)
    }

    /// Elements `start..end` of an array, which must have them.
    #[inline]
    pub(crate) unsafe fn slice(&mut self, array: Object, start: u32, end: u32) -> Allocated {
        let bytes = size_of::<Descriptor>() + SLOT;
        let slice = self.allocate_dirty(Form::Slice, array.header().shape, bytes)?;
        let elements = array.element(start as usize);
        *slice.descriptor() = Descriptor { length: end - start, elements, ..*array.descriptor() };
        let root = if array.header().form == Form::Slice { *array.slice_root() } else { array };
        *slice.slice_root() = root.retain();
        Ok(slice)
    }
}
