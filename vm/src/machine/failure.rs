//! Describing where threads stood when something went wrong.

use super::Vm;
use super::thread::Thread;
use crate::outcome::{Cause, Failure, Fault, INNER_FRAMES, Location, OUTER_FRAMES, Trace};

impl Vm {
    pub(super) fn failure<'a>(
        &self,
        cause: Cause,
        threads: impl Iterator<Item = &'a Thread>,
    ) -> Box<Failure> {
        let mut traces: Vec<_> = threads.map(|thread| Trace::of(self, thread.id)).collect();
        traces.sort_unstable_by_key(|trace| trace.thread);
        let mut failure = Failure { cause, reason: None, traces };
        if matches!(&failure.cause, Cause::Exception(text) if text == Fault::NilModule.text()) {
            let top = failure.traces.first().and_then(|trace| self.frames(trace.thread).next());
            failure.reason = top.and_then(|top| self.why_not_loaded(top.site()));
        }
        Box::new(failure)
    }
}

impl Trace {
    /// Where a thread stands now.
    pub fn of(vm: &Vm, thread: u32) -> Trace {
        let omitted = vm.frames(thread).count().saturating_sub(INNER_FRAMES + OUTER_FRAMES);
        let inner = vm.frames(thread).take(INNER_FRAMES);
        let kept = inner.chain(vm.frames(thread).skip(INNER_FRAMES + omitted));
        let frames = kept.map(|frame| {
            let instruction = vm.instruction(frame.site());
            Location {
                function: frame.function().name.to_string(),
                file: frame.module().files[instruction.position.file as usize].path.clone(),
                line: instruction.position.line,
                op: instruction.op,
            }
        });
        Trace { thread, frames: frames.collect(), omitted }
    }
}
