//! The host objects that a VM's heap refers to.
//!
//! Each has a record in the heap, with the unused slot of an empty adt and then its number here. The
//! heap reports the number when the record is freed, and the object is then let go.

use crate::budget::Charge;
use crate::heap::{Allocated, Form, Heap, Object, SLOT, Shape};
use rustc_hash::FxHashMap;
use slab::Slab;
use std::any::Any;
use std::sync::Arc;

/// Set in the number of a host object, and in no number of the system's files.
const HOSTS: u32 = 1 << 31;

pub(super) type HostValue = Arc<dyn Any + Send + Sync>;

struct Entry {
    value: HostValue,
    record: Object,
    _charge: Charge,
}

#[derive(Default)]
pub(super) struct Objects {
    entries: Slab<Entry>,
    /// By the object's address. An object that is handed over twice is the same `ref` both times.
    keys: FxHashMap<usize, usize>,
}

pub(super) fn is_host_object(number: u32) -> bool {
    number & HOSTS != 0
}

fn address(value: &HostValue) -> usize {
    Arc::as_ptr(value).addr()
}

impl Objects {
    /// A counted reference to the record that stands for `value`.
    pub fn record(&mut self, heap: &mut Heap, value: HostValue) -> Allocated {
        if let Some(&key) = self.keys.get(&address(&value))
            && !heap.released.contains(&(HOSTS | key as u32))
        {
            // SAFETY: the heap has not reported the record as freed.
            return Ok(unsafe { self.entries[key].record.retain() });
        }
        let mut charge = heap.budget.account();
        charge.grow(2 * size_of::<Entry>() + size_of_val(&*value))?;
        let (key, record) =
            (self.entries.vacant_key(), heap.allocate(Form::Resource, Shape::PLAIN, 2 * SLOT)?);
        // SAFETY: the record has two slots.
        unsafe { *record.slot(1) = HOSTS | key as u32 };
        self.keys.insert(address(&value), key);
        self.entries.insert(Entry { value, record, _charge: charge });
        Ok(record)
    }

    /// The object that a record stands for, unless the script made the record itself.
    ///
    /// # Safety
    ///
    /// `record` is a live object.
    #[inline]
    pub unsafe fn get(&self, record: Object) -> Option<&HostValue> {
        // SAFETY: any resource has a field and a number.
        let number: u32 =
            unsafe { (record.header().form == Form::Resource).then(|| *record.slot(1))? };
        let entry = self.entries.get((number & !HOSTS) as usize)?;
        (entry.record == record).then_some(&entry.value)
    }

    /// Lets go of the object with this number.
    pub fn release(&mut self, number: u32) {
        let key = (number & !HOSTS) as usize;
        let entry = self.entries.remove(key);
        if self.keys.get(&address(&entry.value)) == Some(&key) {
            self.keys.remove(&address(&entry.value));
        }
    }
}
