//! The meter adds up the means of the opcodes that it sees, by line, by call and for the run.

use cost_vm::code::Flow;
use cost_vm::{ThreadId, Vm};
use serde::Serialize;

use crate::step::code::{Code, Facts};

/// What something has cost so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    pub opcodes: u64,
    pub ns: f64,
    /// The step that it counts from, if its true beginning was passed at full speed.
    pub since: Option<u64>,
}

/// A line and a call include what they called, but no other thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Readings {
    /// This pass over the line.
    pub line: Reading,
    pub call: Reading,
    pub run: Reading,
}

/// A call in progress, with what its thread had spent when it, and this pass over a line, began.
#[derive(Clone, Copy)]
struct Call {
    began: Reading,
    line: usize,
    line_began: Reading,
}

/// One thread.
#[derive(Default)]
struct Account {
    id: u32,
    spent: Reading,
    calls: Vec<Call>,
    /// Whether its last instruction was a call.
    has_called: bool,
    /// Whether `calls` allows for the instruction that it stands before.
    has_arrived: bool,
}

impl Account {
    /// The account of a thread that the meter has not seen before.
    fn open(vm: &Vm, id: u32, code: &Code, start: Reading) -> Account {
        let (seen, unseen) = (start, Reading { since: Some(start.opcodes), ..start });
        let call = |(depth, frame): (usize, cost_vm::Frame)| {
            let facts = code.facts[frame.site().index()];
            let is_new = facts.begins_function && (!facts.is_jump_target || start.opcodes == 0);
            Call {
                began: if depth == 0 && is_new { seen } else { unseen },
                line: facts.line,
                line_began: if depth == 0 && facts.begins_line { seen } else { unseen },
            }
        };
        let mut calls: Vec<Call> = vm.frames(id).enumerate().map(call).collect();
        calls.reverse();
        let has_called = calls.len() == 1 && vm.frames(id).all(|frame| frame.pc() == 0);
        Account { id, spent: seen, calls, has_called, has_arrived: true }
    }
}

#[derive(Default)]
pub struct Meter {
    /// The run's reading when the meter was started, if it has been. Each thread counts on from that.
    started: Option<Reading>,
    run: Reading,
    running: Account,
    slot: usize,
    /// The other threads, by slot.
    resting: Vec<Account>,
    last: Option<usize>,
}

impl Meter {
    pub fn stands_at(&self, step: u64) -> bool {
        self.started.is_some() && self.run.opcodes == step
    }

    /// Starts again wherever the VM stands, unless the meter has kept up with it. The VM's exact
    /// counts give the run's cost, but not when the calls in progress began.
    pub fn catch_up(&mut self, vm: &Vm, code: &Code) {
        if self.stands_at(vm.steps()) {
            return;
        }
        let costs = vm.tallies().into_iter().zip(&code.facts);
        let ns = costs.map(|(tally, facts)| tally.count as f64 * facts.mean_ns).sum();
        let run = Reading { opcodes: vm.steps(), ns, since: None };
        *self = Meter { started: Some(run), run, ..Meter::default() };
        vm.current_thread().into_iter().for_each(|thread| self.switch_to(thread, vm, code));
        if let Some(first) = self.running.calls.first_mut().filter(|_| code.is_single_threaded) {
            // The only thread's first call is the whole run.
            first.began = Reading::default();
        }
    }

    pub fn switch_to(&mut self, thread: ThreadId, vm: &Vm, code: &Code) {
        let slot = thread.slot as usize;
        if self.resting.len() <= slot {
            self.resting.resize_with(slot + 1, Account::default);
        }
        std::mem::swap(&mut self.running, &mut self.resting[self.slot]);
        std::mem::swap(&mut self.running, &mut self.resting[slot]);
        self.slot = slot;
        if self.running.id != thread.id {
            self.running = Account::open(vm, thread.id, code, self.started.unwrap_or_default());
        }
    }

    /// The running thread stands before this instruction.
    #[inline(always)]
    pub fn arrive(&mut self, facts: &Facts) {
        let account = &mut self.running;
        if std::mem::replace(&mut account.has_arrived, true) {
            return;
        }
        // A call to a built-in function comes back within its opcode.
        account.has_called &= facts.begins_function;
        let (spent, line) = (account.spent, facts.line);
        if account.has_called {
            account.calls.push(Call { began: spent, line, line_began: spent });
        } else if let Some(call) = account.calls.last_mut()
            && (facts.begins_line || call.line != line)
        {
            (call.line, call.line_began) = (line, spent);
        }
    }

    /// The running thread has run this instruction.
    #[inline(always)]
    pub fn charge(&mut self, site: usize, facts: &Facts) {
        for reading in [&mut self.run, &mut self.running.spent] {
            reading.opcodes += 1;
            reading.ns += facts.mean_ns;
        }
        (self.running.has_called, self.running.has_arrived) = (facts.flow == Flow::Call, false);
        self.last = Some(site);
        if facts.flow == Flow::Return {
            self.running.calls.pop();
        }
    }

    /// An exception has ended this many of the running thread's calls.
    pub fn unwind(&mut self, frames: usize) {
        let account = &mut self.running;
        account.calls.truncate(account.calls.len().saturating_sub(frames));
        account.has_called = false;
    }

    /// The instruction that ran last.
    pub fn last(&self) -> Option<usize> {
        self.last
    }

    /// Whether the running thread came to its next instruction by a call.
    pub fn has_called(&self) -> bool {
        self.running.has_called
    }

    /// The running thread, and how many calls it has in progress.
    #[inline(always)]
    pub fn running(&self) -> (u32, usize) {
        (self.running.id, self.running.calls.len())
    }

    fn account(&self, thread: u32) -> Option<&Account> {
        std::iter::once(&self.running).chain(&self.resting).find(|account| account.id == thread)
    }

    /// How many calls a thread has in progress, if the meter has seen it.
    pub fn depth(&self, thread: u32) -> Option<usize> {
        self.account(thread).map(|account| account.calls.len())
    }

    /// The readings for a thread's frame; the innermost is 0.
    pub fn readings(&self, thread: u32, frame: usize) -> Readings {
        let account = self.account(thread);
        let found = account.and_then(|it| Some((it.spent, it.calls.iter().rev().nth(frame)?)));
        let Some((spent, call)) = found else {
            let unseen =
                Reading { since: self.started.map(|start| start.opcodes), ..Reading::default() };
            return Readings { line: unseen, call: unseen, run: self.run };
        };
        let since = |then: Reading| Reading {
            opcodes: spent.opcodes - then.opcodes,
            ns: spent.ns - then.ns,
            since: then.since,
        };
        Readings { line: since(call.line_began), call: since(call.began), run: self.run }
    }
}
