//! Pipes: two ends, each reading what the other wrote. One read never joins two writes.

use std::collections::VecDeque;

use slab::Slab;

use super::waiters::{Wait, Waiters};
use super::{SysError, SysResult};
use crate::budget::{Budget, Charge};
use crate::host::Direction;

/// A writer waits while this much is unread.
const CAPACITY: usize = 256 << 10;
/// What a message counts for beyond its bytes, so that empty ones fill a pipe too.
const MESSAGE_OVERHEAD: usize = 32;
/// The memory that a message takes beyond its weight: mostly spare room in the queue.
const QUEUE_OVERHEAD: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct End {
    pipe: usize,
    side: bool,
}

impl End {
    fn other(self) -> End {
        End { side: !self.side, ..self }
    }
}

/// What one end has yet to read.
#[derive(Default)]
struct Inbox {
    messages: VecDeque<Vec<u8>>,
    /// How much of the first message has been read.
    consumed: usize,
    weight: usize,
    closed: bool,
}

/// Only one waiter is woken at a time, and each passes the turn on if there is more to do.
pub(super) struct Pipes {
    inboxes: Slab<[Inbox; 2]>,
    /// For all unread messages.
    charge: Charge,
}

impl Pipes {
    pub fn new(budget: &Budget) -> Pipes {
        Pipes { inboxes: Slab::new(), charge: budget.account() }
    }

    pub fn open(&mut self) -> [End; 2] {
        let pipe = self.inboxes.insert(Default::default());
        [false, true].map(|side| End { pipe, side })
    }

    fn inbox(&mut self, end: End) -> &mut Inbox {
        &mut self.inboxes[end.pipe][usize::from(end.side)]
    }

    /// `None` if the reader must wait.
    pub fn read(&mut self, end: End, buffer: &mut [u8], waiters: &mut Waiters) -> Option<usize> {
        let inbox = self.inbox(end);
        let Some(message) = inbox.messages.front() else {
            return self.inbox(end.other()).closed.then_some(0);
        };
        let count = super::io::copy_prefix(&message[inbox.consumed..], buffer);
        inbox.consumed += count;
        if inbox.consumed == message.len() {
            let weight = message.len() + MESSAGE_OVERHEAD;
            inbox.messages.pop_front();
            inbox.consumed = 0;
            inbox.weight -= weight;
            if inbox.messages.capacity() > 4 * inbox.messages.len().max(2) {
                inbox.messages.shrink_to_fit();
            }
            self.charge.shrink(weight + QUEUE_OVERHEAD);
        }
        self.pass_turn(end, waiters);
        Some(count)
    }

    /// Whether a writer at `end` must wait.
    pub fn is_full(&mut self, end: End) -> bool {
        self.inbox(end.other()).weight >= CAPACITY
    }

    pub fn write(&mut self, end: End, data: &[u8], waiters: &mut Waiters) -> SysResult<usize> {
        let weight = data.len() + MESSAGE_OVERHEAD;
        if self.inbox(end.other()).closed {
            return Err(SysError::ClosedPipe);
        }
        self.charge.grow(weight + QUEUE_OVERHEAD)?;
        let inbox = self.inbox(end.other());
        inbox.messages.push_back(data.into());
        inbox.weight += weight;
        self.pass_turn(end.other(), waiters);
        Ok(data.len())
    }

    fn pass_turn(&mut self, reader: End, waiters: &mut Waiters) {
        if !self.inbox(reader).messages.is_empty() {
            waiters.wake_one(Wait::Pipe(reader, Direction::Read));
        }
        if !self.is_full(reader.other()) {
            waiters.wake_one(Wait::Pipe(reader.other(), Direction::Write));
        }
    }

    pub fn unread(&mut self, end: End) -> usize {
        let inbox = self.inbox(end);
        inbox.weight - inbox.messages.len() * MESSAGE_OVERHEAD - inbox.consumed
    }

    pub fn close(&mut self, end: End, waiters: &mut Waiters) {
        let closed = Inbox { closed: true, ..Inbox::default() };
        let unread = std::mem::replace(self.inbox(end), closed);
        self.charge.shrink(unread.weight + unread.messages.len() * QUEUE_OVERHEAD);
        for end in [end, end.other()] {
            waiters.wake_all(Wait::Pipe(end, Direction::Read));
            waiters.wake_all(Wait::Pipe(end, Direction::Write));
        }
        if self.inbox(end.other()).closed {
            self.inboxes.remove(end.pipe);
        }
    }
}
