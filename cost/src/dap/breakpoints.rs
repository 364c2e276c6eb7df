//! The editor's breakpoints. It sets them a whole group at a time, perhaps before the launch.

use emmy_dap_types::requests::Command;
use emmy_dap_types::responses::{self, ResponseBody};
use emmy_dap_types::types::{self, Source, StoppedEventReason};

use super::disassembly;
use super::sources::Sources;
use crate::step::{Breakpoint, Place, Stepper};

/// A launched program.
pub type Target<'a, 'p> = (&'a mut Stepper<'p>, Sources<'p>);

/// What the editor asked to stop at.
enum Wish {
    Line(Source, i64),
    Function(String),
    /// A watchpoint that was offered, by its `dataId`.
    Data(String),
    Instruction(String, Option<i64>),
}

struct Entry {
    id: i64,
    wish: Wish,
    condition: Option<String>,
    /// The stepper's number for it, once it is set there.
    number: Option<u64>,
}

#[derive(Default)]
pub struct Breakpoints {
    entries: Vec<Entry>,
    last_id: i64,
    offered: Vec<Breakpoint>,
}

impl Breakpoints {
    /// Answers a request if it is one that sets breakpoints.
    pub fn answer(&mut self, command: &Command, target: Option<Target>) -> Option<ResponseBody> {
        Some(match command {
            Command::SetBreakpoints(asked) => {
                let key = |source: &Source| (source.path.clone(), source.source_reference);
                let is_replaced = |wish: &Wish| matches!(wish, Wish::Line(source, _) if key(source) == key(&asked.source));
                let wishes = asked.breakpoints.iter().flatten();
                let wishes =
                    wishes.map(|it| (Wish::Line(asked.source.clone(), it.line), &it.condition));
                let breakpoints = self.replace(is_replaced, wishes, target);
                ResponseBody::SetBreakpoints(responses::SetBreakpointsResponse { breakpoints })
            }
            Command::SetFunctionBreakpoints(asked) => {
                let wishes = asked
                    .breakpoints
                    .iter()
                    .map(|it| (Wish::Function(it.name.clone()), &it.condition));
                let breakpoints =
                    self.replace(|wish| matches!(wish, Wish::Function(_)), wishes, target);
                ResponseBody::SetFunctionBreakpoints(responses::SetFunctionBreakpointsResponse {
                    breakpoints,
                })
            }
            Command::SetDataBreakpoints(asked) => {
                let wishes = asked
                    .breakpoints
                    .iter()
                    .map(|it| (Wish::Data(it.data_id.clone()), &it.condition));
                let breakpoints =
                    self.replace(|wish| matches!(wish, Wish::Data(_)), wishes, target);
                ResponseBody::SetDataBreakpoints(responses::SetDataBreakpointsResponse {
                    breakpoints,
                })
            }
            Command::SetInstructionBreakpoints(asked) => {
                let wishes = asked.breakpoints.iter();
                let wishes = wishes.map(|it| {
                    (Wish::Instruction(it.instruction_reference.clone(), it.offset), &it.condition)
                });
                let breakpoints =
                    self.replace(|wish| matches!(wish, Wish::Instruction(..)), wishes, target);
                ResponseBody::SetInstructionBreakpoints(
                    responses::SetInstructionBreakpointsResponse { breakpoints },
                )
            }
            // An uncaught exception always stops, and there is nothing else to choose.
            Command::SetExceptionBreakpoints(_) => {
                ResponseBody::SetExceptionBreakpoints(Default::default())
            }
            _ => return None,
        })
    }

    fn replace<'w>(
        &mut self,
        is_replaced: impl Fn(&Wish) -> bool,
        wishes: impl Iterator<Item = (Wish, &'w Option<String>)>,
        mut target: Option<Target>,
    ) -> Vec<types::Breakpoint> {
        let old: Vec<_> = self.entries.extract_if(.., |entry| is_replaced(&entry.wish)).collect();
        for number in old.into_iter().filter_map(|entry| entry.number) {
            // The stepper makes one of two that are alike.
            let is_shared = self.entries.iter().any(|entry| entry.number == Some(number));
            if let Some((stepper, _)) = target.as_mut().filter(|_| !is_shared) {
                stepper.breakpoints.remove(number);
            }
        }
        let first = self.entries.len();
        for (wish, condition) in wishes {
            self.last_id += 1;
            let condition = condition.clone().filter(|text| !text.trim().is_empty());
            self.entries.push(Entry { id: self.last_id, wish, condition, number: None });
        }
        self.set_from(first, target)
    }

    /// Sets the entries from `first` on in the stepper, if there is one, and says how that went.
    pub fn set_from(&mut self, first: usize, mut target: Option<Target>) -> Vec<types::Breakpoint> {
        let report = |entry: &mut Entry| {
            let outcome = match &mut target {
                Some((stepper, sources)) => entry.set(stepper, *sources, &self.offered),
                None => Err("the program is yet to be launched".into()),
            };
            let refusal = |why| types::Breakpoint { message: Some(why), ..Default::default() };
            types::Breakpoint { id: Some(entry.id), ..outcome.unwrap_or_else(refusal) }
        };
        self.entries[first..].iter_mut().map(report).collect()
    }

    /// Keeps a watchpoint that the editor may go on to set, and gives its `dataId`.
    pub fn offer(&mut self, watchpoint: Breakpoint) -> String {
        self.offered.push(watchpoint);
        (self.offered.len() - 1).to_string()
    }

    /// The editor's ids for one of the stepper's breakpoints, and its word for stopping there.
    pub fn hit(&self, number: u64) -> (Vec<i64>, StoppedEventReason) {
        let entries = || self.entries.iter().filter(|entry| entry.number == Some(number));
        let reason = match entries().next().map(|entry| &entry.wish) {
            Some(Wish::Line(..)) | None => "breakpoint",
            Some(Wish::Function(_)) => "function breakpoint",
            Some(Wish::Data(_)) => "data breakpoint",
            Some(Wish::Instruction(..)) => "instruction breakpoint",
        };
        (entries().map(|entry| entry.id).collect(), StoppedEventReason::String(reason.into()))
    }
}

impl Entry {
    fn set(
        &mut self,
        stepper: &mut Stepper,
        sources: Sources,
        offered: &[Breakpoint],
    ) -> Result<types::Breakpoint, String> {
        let breakpoint = match &self.wish {
            Wish::Line(source, line) => {
                let file = sources.find(source).ok_or("this file took no part in the run")?;
                stepper.breakpoint(Place::Line(file, sources.inwards(*line)))?
            }
            Wish::Function(name) => stepper.breakpoint(Place::parse(name, 0, &stepper.subject)?)?,
            Wish::Data(id) => {
                let known = id.parse().ok().and_then(|index: usize| offered.get(index));
                known.cloned().ok_or("this data breakpoint is from another session")?
            }
            Wish::Instruction(address, offset) => {
                let site = disassembly::site_at(address, *offset)?;
                stepper.breakpoint(Place::Site(site.try_into().unwrap_or(usize::MAX)))?
            }
        };
        let breakpoint = stepper.set(breakpoint, self.condition.as_deref())?;
        self.number = Some(breakpoint.number);
        Ok(types::Breakpoint {
            verified: true,
            source: breakpoint.line.map(|(file, _)| sources.describe(file)),
            line: breakpoint.line.map(|(_, line)| sources.outwards(line)),
            ..Default::default()
        })
    }
}
