//! Taking the processor from a thread that a budget paused at any instruction.
//!
//! The scheduler switches threads only at a jump or a wait, where nothing is in the accumulators and
//! no borrow is live. A host may run another call, or set a global, between any two instructions.

use crate::code::{Kind, Operand};
use crate::heap::Object;
use crate::machine::Vm;
use crate::machine::frame::local_offset;
use crate::machine::schedule::Turn;
use std::mem::MaybeUninit;

/// What a thread needs to go on as if it had not been interrupted.
pub(in crate::machine) struct Interruption {
    accumulators: (MaybeUninit<u64>, f64),
    turn: Turn,
    /// A counted reference to each object that it may have a borrow of.
    pub(super) pins: Vec<Object>,
}

impl Vm {
    /// Puts the current thread, if any, back at the head of the queue.
    pub(in crate::machine) fn interrupt(&mut self) {
        let Some(slot) = self.threads.current else { return };
        let interruption = Interruption {
            accumulators: (self.cpu.accumulator, self.cpu.real_accumulator),
            turn: self.schedule.turn(),
            pins: self.pin_borrows(slot),
        };
        self.threads.get_mut(slot).interruption = Some(Box::new(interruption));
        self.threads.put_back();
        self.unpin();
    }

    /// Goes on with the thread that has just become the current one.
    #[cold]
    pub(in crate::machine) fn end_interruption(&mut self, mut interruption: Interruption) {
        (self.cpu.accumulator, self.cpu.real_accumulator) = interruption.accumulators;
        self.schedule.restore(interruption.turn);
        self.threads.pins.append(&mut interruption.pins);
    }

    /// Drops the pins of threads that have gone on, unless one may still be using its borrow.
    #[inline]
    pub(in crate::machine) fn unpin(&mut self) {
        if !self.threads.pins.is_empty() && self.threads.current.is_none() {
            self.release_pins();
        }
    }

    #[cold]
    fn release_pins(&mut self) {
        while let Some(object) = self.threads.pins.pop() {
            // SAFETY: a pin is counted.
            unsafe { self.heap.release(object) };
        }
    }

    /// Counts a reference to whatever the thread has borrowed since borrows last had to end.
    fn pin_borrows(&self, slot: u32) -> Vec<Object> {
        let frame = self.threads.get(slot).top();
        let loaded = self.program.function_at(frame.site());
        let function = self.program.source_of(loaded);
        let before = &function.instructions[..frame.site().index() - loaded.first_site.index()];
        let mut slots = Vec::new();
        for instruction in before.iter().rev().take_while(|one| !one.op.ends_borrows()) {
            if let Operand::Local(slot) = instruction.operands[2]
                && function.frame.get(slot as usize) == Some(&Kind::Borrow)
                && !slots.contains(&slot)
            {
                slots.push(slot);
            }
        }
        // SAFETY: the slots are in the frame. A borrow that has ended may hold any address, so it is
        // looked up and never followed.
        let pin = |slot| unsafe {
            let address = *frame.fp.add(local_offset(slot)).cast::<*mut u8>();
            Some(self.heap.object_at(address.addr())?.retain())
        };
        slots.into_iter().filter_map(pin).collect()
    }
}
