//! What the system holds on behalf of objects on the heap, until their last reference goes.

use std::any::Any;

use super::descriptor::Table;
use super::pool::Id;
use super::{SysResult, System};
use crate::budget::Charge;

pub(super) enum Resource {
    /// The number that an `FD` keeps open, and the table that it was opened in.
    Descriptor(Id<Table>, i32),
    /// The value of an `IPint` or a `DigestState`.
    #[cfg_attr(not(feature = "crypto"), expect(dead_code))]
    Value { value: Box<dyn Any + Send>, _charge: Charge },
}

impl System {
    /// Lets go of what an object stood for, now that its last reference has gone.
    pub fn release(&mut self, resource: u32) {
        if let Some(Resource::Descriptor(table, number)) =
            self.resources.try_remove(resource as usize)
        {
            self.close_number(table, number);
            self.release_table(table);
        }
    }

    /// Makes sure that there is room, paid for, for one more resource.
    pub(super) fn reserve_resource(&mut self) -> SysResult<()> {
        if self.resources.len() == self.resources.capacity() {
            let more = self.resources.len().max(8);
            self.resources_charge.grow(more * size_of::<(Resource, usize)>())?;
            self.resources.reserve_exact(more);
        }
        Ok(())
    }
}

#[cfg(feature = "crypto")]
impl System {
    /// The resource that now stands for `value`, which owns `bytes` beyond its own size.
    pub(crate) fn hold<T: Any + Send>(&mut self, value: T, bytes: usize) -> SysResult<u32> {
        /// What the allocator adds to the box and to the block that it owns.
        const OVERHEAD: usize = 48;
        self.reserve_resource()?;
        let _charge = self.budget.charge(size_of::<T>() + bytes + OVERHEAD)?;
        Ok(self.resources.insert(Resource::Value { value: Box::new(value), _charge }) as u32)
    }

    pub(crate) fn held<T: Any>(&self, resource: u32) -> Option<&T> {
        match self.resources.get(resource as usize)? {
            Resource::Value { value, .. } => value.downcast_ref(),
            Resource::Descriptor(..) => None,
        }
    }

    pub(crate) fn held_mut<T: Any>(&mut self, resource: u32) -> Option<&mut T> {
        match self.resources.get_mut(resource as usize)? {
            Resource::Value { value, .. } => value.downcast_mut(),
            Resource::Descriptor(..) => None,
        }
    }
}
