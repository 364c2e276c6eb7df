//! Searches of the whole heap, for rare occasions.

use super::{CHUNK_BYTES, Form, Heap, Object, SLOT, large_object};

impl Heap {
    /// The live object that has this address within it, if any.
    pub(crate) fn object_at(&self, address: usize) -> Option<Object> {
        let offset = |start: *mut u8| address.wrapping_sub(start.addr());
        let Some(chunk) = self.chunks.iter().find(|c| offset(c.memory.start) < CHUNK_BYTES) else {
            return self.large.iter().find(|m| offset(m.start) < m.bytes).map(large_object);
        };
        let object = chunk.objects().nth(offset(chunk.memory.start) / (chunk.class * SLOT))?;
        // SAFETY: every place in a chunk has a header.
        (unsafe { object.header().form } != Form::Free).then_some(object)
    }

    /// The objects that have a counted reference to `held`.
    pub(crate) fn objects_holding(&mut self, held: Object) -> Vec<Object> {
        let mut holders = Vec::new();
        // SAFETY: nothing is allocated or freed, and each container is live.
        unsafe {
            self.for_each_container(|heap, object| {
                heap.for_each_child(object, |_, child| {
                    holders.extend((*child == held).then_some(object))
                });
            });
        }
        holders
    }
}
