//! The before-and-after table of result lines.

use serde_json::{Value, json};

use super::{Comparison, Layout, Measured, Sentence, add_changes, change_as_json, terms, verdict};
use crate::diff::gate::Check;
use crate::diff::results::{RISK, ResultsDiff, Test};
use crate::diff::stats::{RUN_TO_RUN, Verdict, median};
use crate::view::format::{self, counted};
use crate::view::page::{BOLD, PLAIN, Page};
use crate::view::table::Table;

impl Comparison for ResultsDiff {
    fn write_tables(&self, layout: &Layout, page: &mut Page) {
        let shows: Vec<_> = self.tests.iter().map(|test| |value| test.show(value)).collect();
        let rows = self.tests.iter().zip(&shows).map(|(test, show)| Measured {
            typical: test.typical(),
            change: test.change,
            verdict: match test.change {
                Some(change) => verdict(&change, true),
                None => (PLAIN, if test.values[0].is_empty() { "new" } else { "removed" }),
            },
            show,
        });
        let mut table = Table::default();
        table.text("test", self.tests.iter().map(Test::title));
        add_changes(&mut table, &layout.titles(), &rows.collect::<Vec<_>>());
        let runs = |test: &Test| {
            let mark = if test.is_pooled { "*" } else { "" };
            format!("{}+{}{mark}", test.values[0].len(), test.values[1].len())
        };
        table.numbers("runs", self.tests.iter().map(runs)).spare(2);
        page.table(table, 0);
        page.blank();
    }

    fn notes(&self, _: &Layout) -> Vec<String> {
        let rows = counted(self.changes().count() as u64, "row");
        let terms = terms(RISK, &rows, &self.rules);
        let mut notes = vec![format!(
            "Each run gives its mean. Shown is their median or, where many tie, their mean. {terms}."
        )];
        if self.tests.iter().any(|test| test.is_pooled) {
            notes.push(format!(
                "* Single observations, which cannot show how runs vary. A verdict on them assumes \
                 that two runs of one benchmark differ by less than a factor of {RUN_TO_RUN}."
            ));
        }
        notes
    }

    fn findings(&self, _: &Layout) -> Vec<Sentence> {
        if self.changes().next().is_none() {
            return vec![Sentence::new(BOLD, "The files have no test in common.".into())];
        }
        let lacks_runs =
            self.changes().any(|(_, change)| matches!(change.verdict, Verdict::TooFew(_)));
        let advice = format!(
            "Too few runs: one run's observations cannot show how runs vary, so a verdict needs {} \
             lines on each side. Append each run's lines to its file with >>.",
            self.runs_needed
        );
        lacks_runs.then(|| Sentence::new(PLAIN, advice)).into_iter().collect()
    }

    fn checks(&self) -> Vec<Check> {
        self.gate()
    }

    fn figures(&self) -> Value {
        let tests = self.tests.iter().map(|test| {
            let mut row = match test.change {
                Some(change) => change_as_json(&change, true),
                None => json!({ "typical": test.typical() }),
            };
            row["name"] = test.title().into();
            row["unit"] = json!(test.quantity.unit);
            row["runs"] = json!(test.values.each_ref().map(Vec::len));
            row
        });
        json!({ "tests": tests.collect::<Value>() })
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

    fn typical(&self) -> [Option<f64>; 2] {
        match self.change {
            Some(change) => change.typical.map(Some),
            None => self.values.each_ref().map(|all| (!all.is_empty()).then(|| median(all))),
        }
    }
}
