//! Text views of a profile, and the pieces that they share with other commands.

mod coverage;
mod footer;
pub mod format;
mod functions;
mod lines;
mod listing;
mod markdown;
mod memory;
mod opcodes;
mod outliers;
pub(crate) mod page;
mod rank;
mod summary;
pub(crate) mod table;
mod vm;

pub use vm::vm_table;

#[cfg(feature = "step")]
pub(crate) use vm::family_name;
pub(crate) use {
    footer::notes,
    functions::caveats,
    outliers::{cause, cause_kind, neighbours},
    summary::advice,
    vm::parts,
};

use crate::selection::{Report, View};
use page::Page;

pub(crate) fn text(report: &Report) -> String {
    let view = report.options.view();
    let mut page = Page::new(report.options);
    // A blank line parts the report from the program's own output.
    page.blank();
    match view {
        View::Summary => summary::write(report, &mut page),
        View::Listing => listing::write(report, &mut page),
        View::Lines => lines::write(report, &mut page),
        View::Opcodes => opcodes::write(report, &mut page),
        View::Functions => functions::write_flat(report, &mut page),
        View::Callgraph => functions::write_graph(report, &mut page),
        View::Coverage => coverage::write(report, &mut page),
        View::Memory => memory::write(report, &mut page),
        View::Vm => vm::write(report, &mut page),
        View::Outliers => outliers::write(report, &mut page),
    }
    if !matches!(view, View::Summary | View::Listing) {
        page.blank();
    }
    if view != View::Summary {
        footer::write(report, &mut page);
    }
    page.finish()
}
