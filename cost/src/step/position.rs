//! Where the user stands in a recording.
//!
//! The pictures of nearby steps are kept. Moving among them needs no VM, so going back costs one
//! replay for many steps, and the timeline is brought to the user's step only when it is needed.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::inspect::Focus;
use super::picture::Picture;
use super::timeline::{Patience, Timeline};

/// How many pictures are made on the way to a step that is gone to directly.
const RUN_UP: u64 = 100;
const KEPT_PICTURES: usize = 1024;

pub struct Position<'p> {
    /// It may stand anywhere; see [`here`](Self::here).
    pub timeline: Timeline<'p>,
    pictures: BTreeMap<u64, Rc<Picture>>,
    /// One of `pictures`, unless another frame or thread is in focus.
    picture: Rc<Picture>,
}

impl<'p> Position<'p> {
    pub fn new(timeline: Timeline<'p>) -> Self {
        let picture = Rc::new(Picture::of(&timeline));
        Position { pictures: [(0, picture.clone())].into(), picture, timeline }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    pub fn step(&self) -> u64 {
        self.picture.step
    }

    /// The pictures that are known to lead up to this one, the latest first.
    pub fn history(&self) -> impl Iterator<Item = &Picture> {
        let pictures = self.pictures.range(..=self.step()).rev().zip((0..=self.step()).rev());
        pictures.map_while(|((&step, picture), wanted)| (step == wanted).then_some(&**picture))
    }

    /// The timeline, standing at the user's step.
    pub fn here(&mut self) -> &mut Timeline<'p> {
        if self.timeline.step() != self.step() {
            self.timeline.seek(self.step());
            self.anticipate();
        }
        &mut self.timeline
    }

    pub fn look_at(&mut self, focus: Focus) {
        self.picture = Rc::new(Picture::capture(self.here(), Some(focus)));
    }

    /// Runs one opcode, unless that shows it to be a fault that has not been stopped on.
    pub fn step_once(&mut self) {
        let from = self.step();
        if let Some(next) = self.pictures.get(&(from + 1)).filter(|next| next.ran.is_some()) {
            return self.picture = next.clone();
        }
        let was_warned = self.timeline.fault_at(from).is_some();
        self.here();
        self.settle();
        let before = self.picture.clone();
        self.advance();
        if !was_warned && self.timeline.fault_at(from).is_some() {
            self.picture = before;
        }
    }

    pub fn go_to(&mut self, step: u64, patience: Patience) {
        if let Some(picture) = self.pictures.get(&step) {
            return self.picture = picture.clone();
        }
        let start = step.saturating_sub(RUN_UP);
        self.timeline.travel(start, patience);
        self.settle();
        if self.step() == start {
            (start..step).for_each(|_| self.advance());
        }
    }

    /// Stands where the timeline does.
    pub fn settle(&mut self) {
        let known = self.pictures.get(&self.timeline.step()).cloned();
        self.keep(known.unwrap_or_else(|| Rc::new(Picture::of(&self.timeline))));
        self.anticipate();
    }

    fn advance(&mut self) {
        let next = self.picture.advance(&mut self.timeline);
        self.keep(Rc::new(next));
    }

    fn keep(&mut self, picture: Rc<Picture>) {
        let step = picture.step;
        self.pictures.insert(step, picture.clone());
        self.picture = picture;
        if self.pictures.len() > KEPT_PICTURES {
            self.pictures.retain(|kept, _| kept.abs_diff(step) < KEPT_PICTURES as u64 / 4);
        }
    }

    fn anticipate(&mut self) {
        self.timeline.anticipate(self.step());
    }
}
