//! The before-and-after table of result lines.

use super::{Comparison, Layout, Measured, add_changes, terms, write_limit};
use crate::diff::results::{RISK, ResultsDiff, Test};
use crate::diff::stats::{Verdict, median};
use crate::view::format::{self, counted};
use crate::view::page::{FAINT, PLAIN, Page};
use crate::view::table::Table;

impl Comparison for ResultsDiff {
    fn text(&self, layout: &Layout) -> String {
        let mut page = layout.page();
        page.table(self.table(layout), 0);
        page.blank();
        self.write_notes(&mut page);
        let names = self.regressions();
        let subject = match names[..] {
            [] => "the cost of a test".into(),
            _ => format!("the cost of {}", names.join(", ")),
        };
        write_limit(&mut page, self.limit, self.is_regression(), &subject);
        page.finish()
    }

    fn is_regression(&self) -> bool {
        !self.regressions().is_empty()
    }
}

impl ResultsDiff {
    fn table(&self, layout: &Layout) -> Table {
        let shows: Vec<_> = self.tests.iter().map(|test| |value| test.show(value)).collect();
        let rows = self.tests.iter().zip(&shows).map(|(test, show)| Measured {
            medians: test.values.each_ref().map(|all| (!all.is_empty()).then(|| median(all))),
            change: test.change,
            otherwise: if test.values[0].is_empty() { "new" } else { "removed" },
            show,
        });
        let mut table = Table::default();
        table.text("test", self.tests.iter().map(Test::title));
        add_changes(&mut table, &layout.titles(), &rows.collect::<Vec<_>>());
        table.numbers("n", self.tests.iter().map(Test::sizes)).spare(2);
        table
    }

    fn write_notes(&self, page: &mut Page) {
        let (shared, needed) = (self.changes().count(), self.runs_needed);
        if shared == 0 {
            return page.prose(PLAIN, "The files have no test in common.");
        }
        if self.changes().any(|(_, change)| matches!(change.verdict, Verdict::TooFew(_))) {
            let advice = "append each run's lines to its file with >>.";
            page.prose(
                PLAIN,
                &format!("Too few runs: a verdict needs {needed} on each side; {advice}"),
            );
        }
        let rows = counted(shared as u64, "row");
        page.prose(FAINT, &format!("Medians of n values. {}.", terms(RISK, &rows, self.limit)));
        if self.tests.iter().any(|test| test.is_pooled && test.change.is_some()) {
            let caveat =
                "* Single observations, which cannot show how one run differs from the next";
            page.prose(
                FAINT,
                &format!("{caveat}. With {needed} lines a side, whole runs are compared."),
            );
        }
    }
}

impl Test {
    fn title(&self) -> &str {
        [&*self.name, &self.quantity.name].into_iter().find(|n| !n.is_empty()).unwrap_or("values")
    }

    fn show(&self, value: f64) -> String {
        match &*self.quantity.unit {
            "ns" => format::time(value),
            unit => format!("{} {unit}", format::number(value)).trim_end().into(),
        }
    }

    fn sizes(&self) -> String {
        let mark = if self.is_pooled && self.change.is_some() { "*" } else { "" };
        format!("{}+{}{mark}", self.values[0].len(), self.values[1].len())
    }
}
