//! Plots of observations: a [`Figure`] is worked out once, and drawn as text, SVG or grap.

mod axis;
mod figure;
mod grap;
mod svg;
mod terminal;

use clap::ValueEnum;
use indexmap::IndexMap;

use super::{Label, Series};
pub use figure::Figure;
pub use grap::grap;
pub use svg::svg;
pub use terminal::terminal;

/// More would be a wall of plots that nobody reads.
const MOST_FIGURES: usize = 100;

/// How observations are drawn. The names are the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// In order, joined by a line
    #[value(name = "1l")]
    Line,
    /// In order, as dots
    #[value(name = "1d")]
    Dots,
    /// As a histogram
    #[value(name = "1h")]
    Histogram,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlotOptions {
    /// By default, what each label asks for.
    pub kind: Option<Kind>,
    /// How many times to remove what lies beyond two standard deviations.
    pub outlier_layers: u8,
    pub origin: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlotError {
    #[error("there are no numbers to plot")]
    Empty,
    #[error("these are summaries, and a plot needs observations; run the benchmark with -o")]
    OnlySummaries,
    #[error("there are {0} tests, and at most {MOST_FIGURES} are plotted; pick with `cost bgrep`")]
    TooMany(usize),
}

/// One figure for each test. Lines with the same label are runs of one test, and follow each other.
pub fn figures(all: &[Series], options: PlotOptions) -> Result<Vec<Figure>, PlotError> {
    let mut tests = IndexMap::<_, (&Label, Vec<f64>)>::new();
    for Series { label, values } in all.iter().filter(|series| !series.is_summary()) {
        tests.entry((&label.name, &label.y)).or_insert((label, Vec::new())).1.extend(values);
    }
    tests.retain(|_, (_, values)| !values.is_empty());
    match tests.len() {
        0 if all.iter().any(Series::is_summary) => Err(PlotError::OnlySummaries),
        0 => Err(PlotError::Empty),
        count if count > MOST_FIGURES => Err(PlotError::TooMany(count)),
        _ => {
            Ok(tests.values().map(|(label, values)| Figure::new(label, values, options)).collect())
        }
    }
}
