//! Pipes: two ends, each reading what the other wrote. One read never joins two writes.

use std::collections::VecDeque;

use slab::Slab;

use super::waiters::{Event, Waiters};
use super::{Failure, Outcome, error};
use crate::host::Direction;

/// A writer waits while this much is unread.
const CAPACITY: usize = 256 << 10;
/// The most that may be unread in all pipes together.
const TOTAL_CAPACITY: usize = 256 << 20;
/// What a message counts for beyond its bytes, so that empty ones fill a pipe too.
const MESSAGE_OVERHEAD: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct End {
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
#[derive(Default)]
pub(super) struct Pipes {
    inboxes: Slab<[Inbox; 2]>,
    total_weight: usize,
}

impl Pipes {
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
            self.total_weight -= weight;
        }
        self.pass_turn(end, waiters);
        Some(count)
    }

    /// Whether a writer at `end` must wait.
    pub fn is_full(&mut self, end: End) -> bool {
        self.inbox(end.other()).weight >= CAPACITY
    }

    pub fn write(&mut self, end: End, data: &[u8], waiters: &mut Waiters) -> Outcome<usize> {
        let weight = data.len() + MESSAGE_OVERHEAD;
        if self.inbox(end.other()).closed {
            return Err(Failure::ClosedPipe);
        }
        if self.total_weight + weight > TOTAL_CAPACITY {
            return Err(error("out of memory: too much unread data in pipes"));
        }
        self.total_weight += weight;
        let inbox = self.inbox(end.other());
        inbox.messages.push_back(data.into());
        inbox.weight += weight;
        self.pass_turn(end.other(), waiters);
        Ok(data.len())
    }

    fn pass_turn(&mut self, reader: End, waiters: &mut Waiters) {
        if !self.inbox(reader).messages.is_empty() {
            waiters.wake_one(Event::Pipe(reader, Direction::Read));
        }
        if !self.is_full(reader.other()) {
            waiters.wake_one(Event::Pipe(reader.other(), Direction::Write));
        }
    }

    pub fn unread(&mut self, end: End) -> usize {
        let inbox = self.inbox(end);
        inbox.weight - inbox.messages.len() * MESSAGE_OVERHEAD - inbox.consumed
    }

    pub fn close(&mut self, end: End, waiters: &mut Waiters) {
        let closed = Inbox { closed: true, ..Inbox::default() };
        self.total_weight -= std::mem::replace(self.inbox(end), closed).weight;
        for end in [end, end.other()] {
            waiters.wake_all(Event::Pipe(end, Direction::Read));
            waiters.wake_all(Event::Pipe(end, Direction::Write));
        }
        if self.inbox(end.other()).closed {
            self.inboxes.remove(end.pipe);
        }
    }
}
