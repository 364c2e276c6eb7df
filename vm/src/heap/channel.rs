//! A channel as it lies in the heap: a ring of values, and the heads of its two queues.

use super::{Allocated, Form, Heap, Object, OutOfMemory, SLOT, Shape};

#[repr(C, align(8))]
pub(crate) struct Channel {
    /// The first waiting receiver and sender, as the scheduler numbers them; 0 for none.
    pub queues: [u32; 2],
    /// The slots in one value.
    pub width: u32,
    pub capacity: u32,
    pub length: u32,
    first: u32,
    /// The ring, which follows.
    buffer: *mut u8,
}

const _: () = assert!(size_of::<Channel>() == 4 * SLOT);

impl Object {
    /// # Safety
    /// It is a channel that is live for `'a`, and nothing else uses it in that time.
    #[inline(always)]
    pub unsafe fn channel<'a>(self) -> &'a mut Channel {
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert_eq!(self.header().form, Form::Channel);
            &mut *self.0.cast()
        }
    }
}

impl Channel {
    /// The ring's start, its length in values, and the bytes in each.
    pub(super) fn buffer_extent(&self) -> (*mut u8, usize, usize) {
        (self.buffer, self.capacity as usize, self.width as usize * SLOT)
    }

    #[inline(always)]
    fn place(&self, index: u32) -> *mut u8 {
        self.buffer.wrapping_add(index as usize * self.width as usize * SLOT)
    }

    #[inline(always)]
    fn wrap(&self, index: u32) -> u32 {
        if index >= self.capacity { index - self.capacity } else { index }
    }

    /// Where a value in the ring is; the oldest has index 0.
    pub fn buffered(&self, index: u32) -> *mut u8 {
        self.place(self.wrap(self.first + index))
    }

    /// Makes room for a value at the back of a ring that is not full.
    #[inline(always)]
    pub fn push(&mut self) -> *mut u8 {
        self.length += 1;
        self.place(self.wrap(self.first + self.length - 1))
    }

    /// Gives up the front place of a ring that is not empty. The caller clears it.
    #[inline(always)]
    pub fn pop(&mut self) -> *mut u8 {
        let front = self.place(self.first);
        self.first = self.wrap(self.first + 1);
        self.length -= 1;
        front
    }
}

impl Heap {
    pub(crate) fn channel(&mut self, shape: Shape, width: u32, capacity: u32) -> Allocated {
        let ring = u64::from(width) * u64::from(capacity) * SLOT as u64;
        let ring = isize::try_from(ring).map_err(|_| OutOfMemory)? as usize;
        let object = self.allocate(Form::Channel, shape, size_of::<Channel>() + ring)?;
        // SAFETY: it is a channel, with room for its ring.
        unsafe {
            let buffer = object.0.add(size_of::<Channel>());
            *object.channel() =
                Channel { queues: [0; 2], width, capacity, length: 0, first: 0, buffer };
        }
        Ok(object)
    }
}
