//! Time as a fixed-point number. Digestion sums every stamp, and integers do that sooner than
//! floating point.

use std::ops::{AddAssign, Sub};

const PER_NS: f64 = 256.0;
const SCALE_BITS: u32 = 16;
/// Longer intervals are cut to this many ticks, which no product can overflow with.
const MOST_TICKS: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fine(pub i64);

impl Fine {
    pub const ZERO: Fine = Fine(0);

    #[inline(always)]
    pub fn of(ns: f64) -> Fine {
        Fine((ns * PER_NS + 0.5f64.copysign(ns)) as i64)
    }

    #[inline(always)]
    pub fn ns(self) -> f64 {
        self.0 as f64 / PER_NS
    }

    /// To the nearest nanosecond, and no less than none.
    #[inline(always)]
    pub fn whole_ns(self) -> u64 {
        (self.0 + PER_NS as i64 / 2).max(0) as u64 / PER_NS as u64
    }
}

impl Sub for Fine {
    type Output = Fine;

    #[inline(always)]
    fn sub(self, other: Fine) -> Fine {
        Fine(self.0 - other.0)
    }
}

impl AddAssign for Fine {
    #[inline(always)]
    fn add_assign(&mut self, other: Fine) {
        self.0 += other.0;
    }
}

/// Turns a clock's ticks into [`Fine`] time.
#[derive(Clone, Copy)]
pub(super) struct Scale(i64);

impl Scale {
    pub fn new(ns_per_tick: f64) -> Scale {
        Scale((ns_per_tick * PER_NS * f64::from(1 << SCALE_BITS)).round() as i64)
    }

    /// The time between two readings, if that is short; a long one, or one that goes
    /// back, only comes out long.
    #[inline(always)]
    pub fn between(self, earlier: u64, later: u64) -> Fine {
        Fine((later.wrapping_sub(earlier).min(MOST_TICKS) as i64 * self.0) >> SCALE_BITS)
    }
}
