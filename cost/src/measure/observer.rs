//! The observer: a thread that reads the VM's [`Marker`] at random moments of a full-speed run.
//!
//! Each observation stands for the processor time that the VM's thread has had since the last, so
//! the observations of an instruction add up to the time that it took.

use super::cadence::{Cadence, Gap};
use super::cpu_time::CpuClock;
use cost_vm::{Mark, Marker};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, compiler_fence};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Instant;

/// If the observer is kept waiting, the time that it missed is not all given to whatever it sees
/// next. Each observation takes at most two planned gaps, and this part of the rest.
const CATCHING_UP: f64 = 1.0 / 256.0;

/// Some observations, and the time that they stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Observed {
    pub ns: f64,
    squares: f64,
}

impl Observed {
    pub fn once(ns: f64) -> Observed {
        Observed { ns, squares: ns * ns }
    }

    /// How many observations of equal weight would be as precise.
    pub fn count(self) -> f64 {
        if self.ns > 0.0 { self.ns * self.ns / self.squares } else { 0.0 }
    }

    /// The same observations, each standing for this many times as long.
    pub fn stretched(self, factor: f64) -> Observed {
        Observed { ns: self.ns * factor, squares: self.squares * factor * factor }
    }
}

impl std::ops::AddAssign for Observed {
    fn add_assign(&mut self, other: Observed) {
        (self.ns, self.squares) = (self.ns + other.ns, self.squares + other.squares);
    }
}

/// What the observer has seen.
#[derive(Default)]
pub(super) struct Sightings {
    pub marks: FxHashMap<Mark, Observed>,
    /// How long it watched, by the wall clock.
    pub wall_ns: f64,
}

/// What the two threads share.
#[derive(Default)]
pub(super) struct Shared {
    pub marker: Arc<Marker>,
    /// Counts the times that the VM's thread has left for its host, or to wait.
    outings: AtomicU32,
    is_done: AtomicBool,
    cpu: Mutex<Option<CpuClock>>,
    sightings: Mutex<Sightings>,
    ledger: Mutex<Ledger>,
}

impl Shared {
    pub fn is_watching(&self) -> bool {
        self.marker.is_watched.load(Relaxed)
    }

    #[inline(always)]
    pub fn watch(&self, is_watching: bool) {
        compiler_fence(SeqCst);
        self.marker.is_watched.store(is_watching, Relaxed);
        compiler_fence(SeqCst);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The VM's side of the observer. There is no thread until there is something to observe.
#[derive(Default)]
pub(super) struct Observer {
    pub shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    cpu: Option<CpuClock>,
}

impl Observer {
    pub fn marker(&self) -> &Arc<Marker> {
        &self.shared.marker
    }

    /// Starts the thread, if it has not been. If it cannot be, stamps must stand alone.
    pub fn start(&mut self) {
        if self.thread.is_none() {
            self.shared.is_done.store(false, Relaxed);
            let shared = self.shared.clone();
            let builder = thread::Builder::new().name("observer".into()).stack_size(128 << 10);
            let (is_ready, readiness) = mpsc::channel();
            self.thread = builder.spawn(move || observe(&shared, is_ready)).ok();
            // A new thread can otherwise wait behind this one for longer than a short run lasts.
            _ = readiness.recv();
        }
    }

    /// Ends the thread. The next will begin as eagerly as the first.
    pub fn stop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.shared.is_done.store(true, Relaxed);
            thread.thread().unpark();
            _ = thread.join();
        }
    }

    /// Says that the VM is about to run on the calling thread, after some time away.
    #[inline]
    pub fn arrive(&mut self) {
        let cpu = CpuClock::of_this_thread();
        if self.cpu != cpu {
            (self.cpu, *lock(&self.shared.cpu)) = (cpu, cpu);
        }
        self.shared.outings.store(self.shared.outings.load(Relaxed).wrapping_add(1), Relaxed);
    }

    /// Says whether what is seen from now on counts.
    #[inline(always)]
    pub fn watch(&self, is_watching: bool) {
        self.shared.watch(is_watching);
    }

    /// Takes what has been seen so far.
    pub fn take(&self) -> Sightings {
        std::mem::take(&mut lock(&self.shared.sightings))
    }

    /// The part of the time since this was last asked that observations have stood for. It is
    /// under 1 if the observer was kept waiting, and has not caught up.
    pub fn coverage(&self) -> f64 {
        let mut ledger = lock(&self.shared.ledger);
        let gap = ledger.advance(Reading::take(&self.shared));
        ledger.close(gap)
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The VM's thread, as the observer finds it at one moment.
#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    cpu: Option<(CpuClock, f64)>,
    outings: u32,
}

impl Reading {
    fn take(shared: &Shared) -> Reading {
        let cpu = lock(&shared.cpu).and_then(|clock| Some((clock, clock.read_ns()?)));
        Reading { at: Instant::now(), cpu, outings: shared.outings.load(Relaxed) }
    }

    fn since(self, earlier: Reading) -> Gap {
        let wall_ns = self.at.saturating_duration_since(earlier.at).as_nanos() as f64;
        let same_thread = self.cpu.zip(earlier.cpu).filter(|(now, then)| now.0 == then.0);
        let cpu_ns = same_thread.map_or(wall_ns, |(now, then)| now.1 - then.1);
        Gap { wall_ns, cpu_ns, had_outing: self.outings != earlier.outings }
    }
}

/// The time that observations have stood for, and that they have yet to.
#[derive(Default)]
struct Ledger {
    last: Option<Reading>,
    paid_ns: f64,
    owed_ns: f64,
}

impl Ledger {
    fn advance(&mut self, now: Reading) -> Gap {
        now.since(self.last.replace(now).unwrap_or(now))
    }

    fn owe(&mut self, gap: Gap, taken_ns: f64) {
        // A script that runs for 1 µs in each millisecond is seen once in a thousand runs. That
        // observation must stand for the whole gap, however little of the processor was used in it.
        let ns = if gap.had_outing { gap.wall_ns } else { gap.cpu_ns };
        self.owed_ns += (ns - taken_ns).max(0.0);
    }

    /// The weight of the observation that ends a gap, of which the observer itself took `taken_ns`
    /// from the VM's thread. `None` if that thread has not run, so that nothing new was seen.
    fn weigh(&mut self, gap: Gap, planned_ns: f64, taken_ns: f64) -> Option<f64> {
        if gap.cpu_ns <= 0.0 {
            return None;
        }
        self.owe(gap, taken_ns);
        let weight_ns = self.owed_ns.min(2.0 * planned_ns + CATCHING_UP * self.owed_ns);
        (self.paid_ns, self.owed_ns) = (self.paid_ns + weight_ns, self.owed_ns - weight_ns);
        Some(weight_ns)
    }

    /// Starts afresh after a last gap, and gives the part of the time that was paid.
    fn close(&mut self, gap: Gap) -> f64 {
        self.owe(gap, 0.0);
        let (paid_ns, owed_ns) =
            (std::mem::take(&mut self.paid_ns), std::mem::take(&mut self.owed_ns));
        if paid_ns > 0.0 { paid_ns / (paid_ns + owed_ns) } else { 1.0 }
    }
}

fn observe(shared: &Shared, is_ready: mpsc::Sender<()>) {
    let mut cadence = Cadence::new();
    *lock(&shared.ledger) = Ledger { last: Some(Reading::take(shared)), ..Ledger::default() };
    drop(is_ready);
    while !shared.is_done.load(Relaxed) {
        let wait = cadence.wait();
        let (mark, is_watching) = (shared.marker.read(), shared.is_watching());
        let now = Reading::take(shared);
        let gap = lock(&shared.ledger).advance(now);
        let is_running = match wait.late_ns {
            None => gap.cpu_ns > 0.0,
            Some(_) => Reading::take(shared).since(now).cpu_ns > 0.0,
        };
        let taken_ns = cadence.learn(wait, gap, is_watching && !is_running);

        let weight_ns = lock(&shared.ledger).weigh(gap, wait.planned_ns, taken_ns);
        let mut sightings = lock(&shared.sightings);
        sightings.wall_ns += if is_watching { gap.wall_ns } else { 0.0 };
        if let Some(ns) = weight_ns.filter(|_| is_watching) {
            *sightings.marks.entry(mark).or_default() += Observed::once(ns);
        }
    }
}

#[test]
fn an_observation_stands_for_the_time_that_the_vm_had() {
    let gap = |wall_ns, cpu_ns, had_outing| Gap { wall_ns, cpu_ns, had_outing };
    let first = |gap, taken_ns| Ledger::default().weigh(gap, 900.0, taken_ns);
    assert_eq!(first(gap(900.0, 100.0, false), 10.0), Some(90.0));
    assert_eq!(first(gap(900.0, 100.0, true), 0.0), Some(900.0));
    assert_eq!(first(gap(900.0, 0.0, false), 0.0), None);

    let mut ledger = Ledger::default();
    let gaps = [2560.0].into_iter().chain([10.0; 999]);
    let weights: Vec<_> =
        gaps.filter_map(|ns| ledger.weigh(gap(ns, ns, false), 10.0, 0.0)).collect();
    assert_eq!((weights[0], weights.iter().sum::<f64>().round()), (30.0, 2560.0 + 9990.0));
    assert_eq!((100.0 * ledger.close(gap(12_550.0, 12_550.0, false))).round(), 50.0);
}
