//! Where the user stands in a recording, and the ways of moving from there.
//!
//! The scenes of nearby steps are kept. Moving among them needs no VM, so going back costs one
//! replay for many steps, and the timeline is brought to the user's step only when it is needed.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::replay::{Goal, Halt, Patience, Timeline};
use super::scene::{Focus, Scene};

/// How many scenes are made on the way to an earlier step.
const RUN_UP: u64 = 200;
const KEPT_SCENES: usize = 2048;

pub struct Position {
    timeline: Timeline,
    scenes: BTreeMap<u64, Rc<Scene>>,
    /// One of `scenes`, unless another frame or thread is in focus.
    scene: Rc<Scene>,
}

impl Position {
    pub fn new(timeline: Timeline) -> Position {
        let scene = Rc::new(Scene::of(&timeline));
        Position { scenes: [(0, scene.clone())].into(), scene, timeline }
    }

    pub fn scene(&self) -> &Rc<Scene> {
        &self.scene
    }

    pub fn step(&self) -> u64 {
        self.scene.step
    }

    /// The scenes that are known to lead up to this one, the latest first.
    pub fn history(&self) -> impl Iterator<Item = &Scene> {
        let scenes = self.scenes.range(..=self.step()).rev().zip((0..=self.step()).rev());
        scenes.map_while(|((&step, scene), wanted)| (step == wanted).then_some(&**scene))
    }

    /// The timeline, wherever it stands.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// The timeline, standing at the user's step.
    pub fn here(&mut self) -> &Timeline {
        self.timeline.seek(self.scene.step);
        self.anticipate();
        &self.timeline
    }

    pub fn look_at(&mut self, focus: Focus) {
        self.scene = Rc::new(Scene::capture(self.here(), Some(focus)));
    }

    /// Runs one opcode, unless that shows it to be a fault that has not been stopped on.
    pub fn step_once(&mut self) {
        let from = self.step();
        if let Some(next) = self.scenes.get(&(from + 1)).filter(|next| next.ran.is_some()) {
            return self.scene = next.clone();
        }
        let was_warned = self.timeline.fault_at(from).is_some();
        self.timeline.seek(from);
        self.settle();
        let before = self.scene.clone();
        self.advance();
        if !was_warned && self.timeline.fault_at(from).is_some() {
            self.scene = before;
        }
    }

    pub fn go_to(&mut self, step: u64, patience: Patience) {
        if let Some(scene) = self.scenes.get(&step) {
            return self.scene = scene.clone();
        }
        let start = step.saturating_sub(RUN_UP);
        self.timeline.travel(start, patience);
        self.settle();
        if self.step() == start {
            (start..step).for_each(|_| self.advance());
        }
        self.anticipate();
    }

    /// Runs on to a goal, but stops at a fault and at `bound`.
    pub fn run(&mut self, goal: Goal, bound: u64, patience: Patience) -> Halt {
        self.timeline.seek(self.step());
        let halt =
            self.timeline.search(Goal { after: Some(self.step()), ..goal }, bound, true, patience);
        self.settle();
        self.anticipate();
        halt
    }

    /// Goes to the first step from `start` on that meets the goal, or stays if there is none.
    pub fn find(&mut self, goal: Goal, start: u64, patience: Patience) -> Halt {
        self.timeline.seek(start);
        let halt = self.timeline.search(goal, u64::MAX, false, patience);
        if halt == Halt::Goal {
            self.settle();
            self.anticipate();
        }
        halt
    }

    /// Stands where the timeline does.
    fn settle(&mut self) {
        let known = self.scenes.get(&self.timeline.step()).cloned();
        self.keep(known.unwrap_or_else(|| Rc::new(Scene::of(&self.timeline))));
    }

    fn advance(&mut self) {
        let next = self.scene.advance(&mut self.timeline);
        self.keep(Rc::new(next));
    }

    fn keep(&mut self, scene: Rc<Scene>) {
        let step = scene.step;
        self.scenes.insert(step, scene.clone());
        self.scene = scene;
        if self.scenes.len() > KEPT_SCENES {
            self.scenes.retain(|kept, _| kept.abs_diff(step) < KEPT_SCENES as u64 / 4);
        }
    }

    fn anticipate(&mut self) {
        self.timeline.anticipate(self.scene.step.saturating_sub(2 * RUN_UP));
    }
}
