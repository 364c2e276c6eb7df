//! Carrying out one command.

use serde::Serialize;

use super::table::{self, Command, Verb};
use crate::explain;
use crate::report::ReportOptions;
use crate::step::breakpoints::Place;
use crate::step::describe;
use crate::step::inspect::Focus;
use crate::step::moves::Move;
use crate::step::query::Variable;
use crate::step::stepper::Stepper;
use crate::step::stop::Reason;
use crate::step::timeline::Patience;

/// What came of a command.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Answer {
    /// The picture has changed. `journey` says what ran, and `note`, unless empty, why it stopped.
    Moved {
        reason: Reason,
        journey: Vec<String>,
        note: String,
    },
    Text {
        lines: Vec<String>,
    },
    Quit,
}

type Answered = Result<Answer, String>;

impl Stepper<'_> {
    /// Carries out one line of text. `line` is the file and line that a command without a place
    /// means, `width` the columns that an answer may use, and `patience` as for [`make`](Self::make).
    pub fn obey(
        &mut self,
        text: &str,
        line: (usize, u32),
        width: Option<usize>,
        patience: Patience,
    ) -> Answered {
        let (command, argument) = Command::parse(text)?;
        let movement = match command.verb {
            Verb::Step => Move::Step(times(argument)?),
            Verb::Next => Move::Next(times(argument)?),
            Verb::Into => Move::Into(times(argument)?),
            Verb::Finish => Move::Finish,
            Verb::Continue => Move::Continue(times(argument)?),
            Verb::Reverse => Move::Reverse(times(argument)?),
            Verb::Back => Move::Back(times(argument)?),
            Verb::Hot => Move::Hot(number(argument)?),
            Verb::Slowest => {
                let (file, line) = self.line_named(argument, line)?;
                Move::Slowest(file, line)
            }
            Verb::Goto => Move::Goto(number(argument)?.ok_or("give a step, as in `goto 0`")?),
            Verb::Undo => Move::Undo,
            Verb::Up => return self.look_outwards(1),
            Verb::Down => return self.look_outwards(-1),
            Verb::Threads if let Some(id) = number(argument)? => {
                let thread = u32::try_from(id).map_err(|_| format!("there is no thread {id}"))?;
                self.look_at(Focus { thread, frame: 0 })?;
                return Ok(looking(format!("looking at thread {id}")));
            }
            Verb::Threads => return text_of(describe::threads(&self.subject, self.picture())),
            Verb::Where => return text_of(describe::stack(&self.subject, self.picture())),
            Verb::Break => return self.add_breakpoint(argument, line),
            Verb::Watch => return self.add_watchpoint(argument),
            Verb::Delete => return text_of([self.breakpoints.delete(argument)?]),
            Verb::Print => return self.print(argument),
            Verb::Locals => return variables(self.locals()?, "no local variables"),
            Verb::Globals => return variables(self.globals()?, "no global variables"),
            Verb::Frame => return self.list_frame(),
            Verb::Heap => {
                let title = describe::heap_title(self.picture());
                return text_of([title].into_iter().chain(describe::heap(self.picture())));
            }
            Verb::Output => return text_of(describe::output(self.output())),
            Verb::Explain => return self.explain(argument, line, width),
            Verb::Help => return text_of(table::help()),
            Verb::Quit => return Ok(Answer::Quit),
        };
        let stop = self.make(movement, patience)?;
        let journey = describe::journey(&self.subject, self.previous(), self.picture());
        Ok(Answer::Moved { reason: stop.reason, journey, note: stop.note })
    }

    fn line_named(&self, text: &str, otherwise: (usize, u32)) -> Result<(usize, u32), String> {
        let found = self.subject.find_line(text, otherwise.0)?;
        found.or(text.is_empty().then_some(otherwise)).ok_or(format!("`{text}` is not a line"))
    }

    fn look_outwards(&mut self, frames: isize) -> Answered {
        let Focus { thread, frame } = self.focus()?;
        let frame = frame.checked_add_signed(frames).ok_or("this is the innermost frame")?;
        self.look_at(Focus { thread, frame })?;
        Ok(looking(format!("looking at frame {frame}")))
    }

    fn add_breakpoint(&mut self, argument: &str, (file, line): (usize, u32)) -> Answered {
        let (place, condition) = split_condition(argument);
        let place = match place {
            "" => Place::Line(file, line),
            place => Place::parse(place, file, &self.subject)?,
        };
        let breakpoint = self.breakpoint(place)?;
        text_of([self.set(breakpoint, condition)?.describe()])
    }

    fn add_watchpoint(&mut self, argument: &str) -> Answered {
        let (expression, condition) = split_condition(argument);
        if expression.is_empty() {
            return Err("give a variable, field or element, as in `watch a[i].name`".into());
        }
        let watchpoint = self.watchpoint(expression)?;
        let now = self.evaluate(expression).map_or_else(
            |mistake| format!("which has no value now: {mistake}"),
            |variable| format!("now {}", variable.value),
        );
        text_of([format!("{}, {now}", self.set(watchpoint, condition)?.describe())])
    }

    fn print(&mut self, expression: &str) -> Answered {
        if expression.is_empty() {
            return Err("give a variable, field or element, as in `print a[i].name`".into());
        }
        text_of([format!("{expression} = {}", self.evaluate(expression)?.value)])
    }

    fn list_frame(&self) -> Answered {
        let frame = self.focus().map(|_| self.picture().frame())?.ok_or("this frame has gone")?;
        let title = format!("frame of {}", frame.function);
        text_of([title].into_iter().chain(describe::frame(frame, |_| true)))
    }

    fn explain(&self, what: &str, here: (usize, u32), width: Option<usize>) -> Answered {
        let options = ReportOptions { width, ..ReportOptions::default() };
        let text = match self.subject.find_line(what, here.0)?.or(what.is_empty().then_some(here)) {
            Some((file, line)) => explain::line(&self.subject, file, line, &options)?,
            None => explain::word(what, &options)?,
        };
        text_of(text.lines().map(String::from))
    }
}

fn text_of(lines: impl IntoIterator<Item = String>) -> Answered {
    Ok(Answer::Text { lines: lines.into_iter().collect() })
}

fn looking(note: String) -> Answer {
    Answer::Moved { reason: Reason::Done, journey: Vec::new(), note }
}

fn variables(all: Vec<Variable>, otherwise: &str) -> Answered {
    let rows = all.iter().map(|variable| format!("{} = {}", variable.name, variable.value));
    text_of(rows.chain(all.is_empty().then(|| otherwise.into())))
}

/// The parts of `WHAT if CONDITION`.
fn split_condition(text: &str) -> (&str, Option<&str>) {
    let is_word = |&(at, _): &(usize, &str)| {
        let (before, after) = (text[..at].chars().next_back(), text[at + 2..].chars().next());
        before.is_none_or(char::is_whitespace)
            && after.is_none_or(|c| c.is_whitespace() || c == '(')
    };
    match text.match_indices("if").find(is_word) {
        Some((at, _)) => (text[..at].trim(), Some(&text[at + 2..])),
        None => (text, None),
    }
}

/// A number as the stepper shows them, with or without commas; `None` for no text.
fn number(text: &str) -> Result<Option<u64>, String> {
    let parse = || text.replace(',', "").parse().map_err(|_| format!("`{text}` is not a number"));
    (!text.is_empty()).then(parse).transpose()
}

fn times(argument: &str) -> Result<u64, String> {
    let times = number(argument)?.unwrap_or(1);
    (times > 0).then_some(times).ok_or("give a count of at least 1".into())
}
