//! How often each instruction has run, worked out from how often each jump was taken.
//!
//! An instruction runs as often as control arrives at it: by a jump, or from the one before. So
//! running code counts only jumps and calls, and the scheduler corrects for what stops halfway.

use crate::code::Flow;
use crate::heap::{Allocations, footprint};
use crate::machine::cell::{Detail, Jump};
use crate::machine::{Callee, Site, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::Hash;

/// What one instruction has done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    pub work: u64,
    /// How often a conditional branch jumped.
    pub taken: Option<u64>,
    /// For a `case`: the first instruction of each arm, in code order, and how often it went there.
    pub arms: Box<[(Site, u64)]>,
    /// Whom it called or spawned, and how often.
    pub calls: Vec<(Callee, u64)>,
    pub allocations: Allocations,
}

impl Tally {
    /// Adds what the instruction did between an `earlier` tally and a `later` one.
    pub fn add_between(&mut self, earlier: &Tally, later: &Tally) {
        self.count += later.count - earlier.count;
        self.work += later.work - earlier.work;
        self.taken = later.taken.map(|n| self.taken.unwrap_or(0) + n - earlier.taken.unwrap_or(0));
        self.arms = add_between(&self.arms, &earlier.arms, &later.arms).collect();
        self.calls = add_between(&self.calls, &earlier.calls, &later.calls).collect();
        self.allocations.count += later.allocations.count - earlier.allocations.count;
        self.allocations.bytes += later.allocations.bytes - earlier.allocations.bytes;
    }
}

/// The same for lists of counts by key.
fn add_between<'a, K: Copy + Eq + Hash>(
    sum: &[(K, u64)],
    earlier: &[(K, u64)],
    later: &'a [(K, u64)],
) -> impl Iterator<Item = (K, u64)> + use<'a, K> {
    let [sum, earlier] =
        [sum, earlier].map(|list| list.iter().copied().collect::<FxHashMap<_, _>>());
    let count = |counts: &FxHashMap<K, u64>, key| counts.get(&key).copied().unwrap_or(0);
    later.iter().map(move |&(key, n)| (key, count(&sum, key) + n - count(&earlier, key)))
}

/// A tally for each [`Site`] of one VM, which can be brought up to date cheaply.
#[derive(Default)]
pub struct Tallies {
    by_site: Vec<Tally>,
    /// The jumps and calls to each site, less the threads that have yet to get there.
    arrivals: Vec<i64>,
    /// Where each frame will go on, and the function that must return before it does.
    standing: Vec<(Site, Option<u32>)>,
}

impl std::ops::Deref for Tallies {
    type Target = [Tally];

    fn deref(&self) -> &[Tally] {
        &self.by_site
    }
}

impl Vm {
    /// A tally for each [`Site`]. They are exact however the code was run, and take time in
    /// proportion to the size of the code and the depth of the stacks.
    ///
    /// # Panics
    ///
    /// Between [`Probe::begin_trace`](crate::Probe::begin_trace) and the end of its stretch.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies = Tallies::default();
        tallies.update(self, |_, _, _| {});
        tallies.by_site
    }

    /// What an instruction's own counters say. Its count is known only if it is a `jmp`.
    fn counters(&self, site: Site) -> Tally {
        let (info, cell) = (&self.program.sites[site.index()], self.program.cell(site));
        let usage = self.heap.meter.by_origin[site.index()];
        let mut tally =
            Tally { work: usage.work, allocations: usage.allocations, ..Tally::default() };
        tally.calls.extend(info.call.iter().flat_map(|call| &call.counts).map(|(&f, &n)| (f, n)));
        let arms = |jumps: *mut Jump, default: usize| {
            let mut arms = BTreeMap::new();
            // SAFETY: a case has a jump for each arm and its default, and each leads to a cell.
            unsafe {
                for jump in std::slice::from_raw_parts(jumps, default + 1) {
                    *arms.entry((*jump.to).site).or_default() += jump.taken;
                }
            }
            arms.into_iter().collect()
        };
        match cell.detail {
            Detail::Jump(jump) if cell.op.flow() == Flow::Branch => tally.taken = Some(jump.taken),
            Detail::Jump(jump) => tally.count = jump.taken,
            Detail::Case(table) => tally.arms = arms(table.jumps, table.default as usize),
            Detail::DenseCase(table) => tally.arms = arms(table.jumps, table.default.into()),
            Detail::Call { entry, .. } => {
                if let Some(callee) = self.program.callee_of(entry) {
                    match tally.calls.iter_mut().find(|(known, _)| *known == callee) {
                        Some((_, count)) => *count += entry.taken,
                        None => tally.calls.push((callee, entry.taken)),
                    }
                }
            }
            Detail::None
            | Detail::Return(_)
            | Detail::Type(_)
            | Detail::Function(_)
            | Detail::Index(_) => {}
        }
        tally
    }

    /// Where an instruction with this tally has sent control, apart from straight on, and how often.
    fn departures<'a>(&'a self, site: Site, tally: &'a Tally) -> impl Iterator<Item = (Site, u64)> {
        let mut jump = None;
        if let Detail::Jump(Jump { to, .. }) = self.program.cell(site).detail {
            // SAFETY: a label's jump leads to a cell.
            jump = Some((unsafe { (*to).site }, tally.taken.unwrap_or(tally.count)));
        }
        let calls =
            tally.calls.iter().filter_map(|&(callee, n)| Some((self.program.entry_of(callee)?, n)));
        jump.into_iter().chain(tally.arms.iter().copied()).chain(calls).filter(|&(_, n)| n > 0)
    }

    /// The arms of a function's exception handlers that have ever caught anything.
    fn used_handlers(&self, function: u32) -> impl Iterator<Item = Site> {
        let function = &self.program.functions[function as usize];
        let arms =
            self.program.source_of(function).handlers.iter().flat_map(|handler| &handler.arms);
        let arms = arms.map(|arm| Site(function.first_site.0 + arm.1));
        arms.filter(|arm| self.program.sites[arm.index()].arrivals != 0)
    }
}

impl Tallies {
    /// Brings every tally up to date, and shows `changed` the earlier and later of each.
    ///
    /// # Panics
    ///
    /// As [`Vm::tallies`] does.
    pub fn update(&mut self, vm: &Vm, changed: impl FnMut(Site, &Tally, &Tally)) {
        self.arrivals.resize(vm.site_count(), 0);
        let known = (0..self.by_site.len() as u32).map(Site);
        let earlier = known.map(|site| (site, self.read(vm, site, |_| {}))).collect();
        self.solve(vm, earlier, changed);
    }

    /// The same, if the host has started no call since the last update. It takes time in proportion
    /// to the code that can have run since then, and not to the whole program.
    pub fn update_within_run(&mut self, vm: &Vm, changed: impl FnMut(Site, &Tally, &Tally)) {
        if self.by_site.len() < vm.site_count() {
            return self.update(vm, changed);
        }
        let function_of = |site: Site| vm.program.sites[site.index()].function;
        let (mut callers, mut functions) =
            (BTreeMap::<u32, Vec<Site>>::new(), FxHashSet::default());
        let mut starts = Vec::new();
        for &(site, callee) in &self.standing {
            match callee {
                Some(callee) => callers.entry(callee).or_default().push(site),
                None => starts.push(site),
            }
            if functions.insert(function_of(site)) {
                starts.extend(vm.used_handlers(function_of(site)));
            }
        }
        // Follow control from where the threads stood, straight on and along each jump that was taken.
        let mut earlier = BTreeMap::new();
        while let Some(site) = starts.pop() {
            if earlier.contains_key(&site) {
                continue;
            }
            earlier.insert(site, self.read(vm, site, |to| starts.push(to)));
            let (op, function) = (vm.program.cell(site).op, function_of(site));
            starts.extend(op.falls_through().then_some(Site(site.0 + 1)));
            if op.flow() == Flow::Return {
                starts.extend(callers.remove(&function).unwrap_or_default());
            }
            if functions.insert(function) {
                starts.extend(vm.used_handlers(function));
            }
        }
        self.solve(vm, earlier.into_iter().collect(), changed);
    }

    /// Reads an instruction's counters afresh, and shows `went` where control has gone from it
    /// since they were last read. Gives the tally that it had.
    fn read(&mut self, vm: &Vm, site: Site, mut went: impl FnMut(Site)) -> Tally {
        let earlier = std::mem::replace(&mut self.by_site[site.index()], vm.counters(site));
        let before: FxHashSet<_> = vm.departures(site, &earlier).collect();
        before.iter().for_each(|&(to, n)| self.arrivals[to.index()] -= n as i64);
        for (to, n) in vm.departures(site, &self.by_site[site.index()]) {
            self.arrivals[to.index()] += n as i64;
            if !before.contains(&(to, n)) {
                went(to);
            }
        }
        earlier
    }

    /// Works out the counts of the sites that were just read, given in order with their `earlier`
    /// tallies, and of any that are new.
    fn solve(
        &mut self,
        vm: &Vm,
        earlier: Vec<(Site, Tally)>,
        mut changed: impl FnMut(Site, &Tally, &Tally),
    ) {
        assert!(vm.schedule.tracing.is_none(), "counts are not settled within a stretch");
        let new = (self.by_site.len() as u32..vm.site_count() as u32).map(Site);
        self.by_site.resize(vm.site_count(), Tally::default());
        new.clone().for_each(|site| _ = self.read(vm, site, |_| {}));
        self.standing.drain(..).for_each(|(site, _)| self.arrivals[site.index()] += 1);
        for thread in vm.threads.live() {
            let mut callee = None;
            thread.not_arrived(|site| {
                self.arrivals[site.index()] -= 1;
                self.standing.push((site, callee.replace(vm.program.sites[site.index()].function)));
            });
        }
        for (site, earlier) in earlier.into_iter().chain(new.map(|site| (site, Tally::default()))) {
            let falls = site
                .0
                .checked_sub(1)
                .map(Site)
                .filter(|&last| vm.program.cell(last).op.falls_through());
            let falling = falls
                .map_or(0, |last| self[last.index()].count - self[last.index()].taken.unwrap_or(0));
            let arrivals = self.arrivals[site.index()] + vm.program.sites[site.index()].arrivals;
            let tally = &mut self.by_site[site.index()];
            tally.count = falling.wrapping_add_signed(arrivals);
            tally.work += tally.count * vm.program.cell(site).fixed_work();
            if let Some(slots) = vm.program.cell(site).slots_allocated() {
                tally.allocations =
                    Allocations { count: tally.count, bytes: tally.count * footprint(slots) };
            }
            changed(site, &earlier, tally);
        }
    }
}
