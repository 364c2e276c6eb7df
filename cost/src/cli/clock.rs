//! `cost clock`: what each of this machine's clocks costs to read, and what it can show.

use super::output;
use super::status::{Result, Status};
use crate::measure::{Clock, ClockKind};
use crate::stats::median;
use crate::view::format::{bar, time};
use clap::ValueEnum;
use std::collections::BTreeMap;
use std::io::{self, Write};

const READS: usize = 100_000;
/// The commonest differences get a row each; the rest share one.
const ROWS: usize = 5;
const NEIGHBOURS: usize = 3;
const BAR_COLUMNS: usize = 30;

pub fn run() -> Result {
    output::print(compare_clocks)?;
    Ok(Status::Success)
}

/// The differences between back-to-back readings of one clock.
struct Series {
    kind: ClockKind,
    step_ns: f64,
    differences: Vec<f64>,
}

impl Series {
    fn take(kind: ClockKind, clock: &Clock) -> Series {
        // Written once beforehand, so that no page fault falls between two readings.
        let mut readings = vec![1; READS + 1];
        readings.fill_with(|| clock.read());
        let differences = readings.windows(2).map(|pair| clock.between(pair[0], pair[1]));
        Series { kind, step_ns: clock.step_ns(), differences: differences.collect() }
    }

    /// The mean of the middle stretch of readings, which leaves out those that were interrupted.
    fn cost_ns(&self) -> f64 {
        let mean = |stretch: &[f64]| stretch.iter().sum::<f64>() / stretch.len() as f64;
        median(self.differences.chunks(1000).map(mean))
    }

    fn worst(&self) -> usize {
        let slower = |&a: &usize, &b: &usize| self.differences[a].total_cmp(&self.differences[b]);
        (0..self.differences.len()).max_by(slower).unwrap_or(0)
    }

    fn write_histogram(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut counts = BTreeMap::<u64, usize>::new();
        self.differences.iter().for_each(|ns| *counts.entry(ns.round() as u64).or_default() += 1);
        let mut commonest: Vec<_> = counts.into_iter().collect();
        commonest.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let rest: usize = commonest.drain(ROWS.min(commonest.len())..).map(|row| row.1).sum();
        commonest.sort_unstable();
        let rows = commonest.into_iter().map(|(ns, count)| (time(ns as f64), count));
        for (label, count) in rows.chain((rest > 0).then(|| ("other".into(), rest))) {
            let bar = bar(count as f64 / self.differences.len() as f64, BAR_COLUMNS);
            writeln!(out, "{}", format!("  {label:>9} {count:>7}  {bar}").trim_end())?;
        }
        Ok(())
    }

    fn write_worst(&self, out: &mut dyn Write) -> io::Result<()> {
        let worst = self.worst();
        let around = self.differences.iter().enumerate().skip(worst.saturating_sub(NEIGHBOURS));
        let shown = around.take(2 * NEIGHBOURS + 1).map(|(index, &ns)| match index == worst {
            true => format!("[{}]", time(ns)),
            false => format!("{ns:.0}"),
        });
        writeln!(out, "  around the worst outlier, in ns: {}", shown.collect::<Vec<_>>().join(" "))
    }
}

/// Measures every clock that this machine has, and writes the comparison.
fn compare_clocks(out: &mut dyn Write) -> io::Result<()> {
    let measure = |&kind: &ClockKind| Some(Series::take(kind, &Clock::new(kind).ok()?));
    let clocks: Vec<Series> = ClockKind::value_variants().iter().filter_map(measure).collect();
    let row = |[name, option, cost, step, worst]: [&str; 5]| {
        format!("{name:<22} {option:<14} {cost:>14} {step:>9} {worst:>9}")
    };
    writeln!(out, "{}", row(["clock", "--clock", "cost of a read", "step", "worst"]))?;
    for series in &clocks {
        let option = series.kind.to_possible_value().unwrap_or_default();
        let [cost, step, worst] =
            [series.cost_ns(), series.step_ns, series.differences[series.worst()]].map(time);
        writeln!(out, "{}", row([series.kind.name(), option.get_name(), &cost, &step, &worst]))?;
    }
    for series in &clocks {
        let name = series.kind.name();
        writeln!(out, "\n{name}: histogram of {READS} back-to-back differences")?;
        series.write_histogram(out)?;
        series.write_worst(out)?;
    }
    let (best, why) = ClockKind::best();
    writeln!(out, "\ncost uses this clock: {}.\nThat is because {why}.", best.name())?;
    if best == ClockKind::Cycles {
        writeln!(
            out,
            "A bare read is cheaper, but an opcode would run in its shadow, unmeasured."
        )?;
    }
    Ok(())
}
