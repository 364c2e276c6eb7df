//! Finding cycles that reference counts cannot free, by trial deletion.
//!
//! Take away from each count the references that other objects hold. What is left comes from
//! outside: a stack, the VM or the host. Whatever those objects cannot reach is garbage. So no stack
//! is ever scanned, and running code does no work for the collector.

use super::{CHUNK_BYTES, FIRST_COLLECTION_BYTES, Form, Heap, Object, large_object};
use crate::work;

/// Set in the count of an object that has been reached.
const REACHED: u32 = 1 << 31;

impl Heap {
    /// Frees unreachable cycles, and returns empty chunks to the host. Gives the work of that,
    /// which is left off the meter: some collections depend on the host.
    pub(crate) fn collect(&mut self) -> u64 {
        let (before, work_before) = (self.live_bytes, self.meter.work);
        let places = self.chunks.iter().map(|chunk| chunk.objects().count()).sum::<usize>();
        let (places, mut pointers) = (places + self.large.len(), 0);
        // SAFETY: every object is initialised and counted, as the module's invariant says, and
        // each pass leaves the counts as the next needs them.
        unsafe {
            self.for_each_container(|heap, object| {
                pointers += heap.for_each_edge(object, |_, to| *to -= 1);
            });
            self.for_each_container(|heap, object| heap.reach_if_held(object));
            self.free_unreached();
        }
        self.rebuild_free_lists();
        // A search that finds little is put off for longer.
        let growth = if self.live_bytes < before - before / 8 { 2 } else { 3 };
        self.collect_at = self.object_memory().saturating_mul(growth).max(FIRST_COLLECTION_BYTES);
        let freeing = self.meter.refund(work_before);
        freeing + work::COLLECTED_PLACE.of(places) + work::COLLECTED_POINTER.of(pointers)
    }

    /// Visits each live object that can be part of a cycle.
    ///
    /// # Safety
    /// `visit` neither allocates nor frees.
    pub(super) unsafe fn for_each_container(&mut self, mut visit: impl FnMut(&mut Heap, Object)) {
        let mut visit = |heap: &mut Heap, object| {
            // SAFETY: it is in the heap.
            if unsafe { is_container(object) } {
                visit(heap, object);
            }
        };
        for index in 0..self.chunks.len() {
            self.chunks[index].objects().for_each(|object| visit(self, object));
        }
        for index in 0..self.large.len() {
            visit(self, large_object(&self.large[index]));
        }
    }

    /// Visits each container that `object` refers to, with its count. Gives how many pointers
    /// it has.
    ///
    /// # Safety
    /// It is live.
    unsafe fn for_each_edge(
        &mut self,
        object: Object,
        mut visit: impl FnMut(Object, &mut u32),
    ) -> usize {
        // SAFETY: a live object's children are live or nil.
        unsafe {
            self.for_each_child(object, |_, slot| {
                let child = *slot;
                if !child.is_nil() && is_container(child) {
                    visit(child, &mut (*child.header_ptr()).references);
                }
            })
        }
    }

    /// Marks all that an object held from outside can reach, and restores those references.
    ///
    /// # Safety
    /// It is live, and the references among objects have been taken out of the counts.
    unsafe fn reach_if_held(&mut self, root: Object) {
        // SAFETY: the caller's promise.
        let references = unsafe { &mut (*root.header_ptr()).references };
        if !(1..REACHED).contains(references) {
            return;
        }
        *references |= REACHED;
        let mut reached = std::mem::take(&mut self.dying);
        reached.push(root);
        while let Some(object) = reached.pop() {
            let reach = |child, references: &mut u32| {
                if *references & REACHED == 0 {
                    reached.push(child);
                }
                *references = (*references + 1) | REACHED;
            };
            // SAFETY: it was reached from a live object.
            unsafe { self.for_each_edge(object, reach) };
        }
        self.dying = reached;
    }

    /// # Safety
    /// Every container is either marked as reached or has a count of zero.
    unsafe fn free_unreached(&mut self) {
        let mut garbage = Vec::new();
        // SAFETY: the counts are restored, and each piece is held until all have been emptied.
        unsafe {
            self.for_each_container(|_, object| match &mut (*object.header_ptr()).references {
                0 => garbage.push(object),
                references => *references &= !REACHED,
            });
            for &object in &garbage {
                self.for_each_edge(object.retain(), |_, references| *references += 1);
            }
            for &object in &garbage {
                self.for_each_child(object, |heap, slot| heap.replace(slot, Object::NIL));
            }
            garbage.into_iter().for_each(|object| self.release(object));
        }
    }

    /// Links free objects in address order, which also keeps new ones close together.
    fn rebuild_free_lists(&mut self) {
        self.free.fill(Object::NIL);
        let mut chunks = std::mem::take(&mut self.chunks);
        // SAFETY: every place in a chunk has a header.
        let is_free = |object: &Object| unsafe { object.header().form == Form::Free };
        chunks.retain(|chunk| {
            if chunk.objects().all(|object| is_free(&object)) {
                self.reserved.shrink(CHUNK_BYTES);
                return false;
            }
            let free = chunk.objects().rev().filter(is_free);
            // SAFETY: it is free, and the lists were emptied.
            free.for_each(|object| unsafe { self.put_free(object, chunk.class) });
            true
        });
        self.chunks = chunks;
    }
}

/// Whether it can hold pointers that lead back to it.
///
/// # Safety
/// It is in the heap, live or free.
#[inline(always)]
unsafe fn is_container(object: Object) -> bool {
    // SAFETY: the caller's promise.
    let header = unsafe { object.header() };
    header.shape.has_pointers() && header.form != Form::Free
}
