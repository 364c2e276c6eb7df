//! Dropping references, and copying values that hold them.

use super::{Form, Heap, Object, SLOT, Shape};

impl Heap {
    /// Drops a reference. Takes nil.
    #[inline(always)]
    pub(crate) unsafe fn release(&mut self, object: Object) {
        if object.forget() {
            self.free(object);
        }
    }

    /// Puts an owned reference in a slot, and drops the one that was there.
    #[inline(always)]
    pub(crate) unsafe fn replace(&mut self, slot: *mut Object, object: Object) {
        self.release(slot.replace(object));
    }

    /// Drops the pointers at these offsets from `start`, and leaves nil.
    #[inline(always)]
    pub(crate) unsafe fn clear(&mut self, start: *mut u8, pointers: &[u32]) {
        for &offset in pointers {
            self.replace(start.add(offset as usize).cast(), Object::NIL);
        }
    }

    /// Frees an object whose last reference has gone, and all that only it held.
    #[inline(always)]
    pub(crate) unsafe fn free(&mut self, object: Object) {
        if is_leaf(object) { self.deallocate(object) } else { self.free_all(object) }
    }

    #[inline(never)]
    unsafe fn free_all(&mut self, mut object: Object) {
        loop {
            // One orphan stays out of the queue, so a long list never touches it.
            let mut next = Object::NIL;
            if object.header().form == Form::Resource {
                self.released.push(*object.slot(usize::from(object.header().class) - 2));
            }
            self.for_each_child(object, |heap, slot| {
                let child = *slot;
                if !child.forget() {
                } else if is_leaf(child) {
                    heap.deallocate(child);
                } else if next.is_nil() {
                    next = child;
                } else {
                    heap.pending.push(child);
                }
            });
            self.deallocate(object);
            object = match next.is_nil().then(|| self.pending.pop()) {
                None => next,
                Some(Some(queued)) => queued,
                Some(None) => return,
            };
        }
    }

    /// Visits each slot of `object` that holds a counted pointer, or nil.
    #[inline(always)]
    pub(super) unsafe fn for_each_child(
        &mut self,
        object: Object,
        mut visit: impl FnMut(&mut Heap, *mut Object),
    ) {
        let header = *object.header();
        let mut pointers = self.pointers(header.shape);
        let (start, count, stride) = match header.form {
            Form::Record | Form::Resource => (object.0, 1, 0),
            Form::Slice => {
                pointers = &[0];
                (object.slice_root().cast(), 1, 0)
            }
            _ if pointers.is_empty() => return,
            Form::Array => (object.elements(), object.length() as usize, object.stride()),
            _ => object.channel().buffer_extent(),
        };
        for element in (0..count).map(|index| start.add(index * stride)) {
            for &offset in pointers {
                visit(self, element.add(offset as usize).cast());
            }
        }
    }

    /// Copies `count` values of `bytes` each over others. The two runs may overlap, and either may
    /// lie in an object that only the old values keep alive.
    #[inline(always)]
    pub(crate) unsafe fn copy_values(
        &mut self,
        from: *const u8,
        to: *mut u8,
        (count, bytes): (usize, usize),
        shape: Shape,
    ) {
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
                if old.forget() {
                    self.pending.push(old);
                }
            }
        }
        to.copy_from(from, count * bytes);
        if let Some(orphan) = self.pending.pop() {
            self.free_all(orphan);
        }
    }

    #[inline(never)]
    unsafe fn copy_block(&mut self, from: *const u8, to: *mut u8, slots: usize, shape: Shape) {
        self.copy_values(from, to, (1, slots * SLOT), shape);
    }

    /// Copies one value of `slots` slots over another.
    #[inline(always)]
    pub(crate) unsafe fn copy_value(
        &mut self,
        from: *const u8,
        to: *mut u8,
        slots: usize,
        shape: Shape,
    ) {
        match (slots, shape) {
            (1, Shape::PLAIN) => copy_slots::<1>(from, to),
            (2, Shape::PLAIN) => copy_slots::<2>(from, to),
            (3, Shape::PLAIN) => copy_slots::<3>(from, to),
            (4, Shape::PLAIN) => copy_slots::<4>(from, to),
            (1, _) => self.replace(to.cast(), from.cast::<Object>().read().retain()),
            _ => self.copy_block(from, to, slots, shape),
        }
    }
}

/// Reads in halves, because a processor stalls on a read that is wider than the write before it,
/// and a slot often holds an int that was only just written.
#[inline(always)]
unsafe fn copy_slots<const N: usize>(from: *const u8, to: *mut u8) {
    let half = |index| from.cast::<u32>().add(index).read_volatile();
    let slot = |i| std::mem::transmute::<[u32; 2], u64>([half(2 * i), half(2 * i + 1)]);
    let slots: [u64; N] = std::array::from_fn(slot);
    (0..N).for_each(|i| to.cast::<u64>().add(i).write_volatile(slots[i]));
}

/// Whether freeing it is only a matter of its memory.
#[inline(always)]
unsafe fn is_leaf(object: Object) -> bool {
    let header = object.header();
    header.shape == Shape::PLAIN && !matches!(header.form, Form::Slice | Form::Resource)
}
