//! Threads: their stacks, their channels, and the exceptions that unwind them.

mod channel;
mod interrupt;
mod stack;
mod unwind;
mod waiters;

pub(super) use stack::{Activation, Entry};
pub(super) use waiters::Waiters;

use super::cell::Cell;
use super::{Site, ThreadId};
use crate::heap::{Object, RawMemory, Shape};
use interrupt::Interruption;
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::collections::VecDeque;

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    /// Running, or able to.
    Ready,
    /// Waiting on a channel.
    Communicating,
    /// Waiting in a native function: asleep, or reading.
    Waiting,
    /// Failed, with its frames intact, or finished with a result that is yet to be taken.
    Stopped,
}

/// The id of a spare thread.
const NO_ID: u32 = 0;

pub(super) struct Thread {
    pub id: u32,
    pub slot: u32,
    /// `None` if the host started it.
    pub spawned_at: Option<Site>,
    /// Room for the first function's result, then the frames.
    pub stack: RawMemory,
    pub result: Shape,
    pub ip: *mut Cell,
    pub fp: *mut u8,
    /// The data of the module that is running; counted.
    pub instance: Object,
    pub state: ThreadState,
    /// Whether the instruction before `ip` is still in progress.
    pub is_midway: bool,
    /// The native function that it called, if that must be called again.
    pub repeats_native: Option<u32>,
    /// The first of its entries in [`Waiters`], and where an `alt` wants the arm's index.
    pub waiter: u32,
    pub chosen: *mut i32,
    /// The number of the host's call that owns it, if any.
    pub call: Option<u32>,
    /// For the thread that such a call began with: the Rust type of its result.
    pub returns: Option<TypeId>,
    pub interruption: Option<Box<Interruption>>,
}

impl Thread {
    #[inline(always)]
    pub fn identity(&self) -> ThreadId {
        ThreadId { id: self.id, slot: self.slot }
    }
}

#[derive(Default)]
pub(super) struct Threads {
    slots: Vec<Option<Thread>>,
    vacant: Vec<u32>,
    /// The slot of each thread but the newest, so that a short-lived one is never hashed.
    by_id: FxHashMap<u32, u32>,
    newest: Option<ThreadId>,
    /// Killed threads stay here until their turn, so that killing is quick.
    ready: VecDeque<ThreadId>,
    pub current: Option<u32>,
    last_id: u32,
    /// The one call whose threads may run.
    admitted: Option<u32>,
    /// By call: its threads that came to the head of `ready` while it was not admitted.
    set_aside: Vec<VecDeque<ThreadId>>,
    /// The threads that no call owns, if that is known. Some may have ended since.
    unowned: Option<Vec<ThreadId>>,
    /// What the current thread, or an earlier one, had pinned when it was interrupted.
    pins: Vec<Object>,
    /// The slot of a thread that has ended, and is kept with its zeroed stack for the next to use.
    spare: Option<u32>,
}

impl Threads {
    /// Takes the slot of the spare thread, if its stack has this many bytes.
    #[inline]
    fn take_spare(&mut self, bytes: usize) -> Option<u32> {
        self.spare.filter(|&slot| self.get(slot).stack.bytes >= bytes)?;
        self.spare.take()
    }

    /// Gives the slot of a new thread that has only a stack.
    fn add(&mut self, stack: RawMemory) -> u32 {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(Thread {
            id: NO_ID,
            slot,
            spawned_at: None,
            stack,
            result: Shape::PLAIN,
            ip: std::ptr::null_mut(),
            fp: std::ptr::null_mut(),
            instance: Object::NIL,
            state: ThreadState::Stopped,
            is_midway: false,
            repeats_native: None,
            waiter: 0,
            chosen: std::ptr::null_mut(),
            call: None,
            returns: None,
            interruption: None,
        });
        slot
    }

    /// Gives the thread in this slot an id.
    #[inline]
    fn launch(&mut self, slot: u32, call: Option<u32>) -> &mut Thread {
        if let Some(older) = self.newest {
            self.list(older);
        }
        let identity = ThreadId { id: self.unused_id(), slot };
        self.newest = Some(identity);
        if call.is_none() {
            self.unowned = None;
        }
        let thread = self.get_mut(slot);
        (thread.id, thread.call, thread.state) = (identity.id, call, ThreadState::Ready);
        thread
    }

    #[inline(never)]
    fn list(&mut self, thread: ThreadId) {
        self.by_id.insert(thread.id, thread.slot);
    }

    #[inline]
    fn unused_id(&mut self) -> u32 {
        loop {
            self.last_id = if self.last_id == i32::MAX as u32 { 1 } else { self.last_id + 1 };
            if self.by_id.is_empty() || self.slot_of(self.last_id).is_none() {
                return self.last_id;
            }
        }
    }

    /// Takes away the id of the thread in this slot.
    #[inline]
    fn unlist(&mut self, slot: u32) {
        let id = std::mem::replace(&mut self.get_mut(slot).id, NO_ID);
        if self.newest.take_if(|newest| newest.id == id).is_none() {
            self.unlist_older(id);
        }
        self.current.take_if(|current| *current == slot);
    }

    #[inline(never)]
    fn unlist_older(&mut self, id: u32) {
        self.by_id.remove(&id);
    }

    /// Frees the slot of a thread that has no id, and gives its stack.
    fn remove(&mut self, slot: u32) -> RawMemory {
        self.vacant.push(slot);
        self.slots[slot as usize].take().expect("the slot holds a thread").stack
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> &Thread {
        self.slots[slot as usize].as_ref().expect("the slot holds a thread")
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: u32) -> &mut Thread {
        self.slots[slot as usize].as_mut().expect("the slot holds a thread")
    }

    #[inline]
    pub fn slot_of(&self, id: u32) -> Option<u32> {
        match self.newest {
            Some(newest) if newest.id == id => Some(newest.slot),
            _ => self.by_id.get(&id).copied(),
        }
    }

    #[inline(always)]
    pub fn running(&mut self) -> &mut Thread {
        self.get_mut(self.current.expect("a thread is running"))
    }

    pub fn live(&self) -> impl Iterator<Item = &Thread> {
        self.slots.iter().flatten().filter(|thread| thread.id != NO_ID)
    }

    #[inline(always)]
    pub fn make_ready(&mut self, slot: u32) {
        let thread = self.get_mut(slot);
        thread.state = ThreadState::Ready;
        let identity = thread.identity();
        self.ready.push_back(identity);
    }

    #[inline]
    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// The thread, unless it has ended.
    #[inline(always)]
    pub fn find(&self, ThreadId { id, slot }: ThreadId) -> Option<&Thread> {
        self.slots[slot as usize].as_ref().filter(|thread| thread.id == id)
    }

    /// Puts the current thread at the head of the queue.
    fn put_back(&mut self) {
        let identity = self.running().identity();
        self.ready.push_front(identity);
        self.current = None;
    }

    #[inline]
    pub fn admitted(&self) -> Option<u32> {
        self.admitted
    }

    /// Whether a new thread of this call would be the next to run.
    #[inline]
    fn is_idle_for(&self, call: Option<u32>) -> bool {
        self.current.is_none() && self.ready.is_empty() && self.admitted == call
    }

    pub fn has_set_aside(&self, call: Option<u32>) -> bool {
        call.and_then(|call| self.set_aside.get(call as usize)).is_some_and(|own| !own.is_empty())
    }

    /// Lets this call's threads run, and no other call's. They get their places in the queue back.
    pub fn admit(&mut self, call: Option<u32>) {
        self.admitted = call;
        call.into_iter().for_each(|call| self.bring_back(call));
    }

    fn bring_back(&mut self, call: u32) {
        if let Some(own) = self.set_aside.get_mut(call as usize) {
            own.drain(..).rev().for_each(|thread| self.ready.push_front(thread));
        }
    }

    #[cold]
    fn put_aside(&mut self, call: u32, thread: ThreadId) {
        if self.set_aside.len() <= call as usize {
            self.set_aside.resize_with(call as usize + 1, VecDeque::new);
        }
        self.set_aside[call as usize].push_back(thread);
    }

    /// Frees the threads in these slots, which are all that `call` has left, to run at any time.
    pub fn disown(&mut self, call: u32, slots: impl Iterator<Item = u32>) {
        for slot in slots {
            (self.get_mut(slot).call, self.unowned) = (None, None);
        }
        self.bring_back(call);
    }

    /// The slots of the threads that no call owns.
    pub fn unowned(&mut self) -> impl Iterator<Item = u32> {
        let mut unowned = self.unowned.take().unwrap_or_else(|| {
            self.live().filter(|thread| thread.call.is_none()).map(Thread::identity).collect()
        });
        unowned.retain(|&thread| self.find(thread).is_some());
        self.unowned.insert(unowned).iter().map(|thread| thread.slot)
    }

    /// Makes the thread that has waited longest the current one.
    #[inline(always)]
    pub fn run_next(&mut self) -> Option<&mut Thread> {
        loop {
            let next = self.ready.pop_front()?;
            match self.find(next).map(|thread| thread.call) {
                None => {}
                Some(Some(call)) if self.admitted != Some(call) => self.put_aside(call, next),
                Some(_) => {
                    self.current = Some(next.slot);
                    return Some(self.get_mut(next.slot));
                }
            }
        }
    }
}
