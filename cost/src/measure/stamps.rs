//! What the stamps say of each instruction, and why the slow ones were slow.

use super::code::Code;
use super::cpu_time::Moment;
use super::moments::{Moments, Spent};
use super::outliers::Outliers;
use super::paged::Paged;
use super::tape::Tape;
use crate::profile::{Cause, Outlier};
use cost_vm::Site;
use cost_vm::code::Effort;
use rustc_hash::FxHashMap;

/// No opcode of fixed work takes this long unless the host steps in, and nothing that takes this
/// long is much changed by its neighbours.
pub(super) const SLOW_NS: f64 = 1_000.0;
/// After an execution this long, the system is asked whether the thread had the processor.
const DESCHEDULED_NS: f64 = 50_000.0;
/// Freeing this many objects is no longer fixed work.
const LARGE_FREE: u32 = 16;
const NEIGHBOURS: usize = 3;

/// What most instructions never do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unusual {
    /// The slow executions among those kept.
    pub slow: Spent,
    /// The executions that the host interrupted, which are not kept.
    pub set_aside: u64,
    /// The time of the executions that freed something.
    pub freeing_ns: f64,
    /// The time that went on switching threads or unwinding.
    pub switching_ns: f64,
}

/// One instruction's executions, each less a null opcode.
#[derive(Clone, Copy, Default)]
struct Kept {
    moments: Moments,
    /// How many instructions had run before its slowest.
    slowest_step: u64,
}

pub(super) struct Stamps {
    kept: Paged<Kept>,
    unusual: FxHashMap<Site, Unusual>,
    /// How many executions have been stamped.
    pub count: u64,
    pub outliers: Outliers,
    pub interruptions: Spent,
    /// When the profile began.
    origin: u64,
    /// The last time that the system was asked about the processor.
    asked: Moment,
}

/// A tape that is ready to be read.
pub(super) struct Reading<'a> {
    pub tape: &'a Tape,
    pub code: &'a Code,
    /// The id of the thread that made it.
    pub thread: u32,
    /// What to take off each stamp.
    pub null_ns: f64,
}

impl Reading<'_> {
    /// The instructions at these places on the tape, and their times.
    fn executions(&self, places: std::ops::Range<usize>) -> Vec<(usize, f64)> {
        let executions = self.tape.executions().take(places.end).skip(places.start);
        executions.map(|(stamp, ns)| (stamp.site.index(), (ns - self.null_ns).max(0.0))).collect()
    }

    /// What the execution at this place did that can take long, if it did any such thing.
    fn own_cause(&self, place: usize) -> Option<Cause> {
        let [before, stamp, later @ ..] = &self.tape.stamps[place..] else { return None };
        let freed = stamp.freed.wrapping_sub(before.freed);
        let entered_function = later.first().is_some_and(|next| self.code[next.site].is_entry);
        match self.code[stamp.site].effort {
            _ if freed >= LARGE_FREE => Some(Cause::Free(freed.into())),
            // Its name is filled in with the calls.
            Effort::MayBeBuiltin if !entered_function => Some(Cause::Builtin(String::new())),
            _ if stamp.growth > before.growth => {
                Some(Cause::Allocation(stamp.growth - before.growth))
            }
            Effort::Varies => Some(Cause::Work),
            Effort::Fixed | Effort::MayBeBuiltin => None,
        }
    }
}

impl Stamps {
    pub fn new(tape: &Tape) -> Stamps {
        let asked = Moment::now(&tape.clock);
        let (kept, unusual, outliers, interruptions) = Default::default();
        Stamps { count: 0, kept, unusual, outliers, interruptions, origin: asked.ticks, asked }
    }

    /// Makes ready for a new tape.
    pub fn prepare(&mut self, tape: &Tape) {
        if tape.clock.since(self.asked.ticks) > DESCHEDULED_NS {
            self.asked = Moment::now(&tape.clock);
        }
    }

    /// Adds the execution at this place on a tape, which measured `ns` more than a null opcode.
    /// Gives the part of that which is the program's.
    #[inline(always)]
    pub fn add(&mut self, reading: &Reading, place: usize, mut ns: f64) -> f64 {
        let [before, stamp] = [place, place + 1].map(|place| &reading.tape.stamps[place]);
        if ns > self.outliers.floor_ns().min(SLOW_NS) {
            let Some(own_ns) = self.examine(reading, place, ns) else { return 0.0 };
            ns = own_ns;
        }
        if stamp.freed != before.freed {
            self.unusual_mut(stamp.site).freeing_ns += ns;
        }
        let kept = self.kept.entry(stamp.site.index());
        if ns > kept.moments.max {
            kept.slowest_step = reading.tape.first_step + place as u64;
        }
        kept.moments.add(ns);
        ns
    }

    /// Finds why an execution was slow, and gives the part of it that is the program's, if any.
    #[cold]
    fn examine(&mut self, reading: &Reading, place: usize, ns: f64) -> Option<f64> {
        let site = reading.tape.stamps[place + 1].site;
        let Some(cause) = reading.own_cause(place) else {
            if ns <= SLOW_NS {
                self.note(reading, place, ns, Cause::Work);
                return Some(ns);
            }
            self.unusual_mut(site).set_aside += 1;
            self.interrupted(reading, place, ns);
            return None;
        };
        let absent_ns = if ns > DESCHEDULED_NS { self.absence(reading, ns) } else { 0.0 };
        if absent_ns > 0.0 {
            self.interrupted(reading, place, absent_ns);
        }
        let own_ns = ns - absent_ns;
        if own_ns > SLOW_NS {
            self.unusual_mut(site).slow.add(own_ns);
        }
        self.note(reading, place, own_ns, cause);
        Some(own_ns)
    }

    /// How much of a long execution the thread was off the processor for.
    fn absence(&mut self, reading: &Reading, ns: f64) -> f64 {
        let (clock, now) = (&reading.tape.clock, Moment::now(&reading.tape.clock));
        let absent_ns = now.absent_since(self.asked, clock);
        // What this execution cannot account for is left for a later one on the tape.
        self.asked = self.asked.having_been_absent(absent_ns.min(ns));
        if absent_ns > DESCHEDULED_NS / 2.0 { absent_ns.min(ns) } else { 0.0 }
    }

    fn interrupted(&mut self, reading: &Reading, place: usize, ns: f64) {
        self.interruptions.add(ns);
        self.note(reading, place, ns, Cause::Host);
    }

    fn note(&mut self, reading: &Reading, place: usize, duration_ns: f64, cause: Cause) {
        let Tape { stamps, clock, .. } = reading.tape;
        self.outliers.offer(duration_ns, cause, |cause| Outlier {
            instruction: stamps[place + 1].site.index(),
            thread: reading.thread,
            at_ns: clock.between(self.origin, stamps[place].ticks),
            duration_ns,
            cause,
            before: reading.executions(place.saturating_sub(NEIGHBOURS)..place),
            after: reading.executions(place + 1..place + 1 + NEIGHBOURS),
        });
    }

    /// Notes a pause for the collector, which began at this tick, after this instruction.
    pub fn note_pause(&mut self, reading: &Reading, site: Site, began: u64, duration_ns: f64) {
        let Tape { stamps, clock, .. } = reading.tape;
        let end = stamps.len().saturating_sub(1);
        self.outliers.offer(duration_ns, Cause::Collector, |cause| Outlier {
            instruction: site.index(),
            thread: reading.thread,
            at_ns: clock.between(self.origin, began),
            duration_ns,
            cause,
            before: reading.executions(end.saturating_sub(NEIGHBOURS)..end),
            after: Vec::new(),
        });
    }

    pub fn unusual_mut(&mut self, site: Site) -> &mut Unusual {
        self.unusual.entry(site).or_default()
    }

    pub fn unusual(&self, site: Site) -> Unusual {
        self.unusual.get(&site).copied().unwrap_or_default()
    }

    pub fn kept(&self, site: Site) -> Moments {
        self.kept.get(site.index()).map(|kept| kept.moments).unwrap_or_default()
    }

    /// How many of its executions were stamped, with those set aside.
    pub fn timed(&self, site: Site) -> u64 {
        self.kept(site).count + self.unusual(site).set_aside
    }

    pub fn slowest_step(&self, site: Site) -> Option<u64> {
        let kept = self.kept.get(site.index())?;
        (kept.moments.count > 0).then_some(kept.slowest_step)
    }
}
