//! What `bgrep` and `bcut` do to a line.

use std::ops::RangeInclusive;
use std::str::FromStr;

use regex_lite::Regex;

use super::results::split_label;

/// A regular expression for labels. A line's numbers are never searched.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        Regex::new(text).map(Pattern).map_err(|error| format!("not a regular expression: {error}"))
    }
}

impl Pattern {
    pub fn picks(&self, line: &str) -> bool {
        self.0.is_match(split_label(line).0)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

/// Fields by number, as `cut` takes them: `1-201`, `1,500-`. The label is field 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fields(Vec<RangeInclusive<usize>>);

impl FromStr for Fields {
    type Err = String;

    fn from_str(list: &str) -> Result<Fields, String> {
        list.split(',').map(range).collect::<Result<_, _>>().map(Fields)
    }
}

fn range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let end = |text: &str, open| if text.is_empty() { Ok(open) } else { text.parse() };
    match (end(first, 1), end(last, usize::MAX)) {
        (Ok(0), _) | (_, Ok(0)) => Err("fields are numbered from 1, which is the label".into()),
        (Ok(first), Ok(last)) if first > last => Err(format!("{text} runs backwards")),
        (Ok(first), Ok(last)) if !matches!(text, "" | "-") => Ok(first..=last),
        _ => Err("expected fields such as 3, 1-201 or 1,500-".into()),
    }
}

impl Fields {
    /// The chosen fields of a line, in the line's order, with a space between each.
    pub fn cut(&self, line: &str) -> String {
        let fields = (1..).zip(line.split_whitespace());
        let kept = fields.filter(|(place, _)| self.0.iter().any(|range| range.contains(place)));
        kept.map(|(_, field)| field).collect::<Vec<_>>().join(" ")
    }
}
