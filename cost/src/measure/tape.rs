//! Stamps, as the dispatch loop leaves them, and their digestion while the clock is not running.

use super::calibration::Correction;
use super::clock::{Absence, Clock};
use super::outliers::Outliers;
use super::spreads::Spreads;
use super::timings::{Flow, Timings, Work};
use super::tree::{Stack, Tree};
use crate::profile::{Cause, Outlier};
use cost_vm::Site;

/// An opcode of fixed work that takes longer than this was interrupted, or met a page fault.
pub(super) const INTERRUPTED_NS: f64 = 1_000.0;
/// An opcode whose work varies is checked against the host's own accounts if it takes this long.
const DESCHEDULED_NS: f64 = 100_000.0;
/// Freeing this many objects is no longer fixed work.
const LARGE_FREE: u32 = 16;
const NEIGHBOURS: usize = 3;

/// The end of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub site: Site,
    /// The low bits of the count of objects freed.
    pub freed: u32,
    pub ticks: u64,
}

/// One traced stretch. Its first stamp only marks the start.
#[derive(Default)]
pub(super) struct Tape {
    pub stamps: Vec<Stamp>,
    /// The thread's id.
    pub thread: u32,
    /// The bytes that the heap or stack grew by in the last instruction.
    pub growth: u64,
}

/// All that has been learnt from tapes.
pub(super) struct Digest {
    pub timings: Timings,
    pub spreads: Spreads,
    pub tree: Tree,
    pub outliers: Outliers,
    /// Host interruptions: how many, and how long.
    pub interruptions: (u64, f64),
    pub absence: Absence,
    /// When the run began.
    pub origin: u64,
}

/// What a tape is read with.
pub(super) struct Reading<'a> {
    pub tape: &'a Tape,
    pub clock: &'a Clock,
    pub correction: &'a Correction,
}

impl Reading<'_> {
    /// What the instruction at this place on the tape took, beyond a null opcode.
    #[inline(always)]
    fn ns(&self, before: &Stamp, stamp: &Stamp) -> f64 {
        self.clock.between(before.ticks, stamp.ticks) - self.correction.removed_ns()
    }

    fn neighbours(&self, places: std::ops::Range<usize>) -> Vec<(usize, f64)> {
        let stamps = &self.tape.stamps;
        let present = places.filter(|&place| (1..stamps.len()).contains(&place));
        let ns = |place: usize| self.ns(&stamps[place - 1], &stamps[place]).max(0.0);
        present.map(|place| (stamps[place].site.index(), ns(place))).collect()
    }
}

impl Digest {
    pub fn new(clock: &Clock) -> Digest {
        Digest {
            timings: Timings::default(),
            spreads: Spreads::default(),
            tree: Tree::default(),
            outliers: Outliers::default(),
            interruptions: (0, 0.0),
            absence: Absence::from_now(clock),
            origin: clock.read(),
        }
    }

    /// Takes in a tape that the thread with this stack made.
    pub fn read<const TIMED: bool>(&mut self, reading: &Reading, stack: &mut Stack) {
        let mut notable_ns = self.outliers.floor_ns().min(INTERRUPTED_NS);
        let mut top = stack.top;
        let (mut steps, mut spent) = (0u32, 0.0);
        for (place, pair) in reading.tape.stamps.windows(2).enumerate() {
            let (before, stamp) = (&pair[0], &pair[1]);
            let facts = self.timings.facts(stamp.site);
            if stack.is_between_frames() {
                self.tree.charge(top.node, (steps, spent));
                (steps, spent) = (0, 0.0);
                top = self.tree.arrive(stack, top, facts);
            }
            steps += 1;
            if TIMED {
                let mut ns = reading.ns(before, stamp);
                let is_kept = ns <= notable_ns || {
                    let kept = self.examine(reading, place + 1, ns);
                    notable_ns = self.outliers.floor_ns().min(INTERRUPTED_NS);
                    ns = kept.unwrap_or(0.0);
                    kept.is_some()
                };
                if is_kept {
                    self.timings.add(stamp.site, ns, stamp.freed != before.freed);
                }
                self.spreads.add(&mut top.pass, facts, ns);
                spent += ns;
            }
            match facts.flow {
                Flow::Straight => {}
                Flow::Calls => stack.begin_call(stamp.site),
                Flow::Returns => {
                    self.spreads.finish(&mut top.pass);
                    stack.begin_return();
                }
            }
        }
        self.tree.charge(top.node, (steps, spent));
        stack.top = top;
    }

    /// Finds why an execution was slow, and gives the part of it that is the program's, if any.
    #[cold]
    fn examine(&mut self, reading: &Reading, place: usize, ns: f64) -> Option<f64> {
        let site = reading.tape.stamps[place].site;
        let cause = match self.own_cause(reading, place) {
            Some(cause) => cause,
            None if ns <= INTERRUPTED_NS => Cause::Work,
            None => {
                self.timings.set_aside(site, ns);
                self.interrupted(reading, place, ns);
                return None;
            }
        };
        let absent = if ns > DESCHEDULED_NS { self.absence.take(reading.clock).1 } else { 0.0 };
        if absent > ns - DESCHEDULED_NS / 2.0 && absent > 0.0 {
            self.timings.set_aside(site, ns);
            self.interrupted(reading, place, ns);
            return None;
        }
        if absent > DESCHEDULED_NS {
            self.interrupted(reading, place, absent);
        }
        let own = if absent > DESCHEDULED_NS { ns - absent } else { ns };
        self.note(reading, place, own, cause);
        Some(own)
    }

    /// What the instruction did that can take long, if it did any such thing.
    fn own_cause(&self, reading: &Reading, place: usize) -> Option<Cause> {
        let stamps = &reading.tape.stamps;
        let (is_last, next) = (place + 1 == stamps.len(), stamps.get(place + 1));
        let freed = stamps[place].freed.wrapping_sub(stamps[place - 1].freed);
        let enters_function = next.is_some_and(|next| self.timings.facts(next.site).is_entry);
        match self.timings.work(stamps[place].site) {
            _ if freed >= LARGE_FREE => Some(Cause::Free(freed.into())),
            // Assembly fills in the name.
            Work::MayBeBuiltin if !enters_function => Some(Cause::Builtin(String::new())),
            _ if is_last && reading.tape.growth > 0 => Some(Cause::Allocation(reading.tape.growth)),
            Work::Varies => Some(Cause::Work),
            _ => None,
        }
    }

    fn interrupted(&mut self, reading: &Reading, place: usize, ns: f64) {
        self.interruptions = (self.interruptions.0 + 1, self.interruptions.1 + ns);
        self.note(reading, place, ns, Cause::Host);
    }

    fn note(&mut self, reading: &Reading, place: usize, duration_ns: f64, cause: Cause) {
        let stamps = &reading.tape.stamps;
        self.outliers.offer(duration_ns, cause, |cause| Outlier {
            instruction: stamps[place].site.index(),
            thread: reading.tape.thread,
            at_ns: reading.clock.between(self.origin, stamps[place - 1].ticks),
            duration_ns,
            cause,
            before: reading.neighbours(place.saturating_sub(NEIGHBOURS)..place),
            after: reading.neighbours(place + 1..place + 1 + NEIGHBOURS),
        });
    }

    /// Notes a pause that came after the last instruction of this tape.
    pub fn note_pause(&mut self, reading: &Reading, site: Site, began: u64, duration_ns: f64) {
        let end = reading.tape.stamps.len();
        self.outliers.offer(duration_ns, Cause::Collector, |cause| Outlier {
            instruction: site.index(),
            thread: reading.tape.thread,
            at_ns: reading.clock.between(self.origin, began),
            duration_ns,
            cause,
            before: reading.neighbours(end.saturating_sub(NEIGHBOURS)..end),
            after: Vec::new(),
        });
    }
}
