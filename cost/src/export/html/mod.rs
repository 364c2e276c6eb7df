//! Web pages that need nothing else: the style, the script and the figures are all inside.
//!
//! `parts/` holds the look and the pieces that these pages share with the playground. The scripts
//! are typed in comments, so that building `cost` needs no tool for JavaScript.

mod comparison;
mod data;
mod page;

use std::io::{self, Write};

use crate::profile::Profile;
use crate::selection::{Report, ReportOptions};
pub use comparison::{Comparison, comparison};
use page::Page;

const REPORT: Page = Page {
    body: include_str!("report/page.html"),
    style: include_str!("report/style.css"),
    modules: &[
        include_str!("parts/pile.js"),
        include_str!("parts/lines.js"),
        include_str!("report/address.js"),
        include_str!("report/details.js"),
        include_str!("report/source.js"),
        include_str!("report/search.js"),
        include_str!("report/callers.js"),
        include_str!("report/calls.js"),
        include_str!("report/tables.js"),
        include_str!("report/plot.js"),
        include_str!("report/memory.js"),
        include_str!("report/outliers.js"),
        include_str!("report/main.js"),
    ],
};

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    REPORT.write(&data::run(report), out)
}

/// A profile's figures as JSON, for another page that is made of the same parts.
pub fn figures(profile: &Profile) -> impl serde::Serialize + use<> {
    let options = ReportOptions::default();
    data::run(&Report::whole(profile, &options))
}
