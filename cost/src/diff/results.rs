//! Two files of result lines, test by test.

use indexmap::IndexMap;

use super::stats::{Change, Standard};
use super::{Limit, smallest_difference};
use crate::toolkit::{Quantity, Series};

/// The chance of a false alarm in the whole table.
pub(super) const RISK: f64 = 0.05;

/// One test on both sides. A side that lacks it has no values.
pub(super) struct Test {
    pub name: String,
    /// Times are in nanoseconds, whatever their lines' units.
    pub quantity: Quantity,
    pub values: [Vec<f64>; 2],
    /// Whether the values are single observations, for want of enough whole runs.
    pub is_pooled: bool,
    pub change: Option<Change>,
}

/// The comparison of two files of result lines.
pub struct ResultsDiff {
    pub(super) tests: Vec<Test>,
    pub(super) runs_needed: usize,
    pub(super) limit: Option<Limit>,
}

impl ResultsDiff {
    /// Each line is one run of the test that it names.
    pub fn new(files: [&[Series]; 2], limit: Option<Limit>) -> ResultsDiff {
        let mut groups = IndexMap::<_, [Vec<&Series>; 2]>::new();
        for (side, file) in files.into_iter().enumerate() {
            for series in file.iter().filter(|series| !series.values.is_empty()) {
                let y = &series.label.y;
                let unit = if y.nanoseconds().is_some() { "ns" } else { &y.unit };
                let quantity = Quantity { name: y.name.clone(), unit: unit.into() };
                groups.entry((&series.label.name, quantity)).or_default()[side].push(series);
            }
        }
        let shared = groups.values().filter(|sides| sides.iter().all(|s| !s.is_empty())).count();
        let standard = Standard::new(RISK, smallest_difference(limit)).among(shared);
        let tests = groups
            .into_iter()
            .map(|((name, quantity), sides)| Test::new(name.clone(), quantity, sides, standard));
        ResultsDiff { tests: tests.collect(), runs_needed: standard.runs_needed(), limit }
    }

    /// Each test's name and change, if both sides have it.
    pub fn changes(&self) -> impl Iterator<Item = (&str, Change)> {
        self.tests.iter().filter_map(|test| Some((&*test.name, test.change?)))
    }

    /// The tests that are worse by more than the limit.
    pub(super) fn regressions(&self) -> Vec<&str> {
        let is_over = |change: &Change| self.limit.is_some_and(|limit| change.is_over(limit));
        self.changes().filter(|(_, change)| is_over(change)).map(|(name, _)| name).collect()
    }
}

impl Test {
    fn new(name: String, quantity: Quantity, sides: [Vec<&Series>; 2], standard: Standard) -> Test {
        let runs = sides.each_ref().map(|lines| runs(lines));
        // Runs differ from each other by more than one run can show, so they are the better evidence.
        let lacks_runs = runs.iter().any(|runs| runs.len() < standard.runs_needed());
        let can_pool = runs.iter().flatten().all(|run| !run.is_summary());
        let is_pooled = lacks_runs && can_pool && runs.iter().flatten().any(|r| r.values.len() > 1);
        let values = runs.map(|runs| {
            let values = |run: &Series| {
                let values = if is_pooled { run.values.clone() } else { vec![run.mean()] };
                let scale = run.label.y.nanoseconds().unwrap_or(1.0);
                values.into_iter().map(move |value| value * scale)
            };
            runs.into_iter().flat_map(values).collect::<Vec<_>>()
        });
        let standard = Standard { higher_is_faster: quantity.is_rate(), ..standard };
        let change = values.iter().all(|values| !values.is_empty());
        let change = change.then(|| Change::between([&values[0], &values[1]], standard));
        Test { name, quantity, values, is_pooled, change }
    }
}

/// A side's runs. With both `-s` and `-o` each run prints two lines, which must not count twice.
fn runs<'a>(lines: &[&'a Series]) -> Vec<&'a Series> {
    let (summaries, listed): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.is_summary());
    if summaries.len() > listed.len() { summaries } else { listed }
}
