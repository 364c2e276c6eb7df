//! Finding an exception's handler, and unwinding to it.

use super::Activation;
use crate::code::{Operand, Pattern, TypeId, same_type};
use crate::heap::{Object, Text};
use crate::machine::frame::local_offset;
use crate::machine::{Site, Vm};
use crate::work;

/// A declared exception is known as such in the function that raised it and in its caller.
/// Beyond those it is just its name.
const DECLARED_DEPTH: usize = 2;
/// How many characters of an uncaught exception are reported.
const LONGEST_REPORT: usize = 1 << 16;

/// Where an exception is caught.
struct Catch {
    /// How many frames lie above.
    depth: usize,
    slot: u32,
    label: u32,
}

impl Vm {
    /// Raises an owned exception in a thread that is midway. If it is caught, gives the number of
    /// frames unwound; if not, its text, and the frames are left as they are.
    ///
    /// # Safety
    /// The thread's saved registers are up to date, and the exception is not nil.
    pub(in crate::machine) unsafe fn raise(
        &mut self,
        slot: u32,
        exception: Object,
    ) -> Result<usize, String> {
        // SAFETY: an exception is a string, or a record whose first slot is one.
        let (is_declared, name, text) = unsafe {
            let is_declared = !exception.is_string();
            let name: Object = if is_declared { *exception.slot(0) } else { exception };
            (is_declared, name, name.text())
        };
        let stays_declared = |depth| is_declared && depth < DECLARED_DEPTH;
        let origin = is_declared.then(|| self.origin(slot, exception)).flatten();
        let mut frames = self.threads.get(slot).activations().enumerate();
        let catch = frames.find_map(|(depth, frame)| {
            let (slot, label) =
                self.handler(frame, text, origin.filter(|_| stays_declared(depth)))?;
            Some(Catch { depth, slot, label })
        });
        self.heap
            .add_work(work::UNWOUND_FRAME.of(catch.as_ref().map_or(1, |catch| catch.depth + 1)));
        let result = match catch {
            Some(catch) => {
                let caught = if stays_declared(catch.depth) { exception } else { name };
                // SAFETY: the caller's promise, and the handler was found on this stack.
                unsafe { self.unwind(slot, &catch, caught.retain()) };
                Ok(catch.depth)
            }
            None => Err(text.chars().take(LONGEST_REPORT).collect()),
        };
        // SAFETY: the reference was ours.
        unsafe { self.heap.release(exception) };
        result
    }

    /// Where a declared exception was first raised, which may be now, and its type there.
    fn origin(&mut self, slot: u32, exception: Object) -> Option<(Site, TypeId)> {
        let site = self.threads.get(slot).top().site();
        if let Operand::Type(ty) = self.instruction(site).operands[1] {
            self.exception_origins.insert(exception.0.addr(), (site, ty));
        }
        self.exception_origins.get(&exception.0.addr()).copied()
    }

    /// The slot and label of the arm that catches this exception in this frame.
    fn handler(
        &self,
        frame: Activation,
        name: Text,
        origin: Option<(Site, TypeId)>,
    ) -> Option<(u32, u32)> {
        let function = self.program.function_at(frame.site());
        let pc = frame.site().0 - function.first_site.0;
        let is_declared = origin.is_some();
        // Two modules may give one name to exceptions with different values.
        let has_type = |wanted: TypeId, (site, ty): (Site, TypeId)| {
            let [here, there] = [frame.site(), site].map(|site| self.program.module_at(site));
            (here.is(there) && wanted == ty) || same_type((&here.types, wanted), (&there.types, ty))
        };
        let begins = |text: &str| name.chars().take(text.chars().count()).eq(text.chars());
        let is = |text: &str| name.chars().eq(text.chars());
        let catches = |pattern: &Pattern| match pattern {
            Pattern::Exact(text) => !is_declared && is(text),
            Pattern::Prefix(text) => !is_declared && begins(text),
            Pattern::Declared(text, ty) => {
                origin.is_some_and(|origin| is(text) && has_type(*ty, origin))
            }
            Pattern::Any => true,
        };
        let handlers = &self.program.source_of(function).handlers;
        let unended = &handlers[handlers.partition_point(|handler| handler.covers.end <= pc)..];
        unended.iter().filter(|handler| handler.covers.contains(&pc)).find_map(|handler| {
            let (_, label) = handler.arms.iter().find(|(pattern, _)| catches(pattern))?;
            Some((handler.slot, *label))
        })
    }

    /// # Safety
    /// As for [`raise`](Self::raise), which found `catch` on this thread's stack.
    unsafe fn unwind(&mut self, slot: u32, catch: &Catch, exception: Object) {
        for frame in self.threads.get(slot).activations().take(catch.depth + 1) {
            if let Some(site) = frame.successor() {
                self.program.sites[site.index()].arrivals -= 1;
            }
        }
        // SAFETY: the thread has those frames, and the verifier checked the slot and the label.
        let frame = unsafe {
            (0..catch.depth).for_each(|_| _ = self.pop_frame(slot));
            let frame = self.threads.get(slot).top();
            self.clear_open_frames(frame);
            self.heap.replace(frame.fp.add(local_offset(catch.slot)).cast(), exception);
            frame
        };
        let entry = self.program.function_at(frame.site()).first_site;
        let arm = &mut self.program.sites[entry.index() + catch.label as usize];
        arm.arrivals += 1;
        let thread = self.threads.get_mut(slot);
        (thread.ip, thread.is_midway) = (arm.cell, false);
    }
}
