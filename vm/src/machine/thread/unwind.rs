//! Finding an exception's handler, and unwinding to it.

use super::Activation;
use crate::code::{Operand, Pattern, TypeId, same_type};
use crate::heap::{Object, SLOT};
use crate::machine::exec::FRAME_HEADER;
use crate::machine::{Site, Vm};

/// A declared exception is known as such in the function that raised it and in its caller.
/// Beyond those it is just its name.
const DECLARED_DEPTH: usize = 2;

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
    pub(in crate::machine) unsafe fn raise(
        &mut self,
        slot: u32,
        exception: Object,
    ) -> Result<usize, String> {
        let is_declared = !exception.is_string();
        let name: Object = if is_declared { *exception.slot(0) } else { exception };
        let text = name.text().to_str();
        let stays_declared = |depth| is_declared && depth < DECLARED_DEPTH;
        let origin = is_declared.then(|| self.origin(slot, exception)).flatten();
        let mut frames = self.threads.get(slot).activations().enumerate();
        let catch = frames.find_map(|(depth, frame)| {
            let (slot, label) =
                self.handler(frame, &text, origin.filter(|_| stays_declared(depth)))?;
            Some(Catch { depth, slot, label })
        });
        let result = match catch {
            Some(catch) => {
                let caught = if stays_declared(catch.depth) { exception } else { name };
                self.unwind(slot, &catch, caught.retain());
                Ok(catch.depth)
            }
            None => Err(text.into_owned()),
        };
        self.heap.release(exception);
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
        name: &str,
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
        let catches = |pattern: &Pattern| match pattern {
            Pattern::Exact(text) => !is_declared && name == text,
            Pattern::Prefix(text) => !is_declared && name.starts_with(text),
            Pattern::Declared(text, ty) => {
                origin.is_some_and(|origin| name == text && has_type(*ty, origin))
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

    unsafe fn unwind(&mut self, slot: u32, catch: &Catch, exception: Object) {
        for frame in self.threads.get(slot).activations().take(catch.depth + 1) {
            if let Some(site) = frame.successor() {
                self.program.sites[site.index()].arrivals -= 1;
            }
        }
        for _ in 0..catch.depth {
            self.pop_frame(slot);
        }
        let frame = self.threads.get(slot).top();
        self.clear_open_frames(frame);
        let place = frame.fp.add(FRAME_HEADER + catch.slot as usize * SLOT);
        self.heap.replace(place.cast(), exception);
        let arm = self.program.function_at(frame.site()).entry.add(catch.label as usize);
        self.program.sites[(*arm).site.index()].arrivals += 1;
        let thread = self.threads.get_mut(slot);
        (thread.ip, thread.is_midway) = (arm, false);
    }
}
