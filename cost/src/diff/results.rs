//! Two files of result lines, test by test.

use indexmap::IndexMap;

use super::gate::{Check, Outcome, Rules};
use super::stats::{Change, Criteria, Verdict};
use crate::toolkit::{Quantity, Series};

/// The chance of a false alarm in the whole table.
pub(super) const RISK: f64 = 0.05;

/// One test on both sides. A side that lacks it has no values.
pub(super) struct Test {
    pub name: String,
    /// Times are in nanoseconds, whatever their lines' units.
    pub quantity: Quantity,
    /// One for each run.
    pub values: [Vec<f64>; 2],
    /// Whether the change is that of single observations, for want of enough runs.
    pub is_pooled: bool,
    pub change: Option<Change>,
}

/// The comparison of two files of result lines.
pub struct ResultsDiff {
    pub(super) tests: Vec<Test>,
    pub(super) runs_needed: usize,
    pub(super) rules: Rules,
}

impl ResultsDiff {
    /// Each line is one run of the test that it names, and so is each number of a plain column.
    pub fn new(files: [&[Series]; 2], rules: Rules) -> ResultsDiff {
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
        let criteria = Criteria::new(RISK, rules.smallest_difference()).among(shared);
        let tests = groups
            .into_iter()
            .map(|((name, quantity), sides)| Test::new(name.clone(), quantity, sides, criteria));
        ResultsDiff { tests: tests.collect(), runs_needed: criteria.runs_needed(), rules }
    }

    /// Each test's name and change, if both sides have it.
    pub fn changes(&self) -> impl Iterator<Item = (&str, Change)> {
        self.tests.iter().filter_map(|test| Some((&*test.name, test.change?)))
    }

    pub(super) fn gate(&self) -> Vec<Check> {
        if self.changes().next().is_none() && !self.rules.limits.is_empty() {
            let message = "Undecided: the gate has nothing to compare.".into();
            return vec![Check { outcome: Outcome::Undecided, message }];
        }
        let checks = self.rules.limits.iter().map(|&limit| {
            let outcomes = || self.changes().map(|(name, change)| (name, limit.on_change(&change)));
            let worst = outcomes().map(|(_, outcome)| outcome).max().unwrap_or(Outcome::Passed);
            let names = outcomes().filter(|&(_, outcome)| outcome == worst).map(|(name, _)| name);
            let names = names.collect::<Vec<_>>().join(", ");
            let names =
                if worst == Outcome::Passed || names.is_empty() { "a test" } else { &names };
            Check::of_limit(limit, worst, &format!("the cost of {names}"))
        });
        checks.collect()
    }
}

impl Test {
    /// The observations of one run share its luck, such as where its memory lies and what else the
    /// machine was doing. So given enough runs, each counts as one value, its mean.
    fn new(name: String, quantity: Quantity, sides: [Vec<&Series>; 2], criteria: Criteria) -> Test {
        let values = sides.each_ref().map(|lines| {
            let values = |line: &Series| {
                let is_column = line.label.name.is_empty() && line.label.kind.is_empty();
                let mean = line.mean() * line.label.y.nanoseconds().unwrap_or(1.0);
                if is_column { observations(&[line]) } else { vec![mean] }
            };
            runs(lines).into_iter().flat_map(values).collect::<Vec<_>>()
        });
        let criteria = Criteria { higher_is_faster: quantity.is_rate(), ..criteria };
        let change = values.iter().all(|values| !values.is_empty());
        let change = change.then(|| Change::between([&values[0], &values[1]], criteria));
        let observations = sides.each_ref().map(|lines| observations(&runs(lines)));
        let is_pooled = change.is_some_and(|change| matches!(change.verdict, Verdict::TooFew(_)))
            && (0..2).all(|side| observations[side].len() > values[side].len());
        let pooled = || Change::within_runs([&observations[0], &observations[1]], criteria);
        let change = if is_pooled { Some(pooled()) } else { change };
        Test { name, quantity, values, is_pooled, change }
    }
}

/// The observations that lines list, with times in nanoseconds.
fn observations(lines: &[&Series]) -> Vec<f64> {
    let listed = lines.iter().filter(|line| !line.is_summary());
    let scaled = |line: &&Series| {
        let scale = line.label.y.nanoseconds().unwrap_or(1.0);
        line.values.iter().map(|value| value * scale).collect::<Vec<_>>()
    };
    listed.flat_map(scaled).collect()
}

/// A side's runs. With both `-s` and `-o` each run prints two lines, which must not count twice.
fn runs<'a>(lines: &[&'a Series]) -> Vec<&'a Series> {
    let (summaries, listed): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.is_summary());
    if summaries.len() > listed.len() { summaries } else { listed }
}
