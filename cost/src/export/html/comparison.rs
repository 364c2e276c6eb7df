//! The page of `cost diff`: both sources side by side, and a differential flame graph.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::json;

use super::data;
use super::page::Page;
use crate::profile::{Measure, Profile};
use crate::selection::{Report, ReportOptions};

const PAGE: Page = Page {
    body: include_str!("comparison/page.html"),
    style: include_str!("comparison/style.css"),
    modules: &[
        include_str!("parts/sides.js"),
        include_str!("comparison/sources.js"),
        include_str!("comparison/main.js"),
    ],
};

/// Two profiles and what was concluded from them. Each pair is before, then after.
pub struct Comparison<'a> {
    pub names: [&'a str; 2],
    /// Each may be the sum of several runs; the page shows one run's worth.
    pub profiles: [&'a Profile; 2],
    /// The answer. Its first sentence is the headline.
    pub verdict: Vec<String>,
    /// How the answer was reached.
    pub notes: Vec<String>,
    /// A file before, that file after, and for each of its lines, from 0, the line that it became.
    pub files: Vec<(usize, usize, Vec<Option<usize>>)>,
}

pub fn comparison(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let options = ReportOptions::default();
    let mut reports = comparison.profiles.map(|profile| Report::whole(profile, &options));
    let [before, after] = reports.each_ref().map(|report| &report.totals);
    let measure =
        match (before.is_timed() && after.is_timed(), before.has_work() && after.has_work()) {
            (true, _) => Measure::Time,
            (false, true) => Measure::Work,
            (false, false) => Measure::Opcodes,
        };
    reports.iter_mut().for_each(|report| report.totals.measure = measure);
    let data = json!({
        "names": comparison.names,
        "sides": reports.each_ref().map(data::run),
        "runs": comparison.profiles.map(|profile| profile.runs.max(1)),
        "verdict": comparison.verdict,
        "notes": comparison.notes,
        "files": comparison.files,
        "functions": successors(comparison),
    });
    PAGE.write(&data, out)
}

/// For each function before, the one of that name in what its file became.
fn successors(comparison: &Comparison) -> Vec<Option<usize>> {
    let [before, after] = comparison.profiles.map(|profile| profile.functions.iter());
    let by_name: FxHashMap<_, _> = after.map(|f| (f.file, &f.name)).zip(0..).collect();
    let became: FxHashMap<_, _> =
        comparison.files.iter().map(|&(from, to, _)| (from, to)).collect();
    before.map(|f| by_name.get(&(*became.get(&f.file)?, &f.name)).copied()).collect()
}
