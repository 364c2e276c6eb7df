//! The words that reports and the stepper use for the machine, each in a few paragraphs.

use crate::report::ReportOptions;
use crate::view::page::{PLAIN, Page};

/// Stands before an opcode that is fused to the one above it.
pub const FUSED: char = '+';

/// [`FUSED`], or a space.
pub fn fused_mark(is_fused: bool) -> char {
    if is_fused { FUSED } else { ' ' }
}

pub struct Topic {
    /// The first is its name.
    pub words: &'static [&'static str],
    pub summary: &'static str,
    /// Paragraphs, parted by blank lines. One that is indented is an example, and is not refilled.
    text: &'static str,
}

pub const TOPICS: &[Topic] = &[
    Topic {
        words: &["dispatch", "threading", "threaded"],
        summary: "getting from one opcode to the next",
        text: include_str!("topics/dispatch.txt"),
    },
    Topic {
        words: &["fused", "fusion", "fuse"],
        summary: "run together with the opcode before, on one dispatch",
        text: include_str!("topics/fused.txt"),
    },
    Topic {
        words: &["frame", "frames", "slot", "temporary"],
        summary: "the slots that one call keeps its values in",
        text: include_str!("topics/frame.txt"),
    },
    Topic {
        words: &["heap", "freeing", "references"],
        summary: "objects, their reference counts, and freeing them",
        text: include_str!("topics/heap.txt"),
    },
    Topic {
        words: &["work"],
        summary: "a cost that is the same on every machine",
        text: include_str!("topics/work.txt"),
    },
];

impl Topic {
    pub fn explain(&self, options: &ReportOptions) -> String {
        let mut page = Page::new(options);
        page.heading(&format!("{}: {}", self.words[0], self.summary));
        for (index, paragraph) in self.text.split("\n\n").enumerate() {
            if index > 0 {
                page.blank();
            }
            match paragraph.starts_with(' ') {
                true => paragraph.lines().for_each(|line| page.line(PLAIN, line)),
                false => page.prose(PLAIN, &paragraph.lines().collect::<Vec<_>>().join(" ")),
            }
        }
        page.finish()
    }
}
