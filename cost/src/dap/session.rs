//! A launched program: the requests that look at it, and those that move it.

use std::io;

use emmy_dap_types::events::{BreakpointEventBody, Event, ExitedEventBody, StoppedEventBody};
use emmy_dap_types::requests::{self, Command};
use emmy_dap_types::responses::{self, ResponseBody};
use emmy_dap_types::types::{
    BreakpointEventReason, DataBreakpointAccessType, OutputEventCategory, Source, StackFrame,
    SteppingGranularity, StoppedEventReason, Thread,
};

use super::breakpoints::Breakpoints;
use super::client::Client;
use super::disassembly;
use super::sources::Sources;
use super::variables::References;
use crate::profile::Ending;
use crate::step::{Answer, Focus, Move, Reason, Run, Stepper, Stop, describe};

/// The most frames that are listed for an editor that does not ask a page at a time.
const MOST_FRAMES: usize = 10_000;

/// What the editor said before the launch.
#[derive(Default)]
pub struct Setup {
    pub counts_from_zero: bool,
    pub stops_on_entry: bool,
    pub ignores_breakpoints: bool,
    pub is_configured: bool,
}

/// What is to be done once a request has been answered.
enum Sequel {
    Nothing,
    Start,
    /// A move of this thread.
    Move(i64, Move),
    /// One instruction of this thread, and all of any call that it makes.
    StepOver(i64),
    /// The console has already made a move.
    Report(Stop),
    Leave,
}

pub struct Session<'p> {
    client: Client,
    stepper: Stepper<'p>,
    sources: Sources<'p>,
    breakpoints: Breakpoints,
    references: References,
    setup: Setup,
    /// How much of the program's output the editor has been sent.
    printed: usize,
    /// The step of the last fault that was reported.
    fault: Option<u64>,
}

impl<'p> Session<'p> {
    pub fn new(client: Client, run: &'p Run, breakpoints: Breakpoints, setup: Setup) -> Self {
        let sources = Sources { profile: &run.profile, counts_from_zero: setup.counts_from_zero };
        let (stepper, references) = (Stepper::new(run), References::default());
        Session {
            client,
            stepper,
            sources,
            breakpoints,
            references,
            setup,
            printed: 0,
            fault: None,
        }
    }

    pub fn serve(mut self) -> io::Result<()> {
        let introduction = describe::introduction(&self.stepper.subject, self.stepper.cut());
        self.client.print(OutputEventCategory::Console, introduction + "\n")?;
        for breakpoint in self.breakpoints.set_from(0, Some((&mut self.stepper, self.sources))) {
            let reason = BreakpointEventReason::Changed;
            self.client.tell(Event::Breakpoint(BreakpointEventBody { reason, breakpoint }))?;
        }
        if self.setup.is_configured {
            self.start()?;
        }
        while let Some(request) = self.client.receive()? {
            let (answer, sequel) = match request.parse().and_then(|command| self.answer(command)) {
                Ok((body, sequel)) => (Ok(body), sequel),
                Err(mistake) => (Err(mistake), Sequel::Nothing),
            };
            self.client.respond(&request, answer)?;
            match sequel {
                Sequel::Nothing => {}
                Sequel::Start => self.start()?,
                Sequel::Move(thread, movement) => self.travel(thread, movement, false)?,
                Sequel::StepOver(thread) => self.travel(thread, Move::Step(1), true)?,
                Sequel::Report(stop) => self.report(stop, StoppedEventReason::Goto)?,
                Sequel::Leave => break,
            }
        }
        Ok(())
    }

    fn answer(&mut self, command: Command) -> Result<(ResponseBody, Sequel), String> {
        use ResponseBody as Body;
        let by_opcode = |granularity| matches!(granularity, Some(SteppingGranularity::Instruction));
        Ok(match command {
            Command::ConfigurationDone => (Body::ConfigurationDone, Sequel::Start),
            Command::Disconnect(_) => (Body::Disconnect, Sequel::Leave),
            // The move that it was meant for has stopped already.
            Command::Pause(_) => (Body::Pause, Sequel::Nothing),
            Command::Continue(it) => {
                let body = responses::ContinueResponse { all_threads_continued: Some(true) };
                (Body::Continue(body), Sequel::Move(it.thread_id, Move::Continue(1)))
            }
            Command::ReverseContinue(it) => {
                (Body::ReverseContinue, Sequel::Move(it.thread_id, Move::Reverse(1)))
            }
            Command::Next(it) => match by_opcode(it.granularity) {
                true => (Body::Next, Sequel::StepOver(it.thread_id)),
                false => (Body::Next, Sequel::Move(it.thread_id, Move::Next(1))),
            },
            Command::StepIn(it) => {
                let movement =
                    if by_opcode(it.granularity) { Move::Step(1) } else { Move::Into(1) };
                (Body::StepIn, Sequel::Move(it.thread_id, movement))
            }
            Command::StepOut(it) => (Body::StepOut, Sequel::Move(it.thread_id, Move::Finish)),
            Command::StepBack(it) => {
                let movement =
                    if by_opcode(it.granularity) { Move::Back(1) } else { Move::BackLine };
                (Body::StepBack, Sequel::Move(it.thread_id, movement))
            }
            Command::Evaluate(ref it) if let Some(command) = it.expression.strip_prefix(':') => {
                self.look_at(it.frame_id)?;
                self.obey(command)?
            }
            other => (self.look(other)?, Sequel::Nothing),
        })
    }

    /// Answers a request that moves nothing.
    fn look(&mut self, command: Command) -> Result<ResponseBody, String> {
        Ok(match command {
            Command::Threads => ResponseBody::Threads(self.threads()),
            Command::StackTrace(asked) => ResponseBody::StackTrace(self.stack_trace(&asked)),
            Command::Scopes(asked) => {
                let scopes = self.references.scopes(asked.frame_id)?;
                ResponseBody::Scopes(responses::ScopesResponse { scopes })
            }
            Command::Variables(asked) => {
                let variables = self.references.variables(&asked, &mut self.stepper)?;
                ResponseBody::Variables(responses::VariablesResponse { variables })
            }
            Command::Evaluate(asked) => {
                let focus = self.look_at(asked.frame_id)?;
                let variable = self.stepper.evaluate(&asked.expression)?;
                ResponseBody::Evaluate(self.references.value(focus, variable))
            }
            Command::DataBreakpointInfo(asked) => {
                ResponseBody::DataBreakpointInfo(self.offer_watchpoint(&asked))
            }
            Command::Disassemble(asked) => {
                let instructions =
                    disassembly::disassemble(&asked, &self.stepper.subject, self.sources)?;
                ResponseBody::Disassemble(responses::DisassembleResponse { instructions })
            }
            Command::Source(asked) => {
                let source_reference = asked.source_reference.try_into().ok();
                let source = Source { source_reference, ..asked.source.unwrap_or_default() };
                let file = self.sources.find(&source).ok_or("this file took no part in the run")?;
                let content = self.sources.profile.files[file].text.clone();
                ResponseBody::Source(responses::SourceResponse { content, mime_type: None })
            }
            other => {
                let answer =
                    self.breakpoints.answer(&other, Some((&mut self.stepper, self.sources)));
                answer.ok_or("cost does not support this request")?
            }
        })
    }

    /// Puts a frame in focus or, given none, the innermost of the thread in focus.
    fn look_at(&mut self, frame_id: Option<i64>) -> Result<Focus, String> {
        let focus = match frame_id {
            Some(id) => self.references.frame(id)?,
            None => Focus { frame: 0, ..self.stepper.focus()? },
        };
        self.stepper.look_at(focus).map(|()| focus)
    }

    fn threads(&mut self) -> responses::ThreadsResponse {
        let (subject, picture) = (&self.stepper.subject, self.stepper.picture());
        let threads = picture.threads.iter().map(|thread| Thread {
            id: thread.id.into(),
            name: format!(
                "thread {}, {} in {}",
                thread.id,
                thread.state,
                subject.function(thread.site)
            ),
        });
        responses::ThreadsResponse { threads: threads.collect() }
    }

    fn stack_trace(
        &mut self,
        asked: &requests::StackTraceArguments,
    ) -> responses::StackTraceResponse {
        let thread = asked.thread_id.try_into().unwrap_or(0);
        let sites = self.stepper.stack(thread);
        let first = asked.start_frame.unwrap_or(0).try_into().unwrap_or(0);
        let levels =
            asked.levels.filter(|&levels| levels > 0).map_or(MOST_FRAMES, |it| it as usize);
        let describe = |(frame, &site): (usize, &usize)| {
            let instruction = self.stepper.subject.instruction(site);
            StackFrame {
                id: self.references.frame_id(Focus { thread, frame }),
                name: self.stepper.subject.function(site).into(),
                source: Some(self.sources.describe(instruction.file)),
                line: self.sources.outwards(instruction.line),
                column: self.sources.outwards(1),
                instruction_pointer_reference: Some(disassembly::address(site as i64)),
                ..Default::default()
            }
        };
        let stack_frames =
            sites.iter().enumerate().skip(first).take(levels).map(describe).collect();
        responses::StackTraceResponse { stack_frames, total_frames: Some(sites.len() as i64) }
    }

    fn offer_watchpoint(
        &mut self,
        asked: &requests::DataBreakpointInfoArguments,
    ) -> responses::DataBreakpointInfoResponse {
        let found = match asked.variables_reference {
            Some(reference @ 1..) => self.references.expression(reference, &asked.name),
            _ => self.look_at(asked.frame_id).map(|focus| (focus, asked.name.clone())),
        };
        let watchpoint = found.and_then(|(focus, expression)| {
            self.stepper.look_at(focus)?;
            self.stepper.watchpoint(&expression)
        });
        let (description, data_id) = match watchpoint {
            Ok(watchpoint) => (watchpoint.name.clone(), Some(self.breakpoints.offer(watchpoint))),
            Err(why) => (why, None),
        };
        let access_types = Some(vec![DataBreakpointAccessType::Write]);
        responses::DataBreakpointInfoResponse {
            data_id,
            description,
            access_types,
            can_persist: None,
        }
    }

    /// Carries out one of the stepper's own commands, from the editor's console.
    fn obey(&mut self, command: &str) -> Result<(ResponseBody, Sequel), String> {
        let (line, patience) = (self.stepper.line(), &mut |_| !self.client.has_interrupted());
        let (lines, sequel) = match self.stepper.obey(command, line, None, patience)? {
            Answer::Moved { reason, journey, note } => {
                (journey, Sequel::Report(Stop { reason, note }))
            }
            Answer::Text { lines } => (lines, Sequel::Nothing),
            Answer::Quit => return Err("stop the session from the editor".into()),
        };
        let body = responses::EvaluateResponse { result: lines.join("\n"), ..Default::default() };
        Ok((ResponseBody::Evaluate(body), sequel))
    }

    fn start(&mut self) -> io::Result<()> {
        if self.setup.ignores_breakpoints {
            return self.finish();
        } else if self.setup.stops_on_entry {
            let stop = Stop { reason: Reason::Done, note: String::new() };
            return self.report(stop, StoppedEventReason::Entry);
        }
        match self.stepper.launch(&mut |_| !self.client.has_interrupted()) {
            Ok(stop) => self.report(stop, StoppedEventReason::Step),
            Err(_) => self.finish(),
        }
    }

    fn travel(&mut self, thread: i64, movement: Move, over_calls: bool) -> io::Result<()> {
        // A thread that has gone cannot be followed, and the move is then of the one that runs.
        let _ = self.stepper.look_at(Focus { thread: thread.try_into().unwrap_or(0), frame: 0 });
        let before = (self.stepper.picture().focus, self.stepper.picture().depth);
        let patience = &mut |_| !self.client.has_interrupted();
        let mut moved = self.stepper.make(movement, patience);
        let now = self.stepper.picture();
        let has_called = now.focus == before.0 && now.depth > before.1;
        if over_calls && has_called {
            moved = self.stepper.make(Move::Finish, patience);
        }
        match moved {
            Ok(stop) => self.report(stop, StoppedEventReason::Step),
            Err(_) if self.stepper.picture().step == self.stepper.end() => self.finish(),
            Err(note) => {
                self.report(Stop { reason: Reason::Start, note }, StoppedEventReason::Step)
            }
        }
    }

    /// Tells the editor where a move has ended. `usual` is the reason if nothing cut it short.
    fn report(&mut self, stop: Stop, usual: StoppedEventReason) -> io::Result<()> {
        let step = self.stepper.picture().step;
        // The editor stops at an end that is news: a deadlock, a limit, or that of the recording.
        let is_expected = self.fault.is_some_and(|fault| fault + 1 == step)
            || (self.sources.profile.ending == Ending::Finished && self.stepper.cut().is_none());
        self.fault = (stop.reason == Reason::Fault).then_some(step);
        let (ids, reason) = match stop.reason {
            Reason::End if is_expected => return self.finish(),
            Reason::Done => (None, usual),
            Reason::Start => (None, StoppedEventReason::Entry),
            Reason::Interrupted => (None, StoppedEventReason::Pause),
            Reason::Fault | Reason::End => (None, StoppedEventReason::Exception),
            Reason::Breakpoint(number) => {
                let (ids, reason) = self.breakpoints.hit(number);
                (Some(ids), reason)
            }
        };
        self.references = References::default();
        self.print(self.stepper.output())?;
        let note = Some(stop.note).filter(|note| !note.is_empty());
        self.client.tell(Event::Stopped(StoppedEventBody {
            reason,
            description: note.clone(),
            text: note,
            thread_id: self.stepper.picture().focus.map(|focus| focus.thread.into()),
            all_threads_stopped: Some(true),
            hit_breakpoint_ids: ids,
            preserve_focus_hint: None,
        }))
    }

    /// Sends what is new of `output`. Going back unprints nothing.
    fn print(&mut self, output: &[u8]) -> io::Result<()> {
        let new = output.get(self.printed..).unwrap_or_default();
        self.printed += new.len();
        match new {
            [] => Ok(()),
            new => {
                self.client.print(OutputEventCategory::Stdout, String::from_utf8_lossy(new).into())
            }
        }
    }

    fn finish(&mut self) -> io::Result<()> {
        self.print(self.stepper.run().output())?;
        let exit_code = (self.sources.profile.ending != Ending::Finished).into();
        self.client.tell(Event::Exited(ExitedEventBody { exit_code }))?;
        self.client.tell(Event::Terminated(None))
    }
}
