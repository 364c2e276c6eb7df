//! Calling native functions.

use super::cell::Cell;
use super::exit::Exit;
use super::frame::{FRAME_HEADER, FrameHeader};
use super::link::Native;
use super::{Doing, ThreadState, Vm};
use crate::heap::{Origin, SLOT};
use crate::native::{Context, Memory, Stop, Transfer};
use crate::system::Wait;
use crate::work;
use std::sync::atomic::Ordering;

impl Vm {
    /// Calls a native function. If it raises an exception, that is left in `held`.
    ///
    /// # Safety
    /// `cell` is an `mcall` that `load` linked to this function, and `fp` is the frame in which the
    /// running thread has filled that call's arguments.
    #[inline(never)]
    pub(super) unsafe fn call_native(&mut self, native: u32, cell: *mut Cell, fp: *mut u8) -> Exit {
        self.marker.set(cell, Doing::Native);
        if !self.heap.released.is_empty() {
            self.release_resources();
        }
        // SAFETY: the call's frame is open.
        let (site, frame) = unsafe { ((*cell).site, fp.add((*cell).open_frame_offset())) };
        let call = self.program.sites[site.index()].call.as_ref().expect("it is an `mcall`");
        let Native { function, weight, .. } = &mut self.program.natives[native as usize];
        let before = self.heap.meter.work;
        self.heap.meter.origin = Origin(site.0);
        self.heap.add_work(*weight);
        let memory = Memory {
            transfer: Transfer::new(&mut self.heap, &mut self.bridge),
            arguments: frame.wrapping_add(FRAME_HEADER),
            // SAFETY: a frame begins with its header.
            result: unsafe { (*frame.cast::<FrameHeader>()).result },
            parameters: function.signature.parameters,
            call: (&call.module, call.call),
        };
        let (system, requests) = (&mut self.system, &mut self.requests);
        let thread = self.schedule.running_id;
        let result = (function.body)(&mut Context { system, memory, thread, requests });
        if result.is_ok() {
            // SAFETY: the call site gives the frame's size, and the places of its pointers.
            unsafe {
                self.heap.clear(frame, &call.pointers);
                // Volatile, or this short loop becomes a call to `memset`.
                (0..call.bytes / SLOT)
                    .for_each(|slot| frame.cast::<u64>().add(slot).write_volatile(0));
            }
        }
        if let Err(Stop::Block | Stop::Pause) = result {
            // How often a call is made again can depend on the host, so only the last is work.
            let switches =
                matches!(self.system.wait_of(thread), Some(Wait::Time(_) | Wait::Pipe(..)));
            self.heap.meter.refund(before);
            self.heap.add_work(work::SWITCH.of(switches.into()));
        }
        self.heap.add_work(std::mem::take(&mut self.system.work));
        if let Err(stop) = result {
            return self.native_stopped(native, stop);
        }
        let needs_attention = self.requests.pending
            | self.heap.meter.is_ringing()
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
                self.held = string;
                Exit::Raise
            }
            _ => Exit::OutOfMemory,
        }
    }

    /// Tells the system of resources whose last reference has gone.
    #[cold]
    pub(super) fn release_resources(&mut self) {
        self.bridge.release_resources(&mut self.heap, &mut self.system);
    }
}
