//! What there is to see at one step, as plain data that outlasts the VM it was read from.

use cost_vm::ThreadState;
use cost_vm::code::Name;

pub use super::inspect::Focus;
use super::inspect::{Execution, Scope, Term};
use super::replay::{Readings, Timeline};

/// How many frames and threads a scene lists.
const LISTED: usize = 64;

impl Focus {
    /// The running thread or, once none can run, the oldest that is left.
    pub fn of(timeline: &Timeline) -> Option<Focus> {
        let vm = timeline.vm();
        let has_failed = |state| state == ThreadState::Stopped;
        let left = || vm.threads().min_by_key(|&(thread, state)| (!has_failed(state), thread.id));
        let thread = vm.current_thread().or_else(|| left().map(|(thread, _)| thread))?;
        Some(Focus { thread: thread.id, frame: 0 })
    }

    pub fn frame(self, timeline: &Timeline) -> Option<Scope<'_>> {
        Scope::new(timeline.vm(), self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thread {
    pub id: u32,
    pub state: &'static str,
    pub site: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub step: u64,
    /// `None` once every thread has ended.
    pub focus: Option<Focus>,
    /// The instruction that the focus stands at.
    pub next: Option<Execution>,
    /// The instruction that led here, if it was run by itself.
    pub ran: Option<Execution>,
    /// The site of that instruction, however it was run.
    pub last: Option<usize>,
    pub locals: Vec<(Name, String)>,
    /// The sites of the innermost frames, and how many frames there are.
    pub stack: Vec<usize>,
    pub depth: usize,
    /// The oldest threads, and how many there are.
    pub threads: Vec<Thread>,
    pub thread_count: usize,
    pub readings: Readings,
    /// How many bytes of output have been written.
    pub output: usize,
}

impl Scene {
    pub fn capture(timeline: &Timeline, focus: Option<Focus>) -> Scene {
        let (vm, meter) = (timeline.vm(), timeline.meter());
        let frame = focus.and_then(|focus| focus.frame(timeline));
        let Focus { thread, frame: place } = focus.unwrap_or(Focus { thread: 0, frame: 0 });
        let stack: Vec<_> = vm.frames(thread).take(LISTED).map(|f| f.site().index()).collect();
        Scene {
            step: timeline.step(),
            focus,
            next: frame.map(|frame| Execution::before(&frame)),
            ran: None,
            last: meter.last().map(|site| site.index()),
            locals: frame
                .iter()
                .flat_map(Scope::locals)
                .map(|(name, value)| (name, Term::Stored(value).show(60)))
                .collect(),
            depth: if stack.len() < LISTED { stack.len() } else { meter.depth(thread) },
            stack,
            threads: threads(timeline),
            thread_count: vm.threads().count(),
            readings: meter.readings(thread, place),
            output: timeline.output_length(),
        }
    }

    /// The scene of the running thread.
    pub fn of(timeline: &Timeline) -> Scene {
        Scene::capture(timeline, Focus::of(timeline))
    }

    /// Runs one opcode from this scene, where `timeline` must stand, and gives the next.
    pub fn advance(&self, timeline: &mut Timeline) -> Scene {
        timeline.seek(self.step + 1);
        let mut ran = self.next.clone();
        let frame = self.focus.and_then(|focus| focus.frame(timeline));
        if let Some((ran, frame)) = ran.as_mut().zip(frame) {
            ran.complete(&frame);
        }
        Scene { ran, ..Scene::of(timeline) }
    }

    /// The instruction in focus or, after the end, the last to run.
    pub fn site(&self) -> Option<usize> {
        self.next.as_ref().map(|next| next.site).or(self.last)
    }
}

fn threads(timeline: &Timeline) -> Vec<Thread> {
    let vm = timeline.vm();
    let mut all: Vec<_> = vm.threads().collect();
    if all.len() > LISTED {
        all.select_nth_unstable_by_key(LISTED, |(thread, _)| thread.id);
        all.truncate(LISTED);
    }
    all.sort_by_key(|(thread, _)| thread.id);
    let describe = |(thread, state)| {
        let state = match state {
            ThreadState::Ready if vm.current_thread() == Some(thread) => "running",
            ThreadState::Ready => "ready",
            ThreadState::Communicating => "blocked",
            ThreadState::Waiting => "waiting",
            ThreadState::Stopped => "failed",
        };
        Some(Thread { id: thread.id, state, site: vm.frames(thread.id).next()?.site().index() })
    };
    all.into_iter().filter_map(describe).collect()
}
