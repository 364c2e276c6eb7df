//! How the host makes instances and calls their functions.

use super::frame::FRAME_HEADER;
use super::schedule::Root;
use super::{ThreadState, Vm};
use crate::code::Module;
use crate::heap::OutOfMemory;
use crate::native::{List, Opaque, Signature, Transfer, Ty, Value, ValueError};
use std::fmt;
use std::marker::PhantomData;

/// A module with data of its own, in the VM that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance(usize);

/// A call that has been started. Once the run has finished, [`Vm::result`] gives its value.
#[derive(Debug)]
pub struct Pending<R> {
    thread: u32,
    result: PhantomData<R>,
}

/// Why a call could not be started, or has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallError {
    /// The module exports no function of this name.
    NoSuchFunction(String),
    /// The function's name, and the type that it really has.
    WrongType {
        function: String,
        declared: String,
    },
    /// The instance was released, or belongs to another VM.
    NoSuchInstance,
    OutOfMemory,
    /// The call has not returned: it is paused, it failed, or its thread was ended.
    NoResult,
    /// An argument or the result cannot cross.
    Value(ValueError),
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CallError::NoSuchFunction(name) => write!(f, "the module exports no function `{name}`"),
            CallError::WrongType { function, declared } => {
                write!(f, "`{function}` cannot be called that way: it is {declared}")
            }
            CallError::NoSuchInstance => f.write_str("this VM has no such instance"),
            CallError::OutOfMemory => f.write_str("the module's data passes the memory limit"),
            CallError::NoResult => f.write_str("the call has not returned"),
            CallError::Value(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for CallError {}

impl From<OutOfMemory> for CallError {
    fn from(_: OutOfMemory) -> CallError {
        CallError::OutOfMemory
    }
}

impl From<ValueError> for CallError {
    fn from(error: ValueError) -> CallError {
        match error {
            ValueError::OutOfMemory => CallError::OutOfMemory,
            error => CallError::Value(error),
        }
    }
}

impl Vm {
    /// Loads a module, with fresh data.
    pub fn instantiate(&mut self, module: &Module) -> Result<Instance, CallError> {
        let module = self.program.add(module, &mut self.heap)?;
        let data = self.make_instance(module)?;
        self.instances.push(Some((module, data)));
        Ok(Instance(self.instances.len() - 1))
    }

    /// Gives up an instance. Its data goes when no thread or handle needs it.
    pub fn release(&mut self, instance: Instance) {
        if let Some((_, data)) = self.instances.get_mut(instance.0).and_then(Option::take) {
            // SAFETY: the host held this reference.
            unsafe { self.heap.release(data) };
        }
    }

    /// Starts a command: its `init(context, argv)`, with no context. The run will go on until no
    /// thread can.
    pub fn start_program(&mut self, instance: Instance, argv: &[String]) -> Result<(), CallError> {
        let arguments = (Opaque, List(argv.to_vec()));
        match self.start_root::<_, ()>(instance, "init", arguments, false) {
            Err(wrong @ CallError::WrongType { .. }) => {
                self.start_root::<_, ()>(instance, "init", (), false).map_err(|_| wrong)
            }
            started => started,
        }
        .map(drop)
    }

    /// Starts a call of an exported function with a tuple of arguments, abandoning any call that
    /// has not finished. The run will end when it returns; threads that it spawned go on in later
    /// runs.
    pub fn start<A: Value, R: Value>(
        &mut self,
        instance: Instance,
        function: &str,
        arguments: A,
    ) -> Result<Pending<R>, CallError> {
        self.start_root(instance, function, arguments, true)
    }

    fn start_root<A: Value, R: Value>(
        &mut self,
        instance: Instance,
        name: &str,
        arguments: A,
        ends_run: bool,
    ) -> Result<Pending<R>, CallError> {
        let found = self.instances.get(instance.0).copied().flatten();
        let (module, data) = found.ok_or(CallError::NoSuchInstance)?;
        let function = self.find_export(module, name, A::TYPE, R::TYPE)?;
        self.abandon_call();
        // SAFETY: the function's parameters have the arguments' types, as was just checked.
        unsafe {
            let target = *self.program.target(function);
            let (thread, fp) = self.start_thread(data, target, None)?;
            self.program.sites[(*target.entry).site.index()].arrivals += 1;
            self.schedule.root = Some(Root { id: thread.id, ends_run, has_returned: false });
            arguments
                .write(&mut Transfer::new(&mut self.heap, &mut self.bridge), fp.add(FRAME_HEADER))
                .inspect_err(|_| self.abandon_call())?;
            Ok(Pending { thread: thread.id, result: PhantomData })
        }
    }

    fn find_export(&self, module: u32, name: &str, takes: Ty, gives: Ty) -> Result<u32, CallError> {
        let loaded = &self.program.modules[module as usize];
        let found = loaded.module.exported(name).next();
        let (place, function) = found.ok_or_else(|| CallError::NoSuchFunction(name.into()))?;
        let parameters: Vec<_> = match takes {
            Ty::Tuple(parts) => parts.iter().copied().map(Some).collect(),
            single => vec![Some(single)],
        };
        let signature = Signature { parameters: &parameters, result: gives };
        if !signature.matches(&loaded.module.types, function.ty) {
            let declared = loaded.module.type_name(function.ty);
            return Err(CallError::WrongType { function: name.into(), declared });
        }
        Ok(loaded.first_function + place)
    }

    /// Ends the thread that the host last started, and any that a failure stopped.
    fn abandon_call(&mut self) {
        let Some(root) = self.schedule.root.take() else { return };
        if let Some(slot) = self.threads.slot_of(root.id) {
            self.discard_thread(slot);
        }
        if !root.has_returned {
            let stopped = self.threads.live().filter(|thread| thread.state == ThreadState::Stopped);
            let slots: Vec<_> = stopped.map(|thread| thread.slot).collect();
            slots.into_iter().for_each(|slot| self.discard_thread(slot));
        }
    }

    /// Takes the value that a finished call returned.
    pub fn result<R: Value>(&mut self, call: &Pending<R>) -> Result<R, CallError> {
        let root = self.schedule.root.filter(|root| root.id == call.thread && root.has_returned);
        let slot =
            root.and_then(|root| self.threads.slot_of(root.id)).ok_or(CallError::NoResult)?;
        let thread = self.threads.get(slot);
        let top = thread.activations().next().map(|frame| self.program.function_at(frame.site()));
        // A `Pending` from another VM could name this thread, so the type is checked again.
        let is_right = top.is_some_and(|function| {
            let module = &self.program.modules[function.module as usize].module;
            let result = module.signature(function.index as usize).1;
            result.map_or(R::SLOTS == 0, |ty| R::TYPE.matches(&module.types, ty))
        });
        let (at, mut transfer) =
            (thread.stack.start, Transfer::new(&mut self.heap, &mut self.bridge));
        // SAFETY: the function left a result of that type at the start of the stack.
        let value = is_right.then(|| unsafe { R::read(&mut transfer, at) });
        self.abandon_call();
        self.release_resources();
        Ok(value.ok_or(CallError::NoResult)??)
    }
}
