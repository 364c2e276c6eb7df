//! Two versions of a program, matched function by function and line by line.

use std::hash::Hash;
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::record::{Part, Record};
use super::stats::{Change, Standard, Verdict, median};
use super::{Limit, align, smallest_difference};
use crate::profile::{Ending, Mode, Profile};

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

    pub fn added_steps(&self) -> i128 {
        i128::from(self.sides[1].steps) - i128::from(self.sides[0].steps)
    }

    /// Whether anything about it differs that needs no clock to see.
    pub fn has_changed(&self) -> bool {
        self.edit != Edit::None
            || self.added_steps() != 0
            || self.sides[0].count != self.sides[1].count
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
    /// So many runs a side: plain ones for the run, and sampled ones for its parts.
    Runs {
        plain: usize,
        sampled: usize,
    },
    OneProfileEach,
    /// There are none, or they cannot be compared for this reason.
    CountsOnly(Option<&'static str>),
}

/// The comparison of two programs or two profiles.
pub struct CodeDiff {
    pub(super) run: Row,
    pub(super) functions: Vec<Row>,
    pub(super) lines: Vec<Row>,
    pub(super) evidence: Evidence,
    pub(super) endings: [Ending; 2],
    pub(super) merged_runs: [u64; 2],
    pub(super) limit: Option<Limit>,
}

impl CodeDiff {
    /// Compares saved profiles. Each is one measurement, so only its counts can give a verdict.
    pub fn of_profiles(profiles: [&Profile; 2], limit: Option<Limit>) -> CodeDiff {
        let mut records = profiles.map(Record::of);
        let raw = profiles.map(|profile| profile.timing.as_ref().is_some_and(|timing| timing.raw));
        let evidence = match profiles.map(|profile| profile.mode == Mode::Count) {
            [true, true] => Evidence::CountsOnly(None),
            [true, _] | [_, true] => Evidence::CountsOnly(Some("only one profile has times")),
            _ if raw[0] != raw[1] => Evidence::CountsOnly(Some("only one profile's are raw")),
            _ => Evidence::OneProfileEach,
        };
        if evidence == Evidence::OneProfileEach {
            records
                .iter_mut()
                .zip(profiles)
                .for_each(|(record, profile)| record.add_times(profile));
        }
        let mut diff = CodeDiff::new(&records, evidence, &[], limit);
        diff.run.time = (evidence == Evidence::OneProfileEach)
            .then(|| Change::between(diff.run.times(), Standard::new(RISK, 0.0)));
        diff
    }

    /// Matches and judges the parts. `leaders` holds the side that began each round of profiles.
    pub(super) fn new(
        records: &[Record; 2],
        evidence: Evidence,
        leaders: &[usize],
        limit: Option<Limit>,
    ) -> CodeDiff {
        let files = pair_files(records);
        let follow = |(file, name): &(usize, String)| Some((files[*file]?, name.clone()));
        let functions = pair(records.each_ref().map(|record| &record.functions), follow);
        let mut diff = CodeDiff {
            run: Row::new(records.each_ref().map(|record| Some(&record.run))),
            functions: functions.into_iter().map(|(_, row)| row).collect(),
            lines: pair_lines(records, &files),
            evidence,
            endings: records.each_ref().map(|record| record.ending.clone()),
            merged_runs: records.each_ref().map(|record| record.runs),
            limit,
        };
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
        let standard = Standard { floor, ..Standard::new(RISK, smallest_difference(None)) };
        let standard = standard.among(rows.len());
        for row in rows {
            row.time = Some(match row.edit {
                // A side that lacks the row felt no load, so rounds have nothing to cancel.
                Edit::New | Edit::Removed => Change::between(row.times(), standard),
                _ => Change::over_rounds(row.times(), leaders, standard),
            });
        }
    }

    /// How the time of the whole run changed, if it was timed.
    pub fn time(&self) -> Option<Change> {
        self.run.time
    }

    /// Programs go by their times. Profiles go by their opcodes, which no noise can touch.
    pub(super) fn is_over_limit(&self) -> bool {
        self.limit.is_some_and(|limit| match self.evidence {
            Evidence::Runs { .. } => self.run.time.is_some_and(|time| time.is_over(limit)),
            _ => {
                let before = self.run.sides[0].steps as f64;
                self.run.added_steps() as f64 / before > limit.fraction()
            }
        })
    }

    /// The line that did most to move the run, such as `slow.b:22`.
    pub fn culprit(&self) -> Option<&str> {
        self.blame().map(Row::name)
    }

    pub(super) fn blame(&self) -> Option<&Row> {
        let push = |row: &Row| match (self.evidence, self.run.time) {
            (Evidence::Runs { .. }, Some(run)) => push_on_time(row, run),
            _ => (row.added_steps() * self.run.added_steps().signum()) as f64,
        };
        let pushes = self.lines.iter().map(|row| (push(row), row)).filter(|(push, _)| *push > 0.0);
        pushes.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
    }
}

/// How far a line moved the run's way.
fn push_on_time(row: &Row, run: Change) -> f64 {
    let Some(time) = row.time.filter(|_| run.verdict.is_clear()) else { return 0.0 };
    if row.is_suspect() { time.shift * run.shift.signum() } else { 0.0 }
}

/// For each file before, the file after: by path, else by name, and the programs' own regardless.
fn pair_files(records: &[Record; 2]) -> Vec<Option<usize>> {
    let [old, new] = records.each_ref().map(|record| record.files.keys().map(Path::new));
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

fn pair_lines(records: &[Record; 2], files: &[Option<usize>]) -> Vec<Row> {
    let [old, new] = records.each_ref().map(|record| &record.files);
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
        if old.zip(new).is_some_and(|(old, new)| align::essence(old) != align::essence(new)) {
            row.edit = Edit::Edited;
        }
        let is_main = keys.iter().flatten().all(|(file, _)| *file == 0);
        Row { source: new.or(old).unwrap_or_default().trim().into(), is_main, ..row }
    };
    pair(records.each_ref().map(|record| &record.lines), follow).into_iter().map(describe).collect()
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
