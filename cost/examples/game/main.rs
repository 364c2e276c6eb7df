//! A game drives its guards with a Limbo script, a budget of work for each in every frame. It finds
//! the line that makes them slow, and loads a mended script without losing the score.
//!
//! `cargo run --release --example game`
#![forbid(unsafe_code)]

use std::sync::mpsc::{self, Receiver};

use cost::{Adt, Answer, Budget, Context, Error, Function, Handle, HostObject, Mode};
use cost::{NativeModule, Pending, Script, Settings, Status, View};

const SOURCE: &str = include_str!("guards.b");
/// What each guard may spend in a frame.
const FRAME_BUDGET: Budget = Budget::Work(30_000);
const FRAMES: u32 = 300;

#[derive(Adt, Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Adt)]
enum Event {
    Noise { at: Point },
    Bounty { points: i32 },
}

struct Entity {
    at: Point,
    steps: u32,
}

impl HostObject for Entity {
    const NAME: &str = "Entity";
}

struct Game {
    script: Script,
    guards: Vec<Handle<Entity>>,
    /// One suspended call for each guard.
    tasks: Vec<Pending<()>>,
    on_event: Function<Event>,
    /// The tasks that have asked for the next frame.
    waiting: Receiver<Answer<()>>,
}

impl Game {
    fn new() -> Result<Game, Error> {
        let (wait, waiting) = mpsc::channel();
        // All that the script can reach.
        let world = NativeModule::new("$World")
            .declare::<Event>()
            .method("position", |_: &mut Context, entity: &mut Entity| entity.at)
            .method("walk", |_: &mut Context, entity: &mut Entity, to: Point| {
                entity.at.x += (to.x - entity.at.x).clamp(-1.0, 1.0);
                entity.at.y += (to.y - entity.at.y).clamp(-1.0, 1.0);
                entity.steps += 1;
            })
            .function("nextframe", move |_: &mut Context| {
                let (answer, later) = cost::later();
                wait.send(answer).expect("the game outlives its script");
                later
            });
        let mut script = Script::builder().module(world).compile("guards.b", SOURCE)?;
        let on_event = script.call("init", ())?;
        script.set("alertness", 2.5)?;
        let guard = |n: u8| Entity { at: Point { x: f32::from(n) * 9.0, y: 0.0 }, steps: 0 };
        let guards = (0..8).map(guard).map(Handle::new).collect();
        Ok(Game { script, guards, tasks: Vec::new(), on_event, waiting })
    }

    fn start_patrols(&mut self) -> Result<(), Error> {
        let start = |guard: &Handle<Entity>| self.script.start("patrol", guard.clone());
        self.tasks = self.guards.iter().map(start).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Runs one frame, and says how many guards were cut short by their budget.
    fn frame(&mut self, number: u32) -> Result<u32, Error> {
        self.waiting.try_iter().for_each(|answer| answer.give(()));
        if number.is_multiple_of(50) {
            let at = Point { x: number as f32 / 5.0, y: 30.0 };
            self.script.call_function(&self.on_event, Event::Noise { at })?;
            self.script.call_function(&self.on_event, Event::Bounty { points: 10 })?;
        }
        let mut cut_short = 0;
        for task in &self.tasks {
            self.script.resume(task, FRAME_BUDGET)?;
            cut_short += u32::from(self.script.status(task)? == Status::Ready);
        }
        Ok(cut_short)
    }

    fn play(&mut self) -> Result<(), Error> {
        self.start_patrols()?;
        let cut_short = (0..FRAMES).map(|number| self.frame(number)).sum::<Result<u32, _>>()?;
        let mut steps = 0;
        for guard in &self.guards {
            steps += std::mem::take(&mut guard.lock()?.steps);
        }
        let score: i32 = self.script.get("score")?;
        println!("{FRAMES} frames: {steps} steps, {cut_short} turns cut short, score {score}\n");
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    game.script.start_profiling(Settings { mode: Mode::Sample, ..Settings::default() })?;
    game.play()?;
    if let Some(profile) = game.script.take_profile() {
        println!("{}", profile.view(View::Summary));
    }

    // Two edits, as an author would save them while the game runs. The first has a slip in it.
    for test in ["rest != nul", "rest != nil"] {
        match game.script.reload(SOURCE.replace("i < len posts", test)) {
            Ok(()) => println!("Reloaded with `{test}`."),
            Err(error) => println!("{error}\nThe old script is still running."),
        }
        game.play()?;
    }
    Ok(())
}
