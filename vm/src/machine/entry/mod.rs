//! The host's way in: making instances, calling their functions and using their data.

mod calls;
mod data;
mod error;
mod reload;
mod waiting;

pub(super) use calls::Calls;
pub use calls::{Callable, Pending, Progress};
pub use error::CallError;
pub use waiting::Status;

use super::frame::{FRAME_HEADER, Handle};
use super::thread::Entry;
use super::{ThreadId, Vm};
use crate::code::Module;
use crate::heap::Object;
use crate::native::{List, Message, Opaque, Signature, Transfer, Ty, Value};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::any::TypeId;
use std::task::Waker;

/// A module with data of its own, in the VM that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance(usize);

/// What an [`Instance`] stands for.
pub(super) struct HeldInstance {
    module: u32,
    /// Counted.
    data: Object,
    /// The functions that the host has called, each with the Rust type that it last matched.
    checked: IndexMap<Box<str>, (TypeId, Entry), FxBuildHasher>,
    /// Where in `checked` to look first, by the length of the name. It saves hashing that.
    recent: [usize; 16],
}

impl Vm {
    /// Loads a module, with fresh data.
    pub fn instantiate(&mut self, module: &Module) -> Result<Instance, CallError> {
        let instance = self.new_instance(module)?;
        self.instances.push(Some(instance));
        Ok(Instance(self.instances.len() - 1))
    }

    /// Loads a module's code and makes no data, so that it can be looked at but not run.
    pub fn link(&mut self, module: &Module) -> Result<(), CallError> {
        self.program.add(module, &mut self.heap)?;
        Ok(())
    }

    fn new_instance(&mut self, module: &Module) -> Result<HeldInstance, CallError> {
        let module = self.program.add(module, &mut self.heap)?;
        let (data, (checked, recent)) = (self.make_instance(module)?, Default::default());
        Ok(HeldInstance { module, data, checked, recent })
    }

    /// Gives up an instance. Its data goes when no thread or handle needs it.
    pub fn release(&mut self, instance: Instance) {
        if self.catch_up().is_ok()
            && let Some(instance) = self.instances.get_mut(instance.0).and_then(Option::take)
        {
            // SAFETY: the host held this reference.
            unsafe { self.heap.release(instance.data) };
        }
    }

    #[inline]
    fn instance(&self, instance: Instance) -> Result<&HeldInstance, CallError> {
        let held = self.instances.get(instance.0).and_then(Option::as_ref);
        held.ok_or(CallError::NoSuchInstance)
    }

    /// Starts a command: its `init(context, argv)`, with no context. The run will go on until no
    /// thread can.
    pub fn start_program(&mut self, instance: Instance, argv: &[String]) -> Result<(), CallError> {
        self.catch_up()?;
        if let Some(slot) = self.schedule.command.take().and_then(|id| self.threads.slot_of(id)) {
            self.discard_thread(slot);
        }
        // SAFETY: each function was found by the types of its arguments.
        let thread = unsafe {
            match self.export::<(Opaque, List<String>), ()>(instance, "init") {
                Ok(init) => {
                    self.start_function(&init, (Opaque, List(argv.to_vec())), None, None)?
                }
                Err(wrong) => {
                    let init = self.export::<(), ()>(instance, "init").map_err(|_| wrong)?;
                    self.start_function(&init, (), None, None)?
                }
            }
        };
        self.system.thread_started(thread.id, None);
        self.schedule.command = Some(thread.id);
        Ok(())
    }

    /// The exported function of this name, if it takes `A` and gives `R`.
    #[inline(always)]
    fn export<A: Value, R: Value>(
        &mut self,
        instance: Instance,
        name: &str,
    ) -> Result<Entry, CallError> {
        let (held, rust) = (self.instance(instance)?, TypeId::of::<(A, R)>());
        match held.checked.get_index(held.recent[name.len() % held.recent.len()]) {
            Some((known, &(checked, entry))) if checked == rust && **known == *name => Ok(entry),
            _ => self.look_up_export(instance, name, rust, &const { (A::TYPE, R::TYPE) }),
        }
    }

    #[inline(never)]
    fn look_up_export(
        &mut self,
        instance: Instance,
        name: &str,
        rust: TypeId,
        ty: &(Ty, Ty),
    ) -> Result<Entry, CallError> {
        let (place, entry) = match self.instance(instance)?.checked.get_full(name) {
            Some((place, _, &(checked, entry))) if checked == rust => (Some(place), entry),
            // SAFETY: the host holds the instance.
            _ => (None, unsafe { self.entry(self.check_export(instance, name, ty)?) }),
        };
        if let Some(HeldInstance { checked, recent, .. }) = &mut self.instances[instance.0] {
            let add = || checked.insert_full(name.into(), (rust, entry)).0;
            recent[name.len() % recent.len()] = place.unwrap_or_else(add);
        }
        Ok(entry)
    }

    /// A handle on the exported function of this name, if it has these arguments and this result.
    fn check_export(
        &self,
        instance: Instance,
        name: &str,
        &(takes, result): &(Ty, Ty),
    ) -> Result<Handle, CallError> {
        let held = self.instance(instance)?;
        let loaded = &self.program.modules[held.module as usize];
        let found = loaded.module.exported(name).next();
        let (place, function) = found.ok_or_else(|| CallError::NoSuchFunction(name.into()))?;
        let parameters: Vec<_> = takes.as_parameters().iter().copied().map(Some).collect();
        let signature = Signature { parameters: &parameters, result };
        if !signature.matches(&loaded.module.types, function.ty) {
            let declared = loaded.module.type_name(function.ty);
            return Err(CallError::WrongType { function: name.into(), declared });
        }
        Ok(Handle {
            instance: held.data,
            targets: self.program.target(loaded.first_function + place),
        })
    }

    /// As [`start_thread`](Self::start_thread), with arguments from the host.
    ///
    /// # Safety
    /// The entry's instance is live, and its function takes `A`.
    #[inline(always)]
    unsafe fn start_function<A: Value>(
        &mut self,
        entry: &Entry,
        arguments: A,
        call: Option<u32>,
        returns: Option<TypeId>,
    ) -> Result<ThreadId, CallError> {
        // SAFETY: the caller's promise, and the new frame is all zeroes.
        unsafe {
            let (thread, fp) = self.start_thread(entry, call, returns)?;
            self.program.sites[entry.site.index()].arrivals += 1;
            if let Err(error) = arguments.write(&mut self.transfer(), fp.add(FRAME_HEADER)) {
                self.discard_thread(thread.slot);
                return Err(error.into());
            }
            Ok(thread)
        }
    }

    #[inline(always)]
    fn transfer(&mut self) -> Transfer<'_> {
        Transfer::new(&mut self.heap, &mut self.bridge)
    }

    /// Has every late answer of a host function wake `waker`, in place of any other.
    pub fn set_waker(&mut self, waker: Waker) {
        self.bridge.mailbox.set_waker(waker);
    }

    /// Deals with whatever has happened since the host last used the VM.
    #[inline]
    fn catch_up(&mut self) -> Result<(), CallError> {
        if self.schedule.is_poisoned {
            return Err(CallError::Poisoned);
        }
        self.discard_failed_threads();
        self.read_messages();
        Ok(())
    }

    /// A thread that fails is kept until now, so that the host can look at it.
    #[inline]
    fn discard_failed_threads(&mut self) {
        while let Some(id) = self.schedule.failed.pop() {
            self.threads.slot_of(id).into_iter().for_each(|slot| self.discard_thread(slot));
        }
    }

    #[inline]
    pub(super) fn read_messages(&mut self) {
        if self.bridge.mailbox.has_messages() {
            self.obey_messages();
        }
    }

    #[cold]
    fn obey_messages(&mut self) {
        for message in self.bridge.mailbox.take() {
            match message {
                // SAFETY: the host held this reference.
                Message::Release(object) => unsafe { self.heap.release(object) },
                Message::Answered(id) if self.bridge.awaited.contains_key(&id) => self.wake(id),
                Message::Answered(_) => {}
                Message::Cancel(call) => self.cancel(call),
            }
        }
        self.bridge.release_objects(&mut self.heap);
    }
}
