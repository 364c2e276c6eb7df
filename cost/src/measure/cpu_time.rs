//! How long a thread has had the processor. Time that the host took away is nobody's.
#![allow(unsafe_code)]

use super::clock::Clock;

/// One thread's processor time, which any thread may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CpuClock(system::Id);

impl CpuClock {
    /// `None` where the system keeps no such time.
    #[inline]
    pub fn of_this_thread() -> Option<CpuClock> {
        thread_local!(static OWN: Option<CpuClock> = system::own_id().map(CpuClock));
        OWN.with(|own| *own)
    }

    /// `None` once the thread has ended.
    pub fn read_ns(self) -> Option<f64> {
        system::read_ns(self.0).map(|ns| ns as f64)
    }
}

/// A moment by both the wall clock and this thread's processor time.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub ticks: u64,
    cpu_ns: Option<f64>,
}

impl Moment {
    pub fn now(clock: &Clock) -> Moment {
        let cpu = CpuClock::of_this_thread().filter(|_| clock.is_real());
        Moment { cpu_ns: cpu.and_then(CpuClock::read_ns), ticks: clock.read() }
    }

    /// This moment, as if an absence after it had already been allowed for.
    pub fn having_been_absent(self, ns: f64) -> Moment {
        Moment { cpu_ns: self.cpu_ns.map(|cpu_ns| cpu_ns - ns), ..self }
    }

    /// How long the thread has had the processor since an earlier moment.
    pub fn busy_since(self, earlier: Moment, clock: &Clock) -> f64 {
        (clock.between(earlier.ticks, self.ticks) - self.absent_since(earlier, clock)).max(0.0)
    }

    /// How long the thread has been off the processor since an earlier moment.
    pub fn absent_since(self, earlier: Moment, clock: &Clock) -> f64 {
        let Some((now, then)) = self.cpu_ns.zip(earlier.cpu_ns) else { return 0.0 };
        (clock.between(earlier.ticks, self.ticks) - (now - then)).max(0.0)
    }
}

#[cfg(all(unix, not(target_vendor = "apple")))]
mod system {
    pub type Id = libc::clockid_t;

    pub fn own_id() -> Option<Id> {
        let mut id = 0;
        // SAFETY: the thread is alive, and the call writes only to `id`.
        (unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) } == 0).then_some(id)
    }

    pub(super) use crate::measure::clock::system_ns as read_ns;
}

#[cfg(target_vendor = "apple")]
mod system {
    pub type Id = libc::mach_port_t;

    pub fn own_id() -> Option<Id> {
        // SAFETY: the thread is alive.
        Some(unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) })
    }

    pub fn read_ns(id: Id) -> Option<u64> {
        let (flavour, mut words) = (libc::THREAD_BASIC_INFO as _, libc::THREAD_BASIC_INFO_COUNT);
        // SAFETY: all zeroes are valid for it, and the call writes only `words` words to it.
        let info = unsafe {
            let mut info: libc::thread_basic_info = std::mem::zeroed();
            let status = libc::thread_info(id, flavour, (&raw mut info).cast(), &mut words);
            (status == libc::KERN_SUCCESS).then_some(info)?
        };
        let us =
            |time: libc::time_value_t| time.seconds as u64 * 1_000_000 + time.microseconds as u64;
        Some((us(info.user_time) + us(info.system_time)) * 1000)
    }
}

#[cfg(not(unix))]
mod system {
    pub type Id = ();

    pub fn own_id() -> Option<Id> {
        None
    }

    pub fn read_ns((): Id) -> Option<u64> {
        None
    }
}
