//! Parked threads, by what they wait for.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;

use super::pipe::End;
use crate::host::{Direction, Handle};

/// What a thread can wait for. The order matters: times come first, earliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wait {
    /// The host's clock reaches this reading.
    Time(u64),
    Host(Handle, Direction),
    Pipe(End, Direction),
}

/// A thread's place in the queue for an event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    event: Wait,
    number: u64,
}

impl Ticket {
    fn before_all(event: Wait) -> Ticket {
        Ticket { event, number: 0 }
    }

    fn after_all(event: Wait) -> Ticket {
        Ticket { event, number: u64::MAX }
    }
}

#[derive(Default)]
pub(super) struct Waiters {
    parked: BTreeMap<Ticket, u32>,
    tickets_issued: u64,
    woken: VecDeque<u32>,
}

impl Waiters {
    pub fn park(&mut self, thread: u32, event: Wait) -> Ticket {
        self.tickets_issued += 1;
        let ticket = Ticket { event, number: self.tickets_issued };
        self.parked.insert(ticket, thread);
        ticket
    }

    /// Forgets a thread that has ended. If it had been woken, the next in line gets its turn.
    pub fn cancel(&mut self, ticket: Ticket) {
        if self.parked.remove(&ticket).is_none() && matches!(ticket.event, Wait::Pipe(..)) {
            self.wake_one(ticket.event);
        }
    }

    /// What the holder of `ticket` waits for, unless it has been woken.
    pub fn wait_of(&self, ticket: Ticket) -> Option<Wait> {
        self.parked.contains_key(&ticket).then_some(ticket.event)
    }

    pub fn wake(&mut self, thread: u32) {
        self.woken.push_back(thread);
    }

    /// Wakes the thread that has waited longest for `event`. False if there is none.
    pub fn wake_one(&mut self, event: Wait) -> bool {
        let queue = Ticket::before_all(event)..Ticket::after_all(event);
        let Some((&ticket, &thread)) = self.parked.range(queue).next() else { return false };
        self.parked.remove(&ticket);
        self.wake(thread);
        true
    }

    pub fn wake_all(&mut self, event: Wait) {
        while self.wake_one(event) {}
    }

    pub fn wake_sleepers(&mut self, now: u64) {
        while let Some(deadline) = self.first_deadline().filter(|&deadline| deadline <= now) {
            self.wake_one(Wait::Time(deadline));
        }
    }

    pub fn first_deadline(&self) -> Option<u64> {
        match self.parked.first_key_value()?.0.event {
            Wait::Time(deadline) => Some(deadline),
            _ => None,
        }
    }

    /// The host's files that are waited on, each once.
    pub fn host_files(&self) -> Vec<(Handle, Direction)> {
        let next = |event: &Wait| {
            let later = (Bound::Excluded(Ticket::after_all(*event)), Bound::Unbounded);
            self.parked.range(later).next().map(|(ticket, _)| ticket.event)
        };
        std::iter::successors(next(&Wait::Time(u64::MAX)), next)
            .map_while(|event| match event {
                Wait::Host(file, direction) => Some((file, direction)),
                _ => None,
            })
            .collect()
    }

    #[inline]
    pub fn has_woken(&self) -> bool {
        !self.woken.is_empty()
    }

    pub fn next_woken(&mut self) -> Option<u32> {
        self.woken.pop_front()
    }
}
