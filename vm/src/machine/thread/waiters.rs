//! The queues of threads that wait on channels.

use crate::heap::{Allocated, Heap, Object, SLOT};

/// What each entry of the tables here is charged, whatever the width of the host's pointers.
const ENTRY_BYTES: usize = 48;
const _: () = assert!(size_of::<Waiter>() <= ENTRY_BYTES);

/// One communication that a thread offers. It is *sound* if its channel is live and `value` holds
/// one of the values that the channel carries.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub channel: Object,
    pub sends: bool,
    pub value: *mut u8,
    /// The arm of the `alt`.
    pub arm: i32,
    /// The channel's index in an array of them, which goes in the slot before `value`.
    pub element: Option<i32>,
}

impl Offer {
    /// Whether it can go ahead at once.
    ///
    /// # Safety
    /// It is sound.
    #[inline(always)]
    pub unsafe fn is_ready(&self) -> bool {
        // SAFETY: the channel is live.
        let channel = unsafe { self.channel.channel() };
        channel.queues[usize::from(!self.sends)] != 0
            || if self.sends { channel.length < channel.capacity } else { channel.length > 0 }
    }

    /// Tells an `alt` that this offer was the one taken.
    ///
    /// # Safety
    /// It is sound, and `chosen` is the output of its `alt`, or null if it is not from one.
    #[inline(always)]
    pub unsafe fn report(&self, chosen: *mut i32) {
        if !chosen.is_null() {
            // SAFETY: the caller's promise; and the verifier checked the slot for the index.
            unsafe {
                *chosen = self.arm;
                self.element.into_iter().for_each(|index| *self.value.sub(SLOT).cast() = index);
            }
        }
    }
}

/// An offer in a channel's queue, which is a ring of these. It holds a reference to the channel.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub offer: Offer,
    pub thread: u32,
    previous: u32,
    next: u32,
    /// The same thread's next waiter, or the next vacant one.
    sibling: u32,
}

/// All waiters, numbered from 1.
#[derive(Default)]
pub(in crate::machine) struct Waiters {
    entries: Vec<Waiter>,
    first_vacant: u32,
    queued: usize,
    /// Room for the offers of one `alt`.
    scratch: Vec<Offer>,
}

/// The head of a channel's queue of senders, or of receivers.
///
/// # Safety
/// The channel is live, and nothing else uses it for `'a`.
#[inline(always)]
pub(super) unsafe fn queue<'a>(channel: Object, senders: bool) -> &'a mut u32 {
    // SAFETY: the caller's promise.
    unsafe { &mut channel.channel().queues[usize::from(senders)] }
}

/// Gives a table room for `wanted` entries in all, and charges for that first.
#[cold]
fn grow<T>(table: &mut Vec<T>, wanted: usize, heap: &mut Heap) -> Allocated<()> {
    let capacity = wanted.max(table.capacity() + table.capacity() / 2);
    heap.charge((capacity - table.capacity()).saturating_mul(ENTRY_BYTES))?;
    table.reserve_exact(capacity - table.len());
    Ok(())
}

impl Waiters {
    /// The slots of the threads in the queue that starts at `head`.
    pub fn queue_from(&self, head: u32) -> impl Iterator<Item = u32> {
        let waiter = |number: u32| Some(&self.entries[number.checked_sub(1)? as usize]);
        let next = move |last: &&Waiter| waiter(last.next).filter(|_| last.next != head);
        std::iter::successors(waiter(head), next).map(|waiter| waiter.thread)
    }

    /// The channel of each offer of the thread whose first waiter is `first`.
    pub fn channels(&self, first: u32) -> impl Iterator<Item = Object> {
        let waiter = |number: u32| Some(&self.entries[number.checked_sub(1)? as usize]);
        let siblings = std::iter::successors(waiter(first), move |last| waiter(last.sibling));
        siblings.map(|waiter| waiter.offer.channel)
    }

    /// Makes room to [`add`](Self::add) this many.
    #[inline(always)]
    pub(super) fn reserve(&mut self, count: usize, heap: &mut Heap) -> Allocated<()> {
        if self.queued + count > self.entries.capacity() {
            grow(&mut self.entries, self.queued + count, heap)?;
        }
        Ok(())
    }

    /// An empty vector with room for `count` offers, to be given back afterwards.
    #[inline]
    pub(super) fn take_scratch(&mut self, count: usize, heap: &mut Heap) -> Allocated<Vec<Offer>> {
        if count > self.scratch.capacity() {
            grow(&mut self.scratch, count, heap)?;
        }
        Ok(std::mem::take(&mut self.scratch))
    }

    #[inline]
    pub(super) fn return_scratch(&mut self, mut offers: Vec<Offer>) {
        offers.clear();
        self.scratch = offers;
    }

    /// # Safety
    /// There is a waiter with this number.
    #[inline(always)]
    pub(super) unsafe fn at(&mut self, number: u32) -> &mut Waiter {
        // SAFETY: the caller's promise.
        unsafe { self.entries.get_unchecked_mut(number as usize - 1) }
    }

    /// Queues an offer, and gives its number.
    ///
    /// # Safety
    /// The offer is sound.
    #[inline(always)]
    pub(super) unsafe fn add(&mut self, offer: Offer, thread: u32, sibling: u32) -> u32 {
        let mut waiter = Waiter { offer, thread, previous: 0, next: 0, sibling };
        if self.first_vacant == 0 {
            debug_assert!(self.entries.len() < self.entries.capacity(), "room was reserved");
            self.entries.push(Waiter { sibling: 0, ..waiter });
            self.first_vacant = self.entries.len() as u32;
        }
        let number = self.first_vacant;
        self.queued += 1;
        // SAFETY: the channel is live, and the rings and the vacant list link only real waiters.
        unsafe {
            self.first_vacant = self.at(number).sibling;
            let head = queue(offer.channel.retain(), offer.sends);
            if *head == 0 {
                (*head, waiter.previous, waiter.next) = (number, number, number);
            } else {
                (waiter.previous, waiter.next) = (self.at(*head).previous, *head);
                self.at(waiter.previous).next = number;
                self.at(waiter.next).previous = number;
            }
            *self.at(number) = waiter;
        }
        number
    }

    /// Takes an offer out of its queue. Gives its reference to the channel, and its sibling.
    ///
    /// # Safety
    /// The waiter with this number is queued.
    #[inline(always)]
    pub(super) unsafe fn remove(&mut self, number: u32) -> (Object, u32) {
        self.queued -= 1;
        // SAFETY: it keeps its channel live, and its ring links only real waiters.
        unsafe {
            let Waiter { offer, previous, next, sibling, .. } = *self.at(number);
            self.at(previous).next = next;
            self.at(next).previous = previous;
            let head = queue(offer.channel, offer.sends);
            if *head == number {
                *head = if next == number { 0 } else { next };
            }
            self.at(number).sibling = std::mem::replace(&mut self.first_vacant, number);
            (offer.channel, sibling)
        }
    }
}
