//! Sums from which the mean, extremes and deviation of any number of times can be had.

#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub count: u64,
    pub sum: f64,
    squares: f64,
    pub min: f64,
    pub max: f64,
}

impl Default for Moments {
    fn default() -> Moments {
        Moments { count: 0, sum: 0.0, squares: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Moments {
    #[inline(always)]
    pub fn add(&mut self, ns: f64) {
        self.count += 1;
        self.sum += ns;
        self.squares += ns * ns;
        self.min = if ns < self.min { ns } else { self.min };
        self.max = if ns > self.max { ns } else { self.max };
    }

    /// Zero if there are none.
    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    pub fn variance(&self) -> f64 {
        (self.squares / self.count.max(1) as f64 - self.mean().powi(2)).max(0.0)
    }
}

/// How many times something happened, and how long that took in all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spent {
    pub count: u64,
    pub ns: f64,
}

impl Spent {
    pub fn add(&mut self, ns: f64) {
        (self.count, self.ns) = (self.count + 1, self.ns + ns);
    }
}
