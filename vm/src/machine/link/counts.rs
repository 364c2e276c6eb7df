//! How often each instruction has run, worked out from how often each jump was taken.
//!
//! An instruction runs as often as control arrives at it: by a jump, or from the one before. So
//! running code counts only jumps and calls, and the scheduler corrects for what stops halfway.

use crate::code::{Op, Role};
use crate::heap::{Allocations, footprint};
use crate::machine::exec::{Cell, Jump};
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
        let mut arrivals: Vec<i64> = sites.iter().map(|site| site.arrivals).collect();
        for thread in self.threads.live() {
            thread.not_arrived(|site| arrivals[site.index()] -= 1);
        }
        let mut tallies = vec![Tally::default(); sites.len()];
        for (site, tally) in sites.iter().zip(&mut tallies) {
            // SAFETY: lowering filled each cell's data as its opcode says.
            unsafe { self.count_jumps(&*site.cell, tally, &mut arrivals) };
        }
        let mut falling = 0;
        for ((site, tally), arrivals) in sites.iter().zip(&mut tallies).zip(arrivals) {
            // SAFETY: cells last as long as the program.
            let cell = unsafe { &*site.cell };
            tally.count = (falling + arrivals) as u64;
            let onward = tally.count - tally.taken.unwrap_or(0);
            falling = if cell.op.falls_through() { onward as i64 } else { 0 };
            tally.allocations = match fixed_allocation(cell) {
                Some(bytes) => Allocations { count: tally.count, bytes: tally.count * bytes },
                None => site.allocations,
            };
        }
        tallies
    }

    unsafe fn count_jumps(&self, cell: &Cell, tally: &mut Tally, arrivals: &mut [i64]) {
        let mut arrive = |site: Site, count: u64| arrivals[site.index()] += count as i64;
        let jumps_to = || (*cell.target()).site;
        match cell.op {
            Op::Call => {
                let callee = Callee::Function(self.program.sites[jumps_to().index()].function);
                tally.calls.extend((cell.data.number > 0).then_some((callee, cell.data.number)));
            }
            Op::Mcall | Op::Spawn | Op::Mspawn => tally.calls = (*cell.data.call).counts.to_vec(),
            Op::Case | Op::Casel | Op::Casec => {
                jumps_of(cell).iter().for_each(|jump| arrive((*jump.to).site, jump.taken));
            }
            op if op.roles()[2] == Role::Label => {
                arrive(jumps_to(), cell.data.number);
                tally.taken = (op != Op::Jmp).then_some(cell.data.number);
            }
            _ => {}
        }
        for &(callee, count) in &tally.calls {
            self.program.entry_of(callee).into_iter().for_each(|entry| arrive(entry, count));
        }
    }

    /// Charges an instruction with what the heap has allocated since `before`.
    #[inline(always)]
    pub(in crate::machine) unsafe fn charge_allocations(&mut self, at: Site, before: Allocations) {
        let total = &mut self.program.sites.get_unchecked_mut(at.index()).allocations;
        total.count += self.heap.allocations.count - before.count;
        total.bytes += self.heap.allocations.bytes - before.bytes;
    }
}

/// The ways out of a `case`.
unsafe fn jumps_of(cell: &Cell) -> &[Jump] {
    match cell.extra {
        0 => &(*cell.data.switch).jumps,
        dense => std::slice::from_raw_parts(cell.data.jumps, dense as usize),
    }
}

/// The bytes that each execution allocates, for opcodes where that never varies.
fn fixed_allocation(cell: &Cell) -> Option<u64> {
    let slots = match cell.op {
        Op::New => cell.operands[1],
        Op::Consb | Op::Consw | Op::Consl | Op::Consf | Op::Consp => 2,
        Op::Consm | Op::Consmp => 1 + cell.operands[1],
        _ => return None,
    };
    Some(footprint(slots as usize))
}
