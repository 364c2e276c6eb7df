//! Making, walking, growing and freeing stacks.

use super::{Thread, ThreadState};
use crate::heap::{Allocated, Object, RawMemory};
use crate::machine::cell::{Cell, Target};
use crate::machine::exit::{OpResult, fault};
use crate::machine::frame::{FRAME_HEADER, FrameHeader, Handle};
use crate::machine::{Callee, Fault, Site, ThreadId, Vm};

/// What a thread is charged for its entries in the scheduler's, system's and probe's tables.
const THREAD_OVERHEAD: usize = 512;
/// A stack up to this size is kept for the next thread.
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

impl Vm {
    /// Makes a ready thread that stands at `target`, and gives its frame. The result will be left
    /// at the start of its stack. The system does not know of it yet.
    ///
    /// # Safety
    /// `target` is a compiled function, and `instance` is live data of its module.
    pub(in crate::machine) unsafe fn start_thread(
        &mut self,
        instance: Object,
        target: Target,
        call: Option<u32>,
    ) -> Allocated<(ThreadId, *mut u8)> {
        // SAFETY: a compiled function has a first cell.
        let function = self.program.function_at(unsafe { (*target.entry).site });
        let (result, result_bytes) = (function.result, function.result_bytes);
        let stack = self.new_stack((result_bytes + target.extent as usize).next_power_of_two())?;
        let fp = stack.start.wrapping_add(result_bytes);
        // SAFETY: the stack has room for the frame, and the instance is live.
        unsafe {
            (*fp.cast::<FrameHeader>()).result = stack.start;
            instance.retain();
        }
        let identity = self.threads.add(|ThreadId { id, slot }| Thread {
            id,
            slot,
            spawned_at: None,
            stack,
            result,
            ip: target.entry,
            fp,
            instance,
            state: ThreadState::Ready,
            is_midway: false,
            repeats_native: None,
            waiter: 0,
            chosen: std::ptr::null_mut(),
            call,
            interruption: None,
        });
        Ok((identity, fp))
    }

    #[inline]
    fn new_stack(&mut self, bytes: usize) -> Allocated<RawMemory> {
        let Some(stack) = self.threads.spare_stack.take_if(|spare| spare.bytes >= bytes) else {
            return self.heap.reserve(bytes, THREAD_OVERHEAD);
        };
        // SAFETY: nothing else uses that memory.
        unsafe { stack.start.write_bytes(0, stack.bytes) };
        Ok(stack)
    }

    #[inline]
    fn free_stack(&mut self, stack: RawMemory) {
        let is_small = stack.bytes <= LARGEST_SPARE_STACK;
        let unwanted = if is_small { self.threads.spare_stack.replace(stack) } else { Some(stack) };
        unwanted.into_iter().for_each(|stack| self.heap.unreserve(stack, THREAD_OVERHEAD));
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
            let (thread, fp) = self.start_thread(function.instance, *function.targets, owner)?;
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
            let thread = self.threads.remove(slot);
            self.heap.clear(thread.stack.start, self.heap.pointers(thread.result));
            self.heap.release(thread.instance);
            self.free_stack(thread.stack);
            thread.interruption.into_iter().for_each(|one| self.threads.pins.extend(one.pins));
            thread.call.into_iter().for_each(|call| self.calls.thread_ended(call, slot));
            if !self.bridge.awaited.is_empty() {
                self.bridge.awaited.remove(&thread.id);
            }
            self.system.thread_ended(thread.id);
        }
    }
}
