//! Testing breakpoints during one search of the timeline.

use cost_vm::Vm;
use cost_vm::code::Flow;

use super::breakpoint::{Breakpoint, Trigger};
use super::watch::Watch;
use crate::step::code::{Code, Facts};
use crate::step::inspect::{Focus, Scope, evaluate, named};
use crate::step::timeline::{Arrival, Trap};

/// About how many characters a watched value is given.
const ROOM: usize = 40;

/// A breakpoint has stopped the run.
pub struct Hit {
    /// Its place among those that were hunted.
    pub index: usize,
    /// A watched value before and after. There may have been none before.
    pub change: Option<(Option<String>, String)>,
    /// Why its condition could not be tested, which also stops the run.
    pub mistake: Option<String>,
}

pub struct Hunt<'a> {
    breakpoints: &'a [Breakpoint],
    code: &'a Code<'a>,
    /// For each watchpoint, the digest and the text of its value when last seen.
    seen: Vec<Option<(u64, String)>>,
}

impl<'a> Hunt<'a> {
    /// A hunt that sets out from where `vm` stands.
    pub fn new(breakpoints: &'a [Breakpoint], code: &'a Code<'a>, vm: &Vm) -> Self {
        let value = |breakpoint: &Breakpoint| match &breakpoint.trigger {
            Trigger::Change(watch) => watch.value(vm).map(|term| (term.digest(), term.show(ROOM))),
            _ => None,
        };
        Hunt { breakpoints, code, seen: breakpoints.iter().map(value).collect() }
    }

    /// By site, when [`test`](Self::test) must be asked.
    pub fn traps(&self) -> Vec<Trap> {
        let (facts, mut traps) = (&self.code.facts, vec![Trap::None; self.code.facts.len()]);
        let goes_straight_on = |writer: &Facts| writer.flow == Flow::Next && !writer.waits;
        for breakpoint in self.breakpoints {
            for &site in &breakpoint.sites {
                // What follows a rare write may be a hot instruction, so the break is at the write.
                let follows_write = breakpoint.is_watchpoint() && !facts[site].begins_function;
                let first = site - usize::from(follows_write && goes_straight_on(&facts[site - 1]));
                traps[site] = traps[site].max(Trap::After);
                traps[first] = Trap::Break;
            }
        }
        traps
    }

    /// Whether a function that is to be stopped in begins with a loop.
    pub fn needs_meter(&self) -> bool {
        let functions = self.breakpoints.iter().filter(|it| matches!(it.trigger, Trigger::Call));
        functions.flat_map(|it| &it.sites).any(|&site| self.code.facts[site].is_jump_target)
    }

    /// The first breakpoint that stops here. All are tested, so that each watchpoint keeps up.
    pub fn test(&mut self, vm: &Vm, arrival: Arrival) -> Option<Hit> {
        (0..self.breakpoints.len())
            .filter_map(|index| self.test_one(index, vm, arrival))
            .reduce(|first, _| first)
    }

    fn test_one(&mut self, index: usize, vm: &Vm, arrival: Arrival) -> Option<Hit> {
        let breakpoint = &self.breakpoints[index];
        breakpoint.sites.binary_search(&arrival.site).ok()?;
        let (running, mut change) = (vm.current_thread()?.id, None);
        let is_triggered = match &breakpoint.trigger {
            Trigger::Always => true,
            Trigger::Call => {
                arrival.by_call != Some(false) || !self.code.facts[arrival.site].is_jump_target
            }
            &Trigger::Within { thread, depth } => {
                thread == running && vm.frames(thread).nth(depth).is_none()
            }
            Trigger::Change(watch) => {
                change = self.change(index, watch, vm);
                change.is_some()
            }
        };
        let verdict = match &breakpoint.condition {
            _ if !is_triggered => return None,
            None => Ok(true),
            Some((_, condition)) => {
                let scope = match &breakpoint.trigger {
                    Trigger::Change(watch) => watch.scope(vm)?,
                    _ => Scope::new(vm, Focus { thread: running, frame: 0 })?,
                };
                // `break 12 if i > 5` passes over `for(i := 0; …)` where there is no `i` yet.
                let is_known = |name| named(name, &scope).is_some();
                evaluate(condition, &scope, &[]).and_then(|term| term.is_true()).or_else(
                    |mistake| {
                        if condition.variables().all(is_known) { Err(mistake) } else { Ok(false) }
                    },
                )
            }
        };
        (verdict != Ok(false)).then(|| Hit { index, change, mistake: verdict.err() })
    }

    fn change(&mut self, index: usize, watch: &Watch, vm: &Vm) -> Option<(Option<String>, String)> {
        let Some(term) = watch.value(vm) else {
            self.seen[index] = None;
            return None;
        };
        let digest = term.digest();
        if self.seen[index].as_ref().is_some_and(|(old, _)| *old == digest) {
            return None;
        }
        let new = term.show(ROOM);
        Some((self.seen[index].replace((digest, new.clone())).map(|(_, old)| old), new))
    }
}
