//! Following a file's lines across an edit.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// How alike two lines must be, from 0 to 1, for one to be an edit of the other.
const LIKENESS: f64 = 0.5;
/// Bounds on the search for an edited line, which keep it linear in the size of the file.
const LOOK_AHEAD: usize = 12;
const COMPARED_BYTES: usize = 120;

/// A line as it is compared, so that a change of spacing does not count as an edit.
pub fn without_spaces(line: &str) -> String {
    line.split_whitespace().collect()
}

/// For each line before, the line that it became, both counted from 0.
pub fn follow(texts: [&str; 2]) -> Vec<Option<usize>> {
    let [old, new] = texts.map(|text| text.lines().map(without_spaces).collect::<Vec<_>>());
    let mut links = Links { became: vec![None; old.len()], taken: vec![false; new.len()] };
    let mut replaced = Vec::new();
    for op in capture_diff_slices(Algorithm::Patience, &old, &new) {
        match op.as_tag_tuple() {
            (DiffTag::Equal, from, to) => from.zip(to).for_each(|(from, to)| links.add(from, to)),
            (DiffTag::Replace, from, to) => replaced.push((from, to)),
            _ => {}
        }
    }
    links.add_moves(&old, &new);
    replaced.into_iter().for_each(|(from, to)| links.add_edits(&old, from, &new, to));
    links.became
}

struct Links {
    became: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Links {
    fn add(&mut self, from: usize, to: usize) {
        self.became[from] = Some(to);
        self.taken[to] = true;
    }

    /// Links lines that went from one place and came back, unchanged, in another.
    fn add_moves(&mut self, old: &[String], new: &[String]) {
        let mut arrivals = FxHashMap::<&str, Vec<usize>>::default();
        for to in (0..new.len()).rev().filter(|&to| !self.taken[to]) {
            arrivals.entry(&new[to]).or_default().push(to);
        }
        for (from, text) in old.iter().enumerate() {
            if self.became[from].is_none()
                && let Some(to) = arrivals.get_mut(&**text).and_then(Vec::pop)
            {
                self.add(from, to);
            }
        }
    }

    /// Links each replaced line to the most alike of those that replaced it, keeping their order.
    fn add_edits(&mut self, old: &[String], from: Range<usize>, new: &[String], to: Range<usize>) {
        let mut to = to;
        for from in from {
            let free = to.clone().take(LOOK_AHEAD).filter(|&to| !self.taken[to]);
            let scored = free.map(|to| (likeness(&old[from], &new[to]), to));
            let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
            if let (None, Some((LIKENESS.., found))) = (self.became[from], best) {
                self.add(from, found);
                to.start = found + 1;
            }
        }
    }
}

fn likeness(old: &str, new: &str) -> f64 {
    let [old, new] = [old, new].map(|text| &text[..text.floor_char_boundary(COMPARED_BYTES)]);
    strsim::normalized_levenshtein(old, new)
}
