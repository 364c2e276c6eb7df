//! Sums from which the mean, extremes and deviation of any number of times can be had.

use super::fine::Fine;

/// [`Recent`] keeps its count above this many bits of sum.
const SUM_BITS: u32 = 42;
/// With a wider range, the sums could overflow before the count does.
const WIDEST: i64 = 1 << 19;

#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub count: u64,
    pub sum: Fine,
    squares: i128,
    pub min: Fine,
    pub max: Fine,
}

impl Moments {
    pub const NONE: Moments =
        Moments { count: 0, sum: Fine::ZERO, squares: 0, min: Fine(i64::MAX), max: Fine(i64::MIN) };

    pub fn add(&mut self, time: Fine) {
        let squares = i128::from(time.0).pow(2);
        self.merge(&Moments { count: 1, sum: time, squares, min: time, max: time });
    }

    pub fn merge(&mut self, other: &Moments) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
    }

    pub fn mean_ns(&self) -> f64 {
        self.sum.ns() / self.count as f64
    }

    /// In square nanoseconds.
    pub fn variance(&self) -> f64 {
        let mean_square = self.squares as f64 * Fine(1).ns().powi(2) / self.count as f64;
        (mean_square - self.mean_ns().powi(2)).max(0.0)
    }
}

/// Times within a range that has been seen before. Nearly all are, and since they set no record,
/// adding one takes two sums where [`Moments`] takes six.
#[derive(Clone, Copy, Default)]
pub(super) struct Recent {
    least: Fine,
    width: u64,
    /// How many there are, with their sum and that of their squares, all counted from `least`.
    count_and_sum: u64,
    squares: u64,
}

impl Recent {
    /// Ready for times from `least` to `most`.
    pub fn between(least: Fine, most: Fine) -> Recent {
        let width = (most.0 - least.0 + 1).clamp(0, WIDEST) as u64;
        Recent { least, width, ..Recent::default() }
    }

    /// Adds a time, if it is within range and there is room.
    #[inline(always)]
    pub fn add(&mut self, time: Fine) -> bool {
        let above = (time - self.least).0 as u64;
        match self.count_and_sum.checked_add(above | 1 << SUM_BITS) {
            Some(sum) if above < self.width => {
                (self.count_and_sum, self.squares) = (sum, self.squares + above * above);
                true
            }
            _ => false,
        }
    }

    pub fn count(&self) -> u64 {
        self.count_and_sum >> SUM_BITS
    }

    pub fn moments(&self) -> Moments {
        let (count, sum) = (self.count(), self.count_and_sum % (1 << SUM_BITS));
        let [n, above, least] = [count as i64, sum as i64, self.least.0].map(i128::from);
        let squares = i128::from(self.squares) + 2 * least * above + n * least * least;
        Moments { count, sum: Fine((above + n * least) as i64), squares, ..Moments::NONE }
    }
}

#[test]
fn recent_times_give_the_same_moments_until_they_are_full() {
    let times = [-700, 0, 1500, WIDEST - 701].map(Fine).into_iter().cycle();
    let (mut recent, mut plain) = (Recent::between(Fine(-700), Fine(1 << 30)), Moments::NONE);
    times.take_while(|&time| recent.add(time)).for_each(|time| plain.add(time));
    let packed = recent.moments();
    assert_eq!(plain.count, u64::MAX >> SUM_BITS);
    assert_eq!((packed.count, packed.sum, packed.squares), (plain.count, plain.sum, plain.squares));
    assert!(!Recent::between(Fine(5), Fine(9)).add(Fine(4)));
    assert!(!Recent::between(Fine(5), Fine(9)).add(Fine(10)));
}
