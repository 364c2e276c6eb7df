//! Stamps, as the dispatch loop leaves them, and their digestion while the clock is not running.

use super::calibration::Correction;
use super::clock::{Absence, Clock};
use super::fine::Fine;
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
    /// What each execution on the last tape took.
    times: Vec<Fine>,
}

/// What a tape is read with.
pub(super) struct Reading<'a> {
    pub tape: &'a Tape,
    pub clock: &'a Clock,
    pub correction: &'a Correction,
}

impl Reading<'_> {
    /// What the instruction with this stamp took, beyond a null opcode.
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
            times: Vec::new(),
        }
    }

    /// Adds each execution on a tape to its instruction's statistics, and leaves its time for
    /// [`follow`](Self::follow).
    pub fn time(&mut self, reading: &Reading) {
        let stamps = &reading.tape.stamps[..];
        let (scale, removed) = (reading.clock.scale(), Fine::of(reading.correction.removed_ns()));
        self.times.resize(stamps.len(), Fine::ZERO);
        let mut place = 1;
        loop {
            let times = &mut self.times[place..];
            place += self.timings.add_ordinary(&stamps[place - 1..], times, (scale, removed));
            let Some(stamp) = stamps.get(place) else { return };
            let before = &stamps[place - 1];
            let notable = Fine::of(self.outliers.floor_ns().min(INTERRUPTED_NS));
            let time = match self.times[place] {
                time if time <= notable => Some(time),
                _ => self.examine(reading, place, reading.ns(before, stamp)).map(Fine::of),
            };
            if let Some(time) = time {
                self.timings.add(stamp.site, time, stamp.freed != before.freed, notable);
            }
            self.times[place] = time.unwrap_or(Fine::ZERO);
            place += 1;
        }
    }

    /// Follows the thread with this stack through a tape's calls and lines.
    #[inline(never)]
    pub fn follow<const TIMED: bool>(&mut self, tape: &Tape, stack: &mut Stack) {
        self.times.resize(tape.stamps.len(), Fine::ZERO);
        let (mut stamps, mut times) = (&tape.stamps[1..], &self.times[1..]);
        let code = self.timings.all_facts();
        while let Some(first) = stamps.first() {
            self.tree.arrive(stack, code[first.site.index()]);
            let (mut pass, mut spent, mut flow) = (stack.top.pass, Fine::ZERO, Flow::Straight);
            let leaves_frame = |(stamp, &time): (&Stamp, &Fine)| {
                let facts = &code[stamp.site.index()];
                if !facts.is_plain {
                    if TIMED {
                        self.spreads.enter(&mut pass, facts);
                    }
                    flow = facts.flow;
                }
                if TIMED {
                    pass.time += time;
                    spent += time;
                }
                flow != Flow::Straight
            };
            let last = stamps.iter().zip(times).position(leaves_frame);
            let steps = last.map_or(stamps.len(), |last| last + 1);
            match flow {
                Flow::Straight => {}
                Flow::Calls => stack.begin_call(stamps[steps - 1].site),
                Flow::Returns => {
                    self.spreads.finish(&mut pass);
                    stack.begin_return();
                }
            }
            stack.top.pass = pass;
            self.tree.charge(stack.top.node, steps, spent);
            (stamps, times) = (&stamps[steps..], &times[steps..]);
        }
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
