//! The host's use of globals and channels.

use super::{CallError, Instance};
use crate::heap::{Object, SLOT};
use crate::machine::Vm;
use crate::native::{Channel, Root, Value};
use std::marker::PhantomData;

impl Vm {
    /// The data of each instance that the host holds.
    pub(in crate::machine) fn held_data(&self) -> impl Iterator<Item = Object> {
        self.instances.iter().flatten().map(|held| held.data)
    }

    /// The value of an exported global.
    pub fn get<T: Value>(&mut self, instance: Instance, name: &str) -> Result<T, CallError> {
        let at = self.global::<T>(instance, name)?;
        // SAFETY: it holds a `T`.
        Ok(unsafe { T::read(&mut self.transfer(), at)? })
    }

    /// Sets an exported global. After an error it is as it was.
    pub fn set<T: Value>(
        &mut self,
        instance: Instance,
        name: &str,
        value: T,
    ) -> Result<(), CallError> {
        let at = self.global::<T>(instance, name)?;
        // A paused thread may have a borrow of the old value.
        self.interrupt();
        self.with_scratch::<T, _>(|vm, scratch| {
            // SAFETY: both places hold a `T`.
            unsafe {
                value.write(&mut vm.transfer(), scratch.0)?;
                vm.heap.copy_value(scratch.0, at, T::SLOTS, scratch.header().shape);
            }
            Ok(())
        })
    }

    /// Where an exported global lies, if it is a `T`.
    fn global<T: Value>(&mut self, instance: Instance, name: &str) -> Result<*mut u8, CallError> {
        self.catch_up()?;
        let held = self.instance(instance)?;
        let module = &self.program.modules[held.module as usize].module;
        let exported = &module.variables[..module.exported_variables];
        let found = exported.iter().find(|variable| *variable.name == *name);
        let variable = found.ok_or_else(|| CallError::NoSuchGlobal(name.into()))?;
        if !T::TYPE.matches(&module.types, variable.ty) {
            let declared = module.type_name(variable.ty);
            return Err(CallError::WrongType { function: name.into(), declared });
        }
        Ok(held.data.0.wrapping_add(variable.slot as usize * SLOT))
    }

    /// A new channel, which holds up to `capacity` values that nobody has received.
    pub fn channel<T: Value>(&mut self, capacity: u32) -> Result<Channel<T>, CallError> {
        self.catch_up()?;
        let shape = self.transfer().record_shape::<T>()?;
        let channel = self.heap.channel(shape, T::SLOTS as u32, capacity)?;
        Ok(Channel { root: Root::new(channel, &self.bridge), ty: PhantomData })
    }

    /// Sends a value if a thread is waiting for one or the channel has room, and says whether it did.
    pub fn try_send<T: Value>(
        &mut self,
        channel: &Channel<T>,
        value: T,
    ) -> Result<bool, CallError> {
        self.catch_up()?;
        let channel = channel.root.object(&self.bridge)?;
        // SAFETY: the channel is live, and carries what the scratch record holds.
        self.with_scratch::<T, _>(|vm, scratch| unsafe {
            value.write(&mut vm.transfer(), scratch.0)?;
            Ok(vm.try_to_communicate(channel, true, scratch.0))
        })
    }

    /// Receives a value if the channel holds one or a thread is waiting to send one.
    pub fn try_receive<T: Value>(&mut self, channel: &Channel<T>) -> Result<Option<T>, CallError> {
        self.catch_up()?;
        let channel = channel.root.object(&self.bridge)?;
        // SAFETY: the channel is live, and carries what the scratch record holds.
        self.with_scratch::<T, _>(|vm, scratch| unsafe {
            let has_value = vm.try_to_communicate(channel, false, scratch.0);
            Ok(has_value.then(|| T::read(&mut vm.transfer(), scratch.0)).transpose()?)
        })
    }

    /// Lends `act` a zeroed record with room for a `T`.
    fn with_scratch<T: Value, R>(
        &mut self,
        act: impl FnOnce(&mut Vm, Object) -> Result<R, CallError>,
    ) -> Result<R, CallError> {
        let shape = self.transfer().record_shape::<T>()?;
        let scratch = self.heap.record(shape, T::SLOTS)?;
        let result = act(self, scratch);
        // SAFETY: this is its only reference.
        unsafe { self.heap.release(scratch) };
        self.bridge.release_objects(&mut self.heap);
        result
    }
}
