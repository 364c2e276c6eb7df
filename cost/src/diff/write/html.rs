//! A comparison of code as one page, with both sources and a differential flame graph.

use std::io::{self, Write};

use super::{Comparison, Layout, Sentence};
use crate::diff::align;
use crate::diff::code::{CodeDiff, pair_files};
use crate::export::html;

impl CodeDiff {
    pub fn write_html(&self, layout: &Layout, out: &mut dyn Write) -> io::Result<()> {
        let [before, after] = self.profiles.each_ref().map(|profile| &profile.files);
        let pairs = pair_files([before, after].map(|files| files.iter().map(|file| &file.path)));
        let files = pairs.into_iter().enumerate().filter_map(|(from, to)| {
            Some((from, to?, align::follow([&before[from].text, &after[to?].text])))
        });
        let page = html::Comparison {
            names: layout.names.each_ref().map(String::as_str),
            profiles: self.profiles.each_ref(),
            verdict: self.answer(layout).iter().map(Sentence::plain).collect(),
            notes: self.notes(layout),
            files: files.collect(),
        };
        html::comparison(&page, out)
    }
}
