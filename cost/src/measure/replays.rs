//! Running a recorded program again at full speed, for the observer.
//!
//! A short run is over before the observer has seen much, and a stamped one shows it nothing.

use super::observations::Observations;
use super::observer::{Observer, Shared};
use super::region::Regions;
use crate::replay::Recording;
use cost_vm::host::{Host, OsHost, Reply, Request};
use cost_vm::{Chore, Control, Doing, Event, Mark, Pace, Probe, Site, Vm};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const ENOUGH_OBSERVATIONS: f64 = 20_000.0;

/// What was seen in all the replays of a run.
#[derive(Default)]
pub(super) struct Replays {
    pub rounds: u32,
    pub observations: Observations,
    /// How often each instruction ran in them.
    pub counts: Vec<u64>,
    /// The calls that reach the outside world, of which a replay has only the answers.
    pub outside: FxHashSet<Site>,
}

impl Replays {
    /// Replays once, and again while observations are few and another round fits the `budget`.
    pub fn run(
        &mut self,
        recording: &Recording,
        observer: &mut Observer,
        budget: Duration,
        stop: &AtomicBool,
    ) {
        let began = Instant::now();
        observer.start();
        observer.coverage();
        while self.round(recording, observer, stop)
            && self.observations.total.count() < ENOUGH_OBSERVATIONS
            && began.elapsed() * (self.rounds + 1) / self.rounds < budget
        {}
        // What ran while the observer was kept waiting was not watched.
        let coverage = observer.coverage();
        self.counts.iter_mut().for_each(|count| *count = (*count as f64 * coverage).round() as u64);
    }

    /// False if it was stopped.
    fn round(&mut self, recording: &Recording, observer: &mut Observer, stop: &AtomicBool) -> bool {
        let (requests, requesters) = mpsc::channel();
        let (shared, seen) = (observer.shared.clone(), FxHashSet::default());
        let noting = |host| Noting { host, clock: OsHost::new(), observer: shared, seen, requests };
        let mut vm = recording.replay_through(noting).vm;
        vm.set_marker(observer.marker());
        observer.arrive();
        let mut watcher = Watcher { observer, stop, regions: Regions::default(), is_free: false };
        vm.run(&mut watcher, recording.end());
        watcher.observer.watch(false);

        self.rounds += 1;
        self.observations.add(watcher.observer.take(), &vm);
        self.counts.resize(self.counts.len().max(vm.site_count()), 0);
        for (count, tally) in self.counts.iter_mut().zip(watcher.regions.tallies(&vm)) {
            *count += tally.count;
        }
        let requesters = requesters.try_iter().filter_map(|mark| vm.marked(mark));
        self.outside.extend(requesters.filter(|at| at.1 == Doing::Native).map(|at| at.0));
        !stop.load(Relaxed)
    }
}

/// A host that tells which instructions asked it for the outside world.
struct Noting<H> {
    host: H,
    clock: OsHost,
    observer: Arc<Shared>,
    seen: FxHashSet<Mark>,
    requests: mpsc::Sender<Mark>,
}

impl<H: Host> Host for Noting<H> {
    fn request(&mut self, request: Request<'_>) -> Reply {
        let is_harmless = matches!(request, Request::Elapsed);
        let was_watching = self.observer.is_watching();
        self.observer.watch(false);
        let mark = self.observer.marker.read();
        if !is_harmless && self.seen.insert(mark) {
            _ = self.requests.send(mark);
        }
        let reply = self.host.request(request);
        self.observer.watch(was_watching);
        // To read the clock has no effect, so that can really be done, and observed. It comes last
        // so that what runs in its shadow is the program, as in a plain run.
        if is_harmless {
            std::hint::black_box(self.clock.request(request));
        }
        reply
    }
}

/// A probe that only tells the observer when to look.
struct Watcher<'a> {
    observer: &'a Observer,
    stop: &'a AtomicBool,
    regions: Regions,
    is_free: bool,
}

impl Probe for Watcher<'_> {
    #[inline(always)]
    fn pace(&mut self, _: &mut Control) -> Pace {
        if !std::mem::replace(&mut self.is_free, true) {
            self.observer.watch(!self.regions.is_stopped());
        }
        if self.stop.load(Relaxed) { Pace::Pause } else { Pace::Free(u64::MAX) }
    }

    #[inline(always)]
    fn event(&mut self, event: Event, vm: &Vm) {
        if let Event::Began(Chore::Collect | Chore::Load | Chore::Idle) | Event::Region(_) = event {
            self.observer.watch(false);
            self.is_free = false;
        }
        if let Event::Region(command) = event
            && self.regions.obey(command, vm)
        {
            self.observer.take();
        }
    }
}
