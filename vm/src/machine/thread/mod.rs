//! Threads: their stacks, their channels, and the exceptions that unwind them.

mod channel;
mod stack;
mod unwind;
mod waiters;

pub(super) use stack::Activation;
pub(super) use waiters::Waiters;

use super::ThreadId;
use super::cell::Cell;
use crate::heap::{Object, RawMemory, Shape};
use rustc_hash::FxHashMap;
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

pub(super) struct Thread {
    pub id: u32,
    pub slot: u32,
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
    by_id: FxHashMap<u32, u32>,
    /// Killed threads stay here until their turn, so that killing is quick.
    ready: VecDeque<ThreadId>,
    pub current: Option<u32>,
    last_id: u32,
}

impl Threads {
    /// Adds a thread that `make` builds under the identity given, and makes it ready.
    fn add(&mut self, make: impl FnOnce(ThreadId) -> Thread) -> ThreadId {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let identity = ThreadId { id: self.unused_id(), slot };
        self.slots[slot as usize] = Some(make(identity));
        self.by_id.insert(identity.id, slot);
        self.ready.push_back(identity);
        identity
    }

    fn unused_id(&mut self) -> u32 {
        loop {
            self.last_id = self.last_id % i32::MAX as u32 + 1;
            if !self.by_id.contains_key(&self.last_id) {
                return self.last_id;
            }
        }
    }

    fn remove(&mut self, slot: u32) -> Thread {
        let thread = self.slots[slot as usize].take().expect("the slot holds a thread");
        self.by_id.remove(&thread.id);
        self.vacant.push(slot);
        self.current.take_if(|current| *current == slot);
        thread
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> &Thread {
        self.slots[slot as usize].as_ref().expect("the slot holds a thread")
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: u32) -> &mut Thread {
        self.slots[slot as usize].as_mut().expect("the slot holds a thread")
    }

    pub fn slot_of(&self, id: u32) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    #[inline(always)]
    pub fn running(&mut self) -> &mut Thread {
        self.get_mut(self.current.expect("a thread is running"))
    }

    pub fn live(&self) -> impl Iterator<Item = &Thread> {
        self.slots.iter().flatten()
    }

    #[inline(always)]
    pub fn make_ready(&mut self, slot: u32) {
        let thread = self.get_mut(slot);
        thread.state = ThreadState::Ready;
        let identity = thread.identity();
        self.ready.push_back(identity);
    }

    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Makes the thread that has waited longest the current one.
    #[inline(always)]
    pub fn run_next(&mut self) -> Option<&mut Thread> {
        loop {
            let ThreadId { id, slot } = self.ready.pop_front()?;
            if self.slots[slot as usize].as_ref().is_some_and(|thread| thread.id == id) {
                self.current = Some(slot);
                return Some(self.get_mut(slot));
            }
        }
    }
}
