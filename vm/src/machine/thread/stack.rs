//! Making, walking, growing and freeing stacks.

use super::Thread;
use crate::heap::{Allocated, Object, Shape};
use crate::machine::cell::Cell;
use crate::machine::exit::{OpResult, fault};
use crate::machine::frame::{FRAME_HEADER, FrameHeader, Handle};
use crate::machine::link::LoadedFunction;
use crate::machine::{Callee, Fault, Site, ThreadId, Vm};
use std::any::TypeId;

/// What a thread is charged for its entries in the scheduler's, system's and probe's tables.
const THREAD_OVERHEAD: usize = 512;
/// A thread whose stack is no larger is kept as the spare.
const LARGEST_SPARE_STACK: usize = 2048;
/// A stack may reach this size, or a quarter of the memory limit if that is more. Endless
/// recursion then fails in a moment, rather than when all memory is full.
const LARGE_STACK: usize = 512 << 20;

/// One function's use of a stack.
#[derive(Clone, Copy)]
pub(in crate::machine) struct Activation {
    /// The instruction in progress or, at the top of a thread that is not midway, the next.
    pub cell: *mut Cell,
    pub fp: *mut u8,
    pub instance: Object,
}

impl Activation {
    #[inline]
    pub fn site(&self) -> Site {
        // SAFETY: cells last as long as the VM.
        unsafe { (*self.cell).site }
    }

    #[inline]
    fn caller(&self) -> Option<Activation> {
        // SAFETY: every frame begins with a header, which its call filled in.
        unsafe {
            let (resume, fp) = FrameHeader::caller(self.fp)?;
            let saved = (*self.fp.cast::<FrameHeader>()).caller_instance;
            let instance = if saved.is_nil() { self.instance } else { saved };
            Some(Activation { cell: resume.sub(1), fp, instance })
        }
    }

    /// The instruction that counting assumes to follow this one.
    pub(super) fn successor(&self) -> Option<Site> {
        // SAFETY: cells last as long as the VM.
        let op = unsafe { (*self.cell).op };
        op.falls_through().then(|| Site(self.site().0 + 1))
    }
}

impl Thread {
    #[inline]
    pub fn top(&self) -> Activation {
        let cell = self.ip.wrapping_sub(self.is_midway.into());
        Activation { cell, fp: self.fp, instance: self.instance }
    }

    /// Its frames, innermost first.
    #[inline]
    pub fn activations(&self) -> impl Iterator<Item = Activation> + use<> {
        std::iter::successors(Some(self.top()), Activation::caller)
    }

    /// Visits each instruction that has been counted as reached, but has yet to run.
    pub fn not_arrived(&self, visit: impl FnMut(Site)) {
        let next = |(depth, frame): (usize, Activation)| match depth {
            0 if !self.is_midway => Some(frame.site()),
            _ => frame.successor(),
        };
        self.activations().enumerate().filter_map(next).for_each(visit);
    }
}

/// What a thread needs to start in a compiled function.
#[derive(Clone, Copy)]
pub(in crate::machine) struct Entry {
    instance: Object,
    cell: *mut Cell,
    pub site: Site,
    result: Shape,
    result_bytes: usize,
    stack_bytes: usize,
}

impl Vm {
    /// # Safety
    /// `function` is a live handle on one compiled function.
    #[inline]
    pub(in crate::machine) unsafe fn entry(&self, function: Handle) -> Entry {
        // SAFETY: the handle has a target, and a compiled function has a first cell.
        let (target, site) = unsafe { (*function.targets, (*(*function.targets).entry).site) };
        let &LoadedFunction { result, result_bytes, .. } = self.program.function_at(site);
        let stack_bytes = result_bytes + target.extent as usize;
        Entry {
            instance: function.instance,
            cell: target.entry,
            site,
            result,
            result_bytes,
            stack_bytes,
        }
    }

    /// Makes a ready thread that stands at `entry`, and gives its frame. The result will be left at
    /// the start of its stack. The system does not know of it yet. See [`Thread`] for `call` and
    /// `returns`.
    ///
    /// # Safety
    /// The entry's instance is live.
    #[inline(always)]
    pub(in crate::machine) unsafe fn start_thread(
        &mut self,
        entry: &Entry,
        call: Option<u32>,
        returns: Option<TypeId>,
    ) -> Allocated<(ThreadId, *mut u8)> {
        let slot = match self.threads.take_spare(entry.stack_bytes) {
            Some(slot) => slot,
            None => self.add_thread(entry.stack_bytes)?,
        };
        let goes_first = returns.is_some() && self.threads.is_idle_for(call);
        let thread = self.threads.launch(slot, call);
        let (start, bytes, identity) = (thread.stack.start, thread.stack.bytes, thread.identity());
        let fp = start.wrapping_add(entry.result_bytes);
        (thread.ip, thread.fp, thread.instance) = (entry.cell, fp, entry.instance);
        (thread.result, thread.returns) = (entry.result, returns);
        (thread.is_midway, thread.spawned_at) = (false, None);
        if goes_first {
            (self.cpu.ip, self.cpu.fp, self.instance) = (entry.cell, fp, entry.instance);
            self.stack_end = start.wrapping_add(bytes);
            self.switch_between_runs(identity);
        } else {
            self.threads.make_ready(slot);
        }
        // SAFETY: the stack has room for the frame, and the instance is live.
        unsafe {
            (*fp.cast::<FrameHeader>()).result = start;
            entry.instance.retain();
        }
        Ok((identity, fp))
    }

    #[inline(never)]
    fn add_thread(&mut self, stack_bytes: usize) -> Allocated<u32> {
        Ok(self.threads.add(self.heap.reserve(stack_bytes.next_power_of_two(), THREAD_OVERHEAD)?))
    }

    #[inline(never)]
    fn remove_thread(&mut self, slot: u32) {
        self.heap.unreserve(self.threads.remove(slot), THREAD_OVERHEAD);
    }

    /// Where a thread stands, if that is in its first function. Quicker than [`Vm::frames`].
    #[inline]
    pub fn outermost_site(&self, thread: ThreadId) -> Option<Site> {
        let thread =
            self.threads.find(thread).filter(|_| self.schedule.tracing != Some(thread.slot))?;
        thread.top().caller().is_none().then(|| thread.top().site())
    }

    /// Runs the `spawn` at `site`: moves the arguments in its open frame to a new thread.
    ///
    /// # Safety
    /// `frame` is that open frame, and `function` a live handle on the one function to start.
    #[inline(never)]
    pub(in crate::machine) unsafe fn spawn(
        &mut self,
        site: Site,
        function: Handle,
        frame: *mut u8,
    ) -> OpResult {
        // SAFETY: the function takes those arguments, so both frames have room for them.
        unsafe {
            let Some(callee @ Callee::Function(_)) = (*function.targets).callee else {
                return fault(Fault::NilModule);
            };
            let &mut Thread { id: parent, call: owner, .. } = self.threads.running();
            let (thread, fp) = self.start_thread(&self.entry(function), owner, None)?;
            self.system.thread_started(thread.id, Some(parent));
            owner.into_iter().for_each(|owner| self.calls.spawned(owner, thread));
            self.threads.get_mut(thread.slot).spawned_at = Some(site);
            let call = self.program.call_site(site);
            let (arguments, bytes) = (frame.add(FRAME_HEADER), call.bytes - FRAME_HEADER);
            fp.add(FRAME_HEADER).copy_from(arguments, bytes);
            arguments.write_bytes(0, bytes);
            call.count(callee, 1);
        }
        Ok(())
    }

    /// Moves the running thread to a stack with room for the call at `cell`, and gives the new
    /// place of its frame `fp`. `None` is a stack overflow.
    ///
    /// # Safety
    /// The thread stands at that call, in that frame.
    #[cold]
    pub(in crate::machine) unsafe fn grow_stack(
        &mut self,
        cell: *mut Cell,
        fp: *mut u8,
    ) -> Option<*mut u8> {
        // SAFETY: the caller's promise.
        let (open_frame, extent) =
            unsafe { ((*cell).open_frame_offset(), (*cell).callee_extent()) };
        let old = &self.threads.running().stack;
        let (start, old_bytes) = (old.start, old.bytes);
        let bytes = (fp.addr() - start.addr() + open_frame + extent).checked_next_power_of_two()?;
        if bytes > LARGE_STACK.max(self.heap.budget.limit() / 4) {
            return None;
        }
        let stack = self.heap.reserve(bytes, 0).ok()?;
        let moved = |address: *mut u8| match address.addr().wrapping_sub(start.addr()) {
            offset if offset <= old_bytes => stack.start.wrapping_add(offset),
            _ => address,
        };
        let top = Activation { cell, fp: moved(fp), instance: self.instance };
        // SAFETY: the new stack is the larger, and each frame in it begins with a header.
        unsafe {
            stack.start.copy_from(start, old_bytes);
            // Only results' places point into a stack: those of the frames, and of the one now open.
            let frames = std::iter::successors(Some(top), Activation::caller).map(|frame| frame.fp);
            for frame in frames.chain([top.fp.add(open_frame)]) {
                let header = &mut *frame.cast::<FrameHeader>();
                header.result = moved(header.result);
            }
        }
        self.stack_end = stack.start.wrapping_add(bytes);
        let old = std::mem::replace(&mut self.threads.running().stack, stack);
        self.heap.unreserve(old, 0);
        Some(top.fp)
    }

    /// Drops what is held by the frames that are open at `frame`'s instruction.
    ///
    /// # Safety
    /// `frame` is the top of a thread that will not go on with that instruction.
    pub(super) unsafe fn clear_open_frames(&mut self, frame: Activation) {
        let open = self.program.sites[frame.site().index()].open_frames;
        if open != 0 {
            let open = &self.program.open_frames[open as usize];
            let start = self.program.function_at(frame.site()).bytes;
            // SAFETY: lowering noted where those frames and their pointers lie.
            unsafe {
                self.heap.clear(frame.fp, &open.pointers);
                frame.fp.add(start).write_bytes(0, open.end - start);
            }
        }
    }

    /// Drops what the top frame of a thread holds, and goes back to its caller, midway in the call.
    /// Says whether there was one.
    ///
    /// # Safety
    /// The thread's saved registers are up to date, and no offer or result points into the frame.
    pub(super) unsafe fn pop_frame(&mut self, slot: u32) -> bool {
        let thread = self.threads.get_mut(slot);
        let frame = thread.top();
        let caller = frame.caller();
        // SAFETY: the frame is laid out as its function says, and its header holds a counted
        // reference to the caller's instance or nil.
        unsafe {
            if let Some(caller) = caller {
                (thread.ip, thread.fp, thread.is_midway) = (caller.cell.add(1), caller.fp, true);
                if !(*frame.fp.cast::<FrameHeader>()).caller_instance.is_nil() {
                    self.heap.replace(&raw mut thread.instance, caller.instance);
                }
            }
            self.clear_open_frames(frame);
            let function = self.program.function_at(frame.site());
            self.heap.clear(frame.fp, &function.pointers);
            frame.fp.write_bytes(0, function.bytes);
        }
        caller.is_some()
    }

    /// Ends a thread wherever it stands, and drops all that it holds.
    pub(in crate::machine) fn discard_thread(&mut self, slot: u32) {
        let sites = &mut self.program.sites;
        self.threads.get(slot).not_arrived(|site| sites[site.index()].arrivals -= 1);
        // SAFETY: the thread is not running, so its saved registers describe its stack.
        unsafe {
            self.stop_waiting(slot);
            while self.pop_frame(slot) {}
        }
        let thread = self.threads.get_mut(slot);
        thread.repeats_native = None;
        let (id, interruption) = (thread.id, thread.interruption.take());
        interruption.into_iter().for_each(|one| self.threads.pins.extend(one.pins));
        self.bridge.awaited.remove(&id);
        // SAFETY: its frames have been dropped.
        unsafe { self.free_thread(slot, usize::MAX) };
    }

    /// As [`discard_thread`](Self::discard_thread), but quicker.
    ///
    /// # Safety
    /// The thread has returned from its first function.
    #[inline]
    pub(in crate::machine) unsafe fn discard_returned_thread(&mut self, slot: u32) {
        let thread = self.threads.get(slot);
        // SAFETY: it stands just past its `ret`, which has dropped the frame's pointers. The stack
        // above that frame is all zeroes.
        unsafe {
            let frame = (*thread.ip.sub(1)).frame_info().bytes as usize;
            self.free_thread(slot, thread.fp.addr() - thread.stack.start.addr() + frame);
        }
    }

    /// # Safety
    /// The thread holds only its result and its instance, and its stack is zero past `used` bytes.
    #[inline]
    unsafe fn free_thread(&mut self, slot: u32, used: usize) {
        let &Thread { id, call, result, instance, ref stack, .. } = self.threads.get(slot);
        let (start, bytes) = (stack.start, stack.bytes);
        self.threads.unlist(slot);
        // SAFETY: the caller's promise.
        let unwanted = unsafe {
            if result.has_pointers() {
                self.heap.clear(start, self.heap.pointers(result));
            }
            self.heap.release(instance);
            if bytes <= LARGEST_SPARE_STACK {
                start.write_bytes(0, used.min(bytes));
                self.threads.spare.replace(slot)
            } else {
                Some(slot)
            }
        };
        if let Some(slot) = unwanted {
            self.remove_thread(slot);
        }
        if let Some(call) = call {
            self.calls.thread_ended(call, slot);
        }
        self.system.thread_ended(id);
    }
}
