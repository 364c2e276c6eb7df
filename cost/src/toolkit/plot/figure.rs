//! What a plot shows, whatever it is drawn on.

use clap::ValueEnum;
use rustc_hash::FxHashSet;
use statrs::statistics::Statistics;

use super::axis::Axis;
use super::{Kind, PlotOptions};
use crate::stats::median;
use crate::toolkit::Label;
use crate::view::format::{self, counted, number};

const OUTLIER_DEVIATIONS: f64 = 2.0;
const TEXT_COLUMNS: usize = 70;

/// An observation's place in its run, from 1, and its value.
pub type Point = (f64, f64);

/// One test's observations, less their outliers. Its text is one harmless line apiece.
pub struct Figure {
    pub title: String,
    /// How many observations are shown, and their statistics.
    pub caption: String,
    /// How many outliers went, if any were to go.
    pub removal: Option<String>,
    pub(super) x_title: String,
    pub(super) y_title: String,
    kind: Kind,
    origin: bool,
    points: Vec<Point>,
}

/// How much detail a surface can show.
pub(super) struct Detail {
    pub columns: usize,
    pub rows: usize,
    pub x_ticks: usize,
    pub y_ticks: usize,
    pub bins: usize,
}

pub(super) struct Drawing {
    pub x: Axis,
    pub y: Axis,
    pub marks: Marks,
}

pub(super) enum Marks {
    Line(Vec<Point>),
    Dots(Vec<Point>),
    Bars(Histogram),
}

pub(super) struct Histogram {
    pub bins: Axis,
    pub counts: Vec<u64>,
    /// Whether every value is a whole number.
    pub whole: bool,
}

impl Histogram {
    /// The start, end and height of each bar that has any.
    pub fn bars(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let filled = self.counts.iter().enumerate().filter(|(_, count)| **count > 0);
        filled.map(|(bin, &count)| (self.bins.tick(bin), self.bins.tick(bin + 1), count as f64))
    }
}

impl Figure {
    /// There must be at least one value.
    pub(super) fn new(label: &Label, values: &[f64], options: PlotOptions) -> Figure {
        let mut points: Vec<Point> = (1u64..).map(|n| n as f64).zip(values.to_vec()).collect();
        let layers: Vec<_> = (0..options.outlier_layers).map(|_| peel(&mut points)).collect();
        let kind = options.kind.or(Kind::from_str(&label.kind, true).ok()).unwrap_or(Kind::Line);
        let text = |text: String, usual: &str| {
            format::clip(if text.is_empty() { usual } else { &text }, TEXT_COLUMNS)
        };
        let quantity = text(label.y.to_string(), "Value");
        let (x_title, y_title) = match kind {
            Kind::Histogram => (quantity, "Count".into()),
            _ => (text(label.x.to_string(), "Observation"), quantity),
        };
        Figure {
            title: text(label.name.clone(), "Observations"),
            caption: caption(&points),
            removal: removal(&layers, values.len()),
            x_title,
            y_title,
            kind,
            origin: options.origin,
            points,
        }
    }

    pub(super) fn draw(&self, detail: &Detail) -> Drawing {
        let span = |coordinate: fn(&Point) -> f64| {
            let all = || self.points.iter().map(coordinate).chain(self.origin.then_some(0.0));
            (Statistics::min(all()), Statistics::max(all()))
        };
        let values = span(|point| point.1);
        let whole = self.points.iter().all(|point| point.1.fract() == 0.0);
        if self.kind == Kind::Histogram {
            return self.histogram(values, whole, detail);
        }
        let x = Axis::covering(span(|point| point.0), detail.x_ticks, true);
        let y = Axis::covering(values, detail.y_ticks, whole);
        let column = |point: &Point| (x.place(point.0) * detail.columns as f64) as usize;
        let marks = if self.kind == Kind::Dots || self.points.len() == 1 {
            let mut seen = FxHashSet::default();
            let cell =
                |point: &Point| (column(point), (y.place(point.1) * detail.rows as f64) as u32);
            Marks::Dots(self.points.iter().copied().filter(|p| seen.insert(cell(p))).collect())
        } else {
            let columns = self.points.chunk_by(|a, b| column(a) == column(b));
            Marks::Line(columns.flat_map(outline).collect())
        };
        Drawing { x, y, marks }
    }

    fn histogram(&self, values: (f64, f64), whole: bool, detail: &Detail) -> Drawing {
        let bins = Axis::covering(values, detail.bins, whole).with_room_for(values.1);
        let mut counts = vec![0; bins.steps];
        self.points.iter().for_each(|point| counts[bins.bin(point.1)] += 1);
        let tallest = counts.iter().copied().max().unwrap_or(0);
        Drawing {
            x: Axis::covering(bins.range(), detail.x_ticks, whole),
            y: Axis::covering((0.0, tallest as f64), detail.y_ticks, true),
            marks: Marks::Bars(Histogram { bins, counts, whole }),
        }
    }
}

/// The points that decide how one column of a line looks: its ends, its lowest and its highest.
fn outline(column: &[Point]) -> Vec<Point> {
    let by_value = |a: &&Point, b: &&Point| a.1.total_cmp(&b.1);
    let (lowest, highest) = (column.iter().min_by(by_value), column.iter().max_by(by_value));
    let mut kept: Vec<Point> =
        [column.first(), lowest, highest, column.last()].into_iter().flatten().copied().collect();
    kept.sort_by(|a, b| a.0.total_cmp(&b.0));
    kept.dedup();
    kept
}

/// Removes one layer of outliers, and gives how many it held.
fn peel(points: &mut Vec<Point>) -> usize {
    let before = points.len();
    let values = || points.iter().map(|point| point.1);
    let (mean, reach) = (values().mean(), OUTLIER_DEVIATIONS * values().std_dev());
    let is_near = |point: &Point| (point.1 - mean).abs() <= reach;
    // One value has no deviation, and rounding can put equal values all beyond theirs.
    if points.iter().any(is_near) {
        points.retain(is_near);
    }
    before - points.len()
}

fn removal(layers: &[usize], observations: usize) -> Option<String> {
    let removed = counted(layers.iter().sum::<usize>() as u64, "outlier");
    let sentence = format!("{removed} removed from {}", format::count(observations as u64));
    match layers {
        [] => None,
        [_] => Some(sentence),
        _ => {
            let sizes: Vec<_> = layers.iter().map(usize::to_string).collect();
            Some(format!("{sentence}, in layers of {}", sizes.join(", ")))
        }
    }
}

fn caption(points: &[Point]) -> String {
    let values = || points.iter().map(|point| point.1);
    format!(
        "{}: min {}, median {}, mean {}, max {}",
        counted(points.len() as u64, "observation"),
        number(Statistics::min(values())),
        number(median(values())),
        number(values().mean()),
        number(Statistics::max(values())),
    )
}
