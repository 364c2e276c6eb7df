//! How often each instruction has run, worked out from how often each jump was taken.
//!
//! An instruction runs as often as control arrives at it: by a jump, or from the one before. So
//! running code counts only jumps and calls, and the scheduler corrects for what stops halfway.

use super::SiteInfo;
use crate::code::Flow;
use crate::heap::{Allocations, footprint};
use crate::machine::cell::{Cell, Detail, Jump};
use crate::machine::{Callee, Site, Vm};

/// What one instruction has done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    /// How often a conditional branch jumped.
    pub taken: Option<u64>,
    /// Whom it called or spawned, and how often.
    pub calls: Vec<(Callee, u64)>,
    pub allocations: Allocations,
}

impl Vm {
    /// A tally for each [`Site`]. They are exact however the code was run, and take time in
    /// proportion to the size of the code and the depth of the stacks.
    ///
    /// # Panics
    ///
    /// Between [`Probe::begin_trace`](crate::Probe::begin_trace) and the end of its stretch.
    pub fn tallies(&self) -> Vec<Tally> {
        assert!(self.schedule.tracing.is_none(), "counts are not settled within a stretch");
        let sites = &self.program.sites;
        let cells = || (0..sites.len() as u32).map(|site| self.program.cell(Site(site)));
        let mut arrivals: Vec<i64> = sites.iter().map(|site| site.arrivals).collect();
        for thread in self.threads.live() {
            thread.not_arrived(|site| arrivals[site.index()] -= 1);
        }
        let jumps = |(site, cell)| self.tally_jumps(site, cell, &mut arrivals);
        let mut tallies: Vec<Tally> = sites.iter().zip(cells()).map(jumps).collect();
        let mut falling = 0;
        for ((cell, tally), arrivals) in cells().zip(&mut tallies).zip(arrivals) {
            tally.count = (falling + arrivals) as u64;
            let onward = tally.count - tally.taken.unwrap_or(0);
            falling = if cell.op.falls_through() { onward as i64 } else { 0 };
            if let Some(slots) = cell.slots_allocated() {
                let bytes = tally.count * footprint(slots);
                tally.allocations = Allocations { count: tally.count, bytes };
            }
        }
        tallies
    }

    /// Starts an instruction's tally, and adds its jumps and calls to the arrivals where they lead.
    fn tally_jumps(&self, site: &SiteInfo, cell: &Cell, arrivals: &mut [i64]) -> Tally {
        let mut tally = Tally { allocations: site.allocations, ..Tally::default() };
        tally.calls.extend(site.call.iter().flat_map(|call| &call.counts).map(|(&f, &n)| (f, n)));
        // SAFETY: a label's jump leads to a cell.
        let mut arrive =
            |jump: &Jump| arrivals[unsafe { (*jump.to).site.index() }] += jump.taken as i64;
        match cell.detail {
            Detail::Jump(jump) => {
                arrive(&jump);
                tally.taken = (cell.op.flow() == Flow::Branch).then_some(jump.taken);
            }
            Detail::Case(table) => {
                // SAFETY: the table has that many jumps, and lasts as long as the program.
                let jumps =
                    unsafe { std::slice::from_raw_parts(table.jumps, table.default as usize + 1) };
                jumps.iter().for_each(arrive);
            }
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
        for &(callee, count) in &tally.calls {
            if let Some(entry) = self.program.entry_of(callee) {
                arrivals[entry.index()] += count as i64;
            }
        }
        tally
    }

    /// Charges an instruction with what the heap has allocated since `before`.
    #[inline(always)]
    pub(in crate::machine) fn charge_allocations(&mut self, at: Site, before: Allocations) {
        let now = self.heap.allocations;
        if now.count != before.count
            && let Some(site) = self.program.sites.get_mut(at.index())
        {
            site.allocations.count += now.count - before.count;
            site.allocations.bytes += now.bytes - before.bytes;
        }
    }
}
