//! The clocks that can stamp an opcode.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// How long the cycle counter is compared with the standard clock to find its rate.
const RATE_INTERVAL: Duration = Duration::from_micros(100);
const KERNEL_CLOCK: &str = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
const STEP_READS: usize = 256;
const BATCH_READS: u64 = 32;
const CLUSTER_TICKS: u64 = 2;

/// One of this machine's clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ClockKind {
    /// The processor's cycle counter, with a fence on each side
    #[cfg_attr(feature = "cli", value(aliases = ["fenced", "tsc"]))]
    Cycles,
    /// The cycle counter with no fences, in whose shadow an opcode can hide
    Bare,
    /// The standard clock
    #[cfg_attr(feature = "cli", value(aliases = ["standard", "std", "instant"]))]
    Monotonic,
    /// The standard clock, without the adjustments that keep it in time
    MonotonicRaw,
    /// The time of day
    #[cfg_attr(feature = "cli", value(alias = "real-time"))]
    Realtime,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this machine has no {0} clock; `cost clock` lists those that it has")]
pub struct ClockError(&'static str);

impl ClockKind {
    /// The clock to use here, and why.
    pub fn best() -> (ClockKind, &'static str) {
        ClockKind::best_beside(std::fs::read_to_string(KERNEL_CLOCK).ok().as_deref())
    }

    /// The counter is no good if its rate varies or its cores disagree. The kernel checks for
    /// both, and then keeps its own time by another clock.
    fn best_beside(kernel_clock: Option<&str>) -> (ClockKind, &'static str) {
        match kernel_clock.map(str::trim) {
            None => {
                (ClockKind::Monotonic, "the system does not say if it trusts the cycle counter")
            }
            name if name == counter::NAME => {
                (ClockKind::Cycles, "the kernel keeps its own time by it")
            }
            Some(_) => {
                (ClockKind::Monotonic, "the kernel does not keep its own time by the cycle counter")
            }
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

impl Clock {
    pub fn new(kind: ClockKind) -> Result<Clock, ClockError> {
        let source = match kind {
            // A browser has no clock that Rust can read.
            _ if cfg!(target_family = "wasm") => return Err(ClockError(kind.name())),
            ClockKind::Cycles if counter::NAME.is_some() => Source::Cycles,
            ClockKind::Bare if counter::NAME.is_some() => Source::Bare,
            ClockKind::Monotonic => Source::Monotonic(Instant::now()),
            ClockKind::MonotonicRaw if monotonic_raw_ns().is_some() => Source::MonotonicRaw,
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

    /// Whether it keeps real time, and so can be compared with the system's clocks.
    pub(super) fn is_real(&self) -> bool {
        !matches!(self.source, Source::Custom(_) | Source::Stopped)
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    #[inline(always)]
    pub(crate) fn read(&self) -> u64 {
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
            Source::MonotonicRaw => monotonic_raw_ns().unwrap_or(0),
            Source::Realtime(start) => start.elapsed().unwrap_or_default().as_nanos() as u64,
            Source::Custom(read) => read(),
            _ => counter::bare(),
        }
    }

    /// The nanoseconds between two readings; none if the clock went back.
    #[inline(always)]
    pub(crate) fn between(&self, earlier: u64, later: u64) -> f64 {
        (later.wrapping_sub(earlier) as i64).max(0) as f64 * self.ns_per_tick
    }

    pub(super) fn ticks_in(&self, ns: f64) -> u64 {
        (ns / self.ns_per_tick) as u64
    }

    pub(super) fn since(&self, earlier: u64) -> f64 {
        self.between(earlier, self.read())
    }

    /// What one reading takes.
    pub(super) fn reading_ticks(&self) -> u64 {
        let mean = |_| {
            let first = self.read();
            (0..BATCH_READS).fold(first, |_, _| self.read()).saturating_sub(first) / BATCH_READS
        };
        (0..3).map(mean).min().unwrap_or(0)
    }

    /// The smallest difference that the clock really shows. A coarse clock's intervals fall in
    /// tight clusters, a tick or two wide, and its step is the least distance between those.
    pub(crate) fn step_ns(&self) -> f64 {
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
    use std::arch::x86_64::{_mm_lfence, _rdtsc};

    /// Linux's name for it.
    pub const NAME: Option<&str> = Some("tsc");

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

    pub const NAME: Option<&str> = Some("arch_sys_counter");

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
    pub const NAME: Option<&str> = None;

    pub fn bare() -> u64 {
        0
    }

    pub fn fence() {}
}

/// A POSIX clock's nanoseconds.
#[cfg(all(unix, not(target_vendor = "apple")))]
pub(super) fn system_ns(clock: libc::clockid_t) -> Option<u64> {
    // SAFETY: all zeroes are a valid `timespec`, and the call writes only to it.
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        let worked = libc::clock_gettime(clock, &mut time) == 0;
        worked.then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
    }
}

fn monotonic_raw_ns() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return system_ns(libc::CLOCK_MONOTONIC_RAW);
    #[cfg(not(target_os = "linux"))]
    None
}

#[test]
fn the_counter_is_the_default_only_where_the_kernel_uses_it() {
    for doubt in [None, Some("hpet\n"), Some("kvm-clock\n")] {
        assert_eq!(ClockKind::best_beside(doubt).0, ClockKind::Monotonic);
    }
    if let Some(name) = counter::NAME {
        assert_eq!(ClockKind::best_beside(Some(&format!("{name}\n"))).0, ClockKind::Cycles);
    }
}
