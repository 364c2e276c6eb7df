//! Splitting a string into a list on the heap, with no copy of either outside it.

use super::context::{Context, Memory, Parameter, Returned};
use super::error::{Stop, ValueError};
use super::signature::Ty;
use super::transfer::Transfer;
use super::value::{Copied, List, Sealed, Value};
use crate::code::Kind;
use crate::heap::{Object, SLOT, Text};
use crate::work;
use std::any::TypeId;

/// How many characters are read between looks at the stop flag.
const STRIDE: usize = 1 << 16;

/// A `string` parameter that is read where it lies. It must not be kept past its call.
pub(crate) struct Borrowed(Object);

impl Borrowed {
    pub fn text(&self) -> Text<'_> {
        // SAFETY: it is a string or nil, which the call's frame keeps alive and unchanged.
        unsafe { self.0.text() }
    }
}

impl Sealed for Borrowed {}

impl Parameter for Borrowed {
    const DECLARED: Option<Ty> = Some(Ty::String);
    const SLOTS: usize = 1;

    unsafe fn take(_: &mut Memory, at: *const u8) -> Result<Borrowed, ValueError> {
        // SAFETY: the slot holds a string or nil.
        Ok(Borrowed(unsafe { *at.cast() }))
    }
}

/// The result `(int, list of string)`: how many words `text` has, and those words.
pub(crate) struct Words<F> {
    pub text: Borrowed,
    /// Whether the character with this code lies between words.
    pub separates: F,
}

/// How far the splitting has got. It goes backwards, since a list grows at its head.
struct Progress {
    /// The next place at which a word might start.
    start: usize,
    /// Where that word would end.
    end: usize,
    count: usize,
}

impl<F: Fn(u32) -> bool> Returned for Words<F> {
    type Value = WordCount;

    /// Builds the list in the result's own slot, which keeps it through a pause.
    fn into_result(self, cx: &mut Context) -> Result<WordCount, Stop> {
        let (text, list) = (self.text.text(), cx.memory.result.wrapping_add(SLOT));
        let resumed = cx.system.take_progress(cx.thread);
        let Progress { start, mut end, mut count } = resumed.unwrap_or_else(|| {
            // SAFETY: the call's result is a `WordCount`, whose second slot is a list of strings.
            unsafe { cx.memory.transfer.store(list, Object::NIL) };
            Progress { start: text.len(), end: text.len(), count: 0 }
        });
        let transfer = &mut cx.memory.transfer;
        let shape = transfer.shape((TypeId::of::<List<String>>(), 0), || vec![Kind::Pointer; 2])?;
        let work_before = transfer.heap.meter.work;
        for start in (0..=start).rev() {
            let before = start.checked_sub(1).and_then(|index| text.get(index));
            if before.is_none_or(&self.separates) {
                if start < end {
                    let cell = transfer.heap.record(shape, 2)?;
                    // SAFETY: as above. The cell takes over the slot's reference to the rest, and
                    // is in the list before its word is made, so that a failure leaks nothing.
                    unsafe {
                        *cell.slot(0) = list.cast::<Object>().replace(cell);
                        *cell.slot(1) = match text.part(start..end) {
                            word @ Text::Narrow(_) => transfer.heap.copy_text(word)?,
                            word @ Text::Wide(_) => transfer.heap.string_of(word.chars())?,
                        };
                    }
                    count += 1;
                }
                end = start.saturating_sub(1);
            }
            if start > 0 && start % STRIDE == 0 && cx.system.must_stop() {
                cx.system.keep_progress(cx.thread, Progress { start: start - 1, end, count });
                // A paused call's work is dropped, as if it would be done again. This will not be.
                cx.system.work += transfer.heap.meter.work - work_before;
                return Err(Stop::Pause);
            }
        }
        cx.add_work(work::CHARACTER.of(text.len()) + work::OBJECT.of(count));
        Ok(WordCount(count as i32))
    }
}

/// What is left to write of a [`Words`], once its list is in place.
pub(crate) struct WordCount(i32);

impl Sealed for WordCount {}

impl Value for WordCount {
    const TYPE: Ty = <(i32, List<String>)>::TYPE;
    const SLOTS: usize = 2;

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the first slot holds an int.
        unsafe { i32::read(transfer, at).map(WordCount) }
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: the first slot holds an int.
        unsafe { self.0.write(transfer, at) }
    }
}
