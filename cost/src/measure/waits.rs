//! Time that threads spend blocked, by the instruction that blocked.

use super::clock::Clock;
use super::paged::Paged;
use cost_vm::{Site, ThreadId};

/// A stack is walked when waits of this many opcodes have passed, for each thread.
const STEPS_PER_WALK: u64 = 10_000;

/// A wait on a channel lasts while other threads run, which stamps slow down. So it is kept as the
/// opcodes that they ran, and priced later. Sleeps, reads and idleness take real time.
#[derive(Clone, Copy, Default)]
pub(super) struct Waited {
    pub steps: u64,
    pub ns: f64,
}

impl Waited {
    #[inline]
    pub fn add(&mut self, other: Waited) {
        self.steps += other.steps;
        self.ns += other.ns;
    }

    /// Its length in a run whose opcodes take this long on average.
    pub fn priced(self, step_ns: f64) -> f64 {
        self.ns + self.steps as f64 * step_ns
    }
}

#[derive(Clone, Copy)]
enum Since {
    Ticks(u64),
    Progress(Waited),
}

#[derive(Default)]
pub(super) struct Waits {
    by_site: Paged<Waited>,
    /// By thread slot.
    waiting: Vec<Option<(Site, Since)>>,
    /// The opcodes waited since a stack was last walked.
    unplaced_steps: u64,
    /// Those of them that were skipped, and so are at no site either.
    skipped_steps: u64,
    /// How long no thread could run.
    pub idle_ns: f64,
}

impl Waits {
    /// Begins a wait at this step: by `clock` for the outside world, or with none for a channel.
    #[inline]
    pub fn begin(&mut self, thread: ThreadId, site: Site, step: u64, clock: Option<&Clock>) {
        let slot = thread.slot as usize;
        if self.waiting.len() <= slot {
            self.waiting.resize(slot + 1, None);
        }
        let progress = Since::Progress(Waited { steps: step, ns: self.idle_ns });
        self.waiting[slot] =
            Some((site, clock.map_or(progress, |clock| Since::Ticks(clock.read()))));
    }

    /// Ends a thread's wait, and leaves its length for a later one to be charged with. False if it
    /// is time for one to be, or if this wait must be measured.
    #[inline(always)]
    pub fn skip(&mut self, thread: ThreadId, step: u64) -> bool {
        let due = self.steps_per_walk();
        let Some(wait) = self.waiting.get_mut(thread.slot as usize) else { return true };
        let Some((_, Since::Progress(then))) = *wait else { return wait.is_none() };
        let steps = step - then.steps;
        let is_short = then.ns == self.idle_ns && self.unplaced_steps + steps < due;
        if is_short {
            *wait = None;
            self.unplaced_steps += steps;
            self.skipped_steps += steps;
        }
        is_short
    }

    #[inline(always)]
    fn steps_per_walk(&self) -> u64 {
        STEPS_PER_WALK * self.waiting.len() as u64
    }

    /// Ends a thread's wait, if it has one, and gives what to charge to its stack.
    ///
    /// Walking a stack at every switch would be slow. So short waits add up until they are worth a
    /// walk, and all go to the one that ends then: the longer a wait, the likelier that it is.
    #[inline]
    pub fn end(&mut self, thread: ThreadId, step: u64, clock: &Clock) -> Option<Waited> {
        let (site, since) = self.waiting.get_mut(thread.slot as usize)?.take()?;
        let waited = self.so_far(since, step, clock);
        self.unplaced_steps += waited.steps;
        let is_due = self.unplaced_steps >= self.steps_per_walk();
        let [steps, skipped] = match is_due {
            true => [&mut self.unplaced_steps, &mut self.skipped_steps].map(std::mem::take),
            false => [0, 0],
        };
        self.by_site.entry(site.index()).add(Waited { steps: waited.steps + skipped, ..waited });
        (is_due || waited.ns > 0.0).then_some(Waited { steps, ns: waited.ns })
    }

    /// How long this thread has been waiting, if it still is.
    pub fn unfinished(&self, thread: ThreadId, step: u64, clock: &Clock) -> Option<Waited> {
        let (_, since) = (*self.waiting.get(thread.slot as usize)?)?;
        Some(self.so_far(since, step, clock))
    }

    #[inline]
    fn so_far(&self, since: Since, step: u64, clock: &Clock) -> Waited {
        match since {
            Since::Ticks(ticks) => Waited { steps: 0, ns: clock.since(ticks) },
            Since::Progress(then) => {
                Waited { steps: step - then.steps, ns: self.idle_ns - then.ns }
            }
        }
    }

    /// The waits that have ended at this instruction.
    pub fn ended_at(&self, site: Site) -> Waited {
        self.by_site.get(site.index()).copied().unwrap_or_default()
    }

    /// The waits that are still going on.
    pub fn unended(&self, step: u64, clock: &Clock) -> impl Iterator<Item = (Site, Waited)> {
        self.waiting
            .iter()
            .flatten()
            .map(move |&(site, since)| (site, self.so_far(since, step, clock)))
    }
}
