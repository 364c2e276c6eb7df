//! The engine behind both of the stepper's faces: a command goes in, and an answer comes out.

use std::rc::Rc;

use cost_vm::Cause;

use super::breakpoints::Breakpoints;
use super::command::{self, Command, Verb, number};
use super::moves::Position;
use super::replay::{Arrival, Follow, Goal, Halt, Patience, Timeline};
use super::scene::{Focus, Scene};
use super::{describe, inspect};
use crate::explain::{self, Subject};
use crate::profile::{Ending, Profile};
use crate::replay::Recording;
use crate::report::ReportOptions;
use crate::view::format::{self, count, counted, percent};

/// What came of a command.
pub(super) enum Answer {
    /// The scene has changed from this one. The note, if there is any, says why it stopped.
    Moved {
        from: Rc<Scene>,
        note: String,
    },
    Text(Vec<String>),
    Quit,
}

type Answered = Result<Answer, String>;

/// A recorded run, its profile, and a place in it.
pub struct Stepper<'p> {
    pub(super) subject: Subject<'p>,
    pub(super) position: Position,
    pub(super) breakpoints: Breakpoints,
    /// The columns that an answer may use, if they are limited.
    pub(super) width: Option<usize>,
    /// The instructions that ran, costliest first, and how many of them `hot` has been through.
    hottest: Vec<usize>,
    hot_rank: usize,
    /// Where each move began.
    trail: Vec<u64>,
}

impl<'p> Stepper<'p> {
    /// Stands at the first instruction. `profile` must be of the run that was recorded.
    pub fn new(profile: &'p Profile, recording: Recording) -> Self {
        let subject = Subject::new(profile);
        let weight = |site: usize| subject.totals.weight(profile.instructions[site].cost());
        let mut hottest: Vec<_> = (0..profile.instructions.len()).collect();
        hottest.retain(|&site| profile.instructions[site].count > 0);
        hottest.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        Stepper {
            position: Position::new(Timeline::new(recording, &subject.totals)),
            subject,
            breakpoints: Breakpoints::default(),
            width: None,
            hottest,
            hot_rank: 0,
            trail: Vec::new(),
        }
    }

    pub(super) fn scene(&self) -> &Scene {
        self.position.scene()
    }

    pub(super) fn end(&self) -> u64 {
        self.position.timeline().recording().end()
    }

    /// The file and line in focus.
    pub(super) fn line(&self) -> (usize, u32) {
        let instruction = self.scene().site().map(|site| self.subject.instruction(site));
        instruction.map_or((0, 1), |instruction| (instruction.file, instruction.line))
    }

    /// What the program has written so far.
    pub(super) fn output(&self) -> &[u8] {
        &self.position.timeline().recording().output()[..self.scene().output]
    }

    /// What the first pass came to.
    pub(super) fn introduction(&self) -> String {
        let run = describe::cost(&self.subject, self.subject.totals.run.cost);
        let ending = match &self.subject.totals.profile.ending {
            Ending::Finished => String::new(),
            Ending::Failed(why) => format!(" It failed: {why}."),
            Ending::Interrupted(signal) => format!(" It was interrupted by {signal}."),
        };
        let cut = self.cut().map_or(String::new(), |cut| format!(" But {cut}."));
        format!("Profiled {run}.{ending}{cut}")
    }

    fn cut(&self) -> Option<String> {
        let limit = format::bytes(self.position.timeline().recording().cut_at()?);
        let end = count(self.end());
        Some(format!(
            "the recording reached its size limit of {limit} at step {end}; --max-recording raises it"
        ))
    }

    /// Carries out one line. `line` is the source line that a command without a place means.
    pub(super) fn obey(&mut self, text: &str, line: (usize, u32), patience: Patience) -> Answered {
        let (command, argument) = Command::parse(text)?;
        let from = self.position.scene().clone();
        let here = self.subject.names.place(line.0, line.1);
        let place = if argument.is_empty() { &here } else { argument };
        let note = match command.verb {
            Verb::Step => self.step(times(argument)?, patience)?,
            Verb::Next => self.next(times(argument)?, patience)?,
            Verb::Finish => self.follow(false, patience)?.unwrap_or_default(),
            Verb::Continue => self.run(None, u64::MAX, patience)?.unwrap_or_default(),
            Verb::Back => self.back(times(argument)?, patience)?,
            Verb::Hot => self.hot(number(argument)?, patience)?,
            Verb::Goto => {
                self.go_to(number(argument)?.ok_or("give a step, as in `goto 0`")?, patience)
            }
            Verb::Undo => {
                let step = self.trail.pop().ok_or("there is no move to undo")?;
                self.go_to(step, patience)
            }
            Verb::Up => self.look_at_frame(1)?,
            Verb::Down => self.look_at_frame(-1)?,
            Verb::Threads if let Some(id) = number(argument)? => self.look_at_thread(id)?,
            Verb::Threads => return Ok(Answer::Text(describe::threads(&self.subject, &from))),
            Verb::Where => return Ok(Answer::Text(describe::stack(&self.subject, &from))),
            Verb::Locals => return Ok(Answer::Text(describe::locals(&from))),
            Verb::Output => return Ok(Answer::Text(describe::output(self.output()))),
            Verb::Help => return Ok(Answer::Text(command::help())),
            Verb::Print => return self.print(argument).map(say),
            Verb::Break => {
                return self
                    .breakpoints
                    .add(place, line.0, &self.subject)
                    .map(|it| say(it.describe()));
            }
            Verb::Delete => return self.breakpoints.delete(argument).map(say),
            Verb::Explain => return self.explain(place, line.0),
            Verb::Quit => return Ok(Answer::Quit),
        };
        if command.verb != Verb::Undo && self.position.step() != from.step {
            self.trail.push(from.step);
        }
        let notes = [note, self.hazard().unwrap_or_default()];
        let notes: Vec<_> = notes.into_iter().filter(|note| !note.is_empty()).collect();
        Ok(Answer::Moved { from, note: notes.join("; ") })
    }

    /// Why one cannot simply step on from here.
    pub(super) fn hazard(&self) -> Option<String> {
        let step = self.position.step();
        if let Some(fault) = self.position.timeline().fault_at(step) {
            let how = if let Cause::Exception(_) = fault.cause { "fault" } else { "limit" };
            return Some(format!("{how} at {}", fault.headline()));
        }
        (step == self.end()).then(|| {
            self.cut().unwrap_or_else(|| match &self.subject.totals.profile.ending {
                Ending::Finished => "the program has finished".into(),
                Ending::Failed(why) => format!("the program has failed: {why}"),
                Ending::Interrupted(signal) => format!("the run was interrupted here by {signal}"),
            })
        })
    }

    fn check_not_over(&self) -> Result<(), String> {
        match self.hazard().filter(|_| self.position.step() == self.end()) {
            Some(why) => Err(format!("{why}; `back`, `hot` and `goto 0` still work")),
            None => Ok(()),
        }
    }

    fn step(&mut self, steps: u64, patience: Patience) -> Result<String, String> {
        self.check_not_over()?;
        let last = self.position.step().saturating_add(steps - 1).min(self.end() - 1);
        if last > self.position.step()
            && let Some(note) = self.run(None, last, patience)?
        {
            return Ok(note);
        }
        self.position.step_once();
        Ok(String::new())
    }

    fn next(&mut self, lines: u64, patience: Patience) -> Result<String, String> {
        for _ in 0..lines {
            if let Some(note) = self.follow(true, patience)? {
                return Ok(note);
            } else if !patience(self.position.step()) {
                return Ok("interrupted".into());
            }
        }
        Ok(String::new())
    }

    /// Runs to the next line, or the end, of the call in focus.
    fn follow(&mut self, by_line: bool, patience: Patience) -> Result<Option<String>, String> {
        self.check_not_over()?;
        let Scene { focus, depth, .. } = *self.scene();
        let follow = focus.map(|at| Follow { thread: at.thread, depth: depth - at.frame, by_line });
        let note = self.run(follow, u64::MAX, patience)?;
        let (before, now) = (focus.map(|at| at.thread), self.scene().focus.map(|at| at.thread));
        Ok(note.or_else(|| {
            before.filter(|_| now != before).map(|id| format!("thread {id} has ended"))
        }))
    }

    /// Gives a note, which may be empty, if something other than `follow` or `bound` stopped it.
    fn run(
        &mut self,
        follow: Option<Follow>,
        bound: u64,
        patience: Patience,
    ) -> Result<Option<String>, String> {
        self.check_not_over()?;
        let traps = self.breakpoints.traps(self.subject.totals.line_of.len());
        let halt = self.position.run(Goal { traps: &traps, follow, after: None }, bound, patience);
        let arrival = self.position.timeline().meter().arrival();
        let hit = self.scene().site().and_then(|site| self.breakpoints.hit(site, arrival));
        Ok(match (halt, hit) {
            (Halt::GivenUp, _) => Some("interrupted".into()),
            (Halt::Goal, Some(hit)) => Some(format!("breakpoint {} at {}", hit.number, hit.name)),
            _ => self.hazard().map(|_| String::new()),
        })
    }

    fn back(&mut self, steps: u64, patience: Patience) -> Result<String, String> {
        match self.position.step() {
            0 => Err("this is the start of the run".into()),
            step => Ok(self.go_to(step.saturating_sub(steps), patience)),
        }
    }

    fn go_to(&mut self, step: u64, patience: Patience) -> String {
        let step = step.min(self.end());
        self.position.go_to(step, patience);
        if self.position.step() == step { String::new() } else { "interrupted".into() }
    }

    /// Goes to an instruction's next execution or, if it has no more, back to its first.
    fn hot(&mut self, rank: Option<u64>, patience: Patience) -> Result<String, String> {
        let ran = self.hottest.len();
        let rank = rank.map_or(self.hot_rank % ran.max(1) + 1, |rank| rank as usize);
        let Some(&site) = rank.checked_sub(1).and_then(|index| self.hottest.get(index)) else {
            return Err(format!(
                "there is no rank {rank}: {} ran",
                counted(ran as u64, "instruction")
            ));
        };
        self.hot_rank = rank;
        let instruction = self.subject.instruction(site);
        let so_far = self.position.here().vm().tallies().get(site).map_or(0, |tally| tally.count);
        let mut traps = vec![Arrival::default(); site];
        traps.push(Arrival::ANYHOW);
        let goal = Goal { traps: &traps, ..Goal::default() };
        let mut halt = Halt::Bound;
        if so_far < instruction.count {
            halt = self.position.find(goal, self.position.step(), patience);
        }
        if halt == Halt::Bound && so_far > 0 {
            halt = self.position.find(goal, 0, patience);
        }
        let (what, share) =
            (describe::site(&self.subject, site), self.subject.totals.share(instruction.cost()));
        match halt {
            Halt::Goal => Ok(format!("hot {rank}: {what} takes {} of the run", percent(share))),
            Halt::GivenUp => Err(format!("interrupted on the way to {what}")),
            _ => Err(format!("{what} first runs after the end of the recording")),
        }
    }

    fn focus(&self) -> Result<Focus, String> {
        self.scene()
            .focus
            .ok_or("the program has finished, and its variables are gone; try `back`".into())
    }

    fn look_at_frame(&mut self, outwards: isize) -> Result<String, String> {
        let Focus { thread, frame } = self.focus()?;
        let frame = frame.checked_add_signed(outwards).ok_or("this is the innermost frame")?;
        if frame >= self.scene().depth {
            return Err("this is the outermost frame".into());
        }
        self.position.look_at(Focus { thread, frame });
        Ok(format!("looking at frame {frame}"))
    }

    fn look_at_thread(&mut self, id: u64) -> Result<String, String> {
        let found = self.position.here().vm().threads().find(|(it, _)| u64::from(it.id) == id);
        let (thread, _) =
            found.ok_or(format!("there is no thread {id} now; `threads` lists them"))?;
        self.position.look_at(Focus { thread: thread.id, frame: 0 });
        Ok(format!("looking at thread {id}"))
    }

    fn print(&mut self, expression: &str) -> Result<String, String> {
        if expression.is_empty() {
            return Err("give a variable, field or element, as in `print a[i].name`".into());
        }
        let frame = self.focus()?.frame(self.position.here()).ok_or("this frame has gone")?;
        Ok(format!(
            "{expression} = {}",
            inspect::evaluate(&inspect::Expression::parse(expression)?, &frame, &[])?.show(600)
        ))
    }

    fn explain(&self, what: &str, file: usize) -> Answered {
        let options = ReportOptions { width: self.width, ..ReportOptions::default() };
        let text = match self.subject.find_line(what, file)? {
            Some((file, line)) => explain::line(&self.subject, file, line, &options)?,
            None => explain::opcode(explain::find_opcode(what)?, &options),
        };
        Ok(Answer::Text(text.lines().map(String::from).collect()))
    }
}

fn say(line: String) -> Answer {
    Answer::Text(vec![line])
}

fn times(argument: &str) -> Result<u64, String> {
    Some(number(argument)?.unwrap_or(1))
        .filter(|&times| times > 0)
        .ok_or("give a count of at least 1".into())
}
