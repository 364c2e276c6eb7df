//! The clocks that can stamp an opcode.
#![allow(unsafe_code)]

use super::fine::Scale;
use clap::ValueEnum;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// How long the cycle counter is compared with the standard clock to find its rate.
const RATE_INTERVAL: Duration = Duration::from_micros(100);
const STEP_READS: usize = 256;
const CLUSTER_TICKS: u64 = 2;

/// One of this machine's clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ClockKind {
    /// The processor's cycle counter, with a fence on each side
    #[value(aliases = ["fenced", "tsc"])]
    Cycles,
    /// The cycle counter with no fences, in whose shadow an opcode can hide
    Bare,
    /// The standard clock
    #[value(aliases = ["standard", "std", "instant"])]
    Monotonic,
    /// The standard clock, without the adjustments that keep it in time
    MonotonicRaw,
    /// The time of day
    #[value(alias = "real-time")]
    Realtime,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this machine has no {0} clock; `cost clock` lists those that it has")]
pub struct ClockError(&'static str);

impl ClockKind {
    /// The clock to use here, and why.
    pub fn best() -> (ClockKind, &'static str) {
        match counter::quality() {
            Ok(why) => (ClockKind::Cycles, why),
            Err(why) => (ClockKind::Monotonic, why),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            ClockKind::Cycles => "cycle counter, fenced",
            ClockKind::Bare => "cycle counter, bare",
            ClockKind::Monotonic => "monotonic",
            ClockKind::MonotonicRaw => "monotonic raw",
            ClockKind::Realtime => "real time",
        }
    }
}

#[derive(Clone)]
enum Source {
    Cycles,
    Stopped,
    Bare,
    Monotonic(Instant),
    MonotonicRaw,
    Realtime(SystemTime),
    Custom(Arc<dyn Fn() -> u64 + Send + Sync>),
}

/// A source of ticks, and what they are worth.
#[derive(Clone)]
pub struct Clock {
    source: Source,
    name: &'static str,
    ns_per_tick: f64,
}

/// What the operating system has let this thread do.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub running_ns: f64,
    /// How often it has waited of its own accord.
    pub waits: i64,
}

impl Clock {
    pub fn new(kind: ClockKind) -> Result<Clock, ClockError> {
        let source = match kind {
            ClockKind::Cycles if counter::EXISTS => Source::Cycles,
            ClockKind::Bare if counter::EXISTS => Source::Bare,
            ClockKind::Monotonic => Source::Monotonic(Instant::now()),
            ClockKind::MonotonicRaw if system::raw_ns().is_some() => Source::MonotonicRaw,
            ClockKind::Realtime => Source::Realtime(SystemTime::now()),
            _ => return Err(ClockError(kind.name())),
        };
        let counts_cycles = matches!(source, Source::Cycles | Source::Bare);
        let ns_per_tick = if counts_cycles { counter_period() } else { 1.0 };
        Ok(Clock { source, name: kind.name(), ns_per_tick })
    }

    /// A clock of the caller's own, which gives nanoseconds. Tests script one.
    pub fn custom(read: impl Fn() -> u64 + Send + Sync + 'static) -> Clock {
        Clock { source: Source::Custom(Arc::new(read)), name: "custom", ns_per_tick: 1.0 }
    }

    pub(super) fn stopped() -> Clock {
        Clock { source: Source::Stopped, name: "none", ns_per_tick: 0.0 }
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    #[inline(always)]
    pub(super) fn read(&self) -> u64 {
        (self.begin_read(), self.end_read()).0
    }

    /// Reads the clock once all earlier work is done. The counter takes a while to answer, and
    /// what is done before [`end_read`](Self::end_read) runs in that shadow, almost for nothing.
    #[inline(always)]
    pub(super) fn begin_read(&self) -> u64 {
        if matches!(self.source, Source::Cycles) {
            counter::fence();
            return counter::bare();
        }
        std::hint::cold_path();
        if matches!(self.source, Source::Stopped) { 0 } else { self.read_other() }
    }

    /// Holds later work back until the reading is done.
    #[inline(always)]
    pub(super) fn end_read(&self) {
        if matches!(self.source, Source::Cycles) {
            counter::fence()
        } else {
            std::hint::cold_path()
        }
    }

    #[inline(never)]
    fn read_other(&self) -> u64 {
        match &self.source {
            Source::Monotonic(start) => start.elapsed().as_nanos() as u64,
            Source::MonotonicRaw => system::raw_ns().unwrap_or(0),
            Source::Realtime(start) => start.elapsed().unwrap_or_default().as_nanos() as u64,
            Source::Custom(read) => read(),
            _ => counter::bare(),
        }
    }

    /// The nanoseconds between two readings; none if the clock went back.
    #[inline(always)]
    pub(super) fn between(&self, earlier: u64, later: u64) -> f64 {
        (later.wrapping_sub(earlier) as i64).max(0) as f64 * self.ns_per_tick
    }

    pub(super) fn scale(&self) -> Scale {
        Scale::new(self.ns_per_tick)
    }

    pub(super) fn ticks_in(&self, ns: f64) -> u64 {
        (ns / self.ns_per_tick) as u64
    }

    pub(super) fn since(&self, earlier: u64) -> f64 {
        self.between(earlier, self.read())
    }

    /// The smallest difference that the clock really shows. A coarse clock's intervals fall in
    /// tight clusters, a tick or two wide, and its step is the least distance between those.
    pub(super) fn step_ns(&self) -> f64 {
        let interval = |spin| {
            let before = self.read();
            (0..spin).for_each(|_| std::hint::black_box(()));
            self.read().saturating_sub(before)
        };
        let mut intervals: Vec<u64> = (0..STEP_READS).map(interval).chain([0]).collect();
        intervals.sort_unstable();
        let clusters = || intervals.chunk_by(|a, b| b - a <= CLUSTER_TICKS);
        let is_fine = clusters().any(|c| c[c.len() - 1] - c[0] > 2 * CLUSTER_TICKS);
        let mut marks: Vec<u64> = match is_fine {
            true => intervals.clone(),
            false => clusters().map(|cluster| cluster[cluster.len() / 2]).collect(),
        };
        marks.dedup();
        let least = marks.windows(2).map(|pair| pair[1] - pair[0]).min();
        least.unwrap_or(1) as f64 * self.ns_per_tick
    }

    /// `None` where the system does not say, or the clock is not the system's.
    pub(super) fn usage(&self) -> Option<Usage> {
        (!matches!(self.source, Source::Custom(_) | Source::Stopped)).then(system::usage).flatten()
    }
}

/// The nanoseconds in one tick of the cycle counter.
fn counter_period() -> f64 {
    let fenced = || (counter::fence(), counter::bare(), counter::fence()).1;
    // Of several pairs of readings, the closest cannot have been interrupted.
    let pair = || {
        let attempt = |_| (fenced(), Instant::now(), fenced());
        (0..4).map(attempt).min_by_key(|(before, _, after)| after.wrapping_sub(*before))
    };
    let Some((first, start, _)) = pair() else { return 1.0 };
    while start.elapsed() < RATE_INTERVAL {}
    let Some((last, end, _)) = pair() else { return 1.0 };
    (end - start).as_nanos() as f64 / last.wrapping_sub(first).max(1) as f64
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{__cpuid, _mm_lfence, _rdtsc};

    pub const EXISTS: bool = true;
    const POWER_MANAGEMENT: u32 = 0x8000_0007;
    const INVARIANT: u32 = 1 << 8;

    pub fn quality() -> Result<&'static str, &'static str> {
        let has_leaf = __cpuid(0x8000_0000).eax >= POWER_MANAGEMENT;
        match has_leaf && __cpuid(POWER_MANAGEMENT).edx & INVARIANT != 0 {
            true => Ok("the processor says that its counter runs at a constant rate"),
            false => Err("the processor does not promise that its counter runs at a constant rate"),
        }
    }

    #[inline(always)]
    pub fn bare() -> u64 {
        // SAFETY: every x86-64 processor has this instruction.
        unsafe { _rdtsc() }
    }

    #[inline(always)]
    pub fn fence() {
        // SAFETY: every x86-64 processor has this instruction.
        unsafe { _mm_lfence() }
    }
}

#[cfg(target_arch = "aarch64")]
mod counter {
    use std::arch::asm;

    pub const EXISTS: bool = true;

    pub fn quality() -> Result<&'static str, &'static str> {
        Ok("the architecture's counter always runs at a constant rate")
    }

    #[inline(always)]
    pub fn bare() -> u64 {
        let ticks;
        // SAFETY: user code may read the virtual counter, and nothing else is touched.
        unsafe { asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nostack, preserves_flags)) };
        ticks
    }

    #[inline(always)]
    pub fn fence() {
        // SAFETY: a barrier has no effect but on order.
        unsafe { asm!("isb", options(nostack, preserves_flags)) }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod counter {
    pub const EXISTS: bool = false;

    pub fn quality() -> Result<&'static str, &'static str> {
        Err("no cycle counter is known for this processor")
    }

    pub fn bare() -> u64 {
        0
    }

    pub fn fence() {}
}

#[cfg(target_os = "linux")]
mod system {
    use super::Usage;

    fn read(clock: libc::clockid_t) -> Option<u64> {
        // SAFETY: all zeroes are a valid `timespec`, and the call writes only to it.
        unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            let worked = libc::clock_gettime(clock, &mut time) == 0;
            worked.then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
        }
    }

    pub fn raw_ns() -> Option<u64> {
        read(libc::CLOCK_MONOTONIC_RAW)
    }

    pub fn usage() -> Option<Usage> {
        // SAFETY: all zeroes are a valid `rusage`, and the call writes only to it.
        let waits = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::getrusage(libc::RUSAGE_THREAD, &mut usage) == 0).then_some(usage.ru_nvcsw)?
        };
        Some(Usage { running_ns: read(libc::CLOCK_THREAD_CPUTIME_ID)? as f64, waits: waits as _ })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn raw_ns() -> Option<u64> {
        None
    }

    pub fn usage() -> Option<super::Usage> {
        None
    }
}

/// Finds how long the host has kept this thread from running.
pub(super) struct Absence {
    at: u64,
    usage: Option<Usage>,
}

impl Absence {
    pub fn from_now(clock: &Clock) -> Absence {
        Absence { usage: clock.usage(), at: clock.read() }
    }

    /// The time since it was last asked, and how much of that the thread was kept waiting. If it
    /// also chose to wait, the two cannot be told apart, and none is claimed.
    pub fn take(&mut self, clock: &Clock) -> (f64, f64) {
        let before = std::mem::replace(self, Absence::from_now(clock));
        let elapsed = clock.between(before.at, self.at);
        let usages = before.usage.zip(self.usage).filter(|(then, now)| then.waits == now.waits);
        let ran = usages.map_or(elapsed, |(then, now)| now.running_ns - then.running_ns);
        (elapsed, (elapsed - ran).max(0.0))
    }
}
