//! Which runs to make of two programs, in what order, and when to stop.

use std::time::Duration;

use super::code::{CodeDiff, Evidence, RISK};
use super::record::Record;
use super::stats::{Change, Standard};
use super::{Limit, smallest_difference};
use crate::profile::{Mode, Profile};

/// When the times are looked at: after so many seconds or so many rounds, whichever is first.
/// Each look is a chance of a false alarm, so they are few, fixed beforehand and share the risk.
const LOOKS: [(u64, usize); 4] = [(1, 50), (3, 100), (8, 200), (20, 400)];
/// Rounds that are made however long they take. Fewer could give no verdict.
const FEWEST_ROUNDS: usize = 8;
/// An interval that reaches no further than this from its middle needs no more runs.
const PRECISE: f64 = 0.02;
/// Profiles get as long as the plain runs took, within these bounds, if there is a change to find.
const PROFILE_SECONDS: [u64; 2] = [1, 6];
const MOST_PROFILE_ROUNDS: usize = 60;

/// Runs either side, 0 or 1, from its start to its end, the same way each time.
pub trait Runner {
    type Error;

    /// The nanoseconds of a run with no instrumentation.
    fn time(&mut self, side: usize) -> Result<f64, Self::Error>;
    fn profile(&mut self, side: usize, mode: Mode) -> Result<Profile, Self::Error>;
    /// How long the user has been waiting.
    fn elapsed(&self) -> Duration;
}

/// Compares two programs over `runs` runs each or, by default, enough for a verdict.
pub fn compare_programs<R: Runner>(
    mut runner: R,
    runs: Option<usize>,
    limit: Option<Limit>,
) -> Result<CodeDiff, R::Error> {
    let runner = &mut runner;
    // Counting comes first, so that it also warms the caches.
    let counted = [runner.profile(0, Mode::Count)?, runner.profile(1, Mode::Count)?];
    let mut records = counted.each_ref().map(Record::of);

    let start = runner.elapsed();
    let (time, plain) = time_runs(runner, runs, limit)?;
    let [shortest, longest] = PROFILE_SECONDS.map(Duration::from_secs);
    let is_alike = !time.verdict.is_clear() && records[0].run.steps == records[1].run.steps;
    let longest = if is_alike { shortest } else { longest };
    let deadline = runner.elapsed() + (runner.elapsed() - start).clamp(shortest, longest);
    let until = runs.map_or(Until::either(deadline, MOST_PROFILE_ROUNDS), Until::exactly);
    let mut rounds = Rounds::default();
    rounds.make(runner, until, |runner, side| {
        runner.profile(side, Mode::Sample).map(|profile| records[side].add_times(&profile))
    })?;

    let evidence = Evidence::Runs { plain, sampled: rounds.leaders.len() };
    let mut diff = CodeDiff::new(&records, evidence, &rounds.leaders, limit);
    diff.run.time = Some(time);
    Ok(diff)
}

/// The change in the whole run's time, and how many rounds it rests on.
fn time_runs<R: Runner>(
    runner: &mut R,
    runs: Option<usize>,
    limit: Option<Limit>,
) -> Result<(Change, usize), R::Error> {
    let start = runner.elapsed();
    let look = |(seconds, rounds)| Until::either(start + Duration::from_secs(seconds), rounds);
    let looks = runs.map_or(LOOKS.map(look).into(), |runs| vec![Until::exactly(runs)]);
    let standard = Standard::new(RISK, smallest_difference(limit)).among(looks.len());

    let (mut rounds, mut times) = (Rounds::default(), [Vec::new(), Vec::new()]);
    let mut looks = looks.into_iter().peekable();
    loop {
        if let Some(until) = looks.next() {
            rounds.make(runner, until, |runner, side| {
                runner.time(side).map(|ns| times[side].push(ns))
            })?;
        }
        let change = Change::over_rounds([&times[0], &times[1]], &rounds.leaders, standard);
        if looks.peek().is_none() || is_settled(&change, limit) {
            return Ok((change, rounds.leaders.len()));
        }
    }
}

/// Whether more runs would be unlikely to change what the user does next.
fn is_settled(change: &Change, limit: Option<Limit>) -> bool {
    let Some([low, high]) = change.interval.map(|ends| ends.map(|end| change.relative(end))) else {
        return false;
    };
    let reach = (high - low) / 2.0;
    let is_plain = change.verdict.is_clear() && reach < change.relative(change.shift).abs() / 3.0;
    let straddles_limit = limit.is_some_and(|limit| (low..high).contains(&limit.fraction()));
    (reach < PRECISE || is_plain) && !straddles_limit
}

#[derive(Clone, Copy)]
struct Until {
    fewest: usize,
    most: usize,
    deadline: Duration,
}

impl Until {
    fn exactly(rounds: usize) -> Until {
        Until { fewest: rounds.max(1), most: rounds, deadline: Duration::MAX }
    }

    fn either(deadline: Duration, most: usize) -> Until {
        Until { fewest: FEWEST_ROUNDS, most, deadline }
    }
}

/// A round is one run of each side.
#[derive(Default)]
struct Rounds {
    /// The side that went first in each.
    leaders: Vec<usize>,
}

impl Rounds {
    fn make<R: Runner>(
        &mut self,
        runner: &mut R,
        Until { fewest, most, deadline }: Until,
        mut run: impl FnMut(&mut R, usize) -> Result<(), R::Error>,
    ) -> Result<(), R::Error> {
        let leaders = &mut self.leaders;
        while leaders.len() < fewest || (leaders.len() < most && runner.elapsed() < deadline) {
            // By lot, so that no rhythm of the machine favours a side, but evenly in each two.
            let leader = match leaders.last() {
                Some(last) if leaders.len() % 2 == 1 => 1 - last,
                _ => fastrand::usize(..2),
            };
            run(runner, leader)?;
            run(runner, 1 - leader)?;
            leaders.push(leader);
        }
        Ok(())
    }
}
