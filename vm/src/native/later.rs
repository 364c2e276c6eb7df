//! A host function's answer that comes after the function has returned.

use super::context::{Context, Returned};
use super::error::Stop;
use super::mailbox::{Mailbox, Message, lock};
use super::value::Value;
use std::sync::{Arc, Mutex, Weak};

/// The exception in a script whose [`Answer`] was dropped.
const NEVER_ANSWERED: &str = "the host gave no answer";

/// Makes the two ends of a late answer. A host function returns the [`Later`], and the thread that
/// called it waits until the [`Answer`] is given.
pub fn later<T: Value + Send>() -> (Answer<T>, Later<T>) {
    let shared = Arc::new(Mutex::new(Shared { result: None, waiter: None }));
    (Answer(Arc::downgrade(&shared)), Later(shared))
}

struct Shared<T> {
    result: Option<Result<T, Stop>>,
    /// The VM and the id of the thread that waits.
    waiter: Option<(Arc<Mailbox>, u32)>,
}

/// What a host function returns in place of a `T`; see [`later`].
pub struct Later<T>(Arc<Mutex<Shared<T>>>);

/// Answers a host function's caller, from any thread. Dropping it raises an exception there.
pub struct Answer<T>(Weak<Mutex<Shared<T>>>);

impl<T> Answer<T> {
    pub fn give(mut self, value: T) {
        self.settle(Ok(value));
    }

    /// Raises this string exception in the caller.
    pub fn raise(mut self, text: impl Into<String>) {
        self.settle(Err(Stop::Raise(text.into())));
    }

    /// Whether the caller has gone, so that nobody will hear the answer.
    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }

    fn settle(&mut self, result: Result<T, Stop>) {
        let Some(shared) = std::mem::take(&mut self.0).upgrade() else { return };
        let waiter = {
            let mut shared = lock(&shared);
            shared.result = Some(result);
            shared.waiter.take()
        };
        if let Some((mailbox, thread)) = waiter {
            mailbox.post(Message::Answered(thread));
        }
    }
}

impl<T> Drop for Answer<T> {
    fn drop(&mut self) {
        if !self.is_cancelled() {
            self.settle(Err(Stop::Raise(NEVER_ANSWERED.into())));
        }
    }
}

impl<T: Value + Send> Returned for Later<T> {
    type Value = T;

    fn into_result(self, cx: &mut Context) -> Result<T, Stop> {
        let bridge = &mut *cx.memory.transfer.bridge;
        let mut shared = lock(&self.0);
        if let Some(result) = shared.result.take() {
            return result;
        }
        shared.waiter = Some((bridge.mailbox.clone(), cx.thread));
        drop(shared);
        bridge.awaited.insert(cx.thread, Box::new(self));
        Err(Stop::Block)
    }

    fn awaited(cx: &mut Context) -> Option<Self> {
        let awaited = cx.memory.transfer.bridge.awaited.remove(&cx.thread)?;
        awaited.downcast().ok().map(|later| *later)
    }
}
