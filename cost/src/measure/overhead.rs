//! Keeping out of an instruction's time the work that is done within it for the profiler's sake,
//! such as recording what the host replied.

use super::clock::Clock;
use super::observer::Shared;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Hides work from both instruments.
pub struct Overhead {
    pub(super) observer: Arc<Shared>,
    pub(super) clock: Clock,
    /// What one reading of the clock takes.
    pub(super) reading_ticks: u64,
    /// See [`Tape::hidden_ticks`](super::tape::Tape::hidden_ticks).
    pub(super) hidden_ticks: Arc<AtomicU64>,
}

impl Overhead {
    pub fn hide(&self, work: &mut dyn FnMut()) {
        if self.observer.is_watching() {
            self.observer.watch(false);
            work();
            self.observer.watch(true);
        } else {
            let began = self.clock.read();
            work();
            // Of the two readings, only one's worth lies between them.
            let ticks = self.clock.read().saturating_sub(began) + self.reading_ticks;
            self.hidden_ticks.store(self.hidden_ticks.load(Relaxed) + ticks, Relaxed);
        }
    }
}
