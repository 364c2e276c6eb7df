//! Which runs to make of two programs, in what order, and when to stop.

use std::time::Duration;

use super::code::{CodeDiff, Evidence, Mismatch, RISK};
use super::costs::SideCosts;
use super::gate::Rules;
use super::stats::{Change, Criteria};
use crate::profile::{Ending, Mode, Profile};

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

    /// The nanoseconds of a run with no instrumentation, within its regions if it marks any.
    fn time(&mut self, side: usize) -> Result<f64, Self::Error>;
    fn profile(&mut self, side: usize, mode: Mode) -> Result<Profile, Self::Error>;
    /// The start of what the side printed in its latest run in count mode.
    fn output(&self, side: usize) -> Vec<u8>;
    /// How long the user has been waiting.
    fn elapsed(&self) -> Duration;
}

/// Which runs to make.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// How the times of functions and lines are taken. In count mode nothing is timed at all.
    pub mode: Mode,
    /// Of each side. The default is enough for a verdict.
    pub runs: Option<usize>,
}

pub fn compare_programs<R: Runner>(
    mut runner: R,
    plan: Plan,
    rules: Rules,
) -> Result<CodeDiff, R::Error> {
    let runner = &mut runner;
    // Counting comes first, so that it also warms the caches.
    let counted = [runner.profile(0, Mode::Count)?, runner.profile(1, Mode::Count)?];
    let outputs = compare_outputs(runner, &counted)?;
    let has_failed = counted.iter().any(|profile| profile.ending != Ending::Finished);
    let mut diff = if plan.mode == Mode::Count || has_failed && !rules.may_differ {
        let why = (plan.mode != Mode::Count).then_some("a run did not finish");
        let costs = counted.each_ref().map(SideCosts::of);
        CodeDiff::new(&costs, counted, Evidence::CountsOnly(why), &[], rules)
    } else {
        compare_times(runner, counted, plan, rules)?
    };
    diff.mismatches.retain(|mismatch| !matches!(mismatch, Mismatch::Output(_)));
    match outputs {
        Outputs::Same => {}
        Outputs::Vary => diff.output_varies = true,
        Outputs::Differ(line) => diff.mismatches.push(Mismatch::Output(line)),
    }
    Ok(diff)
}

enum Outputs {
    Same,
    /// Each side differs even from itself, as a program that prints times does.
    Vary,
    Differ(Option<(usize, [String; 2])>),
}

fn compare_outputs<R: Runner>(runner: &mut R, counted: &[Profile; 2]) -> Result<Outputs, R::Error> {
    if counted[0].output_crc32 == counted[1].output_crc32 {
        return Ok(Outputs::Same);
    }
    let outputs = [0, 1].map(|side| runner.output(side));
    let has_finished = counted.iter().all(|profile| profile.ending == Ending::Finished);
    let mut varies = |side: usize| -> Result<bool, R::Error> {
        Ok(runner.profile(side, Mode::Count)?.output_crc32 != counted[side].output_crc32)
    };
    if has_finished && varies(0)? && varies(1)? {
        return Ok(Outputs::Vary);
    }
    let [before, after] = outputs
        .each_ref()
        .map(|output| output.split_inclusive(|&byte| byte == b'\n').chain([&[][..]]));
    let first = before.zip(after).zip(1..).find(|((before, after), _)| before != after);
    let text = |line: &[u8]| String::from_utf8_lossy(line).into_owned();
    Ok(Outputs::Differ(first.map(|((before, after), number)| (number, [before, after].map(text)))))
}

fn compare_times<R: Runner>(
    runner: &mut R,
    counted: [Profile; 2],
    plan: Plan,
    rules: Rules,
) -> Result<CodeDiff, R::Error> {
    let mut costs = counted.each_ref().map(SideCosts::of);
    let start = runner.elapsed();
    let (time, plain) = time_runs(runner, plan.runs, &rules)?;

    let [shortest, longest] = PROFILE_SECONDS.map(Duration::from_secs);
    let is_alike = !time.verdict.is_clear() && costs[0].run.steps == costs[1].run.steps;
    let longest = if is_alike { shortest } else { longest };
    let deadline = runner.elapsed() + (runner.elapsed() - start).clamp(shortest, longest);
    let mut until = plan.runs.map_or(Until::either(deadline, MOST_PROFILE_ROUNDS), Until::exactly);
    let (mut rounds, mut sums) = (Rounds::default(), [None, None]);
    loop {
        rounds.make(runner, until, |runner, side| {
            let profile = runner.profile(side, plan.mode)?;
            costs[side].add_times(&profile);
            let sum = sums[side].take().and_then(|sum: Profile| sum.merge(&profile).ok());
            sums[side] = Some(sum.unwrap_or(profile));
            Ok(())
        })?;
        let evidence = Evidence::Runs { plain, profiled: rounds.leaders.len() };
        let sum = |side: usize| sums[side].as_ref().unwrap_or(&counted[side]).clone();
        let mut diff =
            CodeDiff::new(&costs, [0, 1].map(sum), evidence, &rounds.leaders, rules.clone());
        diff.run.time = Some(time);
        // The more lines share the risk, the more rounds it takes to judge any of them.
        match diff.runs_needed().filter(|_| plan.runs.is_none()) {
            Some(needed) if needed > rounds.leaders.len() => until = Until::exactly(needed),
            _ => return Ok(diff),
        }
    }
}

/// The change in the whole run's time, and how many rounds it rests on.
fn time_runs<R: Runner>(
    runner: &mut R,
    runs: Option<usize>,
    rules: &Rules,
) -> Result<(Change, usize), R::Error> {
    let start = runner.elapsed();
    let look = |(seconds, rounds)| Until::either(start + Duration::from_secs(seconds), rounds);
    let looks = runs.map_or(LOOKS.map(look).into(), |runs| vec![Until::exactly(runs)]);
    let criteria = Criteria::new(RISK, rules.smallest_difference()).among(looks.len());

    let (mut rounds, mut times) = (Rounds::default(), [Vec::new(), Vec::new()]);
    let mut looks = looks.into_iter().peekable();
    loop {
        if let Some(until) = looks.next() {
            rounds.make(runner, until, |runner, side| {
                runner.time(side).map(|ns| times[side].push(ns))
            })?;
        }
        let change = Change::over_rounds([&times[0], &times[1]], &rounds.leaders, criteria);
        if looks.peek().is_none() || is_settled(&change, rules.time_limit()) {
            return Ok((change, rounds.leaders.len()));
        }
    }
}

/// Whether more runs would be unlikely to change what the user does next.
fn is_settled(change: &Change, limit: Option<f64>) -> bool {
    let Some([low, high]) = change.interval.map(|ends| ends.map(|end| change.relative(end))) else {
        return false;
    };
    let reach = (high - low) / 2.0;
    let is_plain = change.verdict.is_clear() && reach < change.relative(change.shift).abs() / 3.0;
    let straddles_limit = limit.is_some_and(|limit| (low..high).contains(&limit));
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
            // At random, so that periodic load favours neither side; each leads once in two rounds.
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
