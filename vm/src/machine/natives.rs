//! Calling native functions.

use super::exec::{Cell, Exit, FrameHeader};
use super::{Doing, ThreadState, Vm};
use crate::heap::SLOT;
use crate::native::{Context, Memory, Stop, Transfer};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

impl Vm {
    /// Calls a native function for the `mcall` at `cell`, whose arguments are in `frame`. An
    /// exception is left in the saved `latest` register.
    #[inline(never)]
    pub(super) unsafe fn call_native(
        &mut self,
        native: u32,
        cell: *mut Cell,
        frame: *mut FrameHeader,
    ) -> Exit {
        self.marker.set(cell, Doing::Native);
        if !self.heap.released.is_empty() {
            self.release_resources();
        }
        let (site, call, before) = ((*cell).site, &*(*cell).data.call, self.heap.allocations);
        let function = &mut self.program.natives.get_unchecked_mut(native as usize).function;
        let memory = Memory {
            transfer: Transfer::new(&mut self.heap, &mut self.bridge),
            arguments: frame.add(1).cast(),
            result: (*frame).result,
            parameters: function.signature.parameters,
            call: (&call.module, call.call),
        };
        let (system, requests) = (&mut self.system, &mut self.requests);
        let thread = self.schedule.running_id;
        let result = (function.body)(&mut Context { system, memory, thread, requests });
        if self.heap.allocations.count != before.count {
            self.charge_allocations(site, before);
        }
        if let Err(stop) = result {
            return self.native_stopped(native, stop);
        }
        self.heap.clear(frame.cast(), &call.pointers);
        // Volatile, or this short loop becomes a call to `memset`.
        (1..call.bytes / SLOT).for_each(|slot| frame.cast::<u64>().add(slot).write_volatile(0));
        let needs_attention = self.requests.pending
            | (self.heap.growth != 0)
            | self.system.has_woken()
            | self.stop.load(Ordering::Relaxed);
        if needs_attention { Exit::Attention } else { Exit::Next }
    }

    #[cold]
    fn native_stopped(&mut self, native: u32, stop: Stop) -> Exit {
        match stop {
            Stop::Block => {
                let thread = self.threads.running();
                (thread.state, thread.repeats_native) = (ThreadState::Waiting, Some(native));
                Exit::Blocked
            }
            Stop::Pause => {
                self.threads.running().repeats_native = Some(native);
                Exit::Paused
            }
            Stop::Raise(text) if let Ok(string) = self.heap.string(&text) => {
                self.cpu.latest = MaybeUninit::new(string.0 as u64);
                Exit::Raise
            }
            _ => Exit::Exhausted,
        }
    }

    /// Tells the system of resources whose last reference has gone.
    #[cold]
    pub(super) fn release_resources(&mut self) {
        self.bridge.release_resources(&mut self.heap, &mut self.system);
    }
}
