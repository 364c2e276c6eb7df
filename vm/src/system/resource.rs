//! What the system holds on behalf of objects on the heap, until their last reference goes.

use num_bigint::BigInt;

use super::System;
use super::descriptor::Table;
use super::pool::Id;

/// The most memory that all large integers may take together.
const MAX_INTEGER_BYTES: u64 = 256 << 20;

pub(super) enum Held {
    /// The number that an `FD` keeps open, and the table that it was opened in.
    Descriptor(Id<Table>, i32),
    /// The value of an `IPint`.
    Integer(BigInt),
}

impl System {
    /// Lets go of what an object stood for, now that its last reference has gone.
    pub fn release(&mut self, resource: u32) {
        match self.resources.try_remove(resource as usize) {
            Some(Held::Descriptor(table, number)) => {
                self.close_number(table, number);
                self.release_table(table);
            }
            Some(Held::Integer(value)) => self.integer_bytes -= bytes_of(&value),
            None => {}
        }
    }

    /// The resource that now stands for `value`, or `None` if there is no room for it.
    pub(crate) fn hold_integer(&mut self, value: BigInt) -> Option<u32> {
        let total = self.integer_bytes + bytes_of(&value);
        (total <= MAX_INTEGER_BYTES).then(|| {
            self.integer_bytes = total;
            self.resources.insert(Held::Integer(value)) as u32
        })
    }

    pub(crate) fn integer(&self, resource: u32) -> Option<&BigInt> {
        match self.resources.get(resource as usize)? {
            Held::Integer(value) => Some(value),
            Held::Descriptor(..) => None,
        }
    }
}

fn bytes_of(value: &BigInt) -> u64 {
    size_of::<Held>() as u64 + value.bits().div_ceil(8)
}
