//! Communication. A value goes straight from one thread's frame to the other's, or through the
//! channel's ring; whoever comes second does the copying.

use super::ThreadState;
use super::waiters::{Offer, Waiter, queue};
use crate::code::{AltArm, Direction};
use crate::heap::Object;
use crate::machine::exit::{Exit, OpResult, Trap, fault};
use crate::machine::frame::local_offset;
use crate::machine::{Fault, Site, Vm};
use crate::work;

impl Vm {
    /// `send`, or `recv`.
    ///
    /// # Safety
    /// The channel is live, and `value` holds one of the values that it carries. If the thread must
    /// wait, `value` stays where it is.
    #[inline(never)]
    pub(in crate::machine) unsafe fn communicate<const SENDS: bool>(
        &mut self,
        channel: Object,
        value: *mut u8,
    ) -> OpResult {
        let offer = Offer { channel, sends: SENDS, value, arm: 0, element: None };
        // SAFETY: the caller's promise makes the offer sound.
        unsafe {
            if !offer.is_ready() {
                return self.wait_for(&[offer], std::ptr::null_mut());
            }
            self.exchange(offer);
        }
        Ok(())
    }

    /// Sends or receives for the host, if that can be done at once, and says whether it was.
    ///
    /// # Safety
    /// The channel is live, and `value` holds one of the values that it carries.
    pub(in crate::machine) unsafe fn try_to_communicate(
        &mut self,
        channel: Object,
        sends: bool,
        value: *mut u8,
    ) -> bool {
        let offer = Offer { channel, sends, value, arm: 0, element: None };
        // SAFETY: the caller's promise makes the offer sound.
        unsafe { offer.is_ready().then(|| self.exchange(offer)).is_some() }
    }

    /// `alt`, or without `WAITS`, `nbalt`. The index of the arm that is taken goes to `chosen`.
    ///
    /// # Safety
    /// The running thread is at `site`, which has this table of arms, in the frame `fp`.
    #[inline(never)]
    pub(in crate::machine) unsafe fn alternate<const WAITS: bool>(
        &mut self,
        site: Site,
        table: u32,
        fp: *mut u8,
        chosen: *mut i32,
    ) -> OpResult {
        let arms = &self.program.module_at(site).alts[table as usize];
        // SAFETY: the verifier checked the arms against the frame, which makes their offers sound.
        unsafe {
            let mut offers = self.waiters.take_scratch(count_offers(arms, fp)?, &mut self.heap)?;
            gather_offers(arms, fp, &mut offers);
            self.heap.add_work(work::OFFER.of(offers.len()));
            let ready = || offers.iter().filter(|offer| offer.is_ready());
            let mut result = Ok(());
            match ready().count() {
                0 if WAITS => result = self.wait_for(&offers, chosen),
                0 => *chosen = arms.len() as i32,
                count => {
                    let choice = self.choices.u32(..count as u32) as usize;
                    let offer = *ready().nth(choice).expect("that many are ready");
                    self.exchange(offer);
                    offer.report(chosen);
                }
            }
            self.waiters.return_scratch(offers);
            result
        }
    }

    /// Queues the running thread's offers, and blocks it.
    ///
    /// # Safety
    /// The offers are sound, and `chosen` is null or an int that stays where it is.
    #[inline(always)]
    unsafe fn wait_for(&mut self, offers: &[Offer], chosen: *mut i32) -> OpResult {
        self.waiters.reserve(offers.len(), &mut self.heap)?;
        self.heap.add_work(work::SWITCH.of(1) + work::OFFER.of(offers.len()));
        let thread = self.threads.running();
        (thread.state, thread.chosen) = (ThreadState::Communicating, chosen);
        for &offer in offers {
            // SAFETY: the offer is sound, and there is room for it.
            thread.waiter = unsafe { self.waiters.add(offer, thread.slot, thread.waiter) };
        }
        Err(Trap::Exit(Exit::Blocked))
    }

    /// Carries out an offer.
    ///
    /// # Safety
    /// It is sound and ready.
    #[inline(always)]
    unsafe fn exchange(&mut self, offer: Offer) {
        // SAFETY: the caller's promise; and a queued offer stays sound while its thread waits.
        unsafe {
            // Receiving may overwrite the last reference to the channel itself.
            let (channel, shape) = (offer.channel, offer.channel.header().shape);
            let held = if shape.has_pointers() { channel.retain() } else { Object::NIL };
            let width = channel.channel().width as usize;
            let waiting = *queue(channel, !offer.sends);
            let partner = (waiting != 0).then(|| &*self.waiters.at(waiting));
            if offer.sends {
                let place = partner.map_or_else(|| channel.channel().push(), |p| p.offer.value);
                self.heap.copy_value(offer.value, place, width, shape);
            } else {
                let mut place = offer.value;
                if channel.channel().length > 0 {
                    let front = channel.channel().pop();
                    self.heap.copy_value(front, place, width, shape);
                    if shape.has_pointers() {
                        self.heap.clear(front, self.heap.pointers(shape));
                    }
                    place = partner.map_or(place, |_| channel.channel().push());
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
            self.heap.release(held);
        }
    }

    /// Withdraws all of a thread's offers.
    #[inline(always)]
    pub(super) fn stop_waiting(&mut self, slot: u32) {
        let mut waiter = std::mem::take(&mut self.threads.get_mut(slot).waiter);
        while waiter != 0 {
            // SAFETY: a thread's waiters are queued, and each holds a reference to its channel.
            unsafe {
                let (channel, sibling) = self.waiters.remove(waiter);
                self.heap.release(channel);
                waiter = sibling;
            }
        }
    }
}

/// At most how many offers the arms make.
///
/// # Safety
/// The verifier checked the arms against the frame `fp`.
unsafe fn count_offers(arms: &[AltArm], fp: *mut u8) -> OpResult<usize> {
    arms.iter().try_fold(0usize, |count, arm| {
        // SAFETY: the slot holds a channel, or for `ReceiveAny` an array, or nil.
        unsafe {
            match *fp.add(local_offset(arm.channel)).cast::<Object>() {
                Object::NIL => fault(Fault::NilDereference),
                array if arm.direction == Direction::ReceiveAny => {
                    Ok(count.saturating_add(array.length() as usize))
                }
                _ => Ok(count.saturating_add(1)),
            }
        }
    })
}

/// # Safety
/// [`count_offers`] has accepted the arms in this frame.
unsafe fn gather_offers(arms: &[AltArm], fp: *mut u8, offers: &mut Vec<Offer>) {
    let local = |slot: u32| fp.wrapping_add(local_offset(slot));
    for (arm, &AltArm { direction, channel, value, .. }) in (0..).zip(arms) {
        // SAFETY: the slot holds a channel, or for `ReceiveAny` an array of channels.
        unsafe {
            let (source, sends) = (*local(channel).cast::<Object>(), direction == Direction::Send);
            if direction != Direction::ReceiveAny {
                offers.push(Offer {
                    channel: source,
                    sends,
                    value: local(value),
                    arm,
                    element: None,
                });
                continue;
            }
            for index in 0..source.length() {
                let channel = *source.element(index as usize).cast::<Object>();
                let (value, element) = (local(value + 1), Some(index as i32));
                if !channel.is_nil() {
                    offers.push(Offer { channel, sends, value, arm, element });
                }
            }
        }
    }
}
