//! Result lines, plots and comparisons. Verdicts are tested on scripted times.

mod code;
mod commands;
mod plots;
mod reading;
mod results;

use cost::diff::{Comparison, Layout, Outcome, Rules};
use cost::toolkit::{Results, Series};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Series>, String> {
    let series = Results::decode(bytes.as_ref()).and_then(|results| results.series());
    series.map_err(|error| error.to_string())
}

/// The rules of a gate with this limit, if it is one.
fn rules(limit: &str) -> Rules {
    Rules { limits: limit.parse().into_iter().collect(), may_differ: false }
}

fn fails(diff: &impl Comparison) -> bool {
    diff.outcome() == Some(Outcome::Failed)
}

fn text(diff: &impl Comparison, names: [&str; 2]) -> String {
    diff.text(&Layout { names: names.map(String::from), ..Layout::default() })
}
