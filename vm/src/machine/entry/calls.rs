//! Calls by the host. Any number can be suspended at once.
//!
//! A call owns the thread that it starts and all that this spawns, and they run only while it is the
//! one being resumed. When it ends, those that are left belong to no call and run during any.

use super::{CallError, Instance};
use crate::machine::frame::Handle;
use crate::machine::thread::Entry;
use crate::machine::{Callee, ThreadId, Vm};
use crate::native::{Function, Mailbox, Message, Root, Value, ValueError};
use crate::outcome::Outcome;
use rustc_hash::FxHashSet;
use std::any::TypeId;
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

/// The number of every call that [`Vm::call`] makes, since those never overlap.
const BLOCKING: u32 = 0;

pub(in crate::machine) struct Calls {
    /// By number. An entry is in use for as long as its [`Pending`] lasts.
    all: Vec<Call>,
    /// The numbers of the entries that are free, which are all over and own no thread.
    vacant: Vec<u32>,
    /// The call that the present run is for.
    pub running: Option<Running>,
    /// Its first thread, once that has returned. The thread stays until its result has been read.
    pub returned: Option<ThreadId>,
}

impl Default for Calls {
    fn default() -> Calls {
        Calls { all: vec![Call::default()], vacant: Vec::new(), running: None, returned: None }
    }
}

#[derive(Clone, Copy)]
pub(in crate::machine) struct Running {
    pub number: u32,
    /// [`Vm::steps`] when the run began.
    pub since: u64,
}

impl Running {
    /// Whether the run waits when no thread is ready, rather than ending.
    pub fn blocks(self) -> bool {
        self.number == BLOCKING
    }
}

#[derive(Default)]
struct Call {
    state: State,
    /// The slots of the threads that it owns, apart from its first.
    spawned: FxHashSet<u32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// With the slot of its first thread.
    Live(u32),
    #[default]
    Over,
    Reloaded,
}

impl Call {
    #[inline]
    fn first_thread(&self) -> Option<u32> {
        match self.state {
            State::Live(slot) => Some(slot),
            State::Over | State::Reloaded => None,
        }
    }
}

impl Calls {
    #[cold]
    fn add(&mut self) -> u32 {
        self.all.push(Call::default());
        self.all.len() as u32 - 1
    }

    /// The slots of a call's threads.
    pub(super) fn threads(&self, number: u32) -> impl Iterator<Item = u32> {
        let call = &self.all[number as usize];
        call.first_thread().into_iter().chain(call.spawned.iter().copied())
    }

    #[inline]
    pub fn is_live(&self, number: u32) -> bool {
        matches!(self.all[number as usize].state, State::Live(_))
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
        let live = self.all.iter_mut().filter(|call| call.first_thread().is_some());
        live.for_each(|call| call.state = State::Reloaded);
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
        let object = unsafe {
            self.check_export(instance, name, &(A::TYPE, R::TYPE))?.allocate(&mut self.heap)?
        };
        Ok(Function { root: Root::new(object, &self.bridge), ty: PhantomData })
    }

    /// Calls a function, and ends the call however far it gets. `run` must call [`Vm::run`], which
    /// then waits for sleeps, files and answers.
    #[inline(always)]
    pub fn call<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        self.catch_up()?;
        self.admit(Some(BLOCKING));
        self.begin_call(BLOCKING, function, arguments)?;
        self.advance(BLOCKING, run)
    }

    /// Starts a call but runs none of it.
    pub fn start<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
    ) -> Result<Pending<R>, CallError> {
        self.catch_up()?;
        let number = self.calls.vacant.pop().unwrap_or_else(|| self.calls.add());
        self.begin_call(number, function, arguments)
            .inspect_err(|_| self.calls.vacant.push(number))?;
        Ok(Pending { number, mailbox: self.bridge.mailbox.clone(), result: PhantomData })
    }

    /// Goes on with a call. `run` must call [`Vm::run`], which then never waits.
    pub fn resume<R: Value>(
        &mut self,
        call: &Pending<R>,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        let number = self.live_call(call)?;
        self.admit(Some(number));
        self.advance(number, run)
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
            State::Over => {
                // Another thread may have killed its first.
                self.end_call(call.number);
                Err(CallError::NoResult)
            }
        }
    }

    #[inline(always)]
    fn begin_call<A: Value, R: Value>(
        &mut self,
        number: u32,
        function: Callable<A, R>,
        arguments: A,
    ) -> Result<(), CallError> {
        let function = match function {
            Callable::Export(instance, name) => self.export::<A, R>(instance, name)?,
            Callable::Reference(function) => self.referenced(&function.root)?,
        };
        // SAFETY: the function is compiled, and was matched with these types.
        let started = unsafe {
            self.start_function(&function, arguments, Some(number), Some(TypeId::of::<R>()))
        };
        let slot = started.inspect_err(|_| self.release_resources())?.slot;
        self.calls.all[number as usize].state = State::Live(slot);
        Ok(())
    }

    #[inline]
    fn referenced(&self, function: &Root) -> Result<Entry, CallError> {
        // SAFETY: a `Function` keeps a function reference live, and that has one target.
        unsafe {
            let function = Handle::read(function.object(&self.bridge)?);
            match (*function.targets).callee {
                Some(Callee::Function(_)) => Ok(self.entry(function)),
                Some(Callee::Native(_)) => Err(CallError::BuiltIn),
                None => Err(CallError::Reloaded),
            }
        }
    }

    /// Runs the call that has been admitted. Panics if `run` puts another in its place.
    #[inline(always)]
    fn advance<R: Value>(
        &mut self,
        number: u32,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Result<Progress<R>, CallError> {
        self.calls.running = Some(Running { number, since: self.steps() });
        let outcome = run(self);
        self.calls.running = None;
        let Some(thread) = self.calls.returned.take().and_then(|one| self.threads.find(one)) else {
            return self.unfinished(number, outcome).map(Progress::Unfinished);
        };
        assert!(thread.returns == Some(TypeId::of::<R>()), "`run` began another call");
        let (slot, at) = (thread.slot, thread.stack.start);
        // SAFETY: the function has returned, and left an `R` at the start of the stack.
        let result = unsafe {
            let result = R::read(&mut self.transfer(), at);
            self.discard_returned_thread(slot);
            result
        };
        self.leave_threads(number);
        Ok(Progress::Returned(result?))
    }

    /// Ends a call that has not returned, unless it can be resumed.
    #[inline(never)]
    fn unfinished(&mut self, number: u32, outcome: Outcome) -> Result<Outcome, CallError> {
        let (is_live, has_failed) =
            (self.calls.is_live(number), matches!(outcome, Outcome::Failed(_)));
        if number == BLOCKING || has_failed || !is_live {
            self.end_call(number);
        }
        if is_live || has_failed { Ok(outcome) } else { Err(CallError::NoResult) }
    }

    /// Lets the threads of this call run, with those of no call, and no others.
    #[inline]
    pub(in crate::machine) fn admit(&mut self, call: Option<u32>) {
        if self.threads.admitted() != call {
            self.admit_another(call);
        }
    }

    #[inline(never)]
    fn admit_another(&mut self, call: Option<u32>) {
        let current = self.threads.current.map(|slot| self.threads.get(slot));
        if current.is_some_and(|thread| thread.call.is_some()) || self.threads.has_set_aside(call) {
            self.interrupt();
        }
        self.threads.admit(call);
    }

    /// Ends a call's first thread, and leaves the rest to run during later calls.
    fn end_call(&mut self, number: u32) {
        self.discard_failed_threads();
        if let Some(slot) = self.calls.all[number as usize].first_thread() {
            self.discard_thread(slot);
        }
        self.leave_threads(number);
    }

    #[inline]
    fn leave_threads(&mut self, number: u32) {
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
        self.calls.vacant.push(number);
        self.unpin();
    }

    /// Lets go of what the threads that have ended were holding.
    #[inline(always)]
    pub(in crate::machine) fn let_go(&mut self) {
        self.unpin();
        if !self.heap.released.is_empty() {
            self.release_resources();
        }
    }
}
