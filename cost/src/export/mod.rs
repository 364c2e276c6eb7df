//! A profile in the formats of other tools.

mod callgrind;
mod csv;
pub mod html;
mod lcov;
mod ledger;
#[cfg(feature = "pprof")]
mod pprof;
mod stacks;

use std::io::{self, Write};

use crate::selection::{Format, Report};

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let out = &mut io::BufWriter::new(out);
    match report.options.format {
        Format::Text => out.write_all(crate::view::text(report).as_bytes()),
        Format::Json => report.profile.write_json(out),
        Format::Html => html::write(report, out),
        Format::Csv => csv::write(report, out),
        #[cfg(feature = "pprof")]
        Format::Pprof => pprof::write(report, out),
        #[cfg(not(feature = "pprof"))]
        Format::Pprof => Err(io::Error::other("this format needs limbo-cost's `pprof` feature")),
        Format::Callgrind => callgrind::write(report, out),
        Format::Folded => stacks::write_folded(report, out),
        Format::Speedscope => stacks::write_speedscope(report, out),
        Format::Lcov => lcov::write(report, out),
    }?;
    out.flush()
}
