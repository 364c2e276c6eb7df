//! VMs that catch up in the background, so that going back need not wait for a replay.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use crate::replay::{Recording, Replay};

const MOST_SPARES: u64 = 2;
/// Each spare has a heap of its own, and together they may take this much.
const SPARE_BYTES: u64 = 256 << 20;

/// A replay on its way to a step, or standing there.
struct Spare {
    goal: u64,
    stop: Arc<AtomicBool>,
    runner: Option<JoinHandle<Replay>>,
}

impl Spare {
    /// `None` if the system has no thread to give; going back is then only slower.
    fn send(mut replay: Replay, goal: u64) -> Option<Spare> {
        let stop = replay.stop_flag();
        let runner = thread::Builder::new().spawn(move || {
            replay.run_to(goal);
            replay
        });
        Some(Spare { goal, stop, runner: Some(runner.ok()?) })
    }

    /// The replay, however far it has got.
    fn recall(&mut self) -> Option<Replay> {
        let runner = self.runner.take()?;
        self.stop.store(true, Ordering::Relaxed);
        let replay = runner.join().ok();
        self.stop.store(false, Ordering::Relaxed);
        replay
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        self.recall();
    }
}

pub struct Spares {
    /// The longest on its way comes first.
    waiting: Vec<Spare>,
    wanted: usize,
}

impl Spares {
    /// For a run whose heap grew to `peak_bytes`. With one core, or no threads, there are none.
    pub fn new(peak_bytes: u64) -> Spares {
        let has_cores = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        let wanted = if has_cores { MOST_SPARES.min(SPARE_BYTES / peak_bytes.max(1)) } else { 0 };
        Spares { waiting: Vec::new(), wanted: wanted as usize }
    }

    /// Sends every spare to `goal`, replacing those that were taken or have passed it. None is
    /// kept for step 0.
    pub fn gather_at(&mut self, goal: u64, recording: &Recording) {
        let (mut ready, astray): (Vec<_>, Vec<_>) =
            self.waiting.drain(..).partition(|spare| spare.goal == goal);
        let recalled = astray.into_iter().filter_map(|mut spare| spare.recall());
        let behind = recalled.filter(|replay| replay.vm.steps() <= goal);
        let replays = behind.chain(std::iter::repeat_with(|| recording.replay()));
        let missing = if goal == 0 { 0 } else { self.wanted - ready.len() };
        ready.extend(replays.take(missing).filter_map(|replay| Spare::send(replay, goal)));
        self.waiting = ready;
    }

    /// A replay that has not passed `step`.
    pub fn take(&mut self, step: u64) -> Option<Replay> {
        let index = self.waiting.iter().position(|spare| spare.goal <= step)?;
        self.waiting.remove(index).recall()
    }
}
