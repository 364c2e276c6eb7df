//! What a run holds on the heap: by instruction, over time, and why.
//!
//! The VM keeps exact accounts by allocating instruction. This adds a timeline, and `retainers`
//! finds what keeps the objects alive.

mod retainers;

use crate::profile::{BlockedThreads, Holding, Memory};
use cost_vm::{Allocations, Site, ThreadState, Vm};
use indexmap::IndexMap;
use retainers::Survey;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// When the timeline has this many points, every other one goes.
const MOST_POINTS: usize = 400;
/// The instructions between two points, at first.
const FIRST_INTERVAL: u64 = 64;
/// How many of the largest holdings are given a path.
const HOLDINGS_WITH_PATHS: usize = 40;
/// A survey visits at most one pointer for this much work done, which keeps it to about a hundredth
/// of a long run.
const WORK_PER_POINTER: u64 = 10_000;
/// But it may always visit this many during the run, and this many at the end.
const FEWEST_POINTERS: [u64; 2] = [2_000, 100_000];

pub(super) struct HeapWatch {
    timeline: Vec<(u64, u64)>,
    interval: u64,
    /// The step at which the next point is due.
    due: u64,
    /// Whether the host has kept a thread waiting. The VM then stops where it otherwise would not,
    /// and to look there would make the profile depend on when input came.
    pub has_waited: bool,
    /// The highest that the timeline has shown.
    shown_peak: u64,
    /// What is live at the peak may be gone at the end, so paths are also found as the heap grows.
    early_paths: FxHashMap<Option<Site>, Vec<String>>,
    surveyed_bytes: u64,
}

impl HeapWatch {
    pub fn new() -> HeapWatch {
        let (timeline, early_paths) = Default::default();
        let interval = FIRST_INTERVAL;
        HeapWatch {
            timeline,
            interval,
            due: 0,
            has_waited: false,
            shown_peak: 0,
            early_paths,
            surveyed_bytes: 0,
        }
    }

    /// Whether it is time to [`look`](Self::look).
    #[inline(always)]
    pub fn is_due(&mut self, vm: &Vm) -> bool {
        !std::mem::take(&mut self.has_waited) && (vm.steps() >= self.due || self.has_grown(vm))
    }

    /// How many instructions may run before the next point is due.
    #[inline(always)]
    pub fn steps_left(&self, vm: &Vm) -> u64 {
        self.due.saturating_sub(vm.steps())
    }

    #[inline(always)]
    fn has_grown(&self, vm: &Vm) -> bool {
        vm.heap_bytes() > self.surveyed_bytes + self.surveyed_bytes / 2
    }

    #[cold]
    pub fn look(&mut self, vm: &Vm) {
        if self.has_grown(vm) {
            self.surveyed_bytes = vm.heap_bytes();
            let survey = Survey::of(vm, FEWEST_POINTERS[0].max(vm.work() / WORK_PER_POINTER / 4));
            self.early_paths.extend(survey.paths());
        }
        self.timeline.push(self.point(vm));
        self.shown_peak = vm.peak_heap_bytes();
        if self.timeline.len() > MOST_POINTS {
            let higher = |pair: &[(u64, u64)]| pair.iter().copied().max_by_key(|point| point.1);
            let rest: Vec<_> = self.timeline[1..].chunks(2).filter_map(higher).collect();
            self.timeline.splice(1.., rest);
            self.interval = self.interval.max(vm.steps() / MOST_POINTS as u64 / 2) * 2;
        }
        self.due = vm.steps() + self.interval;
    }

    /// The heap now or, if it has had a new peak since the last point, that.
    fn point(&self, vm: &Vm) -> (u64, u64) {
        let peak = vm.peak_heap_bytes();
        (vm.work(), if peak > self.shown_peak { peak } else { vm.heap_bytes() })
    }

    /// What the run has held, if it were to end now.
    pub fn memory(&self, vm: &Vm) -> Memory {
        let mut timeline = self.timeline.clone();
        timeline.extend([self.point(vm), (vm.work(), vm.heap_bytes())]);
        timeline.dedup();

        let survey = Survey::of(vm, FEWEST_POINTERS[1].max(vm.work() / WORK_PER_POINTER));
        let (holdings, paths) = (vm.holdings(), survey.paths().collect::<FxHashMap<_, _>>());
        let peak = holdings.iter().map(|(&site, holding)| (site, holding.at_peak));
        // The accounts include cycles that the collector has yet to free. A whole survey does not.
        let end =
            holdings.iter().map(|(&site, held)| (site, survey.reached(site).unwrap_or(held.now)));
        Memory {
            timeline,
            peak: ranked(peak, [&self.early_paths, &paths]),
            end: ranked(end, [&paths, &self.early_paths]),
            blocked: blocked_threads(vm),
        }
    }
}

/// Each holding takes its path from the first of `paths` that has one.
fn ranked(
    held: impl Iterator<Item = (Option<Site>, Allocations)>,
    paths: [&FxHashMap<Option<Site>, Vec<String>>; 2],
) -> Vec<Holding> {
    let mut held: Vec<_> = held.filter(|(_, live)| live.count > 0).collect();
    held.sort_by_key(|(_, live)| Reverse(live.bytes));
    let holding = |(rank, (site, live)): (usize, (Option<Site>, Allocations))| {
        let path = paths.iter().find_map(|paths| paths.get(&site));
        Holding {
            instruction: site.map(Site::index),
            objects: live.count,
            bytes: live.bytes,
            path: path.filter(|_| rank < HOLDINGS_WITH_PATHS).cloned().unwrap_or_default(),
        }
    };
    held.into_iter().enumerate().map(holding).collect()
}

fn blocked_threads(vm: &Vm) -> Vec<BlockedThreads> {
    let mut groups = IndexMap::<_, u64>::new();
    for (thread, state) in vm.threads() {
        if let (ThreadState::Communicating | ThreadState::Waiting, Some(top)) =
            (state, vm.frames(thread.id).next())
        {
            *groups.entry((vm.spawned_at(thread), top.site())).or_default() += 1;
        }
    }
    groups.sort_by_cached_key(|&sites, &threads| (Reverse(threads), sites));
    let group = |((spawned, waiting), threads): ((Option<Site>, Site), u64)| BlockedThreads {
        spawned: spawned.map(Site::index),
        waiting: waiting.index(),
        threads,
    };
    groups.into_iter().map(group).collect()
}
