//! Calls by the host. Any number can be suspended at once.
//!
//! A call owns the thread that it starts and all that this spawns, and they run only while it is the
//! one being resumed. When it ends, those that are left belong to no call and run during any.

use super::{CallError, Instance};
use crate::machine::frame::Handle;
use crate::machine::thread::Thread;
use crate::machine::{Callee, ThreadId, Vm};
use crate::native::{Function, Mailbox, Message, Root, Value, ValueError};
use crate::outcome::Outcome;
use rustc_hash::FxHashSet;
use slab::Slab;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// A function that takes `A` and gives `R`, if its type agrees.
pub enum Callable<'a, A, R> {
    Export(Instance, &'a str),
    Reference(&'a Function<A, R>),
}

/// A call that has been started, and that runs when it is resumed. Dropping this cancels it.
#[must_use = "dropping it cancels the call"]
pub struct Pending<R> {
    number: u32,
    mailbox: Arc<Mailbox>,
    result: PhantomData<fn(R) -> R>,
}

impl<R> Drop for Pending<R> {
    fn drop(&mut self) {
        self.mailbox.post(Message::Cancel(self.number));
    }
}

impl<R> fmt::Debug for Pending<R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Pending").field(&self.number).finish()
    }
}

/// How far a call got.
pub enum Progress<R> {
    Returned(R),
    /// [`Outcome::Finished`] here means that no thread can run yet.
    Unfinished(Outcome),
}

#[derive(Default)]
pub(in crate::machine) struct Calls {
    /// By number. An entry lasts as long as its [`Pending`].
    all: Slab<Call>,
    /// The call that the present run is for.
    pub running: Option<Running>,
}

#[derive(Clone, Copy)]
pub(in crate::machine) struct Running {
    pub number: u32,
    /// Whether the run waits when no thread is ready, rather than ending.
    pub blocks: bool,
    /// [`Vm::steps`] when it began.
    pub since: u64,
}

struct Call {
    state: State,
    /// The slots of the threads that it owns, apart from its first.
    spawned: FxHashSet<u32>,
}

/// The slots are those of the call's first thread.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Live(u32),
    /// The thread stays until its result has been read.
    Returned(u32),
    Over,
    Reloaded,
}

impl Call {
    #[inline]
    fn first_thread(&self) -> Option<u32> {
        match self.state {
            State::Live(slot) | State::Returned(slot) => Some(slot),
            State::Over | State::Reloaded => None,
        }
    }
}

impl Calls {
    /// The slots of a call's threads.
    pub(super) fn threads(&self, number: u32) -> impl Iterator<Item = u32> {
        let call = &self.all[number as usize];
        call.first_thread().into_iter().chain(call.spawned.iter().copied())
    }

    #[inline]
    pub fn is_live(&self, number: u32) -> bool {
        matches!(self.all[number as usize].state, State::Live(_))
    }

    /// Whether this is the thread that a call began with.
    #[inline]
    pub fn began_with(&self, thread: &Thread) -> bool {
        let state = thread.call.map(|number| self.all[number as usize].state);
        state == Some(State::Live(thread.slot))
    }

    /// Notes that the first thread of its call has returned.
    #[inline]
    pub fn returned(&mut self, number: u32, slot: u32) {
        self.all[number as usize].state = State::Returned(slot);
    }

    pub fn spawned(&mut self, number: u32, thread: ThreadId) {
        self.all[number as usize].spawned.insert(thread.slot);
    }

    #[inline]
    pub fn thread_ended(&mut self, number: u32, slot: u32) {
        let call = &mut self.all[number as usize];
        if call.first_thread() == Some(slot) {
            call.state = State::Over;
        } else {
            call.spawned.remove(&slot);
        }
    }

    /// Marks the calls that are live as ended by a reload, before their threads are discarded.
    pub(super) fn mark_reloaded(&mut self) {
        let live = self.all.iter_mut().filter(|(_, call)| call.first_thread().is_some());
        live.for_each(|(_, call)| call.state = State::Reloaded);
    }
}

impl Vm {
    /// A reference to an exported function.
    pub fn function<A: Value, R: Value>(
        &mut self,
        instance: Instance,
        name: &str,
    ) -> Result<Function<A, R>, CallError> {
        self.catch_up()?;
        // SAFETY: the host holds the instance.
        let object = unsafe { self.export::<A, R>(instance, name)?.allocate(&mut self.heap)? };
        Ok(Function { root: Root::new(object, &self.bridge), ty: PhantomData })
    }

    /// Calls a function, and ends the call however far it gets. `run` must call [`Vm::run`], which
    /// then waits for sleeps, files and answers.
    #[inline]
    pub fn call<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        let number = self.begin_call(function, arguments)?;
        // SAFETY: the function gives `R`.
        let progress = unsafe { self.advance(number, true, run) };
        if self.calls.is_live(number) {
            self.end_call(number);
        }
        self.calls.all.remove(number as usize);
        progress
    }

    /// Starts a call but runs none of it.
    pub fn start<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
    ) -> Result<Pending<R>, CallError> {
        let number = self.begin_call(function, arguments)?;
        Ok(Pending { number, mailbox: self.bridge.mailbox.clone(), result: PhantomData })
    }

    /// Goes on with a call. `run` must call [`Vm::run`], which then never waits.
    pub fn resume<R: Value>(
        &mut self,
        call: &Pending<R>,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        let number = self.live_call(call)?;
        // SAFETY: `start` made the `Pending` for a function of this VM that gives `R`.
        unsafe { self.advance(number, false, run) }
    }

    /// The number of a call of this VM's that has not ended.
    pub(super) fn live_call<R>(&mut self, call: &Pending<R>) -> Result<u32, CallError> {
        self.catch_up()?;
        if !Arc::ptr_eq(&call.mailbox, &self.bridge.mailbox) {
            return Err(ValueError::OtherVm.into());
        }
        match self.calls.all[call.number as usize].state {
            State::Live(_) => Ok(call.number),
            State::Reloaded => Err(CallError::Reloaded),
            State::Over | State::Returned(_) => {
                // Another thread may have killed its first.
                self.end_call(call.number);
                Err(CallError::NoResult)
            }
        }
    }

    #[inline]
    fn begin_call<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
    ) -> Result<u32, CallError> {
        self.catch_up()?;
        let function = match function {
            Callable::Export(instance, name) => self.export::<A, R>(instance, name)?,
            Callable::Reference(function) => self.referenced(&function.root)?,
        };
        let number =
            self.calls.all.insert(Call { state: State::Over, spawned: Default::default() });
        // SAFETY: the function is compiled, and was matched with these types.
        match unsafe { self.start_function(function, arguments, Some(number as u32)) } {
            Ok(thread) => self.calls.all[number].state = State::Live(thread.slot),
            Err(error) => {
                self.calls.all.remove(number);
                self.release_resources();
                return Err(error);
            }
        }
        Ok(number as u32)
    }

    #[inline]
    fn referenced(&self, function: &Root) -> Result<Handle, CallError> {
        // SAFETY: a `Function` keeps a function reference live, and that has one target.
        unsafe {
            let function = Handle::read(function.object(&self.bridge)?);
            match (*function.targets).callee {
                Some(Callee::Function(_)) => Ok(function),
                Some(Callee::Native(_)) => Err(CallError::BuiltIn),
                None => Err(CallError::Reloaded),
            }
        }
    }

    /// # Safety
    /// The call is live, and its function gives `R`.
    #[inline]
    unsafe fn advance<R: Value>(
        &mut self,
        number: u32,
        blocks: bool,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        self.admit(Some(number));
        self.calls.running = Some(Running { number, blocks, since: self.steps() });
        let outcome = run(self);
        self.calls.running = None;
        let progress = match (self.calls.all[number as usize].state, outcome) {
            (State::Returned(slot), _) => {
                let at = self.threads.get(slot).stack.start;
                // SAFETY: the function left its result at the start of the stack.
                let result = unsafe { R::read(&mut self.transfer(), at) };
                result.map(Progress::Returned).map_err(CallError::from)
            }
            (_, failed @ Outcome::Failed(_)) => Ok(Progress::Unfinished(failed)),
            (State::Live(_), outcome) => return Ok(Progress::Unfinished(outcome)),
            (State::Over | State::Reloaded, _) => Err(CallError::NoResult),
        };
        self.end_call(number);
        progress
    }

    /// Lets the threads of this call run, with those of no call, and no others.
    #[inline]
    pub(in crate::machine) fn admit(&mut self, call: Option<u32>) {
        if self.threads.admitted() != call {
            let current = self.threads.current.map(|slot| self.threads.get(slot));
            if current.is_some_and(|thread| thread.call.is_some())
                || self.threads.has_set_aside(call)
            {
                self.interrupt();
            }
            self.threads.admit(call);
        }
    }

    /// Ends a call's first thread, and leaves the rest to run during later calls.
    fn end_call(&mut self, number: u32) {
        self.discard_failed_threads();
        if let Some(slot) = self.calls.all[number as usize].first_thread() {
            self.discard_thread(slot);
        }
        let spawned = &mut self.calls.all[number as usize].spawned;
        if !spawned.is_empty() {
            self.threads.disown(number, spawned.drain());
        }
        self.let_go();
    }

    /// Ends all of a call's threads, and forgets it.
    pub(super) fn cancel(&mut self, number: u32) {
        let threads: Vec<_> = self.calls.threads(number).collect();
        threads.into_iter().for_each(|slot| self.discard_thread(slot));
        self.threads.disown(number, std::iter::empty());
        self.calls.all.remove(number as usize);
        self.unpin();
    }

    /// Lets go of what the threads that have ended were holding.
    #[inline]
    pub(in crate::machine) fn let_go(&mut self) {
        self.unpin();
        if !self.heap.released.is_empty() {
            self.release_resources();
        }
    }
}
