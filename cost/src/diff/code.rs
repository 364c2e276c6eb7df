//! Two versions of a program, matched function by function and line by line.

use std::hash::Hash;
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::align;
use super::costs::{Part, SideCosts};
use super::gate::{Check, Figure, Limit, Outcome, Rules};
use super::stats::{Change, Criteria, Verdict, median};
use crate::profile::{Ending, MergeError, Mode, Profile};

/// The chance of a false alarm about the run, and again about all functions and lines together.
pub(super) const RISK: f64 = 0.02;
/// A function or line is judged only if it takes this much of the run, and moves by this much.
const LEAST_SHARE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edit {
    None,
    Edited,
    New,
    Removed,
}

/// A function, a line or the whole run, on both sides. Where it is absent, it has no name.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub sides: [Part; 2],
    pub edit: Edit,
    pub source: String,
    /// Whether it is a line of the program's own file, rather than of a library.
    pub is_main: bool,
    pub time: Option<Change>,
}

impl Row {
    fn new(parts: [Option<&Part>; 2]) -> Row {
        let edit = match parts {
            [None, _] => Edit::New,
            [_, None] => Edit::Removed,
            _ => Edit::None,
        };
        let rounds = parts.iter().flatten().map(|part| part.times.len()).max().unwrap_or(0);
        let absent = || Part { times: vec![0.0; rounds], ..Part::default() };
        let sides = parts.map(|part| part.cloned().unwrap_or_else(absent));
        Row { sides, edit, source: String::new(), is_main: false, time: None }
    }

    /// Its name in the later side that has it.
    pub fn name(&self) -> &str {
        &self.sides[usize::from(self.edit != Edit::Removed)].name
    }

    /// Its work or its opcodes, on each side.
    pub fn amounts(&self, figure: Figure) -> [u64; 2] {
        self.sides
            .each_ref()
            .map(|side| if figure == Figure::Work { side.work } else { side.steps })
    }

    pub fn added(&self, figure: Figure) -> i128 {
        let [before, after] = self.amounts(figure).map(i128::from);
        after - before
    }

    /// Whether anything about it differs that needs no clock to see.
    pub fn has_changed(&self) -> bool {
        let [before, after] = self.sides.each_ref().map(|side| (side.count, side.steps, side.work));
        self.edit != Edit::None || before != after
    }

    /// Whether either its counts or its times say that it moved.
    pub fn is_suspect(&self) -> bool {
        self.has_changed() || self.time.is_some_and(|time| time.verdict != Verdict::Unclear)
    }

    fn times(&self) -> [&[f64]; 2] {
        self.sides.each_ref().map(|side| &*side.times)
    }
}

/// Where the times came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// So many runs a side: plain ones for the run, and profiled ones for its parts.
    Runs { plain: usize, profiled: usize },
    /// So many saved profiles on each side.
    Profiles([usize; 2]),
    /// There are none, or they cannot be compared for this reason.
    CountsOnly(Option<&'static str>),
}

/// A sign that the sides did not do the same job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mismatch {
    Ending,
    /// The first line that differs, with its number, if that is known.
    Output(Option<(usize, [String; 2])>),
    /// Only one side marks regions through `/dev/kpctl`.
    Regions,
}

/// The comparison of two programs or two sets of profiles.
pub struct CodeDiff {
    pub(super) run: Row,
    pub(super) functions: Vec<Row>,
    pub(super) lines: Vec<Row>,
    pub(super) evidence: Evidence,
    /// Each side's runs, added up.
    pub(super) profiles: [Profile; 2],
    pub(super) mismatches: Vec<Mismatch>,
    /// Whether each side prints something else in every run, so that outputs were not compared.
    pub(super) output_varies: bool,
    pub(super) rules: Rules,
}

impl CodeDiff {
    /// Compares saved profiles, of which each side must have one or more. Those of one command are
    /// its repeated runs; those of different commands are added up, as the parts of one run.
    pub fn of_profiles(sides: [&[Profile]; 2], rules: Rules) -> Result<CodeDiff, MergeError> {
        let sum = |side: &[Profile]| side[1..].iter().try_fold(side[0].clone(), Profile::merge);
        let mut sums = [sum(sides[0])?, sum(sides[1])?];
        let is_repeated = sides.map(|side| side.iter().all(|run| run.command == side[0].command));
        for side in (0..2).filter(|&side| !is_repeated[side]) {
            sums[side].runs = 1;
        }
        let runs =
            [0, 1].map(|s| if is_repeated[s] { sides[s] } else { std::slice::from_ref(&sums[s]) });
        let raw = sums.each_ref().map(|sum| sum.timing.as_ref().is_some_and(|timing| timing.raw));
        let evidence = match sums.each_ref().map(|sum| sum.mode == Mode::Count) {
            [true, true] => Evidence::CountsOnly(None),
            [true, _] | [_, true] => Evidence::CountsOnly(Some("only one side has times")),
            _ if raw[0] != raw[1] => Evidence::CountsOnly(Some("only one side's are raw")),
            _ => Evidence::Profiles(runs.map(<[_]>::len)),
        };
        let mut costs = sums.each_ref().map(SideCosts::of);
        if let Evidence::Profiles(_) = evidence {
            for (side, runs) in costs.iter_mut().zip(runs) {
                runs.iter().for_each(|run| side.add_times(run));
            }
        }
        let mut diff = CodeDiff::new(&costs, sums, evidence, &[], rules);
        if let Evidence::Profiles(_) = evidence {
            let criteria = Criteria::new(RISK, diff.rules.smallest_difference());
            diff.run.time = Some(Change::between(diff.run.times(), criteria));
        }
        Ok(diff)
    }

    /// Matches and judges the parts. `leaders` holds the side that began each round of profiles.
    pub(super) fn new(
        costs: &[SideCosts; 2],
        profiles: [Profile; 2],
        evidence: Evidence,
        leaders: &[usize],
        rules: Rules,
    ) -> CodeDiff {
        let files = pair_files(costs.each_ref().map(|side| side.files.keys()));
        let follow = |(file, name): &(usize, String)| Some((files[*file]?, name.clone()));
        let functions = pair(costs.each_ref().map(|side| &side.functions), follow);
        let mut diff = CodeDiff {
            run: Row::new(costs.each_ref().map(|side| Some(&side.run))),
            functions: functions.into_iter().map(|(_, row)| row).collect(),
            lines: pair_lines(costs, &files),
            evidence,
            mismatches: mismatches(&profiles),
            output_varies: false,
            profiles,
            rules,
        };
        if diff.counted_figure() == Figure::Opcodes {
            // Work that only one side recorded must not look like a change.
            let rows = diff.functions.iter_mut().chain(&mut diff.lines);
            rows.flat_map(|row| &mut row.sides).for_each(|side| side.work = 0);
        }
        if !diff.run.sides[0].times.is_empty() {
            diff.judge_parts(leaders);
        }
        diff
    }

    fn judge_parts(&mut self, leaders: &[usize]) {
        let size = |row: &Row| row.times().map(median).into_iter().fold(0.0, f64::max);
        let floor = LEAST_SHARE * size(&self.run);
        let rows = self.functions.iter_mut().chain(&mut self.lines);
        let rows: Vec<&mut Row> = rows.filter(|row| size(row) > floor).collect();
        let criteria =
            Criteria { floor, ..Criteria::new(RISK, Rules::default().smallest_difference()) };
        let criteria = criteria.among(rows.len());
        for row in rows {
            row.time = Some(match row.edit {
                // Load cannot cancel within a round when one side has no such row.
                Edit::New | Edit::Removed => Change::between(row.times(), criteria),
                _ => Change::over_rounds(row.times(), leaders, criteria),
            });
        }
    }

    /// How the time of the whole run changed, if it was timed.
    pub fn time(&self) -> Option<Change> {
        self.run.time
    }

    /// Whether the sides did the same job, or were meant not to. If not, neither is "faster".
    pub(super) fn is_comparable(&self) -> bool {
        self.mismatches.is_empty() || self.rules.may_differ
    }

    /// The best figure that needs no clock: work or, unless both sides recorded it, opcodes.
    pub(super) fn counted_figure(&self) -> Figure {
        let has_work = self.profiles.iter().all(|profile| profile.work().is_some());
        if has_work { Figure::Work } else { Figure::Opcodes }
    }

    /// A figure of the whole run, if both sides have it and it is exact.
    pub(super) fn counts(&self, figure: Figure) -> Option<[u64; 2]> {
        let run = self.run.sides.each_ref();
        match figure {
            Figure::Time => None,
            Figure::Work if self.counted_figure() != Figure::Work => None,
            Figure::Work | Figure::Opcodes => Some(self.run.amounts(figure)),
            Figure::Allocations => Some(run.map(|side| side.allocations)),
            Figure::Allocated => Some(run.map(|side| side.allocated_bytes)),
            Figure::PeakHeap => Some(self.profiles.each_ref().map(|side| side.peak_heap_bytes)),
        }
    }

    /// The sides that did not finish.
    pub(super) fn failures(&self) -> impl Iterator<Item = (usize, &str)> {
        self.profiles.iter().enumerate().filter_map(|(side, profile)| match &profile.ending {
            Ending::Finished => None,
            Ending::Failed(why) | Ending::Interrupted(why) => Some((side, &**why)),
        })
    }

    pub fn has_failure(&self) -> bool {
        self.failures().next().is_some()
    }

    pub(super) fn gate(&self) -> Vec<Check> {
        if self.has_failure() && !self.rules.limits.is_empty() {
            let message = "The gate fails: a run that did not finish never passes.".into();
            return vec![Check { outcome: Outcome::Failed, message }];
        }
        self.rules.limits.iter().map(|&limit| self.check(limit)).collect()
    }

    /// By default, programs that were timed go by their times, and all else by work.
    fn check(&self, limit: Limit) -> Check {
        let is_timed = matches!(self.evidence, Evidence::Runs { .. });
        let figure =
            limit.figure.unwrap_or(if is_timed { Figure::Time } else { self.counted_figure() });
        let outcome = match figure {
            Figure::Time => self.run.time.map(|time| limit.on_change(&time)),
            _ => self.counts(figure).map(|counts| limit.on_counts(counts)),
        };
        let noun = figure.noun();
        match outcome {
            Some(outcome) => Check::of_limit(limit, outcome, &format!("the run's {noun}")),
            None => Check {
                outcome: Outcome::Undecided,
                message: format!(
                    "Undecided: the limit is on {noun}, which both sides must record."
                ),
            },
        }
    }

    /// If any row has too few runs for a verdict, how many would be enough for all.
    pub(super) fn runs_needed(&self) -> Option<usize> {
        let rows = [&self.run].into_iter().chain(&self.functions).chain(&self.lines);
        let needed = rows.filter_map(|row| match row.time?.verdict {
            Verdict::TooFew(needed) => Some(needed),
            _ => None,
        });
        needed.max()
    }

    /// The line that did most to move the run, such as `slow.b:22`.
    pub fn culprit(&self) -> Option<&str> {
        self.blame().map(Row::name)
    }

    pub(super) fn blame(&self) -> Option<&Row> {
        let figure = self.counted_figure();
        let contribution = |row: &Row| match (self.evidence, self.run.time) {
            (Evidence::Runs { .. }, Some(run)) => time_contributed(row, run),
            _ => (row.added(figure) * self.run.added(figure).signum()) as f64,
        };
        let contributions = self
            .lines
            .iter()
            .map(|row| (contribution(row), row))
            .filter(|(amount, _)| *amount > 0.0);
        contributions.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
    }
}

fn mismatches([before, after]: &[Profile; 2]) -> Vec<Mismatch> {
    let outputs = before.output_crc32.zip(after.output_crc32);
    let found = [
        (how_it_ended(&before.ending) != how_it_ended(&after.ending)).then_some(Mismatch::Ending),
        outputs.is_some_and(|(before, after)| before != after).then_some(Mismatch::Output(None)),
        (before.regions != after.regions).then_some(Mismatch::Regions),
    ];
    found.into_iter().flatten().collect()
}

/// An ending without the `file:line: ` at its start, which any edit can change.
fn how_it_ended(ending: &Ending) -> Option<&str> {
    match ending {
        Ending::Finished => None,
        Ending::Failed(why) | Ending::Interrupted(why) => {
            Some(why.split_once(": ").map_or(why, |(_, cause)| cause))
        }
    }
}

/// How much a line's time changed in the same direction as the run's.
fn time_contributed(row: &Row, run: Change) -> f64 {
    let Some(time) = row.time.filter(|_| run.verdict.is_clear()) else { return 0.0 };
    if row.is_suspect() { time.shift * run.shift.signum() } else { 0.0 }
}

/// For each file before, the file after: by path, else by name, and the programs' own regardless.
pub(super) fn pair_files<'p>(paths: [impl Iterator<Item = &'p String>; 2]) -> Vec<Option<usize>> {
    let [old, new] = paths.map(|paths| paths.map(Path::new));
    let (old, mut new): (Vec<_>, Vec<_>) = (old.collect(), new.map(Some).collect());
    let mut pairs = vec![None; old.len()];
    type Rule<'a> = &'a dyn Fn(usize, usize, &Path) -> bool;
    let rules: [Rule; 3] = [
        &|from, to, _| from == 0 && to == 0,
        &|from, _, path| old[from] == path,
        &|from, _, path| old[from].file_name() == path.file_name(),
    ];
    for rule in rules {
        for (from, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
            *pair =
                (0..new.len()).find(|&to| new[to].take_if(|path| rule(from, to, path)).is_some());
        }
    }
    pairs
}

fn pair_lines(costs: &[SideCosts; 2], files: &[Option<usize>]) -> Vec<Row> {
    let [old, new] = costs.each_ref().map(|side| &side.files);
    let follow_file = |(from, to): (usize, &Option<usize>)| {
        to.map(|to| (to, align::follow([&old[from], &new[to]])))
    };
    let became: Vec<_> = files.iter().enumerate().map(follow_file).collect();
    let follow = |&(file, line): &(usize, u32)| {
        let (file, lines) = became[file].as_ref()?;
        // A profile need not hold the text of its lines.
        let index = (line as usize).checked_sub(1).and_then(|index| lines.get(index));
        Some((*file, index.map_or(Some(line), |to| to.map(|to| to as u32 + 1))?))
    };
    let sources = [old, new].map(|files| {
        files.values().map(|text| text.lines().collect::<Vec<_>>()).collect::<Vec<_>>()
    });
    let describe = |(keys, mut row): ([Option<&(usize, u32)>; 2], Row)| {
        let [old, new] = [0, 1].map(|side| {
            let &(file, line) = keys[side]?;
            sources[side][file].get((line as usize).checked_sub(1)?).copied()
        });
        if old
            .zip(new)
            .is_some_and(|(old, new)| align::without_spaces(old) != align::without_spaces(new))
        {
            row.edit = Edit::Edited;
        }
        let is_main = keys.iter().flatten().all(|(file, _)| *file == 0);
        Row { source: new.or(old).unwrap_or_default().trim().into(), is_main, ..row }
    };
    pair(costs.each_ref().map(|side| &side.lines), follow).into_iter().map(describe).collect()
}

/// One row for each part before, with what `follow` says it became, then one for each new part.
fn pair<K: Hash + Eq>(
    [old, new]: [&IndexMap<K, Part>; 2],
    follow: impl Fn(&K) -> Option<K>,
) -> Vec<([Option<&K>; 2], Row)> {
    let mut taken = FxHashSet::default();
    let mut pairs = Vec::new();
    for before in old {
        let after = follow(before.0).and_then(|key| new.get_key_value(&key));
        pairs.push([Some(before), after.filter(|(key, _)| taken.insert(*key))]);
    }
    pairs.extend(new.iter().filter(|(key, _)| !taken.contains(key)).map(|new| [None, Some(new)]));
    let row = |pair: [Option<(_, _)>; 2]| {
        (pair.map(|side| side.map(|(key, _)| key)), Row::new(pair.map(|side| Some(side?.1))))
    };
    pairs.into_iter().map(row).collect()
}
