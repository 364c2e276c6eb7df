//! The slowest single executions.

use crate::profile::{Cause, Outlier};

const KEPT: usize = 30;

/// The host's interruptions, the collector's pauses and the program's own slow executions are
/// ranked apart, so that none crowds out the others.
#[derive(Default)]
pub(super) struct Outliers {
    own: Vec<Outlier>,
    host: Vec<Outlier>,
    collector: Vec<Outlier>,
}

fn floor_ns(ranked: &[Outlier]) -> f64 {
    ranked.get(KEPT - 1).map_or(0.0, |last| last.duration_ns)
}

impl Outliers {
    /// What one of the program's own executions must exceed to be kept.
    #[inline]
    pub fn floor_ns(&self) -> f64 {
        floor_ns(&self.own)
    }

    pub fn offer(&mut self, ns: f64, cause: Cause, describe: impl FnOnce(Cause) -> Outlier) {
        let ranked = match cause {
            Cause::Host => &mut self.host,
            Cause::Collector => &mut self.collector,
            _ => &mut self.own,
        };
        if ns > floor_ns(ranked) {
            ranked.insert(ranked.partition_point(|other| other.duration_ns >= ns), describe(cause));
            ranked.truncate(KEPT);
        }
    }

    /// All of them, slowest first.
    pub fn ranked(&self) -> Vec<Outlier> {
        let mut all = [&self.own[..], &self.host, &self.collector].concat();
        all.sort_by(|a, b| b.duration_ns.total_cmp(&a.duration_ns));
        all
    }
}
