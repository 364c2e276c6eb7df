//! Communication. A value goes straight from one thread's frame to the other's, or through the
//! channel's ring; whoever comes second does the copying.

use super::ThreadState;
use crate::code::{AltArm, Direction};
use crate::heap::{Object, SLOT, Shape};
use crate::machine::exec::{Exit, FRAME_HEADER, Flow};
use crate::machine::{Site, Vm};

/// One communication that a thread offers.
#[derive(Clone, Copy)]
struct Offer {
    channel: Object,
    sends: bool,
    value: *mut u8,
    /// The arm of the `alt`.
    arm: i32,
    /// The channel's index in an array of them, which goes in the slot before `value`.
    element: Option<i32>,
}

/// An offer in a channel's queue, which is a ring of these. It holds a reference to the channel.
#[derive(Clone, Copy)]
struct Waiter {
    offer: Offer,
    thread: u32,
    previous: u32,
    next: u32,
    /// The same thread's next waiter, or the next vacant one.
    sibling: u32,
}

/// All waiters, numbered from 1.
#[derive(Default)]
pub(in crate::machine) struct Waiters {
    entries: Vec<Waiter>,
    vacant: u32,
    /// Scratch space for `alt`.
    offers: Vec<Offer>,
}

/// The head of a channel's queue of senders, or of receivers.
#[inline(always)]
unsafe fn queue<'a>(channel: Object, senders: bool) -> &'a mut u32 {
    &mut channel.channel().queues[usize::from(senders)]
}

impl Waiters {
    /// The slots of the threads in the queue that starts at `head`.
    pub fn queue_from(&self, head: u32) -> impl Iterator<Item = u32> {
        let waiter = |number: u32| Some(&self.entries[number.checked_sub(1)? as usize]);
        let next = move |last: &&Waiter| waiter(last.next).filter(|_| last.next != head);
        std::iter::successors(waiter(head), next).map(|waiter| waiter.thread)
    }

    #[inline(always)]
    unsafe fn at(&mut self, number: u32) -> &mut Waiter {
        self.entries.get_unchecked_mut(number as usize - 1)
    }

    /// Queues an offer, and gives its number.
    #[inline(always)]
    unsafe fn add(&mut self, offer: Offer, thread: u32, sibling: u32) -> u32 {
        let mut waiter = Waiter { offer, thread, previous: 0, next: 0, sibling };
        if self.vacant == 0 {
            self.entries.push(Waiter { sibling: 0, ..waiter });
            self.vacant = self.entries.len() as u32;
        }
        let number = self.vacant;
        self.vacant = self.at(number).sibling;
        let head = queue(offer.channel.retain(), offer.sends);
        if *head == 0 {
            (*head, waiter.previous, waiter.next) = (number, number, number);
        } else {
            (waiter.previous, waiter.next) = (self.at(*head).previous, *head);
            self.at(waiter.previous).next = number;
            self.at(waiter.next).previous = number;
        }
        *self.at(number) = waiter;
        number
    }

    /// Takes an offer out of its queue, and gives its channel and its sibling.
    #[inline(always)]
    unsafe fn remove(&mut self, number: u32) -> (Object, u32) {
        let Waiter { offer, previous, next, sibling, .. } = *self.at(number);
        self.at(previous).next = next;
        self.at(next).previous = previous;
        let head = queue(offer.channel, offer.sends);
        if *head == number {
            *head = if next == number { 0 } else { next };
        }
        self.at(number).sibling = std::mem::replace(&mut self.vacant, number);
        (offer.channel, sibling)
    }
}

impl Offer {
    /// Whether it can go ahead at once.
    #[inline(always)]
    unsafe fn is_ready(&self) -> bool {
        let ring = self.channel.channel();
        *queue(self.channel, !self.sends) != 0
            || if self.sends { ring.length < ring.capacity } else { ring.length > 0 }
    }

    /// Tells an `alt` that this offer was the one taken.
    #[inline(always)]
    unsafe fn report(&self, chosen: *mut i32) {
        if !chosen.is_null() {
            *chosen = self.arm;
            self.element.into_iter().for_each(|index| *self.value.sub(SLOT).cast() = index);
        }
    }
}

impl Vm {
    /// `send` or `recv`. Says whether it is done; if not, the thread must wait.
    #[inline(never)]
    pub(in crate::machine) unsafe fn communicate<const SENDS: bool>(
        &mut self,
        channel: Object,
        value: *mut u8,
    ) -> bool {
        let offer = Offer { channel, sends: SENDS, value, arm: 0, element: None };
        if offer.is_ready() {
            self.exchange(offer);
            return true;
        }
        self.wait_for(&[offer], std::ptr::null_mut());
        false
    }

    /// `alt` or `nbalt`. Says whether it is done; if not, the thread must wait.
    #[inline(never)]
    pub(in crate::machine) unsafe fn alternate(
        &mut self,
        site: Site,
        table: u32,
        fp: *mut u8,
        chosen: *mut i32,
        waits: bool,
    ) -> Flow<bool> {
        let mut offers = std::mem::take(&mut self.waiters.offers);
        let arms = &self.program.module_at(site).alts[table as usize];
        gather_offers(arms, fp, &mut offers)?;
        let ready = || offers.iter().filter(|offer| offer.is_ready());
        let done = match ready().count() {
            0 if waits => {
                self.wait_for(&offers, chosen);
                false
            }
            0 => {
                *chosen = arms.len() as i32;
                true
            }
            count => {
                let choice = self.choices.u32(..count as u32) as usize;
                let offer = *ready().nth(choice).unwrap_unchecked();
                self.exchange(offer);
                offer.report(chosen);
                true
            }
        };
        self.waiters.offers = offers;
        Ok(done)
    }

    #[inline(always)]
    unsafe fn wait_for(&mut self, offers: &[Offer], chosen: *mut i32) {
        let thread = self.threads.running();
        (thread.state, thread.chosen) = (ThreadState::Communicating, chosen);
        for &offer in offers {
            thread.waiter = self.waiters.add(offer, thread.slot, thread.waiter);
        }
    }

    /// Carries out an offer that is ready.
    #[inline(always)]
    unsafe fn exchange(&mut self, offer: Offer) {
        // Receiving may overwrite the last reference to the channel itself.
        let channel = offer.channel.retain();
        let (ring, shape) = (channel.channel(), channel.header().shape);
        let width = ring.width as usize;
        let waiting = *queue(channel, !offer.sends);
        let partner = (waiting != 0).then(|| &*self.waiters.at(waiting));
        if offer.sends {
            let place = partner.map_or_else(|| ring.push(), |receiver| receiver.offer.value);
            self.heap.copy_value(offer.value, place, width, shape);
        } else {
            let mut place = offer.value;
            if ring.length > 0 {
                let front = ring.pop();
                self.heap.copy_value(front, place, width, shape);
                if shape != Shape::PLAIN {
                    self.heap.clear(front, self.heap.pointers(shape));
                }
                place = partner.map_or(place, |_| ring.push());
            }
            if let Some(sender) = partner {
                self.heap.copy_value(sender.offer.value, place, width, shape);
            }
        }
        if let Some(&Waiter { ref offer, thread, .. }) = partner {
            offer.report(self.threads.get(thread).chosen);
            self.stop_waiting(thread);
            self.threads.make_ready(thread);
        }
        self.heap.release(channel);
    }

    /// Withdraws all of a thread's offers.
    #[inline(always)]
    pub(super) unsafe fn stop_waiting(&mut self, slot: u32) {
        let mut waiter = std::mem::take(&mut self.threads.get_mut(slot).waiter);
        while waiter != 0 {
            let (channel, sibling) = self.waiters.remove(waiter);
            self.heap.release(channel);
            waiter = sibling;
        }
    }
}

unsafe fn gather_offers(arms: &[AltArm], fp: *mut u8, offers: &mut Vec<Offer>) -> Flow {
    let local = |slot: u32| fp.add(FRAME_HEADER + slot as usize * SLOT);
    offers.clear();
    for (arm, &AltArm { direction, channel, value, .. }) in (0..).zip(arms) {
        let (channel, sends) = (*local(channel).cast::<Object>(), direction == Direction::Send);
        if channel.is_nil() {
            return Err(Exit::NilDereference);
        }
        if direction != Direction::ReceiveAny {
            offers.push(Offer { channel, sends, value: local(value), arm, element: None });
            continue;
        }
        let elements = (0..).zip(&*channel.numbers::<Object>());
        for (index, &channel) in elements.filter(|(_, channel)| !channel.is_nil()) {
            let (value, element) = (local(value + 1), Some(index));
            offers.push(Offer { channel, sends, value, arm, element });
        }
    }
    Ok(())
}
