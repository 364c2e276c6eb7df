//! Dropping references, and copying values that hold them.

use super::{Form, Heap, Object, SLOT, Shape};
use crate::work;

/// How many references can wait in [`Heap::release_later`].
pub(crate) const MOST_RELEASED_LATER: usize = 16;

impl Heap {
    /// Drops a reference.
    ///
    /// # Safety
    /// It is nil, or the caller is giving up a counted reference to an object of this heap.
    #[inline(always)]
    pub(crate) unsafe fn release(&mut self, object: Object) {
        // SAFETY: the caller's promise.
        unsafe {
            if object.decrement() {
                self.free(object);
            }
        }
    }

    /// Drops a reference, and says whether that left an object for [`free_dying`](Self::free_dying).
    ///
    /// # Safety
    /// As for [`release`](Self::release), and fewer than [`MOST_RELEASED_LATER`] are waiting.
    #[inline(always)]
    pub(crate) unsafe fn release_later(&mut self, object: Object) -> bool {
        // SAFETY: the caller's promise, and the queue was made with that much room.
        unsafe {
            let is_dead = object.decrement();
            if is_dead {
                std::hint::cold_path();
                std::hint::assert_unchecked(self.dying.len() < self.dying.capacity());
                self.dying.push(object);
            }
            is_dead
        }
    }

    #[inline(always)]
    pub(crate) fn free_dying(&mut self) {
        if let Some(dead) = self.dying.pop() {
            // SAFETY: only objects whose last reference has gone are queued.
            unsafe { self.free_all(dead) };
        }
    }

    /// Puts an owned reference in a slot, and drops the one that was there.
    ///
    /// # Safety
    /// The slot holds a counted pointer or nil.
    #[inline(always)]
    pub(crate) unsafe fn replace(&mut self, slot: *mut Object, object: Object) {
        // SAFETY: the caller's promise.
        unsafe { self.release(slot.replace(object)) }
    }

    /// Drops the pointers at these offsets from `start`, and leaves nil.
    ///
    /// # Safety
    /// Each of those slots holds a counted pointer or nil.
    #[inline(always)]
    pub(crate) unsafe fn clear(&mut self, start: *mut u8, pointers: &[u32]) {
        for &offset in pointers {
            // SAFETY: the caller's promise.
            unsafe { self.replace(start.add(offset as usize).cast(), Object::NIL) };
        }
    }

    /// Frees an object, and all that only it held.
    ///
    /// # Safety
    /// It is an object of this heap whose last reference has just gone.
    #[inline(always)]
    pub(crate) unsafe fn free(&mut self, object: Object) {
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert_eq!(object.header().references, 0);
            if is_leaf(object) {
                self.deallocate(object);
            } else if object.header().form == Form::Slice
                && (*object.slice_root()).header().references > 1
            {
                // The commonest of the rest: a slice that was made for one call or copy.
                _ = (*object.slice_root()).decrement();
                self.deallocate(object);
                self.add_work(work::FREED_OBJECT.of(1) + work::FREED_POINTER.of(1));
            } else {
                self.free_all(object);
            }
        }
    }

    /// Frees an object and those in `dying`, with no recursion.
    ///
    /// # Safety
    /// As for [`free`](Self::free).
    #[inline(always)]
    unsafe fn free_all(&mut self, object: Object) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.shapes.keeps_accounts() {
                true => self.free_all_with::<true>(object),
                false => self.free_all_with::<false>(object),
            }
        }
    }

    /// # Safety
    /// As for [`free`](Self::free).
    #[inline(never)]
    unsafe fn free_all_with<const ACCOUNTS: bool>(&mut self, mut object: Object) {
        let (freed_before, mut pointers) = (self.freed, 0);
        loop {
            // One dead child stays out of the queue, so a long list never touches it.
            let mut next = Object::NIL;
            // SAFETY: `object` is dead, and held a counted reference to each of its children.
            unsafe {
                if object.header().form == Form::Resource {
                    self.released.push(*object.slot(self.size_of(object) / SLOT - 1));
                }
                pointers += self.for_each_child(object, |heap, slot| match *slot {
                    child if !child.decrement() => {}
                    child if is_leaf(child) => heap.deallocate_with::<ACCOUNTS>(child),
                    child if next.is_nil() => next = child,
                    child => heap.dying.push(child),
                });
                self.deallocate_with::<ACCOUNTS>(object);
            }
            object = match next.is_nil().then(|| self.dying.pop()) {
                None => next,
                Some(Some(queued)) => queued,
                Some(None) => break,
            };
        }
        let objects = (self.freed - freed_before) as usize;
        self.add_work(work::FREED_OBJECT.of(objects) + work::FREED_POINTER.of(pointers));
    }

    /// Visits each slot of `object` that holds a counted pointer or nil, and gives their number.
    ///
    /// # Safety
    /// It is an object of this heap that has not been deallocated, and `visit` leaves it so.
    #[inline(always)]
    pub(crate) unsafe fn for_each_child(
        &mut self,
        object: Object,
        mut visit: impl FnMut(&mut Heap, *mut Object),
    ) -> usize {
        // SAFETY: it is read as the form and shape that its header gives.
        unsafe {
            let (form, pointers) = (object.header().form, self.pointers(object.header().shape));
            let (start, count, stride, pointers) = match form {
                Form::Record | Form::Resource => (object.0, 1, 0, pointers),
                Form::Slice | Form::Substring => (object.slice_root().cast(), 1, 0, &[0][..]),
                Form::Narrow | Form::Wide | Form::Free => return 0,
                Form::Array | Form::Channel if pointers.is_empty() => return 0,
                Form::Array => {
                    (object.elements(), object.length() as usize, object.stride(), pointers)
                }
                Form::Channel => {
                    let (start, count, stride) = object.channel().buffer_extent();
                    (start, count, stride, pointers)
                }
            };
            for element in (0..count).map(|index| start.add(index * stride)) {
                for &offset in pointers {
                    visit(self, element.add(offset as usize).cast());
                }
            }
            count * pointers.len()
        }
    }

    /// Copies `count` values of `bytes` each over others. The two runs may overlap, and either may
    /// lie in an object that only the old values keep alive.
    ///
    /// # Safety
    /// Both runs hold that many values of this shape.
    #[inline(always)]
    pub(crate) unsafe fn copy_values(
        &mut self,
        from: *const u8,
        to: *mut u8,
        (count, bytes): (usize, usize),
        shape: Shape,
    ) {
        // SAFETY: the caller's promise. Nothing is freed until all has been copied.
        unsafe {
            let pointers = self.pointers(shape);
            let values = 0..if pointers.is_empty() { 0 } else { count };
            let at = |start: *const u8, index: usize, offset: u32| {
                *start.add(index * bytes + offset as usize).cast::<Object>()
            };
            for index in values.clone() {
                pointers.iter().for_each(|&offset| _ = at(from, index, offset).retain());
            }
            for index in values {
                for old in pointers.iter().map(|&offset| at(to, index, offset)) {
                    if old.decrement() {
                        self.dying.push(old);
                    }
                }
            }
            to.copy_from(from, count * bytes);
            self.add_work(
                work::BYTE.of(count * bytes) + work::POINTER.of(2 * count * pointers.len()),
            );
            self.free_dying();
        }
    }

    /// Copies one value of `slots` slots over another.
    ///
    /// # Safety
    /// Both hold a value of this shape and size.
    #[inline(always)]
    pub(crate) unsafe fn copy_value(
        &mut self,
        from: *const u8,
        to: *mut u8,
        slots: usize,
        shape: Shape,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            match (slots, shape.has_pointers()) {
                (1, false) => copy_slots::<1>(from, to),
                (2, false) => copy_slots::<2>(from, to),
                (3, false) => copy_slots::<3>(from, to),
                (4, false) => copy_slots::<4>(from, to),
                (1, true) => self.replace(to.cast(), from.cast::<Object>().read().retain()),
                _ => self.copy_large_value(from, to, slots, shape),
            }
        }
    }

    /// # Safety
    /// As for [`copy_value`](Self::copy_value).
    #[inline(never)]
    unsafe fn copy_large_value(
        &mut self,
        from: *const u8,
        to: *mut u8,
        slots: usize,
        shape: Shape,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.copy_values(from, to, (1, slots * SLOT), shape) }
    }
}

/// Reads in halves, because a processor stalls on a read that is wider than the write before it,
/// and a slot often holds an int that was only just written.
///
/// # Safety
/// Both are `N` slots that hold no pointers.
#[inline(always)]
pub(crate) unsafe fn copy_slots<const N: usize>(from: *const u8, to: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        let half = |index| from.cast::<u32>().add(index).read_volatile();
        let slot = |i| std::mem::transmute::<[u32; 2], u64>([half(2 * i), half(2 * i + 1)]);
        let slots: [u64; N] = std::array::from_fn(slot);
        (0..N).for_each(|i| to.cast::<u64>().add(i).write_volatile(slots[i]));
    }
}

/// Whether freeing it is only a matter of its memory.
///
/// # Safety
/// It has not been deallocated.
#[inline(always)]
unsafe fn is_leaf(object: Object) -> bool {
    // SAFETY: the caller's promise.
    let header = unsafe { object.header() };
    !header.shape.has_pointers()
        && !matches!(header.form, Form::Slice | Form::Substring | Form::Resource)
}
