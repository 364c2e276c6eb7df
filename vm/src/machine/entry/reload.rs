//! Putting new code in an instance's place.

use super::{CallError, HeldInstance, Instance};
use crate::code::{Kind, Module, same_named_type};
use crate::heap::Object;
use crate::machine::frame::Handle;
use crate::machine::{Loader, Vm};
use rustc_hash::FxHashMap;

impl Vm {
    /// Makes `instance` one of `module`, keeping each global whose name and type are unchanged.
    ///
    /// Every thread ends, since old code would go on using the old globals. Function references and
    /// handles on the instance lead to the new code where it has the same names and types, and
    /// otherwise to nothing. Later `load`s ask `loader`, if there is a new one.
    pub fn reload(
        &mut self,
        instance: Instance,
        module: &Module,
        loader: Option<Box<dyn Loader>>,
    ) -> Result<(), CallError> {
        self.catch_up()?;
        let &HeldInstance { module: old_module, data: old_data, .. } = self.instance(instance)?;
        let new = self.new_instance(module)?;

        self.calls.mark_reloaded();
        self.schedule.command = None;
        let threads: Vec<_> = self.threads.live().map(|thread| thread.slot).collect();
        threads.into_iter().for_each(|slot| self.discard_thread(slot));

        // SAFETY: the host holds both instances, and each is one of its module.
        unsafe {
            self.keep_globals((old_module, old_data), &new);
            // Only a handle refers to an instance.
            for object in self.heap.objects_holding(old_data) {
                let old = Handle::read(object).targets;
                let relinked = self.relink(old, old_module, new.module);
                let (instance, targets) = match relinked {
                    Some(targets) => (new.data, targets),
                    None => (old_data, self.missing_targets()),
                };
                Handle { instance, targets }.write(&mut self.heap, object);
            }
            self.heap.release(old_data);
        }
        self.instances[instance.0] = Some(new);
        self.linker.forget_paths(loader);
        self.unpin();
        self.heap.collect();
        self.let_go();
        Ok(())
    }

    /// # Safety
    /// Both instances are live.
    unsafe fn keep_globals(&mut self, (old_module, old_data): (u32, Object), new: &HeldInstance) {
        let [old, module] =
            [old_module, new.module].map(|m| &self.program.modules[m as usize].module);
        let by_name: FxHashMap<_, _> = old.variables.iter().map(|v| (&v.name, v)).collect();
        for variable in &module.variables {
            let Some(before) = by_name.get(&variable.name) else { continue };
            if !same_named_type((&old.types, before.ty), (&module.types, variable.ty)) {
                continue;
            }
            for (place, &kind) in module.layout(variable.ty).iter().enumerate() {
                // SAFETY: the two have one type, and so the same slots.
                unsafe {
                    let from = old_data.slot::<u64>(before.slot as usize + place);
                    let to = new.data.slot::<u64>(variable.slot as usize + place);
                    match kind {
                        Kind::Pointer => {
                            self.heap.replace(to.cast(), (*from.cast::<Object>()).retain())
                        }
                        _ => to.copy_from(from, 1),
                    }
                }
            }
        }
    }
}
