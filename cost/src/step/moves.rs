//! The ways of moving through a recorded run.

use std::collections::VecDeque;

use cost_vm::Vm;

use super::breakpoints::{Breakpoint, Hit, Hunt, Place};
use super::code::Code;
use super::inspect::Focus;
use super::picture::Picture;
use super::stepper::Stepper;
use super::stop::{Reason, Stop};
use super::timeline::{Arrival, Follow, Goal, Halt, Patience, Timeline};
use crate::view::format::{counted, percent, time};

/// Going backwards, the run is searched over this many steps, and then over more.
const LOOKS_BACK: [u64; 3] = [1 << 12, 1 << 20, u64::MAX];

/// A count says how many times over, and is at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// By opcodes, in whichever thread has the turn.
    Step(u64),
    /// By lines of the call in focus, over what it calls.
    Next(u64),
    /// By lines of the thread in focus, into what it calls.
    Into(u64),
    Finish,
    /// To a breakpoint, a fault or the end.
    Continue(u64),
    /// To an earlier breakpoint, or the start.
    Reverse(u64),
    Back(u64),
    /// To the start of the last line of the call in focus.
    BackLine,
    Goto(u64),
    /// To the instruction of this rank by cost or, given none, of the next rank.
    Hot(Option<u64>),
    /// To the slowest execution that was timed on a line of a file.
    Slowest(usize, u32),
    Undo,
}

type Moved = Result<Stop, String>;

impl Stepper<'_> {
    /// `patience` is told the step now and then during a long move, and says whether to go on.
    pub fn make(&mut self, movement: Move, patience: Patience) -> Moved {
        let from = self.position.step();
        let mut stop = match movement {
            Move::Step(steps) => self.step(steps, patience)?,
            Move::Next(lines) => self.follow(lines, |depth| depth, patience)?,
            Move::Into(lines) => self.follow(lines, |_| usize::MAX, patience)?,
            Move::Finish => self.follow(1, |_| 0, patience)?,
            Move::Continue(times) => self.run_on(times, Goal::default(), u64::MAX, patience)?,
            Move::Reverse(times) => {
                let breakpoints = self.breakpoints.all().to_vec();
                self.reverse(&breakpoints, times, patience)?
            }
            Move::Back(_) if from == 0 => return Err("this is the start of the run".into()),
            Move::Back(steps) => self.go_to(from.saturating_sub(steps), patience),
            Move::BackLine => self.back_a_line(patience)?,
            Move::Goto(step) => self.go_to(step, patience),
            Move::Hot(rank) => self.hot(rank, patience)?,
            Move::Slowest(file, line) => self.slowest(file, line, patience)?,
            Move::Undo => {
                let step = self.trail.pop().ok_or("there is no move to undo")?;
                self.go_to(step, patience)
            }
        };
        if movement != Move::Undo && self.position.step() != from {
            self.trail.push(from);
        }
        self.show();
        if let Some(hazard) = self.hazard() {
            let gap = if stop.note.is_empty() { "" } else { "; " };
            stop = Stop::new(hazard.reason, format!("{}{gap}{}", stop.note, hazard.note));
        }
        Ok(stop)
    }

    /// Runs to the first breakpoint, which may be at the very first instruction.
    pub fn launch(&mut self, patience: Patience) -> Moved {
        let goal = Goal { includes_start: true, ..Goal::default() };
        let stop = self.run_on(1, goal, u64::MAX, patience)?;
        self.show();
        Ok(self.hazard().unwrap_or(stop))
    }

    fn step(&mut self, steps: u64, patience: Patience) -> Moved {
        self.check_not_over()?;
        let last = self.position.step().saturating_add(steps - 1).min(self.end() - 1);
        if last > self.position.step() {
            let stop = self.run_on(1, Goal::default(), last, patience)?;
            if stop.reason != Reason::Done {
                return Ok(stop);
            }
        }
        self.position.step_once();
        Ok(Stop::done())
    }

    /// Runs until the call in focus ends, or a line begins in a call no deeper than `line_depth`
    /// says, given the depth of that one.
    fn follow(&mut self, times: u64, line_depth: fn(usize) -> usize, patience: Patience) -> Moved {
        for _ in 0..times {
            let Picture { focus, depth, .. } = *self.position.picture();
            let follow = focus.map(|Focus { thread, frame }| Follow {
                thread,
                depth: depth - frame,
                line_depth: line_depth(depth - frame),
            });
            let stop = self.run_on(1, Goal { follow, ..Goal::default() }, u64::MAX, patience)?;
            let now = self.position.picture().focus.map(|focus| focus.thread);
            match follow.map(|call| call.thread) {
                _ if stop.reason != Reason::Done => return Ok(stop),
                Some(id) if now != Some(id) => {
                    return Ok(Stop::new(Reason::Done, format!("thread {id} has ended")));
                }
                _ if !patience(self.position.step()) => return Ok(Stop::interrupted()),
                _ => {}
            }
        }
        Ok(Stop::done())
    }

    fn check_not_over(&self) -> Result<(), String> {
        match self.hazard().filter(|_| self.position.step() == self.end()) {
            Some(Stop { note, .. }) => {
                Err(format!("{note}; `back`, `hot` and `goto 0` still work"))
            }
            None => Ok(()),
        }
    }

    /// Runs on to `goal`, a fault or `bound`, or until breakpoints have been hit `times` times.
    fn run_on(&mut self, times: u64, goal: Goal, bound: u64, patience: Patience) -> Moved {
        self.check_not_over()?;
        let (breakpoints, timeline) = (self.breakpoints.all(), self.position.here());
        let (mut hits, mut last) = (0, None);
        let mut is_last = |_: &Vm, hit: Hit| {
            hits += 1;
            let stops = hits == times || hit.mistake.is_some();
            last = stops.then_some(hit);
            stops
        };
        let goal = Goal { stops_at_faults: true, ..goal };
        let halt = hunt(timeline, breakpoints, &self.code, goal, bound, &mut is_last, patience);
        self.position.settle();
        Ok(match (halt, last) {
            (Halt::GivenUp, _) => Stop::interrupted(),
            (Halt::Goal, Some(hit)) => self.describe_hit(breakpoints, hit),
            _ => Stop::new(self.hazard().map_or(Reason::Done, |hazard| hazard.reason), ""),
        })
    }

    fn describe_hit(&self, breakpoints: &[Breakpoint], hit: Hit) -> Stop {
        let breakpoint = &breakpoints[hit.index];
        let mut note = breakpoint.title();
        match hit.change {
            Some((Some(old), new)) if old == new => note += &format!(": changed within {new}"),
            Some((Some(old), new)) => note += &format!(": changed from {old} to {new}"),
            Some((None, new)) => note += &format!(": is now {new}"),
            None => {}
        }
        // A watchpoint stops just past the instruction that made the change.
        let site = self.position.picture().site.filter(|_| breakpoint.is_watchpoint());
        if let Some(site) = site.filter(|&site| !self.code.facts[site].begins_function) {
            note += &format!(", by {}", self.subject.site(site - 1));
        }
        if let Some(mistake) = hit.mistake {
            note += &format!(", which could not be tested: {mistake}");
        }
        Stop::new(Reason::Breakpoint(breakpoint.number), note)
    }

    /// Goes back until breakpoints have been hit `times` times, or else to the start.
    fn reverse(&mut self, breakpoints: &[Breakpoint], times: u64, patience: Patience) -> Moved {
        let now = self.position.step();
        if now == 0 {
            return Err("this is the start of the run".into());
        }
        for steps in LOOKS_BACK.into_iter().filter(|_| !breakpoints.is_empty()) {
            let (start, timeline) = (now.saturating_sub(steps), &mut self.position.timeline);
            timeline.travel(start, patience);
            let mut latest = VecDeque::new();
            let mut keep = |vm: &Vm, hit| {
                latest.push_back((vm.steps(), hit));
                latest.drain(..latest.len().saturating_sub(times as usize));
                false
            };
            let goal = Goal { includes_start: true, ..Goal::default() };
            if timeline.step() != start
                || hunt(timeline, breakpoints, &self.code, goal, now - 1, &mut keep, patience)
                    == Halt::GivenUp
            {
                return Ok(Stop::interrupted());
            }
            if latest.len() as u64 == times
                && let Some((step, hit)) = latest.pop_front()
            {
                let stop = self.go_to(step, patience);
                let has_arrived = stop.reason == Reason::Done;
                return Ok(if has_arrived { self.describe_hit(breakpoints, hit) } else { stop });
            } else if start == 0 {
                break;
            }
        }
        self.go_to(0, patience);
        Ok(Stop::new(Reason::Start, "this is the start of the run"))
    }

    fn back_a_line(&mut self, patience: Patience) -> Moved {
        if self.picture().focus.is_none() {
            return Ok(self.go_to(self.position.step().saturating_sub(1), patience));
        }
        let code = self.code.clone();
        let lines = Breakpoint::at_lines_of(&self.scope()?.0, &code);
        let stop = self.reverse(&[lines], 1, patience)?;
        Ok(if let Reason::Breakpoint(_) = stop.reason { Stop::done() } else { stop })
    }

    fn go_to(&mut self, step: u64, patience: Patience) -> Stop {
        let step = step.min(self.end());
        self.position.go_to(step, patience);
        if self.position.step() == step { Stop::done() } else { Stop::interrupted() }
    }

    /// Goes to an instruction's next execution or, if it has no more, back to its first.
    fn hot(&mut self, rank: Option<u64>, patience: Patience) -> Moved {
        let ran = self.hottest.len();
        let rank = rank.map_or(self.hot_rank % ran.max(1) + 1, |rank| rank as usize);
        let Some(&site) = rank.checked_sub(1).and_then(|index| self.hottest.get(index)) else {
            let ran = counted(ran as u64, "instruction");
            return Err(format!("there is no rank {rank}: {ran} ran"));
        };
        self.hot_rank = rank;
        let (instruction, at_site) =
            (self.subject.instruction(site), [self.breakpoint(Place::Site(site))?]);
        let timeline = self.position.here();
        if timeline.vm().tallies().get(site).is_some_and(|so_far| so_far.count >= instruction.count)
        {
            timeline.seek(0);
        }
        let goal = Goal { includes_start: true, ..Goal::default() };
        let halt = hunt(timeline, &at_site, &self.code, goal, u64::MAX, &mut |_, _| true, patience);
        let what = self.subject.site(site);
        match halt {
            Halt::Goal => self.position.settle(),
            Halt::GivenUp => return Err(format!("interrupted on the way to {what}")),
            _ => return Err(format!("{what} next runs after the end of the recording")),
        }
        let share = percent(self.subject.totals.share(instruction.cost()));
        Ok(Stop::new(Reason::Done, format!("hot {rank}: {what} takes {share} of the run")))
    }

    fn slowest(&mut self, file: usize, line: u32, patience: Patience) -> Moved {
        let place = self.subject.names.place(file, line);
        let total = self.subject.totals.line(file, line).ok_or(format!("{place} has no code"))?;
        let timed = total.instructions.iter().filter_map(|&site| {
            let instruction = self.subject.instruction(site);
            Some((instruction.max_ns?, instruction.slowest_step?, instruction))
        });
        let Some((ns, step, instruction)) = timed.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Err(match total.count {
                0 => format!("{place} never ran"),
                _ => format!("no execution of {place} was timed; `--mode exact` times them all"),
            });
        };
        if step >= self.end() {
            return Err(format!("the slowest execution of {place} is past the recording's end"));
        }
        let (op, mean) = (&instruction.op, time(instruction.mean_ns.unwrap_or(0.0)));
        let among = counted(instruction.timed, "timed execution");
        let note =
            format!("slowest of {among}: this {op} took {}, against a mean of {mean}", time(ns));
        let stop = self.go_to(step, patience);
        Ok(if stop.reason == Reason::Done { Stop { note, ..stop } } else { stop })
    }
}

/// Searches for `goal`, and asks `stops` about each breakpoint that is hit on the way.
fn hunt(
    timeline: &mut Timeline,
    breakpoints: &[Breakpoint],
    code: &Code,
    goal: Goal,
    bound: u64,
    stops: &mut dyn FnMut(&Vm, Hit) -> bool,
    patience: Patience,
) -> Halt {
    let mut hunt = Hunt::new(breakpoints, code, timeline.vm());
    let (traps, needs_meter) = (hunt.traps(), hunt.needs_meter());
    let mut accept = |vm: &Vm, at: Arrival| hunt.test(vm, at).is_some_and(|hit| stops(vm, hit));
    let Goal { follow, stops_at_faults, includes_start, .. } = goal;
    let (traps, accept) = (&traps[..], Some(&mut accept as _));
    let mut goal = Goal { traps, accept, follow, needs_meter, stops_at_faults, includes_start };
    timeline.search(&mut goal, bound, patience)
}
