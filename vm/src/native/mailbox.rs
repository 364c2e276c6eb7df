//! How things that the host keeps reach their VM, from any thread and without borrowing it.

use crate::heap::Object;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

/// Something that the VM must do when it next looks.
pub(crate) enum Message {
    /// Drop a reference that the host held.
    Release(Object),
    /// Wake the thread of this id, whose host function has answered.
    Answered(u32),
    /// Cancel the call of this number, and forget it.
    Cancel(u32),
}

// SAFETY: only the VM that owns the object follows the pointer.
unsafe impl Send for Message {}

/// Each VM has one, so its address also tells one VM from another.
#[derive(Default)]
pub(crate) struct Mailbox {
    /// Lets the VM look without taking the lock.
    has_messages: AtomicBool,
    contents: Mutex<Contents>,
    answered: Condvar,
}

#[derive(Default)]
struct Contents {
    messages: Vec<Message>,
    waker: Option<Waker>,
}

impl Mailbox {
    pub fn post(&self, message: Message) {
        let is_answer = matches!(message, Message::Answered(_));
        let mut contents = lock(&self.contents);
        contents.messages.push(message);
        self.has_messages.store(true, Ordering::Relaxed);
        if is_answer {
            let waker = contents.waker.clone();
            drop(contents);
            self.answered.notify_one();
            waker.into_iter().for_each(Waker::wake);
        }
    }

    #[inline(always)]
    pub fn has_messages(&self) -> bool {
        self.has_messages.load(Ordering::Relaxed)
    }

    pub fn take(&self) -> Vec<Message> {
        let mut contents = lock(&self.contents);
        self.has_messages.store(false, Ordering::Relaxed);
        std::mem::take(&mut contents.messages)
    }

    /// Blocks until there is an answer, or for at most `timeout`.
    pub fn wait(&self, timeout: Duration) {
        let is_empty = |contents: &mut Contents| contents.messages.is_empty();
        drop(self.answered.wait_timeout_while(lock(&self.contents), timeout, is_empty));
    }

    /// Has each answer wake `waker`, in place of any other.
    pub fn set_waker(&self, waker: Waker) {
        lock(&self.contents).waker = Some(waker);
    }
}

/// Takes a lock even if a thread panicked while it held it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
