//! The memory limit, and the accounts that draw on it.
//!
//! Whatever a program can make the process hold is charged before it is taken: the heap and its
//! stacks, but also pipes, descriptor tables and the buffers of built-in functions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The memory limit was reached, or the host refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

/// How much one VM may hold, and how much it does. Clones share both figures.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Totals>);

/// Only the VM's thread touches these. They are atomic so that the VM can move between threads.
struct Totals {
    limit: AtomicUsize,
    used: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Budget {
        Budget(Arc::new(Totals { limit: limit.into(), used: 0.into() }))
    }

    pub fn limit(&self) -> usize {
        self.0.limit.load(Relaxed)
    }

    pub fn set_limit(&self, bytes: usize) {
        self.0.limit.store(bytes, Relaxed);
    }

    /// A charge of no bytes yet.
    pub fn account(&self) -> Charge {
        Charge { budget: self.clone(), bytes: 0 }
    }

    pub fn charge(&self, bytes: usize) -> Result<Charge, OutOfMemory> {
        let mut charge = self.account();
        charge.grow(bytes).map(|()| charge)
    }
}

/// Bytes drawn from a [`Budget`]. Keep it beside the memory that it pays for: dropping it gives
/// them back.
pub(crate) struct Charge {
    budget: Budget,
    bytes: usize,
}

impl Charge {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn grow(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        let used = &self.budget.0.used;
        let total = used.load(Relaxed).saturating_add(bytes);
        if total > self.budget.limit() && bytes > 0 {
            return Err(OutOfMemory);
        }
        used.store(total, Relaxed);
        self.bytes += bytes;
        Ok(())
    }

    #[inline]
    pub fn shrink(&mut self, bytes: usize) {
        let used = &self.budget.0.used;
        used.store(used.load(Relaxed) - bytes, Relaxed);
        self.bytes -= bytes;
    }

    pub fn resize(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        self.shrink(self.bytes.saturating_sub(bytes));
        self.grow(bytes - self.bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.shrink(self.bytes);
    }
}
