//! When the observer looks: as often as it can afford to, and less often as the run gets older.
//!
//! With a core to itself each look costs the VM one cache miss. On a core that it shares, each look is
//! an interrupt and two switches of thread.

use std::thread;
use std::time::{Duration, Instant};

/// The gap is the run's age over this, so that long and short runs are known about equally well.
const LOOKS_PER_AGE: f64 = 12_000.0;
const LOOKS_PER_AGE_ON_SHARED_CORE: f64 = 2_500.0;
const SHORTEST_GAP_NS: f64 = 5_000.0;
const SHORTEST_GAP_ON_SHARED_CORE_NS: f64 = 80_000.0;
const LONGEST_GAP_NS: f64 = 1_000_000.0;
/// Shorter gaps than this are spun through, if a core is free.
const SHORTEST_SLEEP_NS: f64 = 30_000.0;
/// A spin that overran by this much was displaced by another thread, so the core is not free.
const DISPLACED_NS: f64 = 1_000_000.0;
/// There is then no spinning for this long, and for four times as long each time after.
const FIRST_BACKOFF: Duration = Duration::from_millis(4);
/// Idleness ages the run too, though more slowly, or the observer would stay busy all through it.
const AGEING_WHILE_IDLE: f64 = 0.02;
/// How fast the least lateness is forgotten, at each sleep.
const FORGETTING: f64 = 1.02;

/// The time between two looks.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub wall_ns: f64,
    /// What the VM's thread had of the processor.
    pub cpu_ns: f64,
    /// Whether that thread came back from its host, or from being idle.
    pub had_outing: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub planned_ns: f64,
    /// By how much the sleep overran, or `None` for a spin.
    pub late_ns: Option<f64>,
}

pub(super) struct Cadence {
    random: fastrand::Rng,
    scheduler: Scheduler,
    age_ns: f64,
    /// Whether the VM seemed to have a core of its own at the last look.
    is_beside_vm: bool,
    /// When it may spin again; never, if the process may use only one core.
    spins_from: Option<Instant>,
    backoff: Duration,
    /// The least that recent sleeps have overrun on the VM's core.
    least_late_ns: f64,
}

impl Cadence {
    /// To be called on the observer's thread.
    pub fn new() -> Cadence {
        let has_cores = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        Cadence {
            random: fastrand::Rng::new(),
            scheduler: Scheduler::new(),
            age_ns: 0.0,
            is_beside_vm: false,
            spins_from: has_cores.then(Instant::now),
            backoff: FIRST_BACKOFF,
            least_late_ns: f64::INFINITY,
        }
    }

    pub fn wait(&mut self) -> Wait {
        let start = Instant::now();
        let has_core = self.is_beside_vm && self.spins_from.is_some_and(|from| from <= start);
        let gap_ns = match has_core {
            true => (self.age_ns / LOOKS_PER_AGE).max(SHORTEST_GAP_NS),
            false => {
                (self.age_ns / LOOKS_PER_AGE_ON_SHARED_CORE).max(SHORTEST_GAP_ON_SHARED_CORE_NS)
            }
        };
        let spins = gap_ns < SHORTEST_SLEEP_NS;
        let planned_ns = gap_ns.min(LONGEST_GAP_NS);
        // At a fixed rate it could fall into step with the program.
        let gap = Duration::from_nanos((planned_ns * (0.5 + self.random.f64())) as u64);
        if spins {
            while start.elapsed() < gap {
                std::hint::spin_loop();
            }
            return Wait { planned_ns, late_ns: None };
        }
        thread::park_timeout(gap);
        Wait { planned_ns, late_ns: Some(start.elapsed().saturating_sub(gap).as_nanos() as f64) }
    }

    /// Learns from a gap, after which the VM should have been running but perhaps `is_kept_waiting`.
    /// Gives the part of its thread's processor time that was really the observer's.
    ///
    /// From the end of a sleep until the observer runs, the system is busy waking it. On a shared
    /// core, that time is charged to the thread that was interrupted.
    pub fn learn(&mut self, wait: Wait, gap: Gap, is_kept_waiting: bool) -> f64 {
        self.age_ns += gap.cpu_ns.max(gap.wall_ns * AGEING_WHILE_IDLE);
        self.is_beside_vm = !is_kept_waiting && gap.cpu_ns > 0.0;
        match wait.late_ns {
            None if gap.wall_ns > DISPLACED_NS => {
                self.spins_from = Some(Instant::now() + self.backoff);
                self.backoff *= 4;
            }
            Some(late_ns) if is_kept_waiting && late_ns > 0.0 && gap.cpu_ns > 0.0 => {
                self.scheduler.leave_this_core();
                // Any more lateness than the least is time in which the VM ran on.
                self.least_late_ns = late_ns.min(self.least_late_ns * FORGETTING);
                return if self.scheduler.has_exact_sleeps() { self.least_late_ns } else { 0.0 };
            }
            None | Some(_) => {}
        }
        0.0
    }
}

/// What can be asked of the system's scheduler, for the calling thread.
#[cfg(target_os = "linux")]
struct Scheduler {
    cores: Option<rustix::thread::CpuSet>,
    has_exact_sleeps: bool,
}

#[cfg(target_os = "linux")]
impl Scheduler {
    fn new() -> Scheduler {
        let has_exact_sleeps =
            rustix::thread::set_current_timer_slack(std::num::NonZero::new(1)).is_ok();
        let cores = rustix::thread::sched_getaffinity(None).ok().filter(|cores| cores.count() > 1);
        Scheduler { cores, has_exact_sleeps }
    }

    fn has_exact_sleeps(&self) -> bool {
        self.has_exact_sleeps
    }

    /// Better to share a core with anything else than with what is being measured.
    fn leave_this_core(&self) {
        let Some(mut others) = self.cores else { return };
        // SAFETY: it takes nothing and touches nothing. Unlike rustix's, it works under valgrind.
        #[allow(unsafe_code)]
        let here = unsafe { libc::sched_getcpu() } as usize;
        others.unset(here.min(rustix::thread::CpuSet::MAX_CPU - 1));
        _ = rustix::thread::sched_setaffinity(None, &others);
    }
}

#[cfg(not(target_os = "linux"))]
struct Scheduler;

#[cfg(not(target_os = "linux"))]
impl Scheduler {
    fn new() -> Scheduler {
        Scheduler
    }

    fn has_exact_sleeps(&self) -> bool {
        false
    }

    fn leave_this_core(&self) {}
}
