//! A place in a recorded run, the picture of it, and the breakpoints that are set.

use std::rc::Rc;

use cost_vm::{Cause, Vm};

use super::breakpoints::{Breakpoint, Breakpoints, Place};
use super::code::Code;
use super::inspect::{Focus, Scope};
use super::picture::{Numbering, Picture};
use super::position::Position;
use super::run::Run;
use super::stop::{Reason, Stop};
use super::timeline::Timeline;
use crate::explain::Subject;
use crate::profile::Ending;
use crate::view::format::{self, count};

pub struct Stepper<'p> {
    pub subject: Subject<'p>,
    pub breakpoints: Breakpoints,
    run: &'p Run,
    pub(super) code: Rc<Code<'p>>,
    pub(super) position: Position<'p>,
    numbering: Numbering,
    /// The position's picture with its objects numbered, and the one before the last move.
    picture: Picture,
    previous: Picture,
    /// The instructions that ran, costliest first, and how many of them `hot` has been through.
    pub(super) hottest: Vec<usize>,
    pub(super) hot_rank: usize,
    /// Where each move began.
    pub(super) trail: Vec<u64>,
}

impl<'p> Stepper<'p> {
    /// Stands at the first instruction.
    pub fn new(run: &'p Run) -> Self {
        let (profile, subject) = (&run.profile, Subject::new(&run.profile));
        let weight = |site: usize| subject.totals.weight(profile.instructions[site].cost());
        let mut hottest: Vec<_> = (0..profile.instructions.len()).collect();
        hottest.retain(|&site| profile.instructions[site].count > 0);
        hottest.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        let code = Rc::new(Code::new(&run.modules, &subject.totals));
        let position =
            Position::new(Timeline::new(&run.recording, code.clone(), profile.peak_heap_bytes));
        let mut numbering = Numbering::default();
        let picture = numbering.apply(position.picture(), &Picture::default());
        Stepper {
            subject,
            breakpoints: Breakpoints::default(),
            run,
            code,
            position,
            numbering,
            previous: picture.clone(),
            picture,
            hottest,
            hot_rank: 0,
            trail: Vec::new(),
        }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// The picture before the last move.
    pub fn previous(&self) -> &Picture {
        &self.previous
    }

    /// The pictures that are known to lead up to this one, the latest first.
    pub fn history(&self) -> impl Iterator<Item = &Picture> {
        self.position.history()
    }

    pub fn run(&self) -> &'p Run {
        self.run
    }

    /// The last step.
    pub fn end(&self) -> u64 {
        self.position.timeline.end()
    }

    /// The file and line in focus.
    pub fn line(&self) -> (usize, u32) {
        let instruction = self.picture.site.map(|site| self.subject.instruction(site));
        instruction.map_or((0, 1), |instruction| (instruction.file, instruction.line))
    }

    /// What the program has written so far.
    pub fn output(&self) -> &'p [u8] {
        &self.run.output()[..self.picture.output]
    }

    /// Says so if the recording lacks the end of the run.
    pub fn cut(&self) -> Option<String> {
        let (limit, end) = (format::bytes(self.run.recording.cut_at()?), count(self.end()));
        Some(format!(
            "the recording reached its size limit of {limit} at step {end}; --max-recording raises it"
        ))
    }

    /// Why one cannot simply step on from here.
    pub fn hazard(&self) -> Option<Stop> {
        let step = self.position.step();
        if let Some(fault) = self.position.timeline.fault_at(step) {
            let how = if let Cause::Exception(_) = fault.cause { "fault" } else { "limit" };
            return Some(Stop::new(Reason::Fault, format!("{how} at {}", fault.headline())));
        }
        let ending = || match &self.run.profile.ending {
            Ending::Finished => "the program has finished".into(),
            Ending::Failed(why) => format!("the program has failed: {why}"),
            Ending::Interrupted(signal) => format!("the run was interrupted here by {signal}"),
        };
        (step == self.end()).then(|| Stop::new(Reason::End, self.cut().unwrap_or_else(ending)))
    }

    /// The frame in focus.
    pub fn focus(&self) -> Result<Focus, String> {
        let gone = "the program has finished, and its variables are gone; try `back`";
        self.picture.focus.ok_or(gone.into())
    }

    /// The VM at this step, with the picture of it.
    pub(super) fn vm(&mut self) -> (&Vm, &Picture) {
        (self.position.here().vm(), &self.picture)
    }

    pub(super) fn scope(&mut self) -> Result<(Scope<'_>, &Picture), String> {
        let (focus, (vm, picture)) = (self.focus()?, self.vm());
        Ok((Scope::new(vm, focus).ok_or("this frame has gone")?, picture))
    }

    /// Puts another frame or thread in focus, until the next move.
    pub fn look_at(&mut self, focus: Focus) -> Result<(), String> {
        if self.picture.focus == Some(focus) {
            return Ok(());
        }
        match (self.vm().0.frames(focus.thread).take(focus.frame + 1).count(), focus.thread) {
            (0, id) => return Err(format!("there is no thread {id} now; `threads` lists them")),
            (depth, _) if depth == focus.frame => return Err("this is the outermost frame".into()),
            _ => self.position.look_at(focus),
        }
        self.show();
        Ok(())
    }

    /// Takes the picture of wherever the position now is.
    pub(super) fn show(&mut self) {
        let picture = self.numbering.apply(self.position.picture(), &self.picture);
        self.previous = std::mem::replace(&mut self.picture, picture);
    }

    /// A breakpoint to add to [`breakpoints`](Self::breakpoints).
    pub fn breakpoint(&self, place: Place) -> Result<Breakpoint, String> {
        place.resolve(&self.subject, &self.code)
    }

    /// A watchpoint on an expression of the frame in focus.
    pub fn watchpoint(&mut self, expression: &str) -> Result<Breakpoint, String> {
        let code = self.code.clone();
        Breakpoint::watching(expression, &self.scope()?.0, &code)
    }

    /// Sets a breakpoint that stops only if its condition, when it has one, is true.
    pub fn set(
        &mut self,
        mut new: Breakpoint,
        condition: Option<&str>,
    ) -> Result<&Breakpoint, String> {
        condition.map(|text| new.set_condition(text, &self.code)).transpose()?;
        Ok(self.breakpoints.add(new))
    }
}
