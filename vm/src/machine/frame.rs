//! Frames, and the handles through which other modules are called.
//!
//! A callee's frame lies directly above its caller's, at an offset that lowering fixes, so arguments
//! are written like any local. The stack above the open frames is all zeroes. `ret` leaves it so,
//! and `frame` and `call` have nothing to clear.
//!
//! ```text
//! | header | parameters, locals, temporaries | header | arguments | 0 0 0 ...
//! ^ fp                                       ^ the open frame
//! ```

use super::cell::{Cell, Target};
use crate::code::Kind;
use crate::heap::{Allocated, Heap, Object, SLOT, Shape};

/// The start of every frame.
#[repr(C)]
pub struct FrameHeader {
    /// The cell after the call, or null at the bottom of a stack.
    pub resume: *mut Cell,
    /// Where the result goes.
    pub result: *mut u8,
    /// The caller's module data, counted, if it called with `mcall`. Otherwise nil.
    pub caller_instance: Object,
}

/// The bytes before a frame's first slot, whatever the width of the host's pointers.
pub const FRAME_HEADER: usize = 3 * SLOT;
const _: () = assert!(size_of::<FrameHeader>() <= FRAME_HEADER);

/// How far from a frame's start `ret` may write zeroes, however small the frame.
pub const RETURN_SLACK: usize = 32 * SLOT;

impl FrameHeader {
    /// The cell where the caller of the frame at `fp` goes on, and its frame.
    ///
    /// # Safety
    /// `fp` is a frame that has been called, or the first of its thread.
    #[inline(always)]
    pub unsafe fn caller(fp: *mut u8) -> Option<(*mut Cell, *mut u8)> {
        // SAFETY: the call filled in the header, and is the cell before `resume`.
        unsafe {
            let resume = (*fp.cast::<FrameHeader>()).resume;
            (!resume.is_null()).then(|| (resume, fp.sub((*resume.sub(1)).open_frame_offset())))
        }
    }
}

/// The size of a frame with these slots.
pub fn frame_bytes(slots: &[Kind]) -> usize {
    FRAME_HEADER + slots.len() * SLOT
}

/// The offset of a slot in its frame.
#[inline]
pub fn local_offset(slot: u32) -> usize {
    FRAME_HEADER + slot as usize * SLOT
}

/// What a module handle holds. A function reference is a handle with one member.
#[derive(Clone, Copy)]
pub struct Handle {
    /// The module's data, or nil for a built-in module.
    pub instance: Object,
    /// A target for each member.
    pub targets: *const Target,
}

impl Handle {
    /// # Safety
    /// `object` is a handle, and not nil.
    #[inline(always)]
    pub unsafe fn read(object: Object) -> Handle {
        // SAFETY: `allocate` wrote these slots.
        unsafe { Handle { instance: *object.slot(0), targets: *object.slot(1) } }
    }

    /// The handle for just one of its members.
    #[inline]
    pub fn member(self, member: u32) -> Handle {
        Handle { targets: self.targets.wrapping_add(member as usize), ..self }
    }

    /// # Safety
    /// `instance` is a live object of this heap, or nil.
    pub unsafe fn allocate(self, heap: &mut Heap) -> Allocated {
        let object = heap.record(Shape::LINK, 2)?;
        // SAFETY: the record has a handle's slots.
        unsafe { self.write(heap, object) };
        Ok(object)
    }

    /// # Safety
    /// As for [`allocate`](Self::allocate), and `object` is a handle on members of the same types.
    #[inline]
    pub unsafe fn write(self, heap: &mut Heap, object: Object) {
        // SAFETY: a handle has two slots, of which the first is a counted pointer.
        unsafe {
            heap.replace(object.slot(0), self.instance.retain());
            *object.slot(1) = self.targets;
        }
    }
}
