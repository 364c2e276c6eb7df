//! One breakpoint, and the set of them.

use super::watch::Watch;
use crate::step::code::Code;
use crate::step::inspect::{Expression, Scope};
use crate::suggest;
use crate::view::format::counted;

/// What must hold, besides being at one of its sites, for a breakpoint to stop.
#[derive(Clone)]
pub enum Trigger {
    Always,
    /// The function was just called, rather than looped back to its start.
    Call,
    /// The value has changed.
    Change(Watch),
    /// It is this thread, with at most this many calls in progress.
    Within {
        thread: u32,
        depth: usize,
    },
}

#[derive(Clone)]
pub struct Breakpoint {
    pub number: u64,
    /// Where it is, or what it watches.
    pub name: String,
    /// The file and line that it is shown at.
    pub line: Option<(usize, u32)>,
    /// In ascending order.
    pub(super) sites: Vec<usize>,
    pub(super) trigger: Trigger,
    pub(super) condition: Option<(String, Expression)>,
    /// How often the whole run comes to it.
    pub(super) count: u64,
}

impl Breakpoint {
    pub(super) fn new(name: String, sites: Vec<usize>, trigger: Trigger) -> Breakpoint {
        Breakpoint { number: 0, name, line: None, sites, trigger, condition: None, count: 0 }
    }

    /// Stops when the value of `text`, as it is meant in `scope`, has changed.
    pub(in crate::step) fn watching(
        text: &str,
        scope: &Scope,
        code: &Code,
    ) -> Result<Self, String> {
        let (watch, sites) = Watch::new(Expression::parse(text)?, scope, code)?;
        Ok(Breakpoint::new(text.into(), sites, Trigger::Change(watch)))
    }

    /// Stops at each new line of a thread's frame, or of one of its callers.
    pub(in crate::step) fn at_lines_of(scope: &Scope, code: &Code) -> Breakpoint {
        let frames = || scope.vm.frames(scope.focus.thread).skip(scope.focus.frame);
        let sites = (0..code.facts.len()).filter(|&site| code.facts[site].begins_line).collect();
        let trigger = Trigger::Within { thread: scope.focus.thread, depth: frames().count() };
        Breakpoint::new(String::new(), sites, trigger)
    }

    /// Makes it stop only when `text` is true. Its names must be known wherever it can stop.
    pub(in crate::step) fn set_condition(&mut self, text: &str, code: &Code) -> Result<(), String> {
        let condition = Expression::parse(text)?;
        for leaf in condition.leaves() {
            match leaf {
                Expression::Variable(name) => self.check_name(name, code)?,
                Expression::Object(_) => return Err("a condition cannot name an object".into()),
                _ => {}
            }
        }
        self.condition = Some((text.trim().into(), condition));
        Ok(())
    }

    fn check_name(&self, name: &str, code: &Code) -> Result<(), String> {
        let names = || self.sites.iter().flat_map(|&site| code.names_at(site));
        if matches!(self.trigger, Trigger::Change(_)) || names().any(|known| known == name) {
            return Ok(());
        }
        let hint = suggest::hint(name, names(), "a condition is tested before the line runs");
        Err(format!("there is no variable `{name}` at {}; {hint}", self.name))
    }

    pub fn is_watchpoint(&self) -> bool {
        matches!(self.trigger, Trigger::Change(_))
    }

    /// Such as `breakpoint 2 at a.b:3 if i > 5`, or `watchpoint 3 on sum`.
    pub fn title(&self) -> String {
        let (noun, at) =
            if self.is_watchpoint() { ("watchpoint", "on") } else { ("breakpoint", "at") };
        let condition = self.condition.as_ref().map(|(text, _)| format!(" if {text}"));
        format!("{noun} {} {at} {}{}", self.number, self.name, condition.unwrap_or_default())
    }

    pub fn describe(&self) -> String {
        let verb = if self.condition.is_some() { "tested" } else { "reached" };
        match self.count {
            _ if self.is_watchpoint() => self.title(),
            0 => format!("{}, never reached in this run", self.title()),
            count => format!("{}, {verb} {} in this run", self.title(), counted(count, "time")),
        }
    }
}

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    made: u64,
}

impl Breakpoints {
    pub fn all(&self) -> &[Breakpoint] {
        &self.all
    }

    /// Gives it a number, unless there is already one just like it.
    pub fn add(&mut self, mut new: Breakpoint) -> &Breakpoint {
        let is_same = |old: &Breakpoint| {
            (&old.name, &old.sites, &old.condition) == (&new.name, &new.sites, &new.condition)
                && !new.is_watchpoint()
        };
        if let Some(same) = self.all.iter().position(is_same) {
            return &self.all[same];
        }
        self.made += 1;
        new.number = self.made;
        self.all.push_mut(new)
    }

    pub fn remove(&mut self, number: u64) {
        self.all.retain(|breakpoint| breakpoint.number != number);
    }

    /// Removes one by its number or name or, given neither, all. Says what went.
    pub fn delete(&mut self, which: &str) -> Result<String, String> {
        if matches!(which, "" | "all") {
            let all = self.all.drain(..).len() as u64;
            return Ok(format!("deleted {}", counted(all, "breakpoint")));
        }
        let is_meant =
            |it: &Breakpoint| which.parse().map_or(it.name == which, |n: u64| n == it.number);
        match self.all.iter().position(is_meant) {
            Some(index) => Ok(format!("deleted {}", self.all.remove(index).title())),
            None => Err(format!("there is no breakpoint {which}; {}", self.summary())),
        }
    }

    /// Such as `set: 1 at a.b:3, 2 at op newa`.
    pub fn summary(&self) -> String {
        let brief = |it: &Breakpoint| {
            format!("{} {} {}", it.number, if it.is_watchpoint() { "on" } else { "at" }, it.name)
        };
        let all: Vec<_> = self.all.iter().map(brief).collect();
        if all.is_empty() { "none is set".into() } else { format!("set: {}", all.join(", ")) }
    }

    pub fn on_line(&self, line: (usize, u32)) -> Option<&Breakpoint> {
        self.all.iter().find(|breakpoint| breakpoint.line == Some(line))
    }
}
