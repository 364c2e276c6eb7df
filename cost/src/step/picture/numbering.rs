//! Small numbers for heap objects, which stay the same from step to step.
//!
//! A fresh picture knows its objects by their addresses. Those differ from one replay to the next,
//! so an object that is first seen in a new replay takes the number of the one that the last
//! picture reached by the same route.

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Object, Picture};

#[derive(Default)]
pub struct Numbering {
    /// By replay and address.
    known: FxHashMap<(u64, usize), usize>,
    last: usize,
}

impl Numbering {
    /// `fresh` with numbers in place of addresses. `previous` is the last picture that this gave.
    pub fn apply(&mut self, fresh: &Picture, previous: &Picture) -> Picture {
        let twin = |object: &Object| {
            let mut others = previous.heap.objects.iter();
            let twin = others.find(|other| other.route == object.route);
            twin.filter(|_| previous.generation != fresh.generation).map(|twin| twin.id)
        };
        let mut taken = FxHashSet::default();
        for object in &fresh.heap.objects {
            let key = (fresh.generation, object.id);
            let old = twin(object).or(self.known.get(&key).copied());
            let number = old.filter(|number| !taken.contains(number)).unwrap_or_else(|| {
                self.last += 1;
                self.last
            });
            taken.insert(number);
            self.known.insert(key, number);
        }
        let mut picture = fresh.clone();
        for id in picture.ids_mut() {
            *id = self.known[&(fresh.generation, *id)];
        }
        picture
    }
}
