//! The probe of a replay. It adds up measured costs, follows calls and lines, and says when to stop.

use cost_vm::code::Op;
use cost_vm::{Control, Event, Failure, Pace, Probe, Site, Vm};

use crate::profile::{Cost, Totals};

/// What the meter needs to know of an instruction.
#[derive(Clone, Copy)]
pub struct Facts {
    mean_ns: f64,
    /// Its place in [`Totals::lines`].
    line: u32,
    begins_statement: bool,
    begins_function: bool,
    calls: bool,
    returns: bool,
}

impl Facts {
    pub fn of_all(totals: &Totals) -> Vec<Facts> {
        let profile = totals.profile;
        let facts = profile.instructions.iter().enumerate().map(|(site, instruction)| {
            let is = |op: Op| instruction.op == op.name();
            Facts {
                mean_ns: instruction.mean_ns.unwrap_or(0.0),
                line: totals.line_of[site] as u32,
                begins_statement: instruction.begins_statement,
                begins_function: profile.functions[totals.function_of[site]].instructions.start
                    == site,
                calls: is(Op::Call) || is(Op::Mcall),
                returns: is(Op::Ret),
            }
        });
        let mut facts: Vec<Facts> = facts.collect();
        // One can stop on any line that has code.
        for line in &totals.lines {
            if !line.instructions.iter().any(|&site| facts[site].begins_statement) {
                facts[line.instructions[0]].begins_statement = true;
            }
        }
        facts
    }
}

/// The ways in which control came to an instruction, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrival(u8);

impl Arrival {
    pub const ANYHOW: Arrival = Arrival(1);
    /// At the first statement of a pass over its line.
    pub const AT_LINE: Arrival = Arrival(2);
    pub const BY_CALL: Arrival = Arrival(4);

    #[inline(always)]
    pub fn add(&mut self, other: Arrival) {
        self.0 |= other.0;
    }

    #[inline(always)]
    pub fn meets(self, other: Arrival) -> bool {
        self.0 & other.0 != 0
    }
}

/// What has been spent so far. A line and a call include what they called, but no other thread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Readings {
    pub line: Cost,
    pub call: Cost,
    pub run: Cost,
}

/// A call in progress.
#[derive(Clone, Copy)]
struct Call {
    /// What its thread had spent when the call, and this pass over a line, began.
    began: Cost,
    line_began: Cost,
    line: u32,
    /// The latest statement of this pass. Coming to it or an earlier one begins a new pass.
    statement: Option<Site>,
}

/// One thread.
#[derive(Clone, Default)]
struct Account {
    id: u32,
    spent: Cost,
    calls: Vec<Call>,
    is_calling: bool,
    /// How it came to the instruction that it stands before, once that is known.
    arrival: Option<Arrival>,
}

impl Account {
    #[inline(always)]
    fn arrive(&mut self, site: Site, facts: Facts) -> Arrival {
        if let Some(arrival) = self.arrival {
            return arrival;
        }
        let (mut arrival, spent) = (Arrival::ANYHOW, self.spent);
        // A call to a built-in function comes back within its opcode.
        if self.is_calling && facts.begins_function {
            arrival.add(Arrival::BY_CALL);
            let line = facts.line;
            self.calls.push(Call { began: spent, line_began: spent, line, statement: None });
        }
        if let Some(call) = self.calls.last_mut() {
            let has_looped = facts.begins_statement && call.statement >= Some(site);
            if call.line != facts.line || has_looped {
                (call.line, call.line_began, call.statement) = (facts.line, spent, None);
            }
            if facts.begins_statement && call.statement.replace(site).is_none() {
                arrival.add(Arrival::AT_LINE);
            }
        }
        *self.arrival.insert(arrival)
    }
}

/// All that is known of a run besides its VM. Unlike that, it can be copied.
#[derive(Clone, Default)]
pub struct Meter {
    run: Cost,
    running: Account,
    slot: usize,
    /// The other threads, by slot.
    resting: Vec<Account>,
    last: Option<Site>,
}

impl Meter {
    /// The instruction that ran last.
    pub fn last(&self) -> Option<Site> {
        self.last
    }

    /// How the running thread came to its next instruction.
    pub fn arrival(&self) -> Arrival {
        self.running.arrival.unwrap_or_default()
    }

    fn accounts(&self) -> impl Iterator<Item = &Account> {
        std::iter::once(&self.running).chain(&self.resting)
    }

    fn calls(&self, thread: u32) -> (&[Call], Cost) {
        let account = self.accounts().find(|account| account.id == thread);
        account.map_or_else(Default::default, |account| (&account.calls[..], account.spent))
    }

    /// How many calls a thread has in progress.
    pub fn depth(&self, thread: u32) -> usize {
        self.calls(thread).0.len()
    }

    /// The readings for a thread's frame; the innermost is 0.
    pub fn readings(&self, thread: u32, frame: usize) -> Readings {
        let (calls, spent) = self.calls(thread);
        let since = |then: Cost| Cost {
            steps: spent.steps - then.steps,
            work: spent.work - then.work,
            ns: spent.ns - then.ns,
        };
        let call = calls.iter().rev().nth(frame);
        let (line, call) = call.map(|c| (since(c.line_began), since(c.began))).unwrap_or_default();
        Readings { line, call, run: self.run }
    }

    /// About how much memory a copy takes.
    pub fn bytes(&self) -> usize {
        self.accounts().map(|account| size_of::<Account>() + size_of_val(&account.calls[..])).sum()
    }

    fn switch_to(&mut self, id: u32, slot: usize) {
        if self.resting.len() <= slot {
            self.resting.resize_with(slot + 1, Account::default);
        }
        std::mem::swap(&mut self.running, &mut self.resting[self.slot]);
        std::mem::swap(&mut self.running, &mut self.resting[slot]);
        self.slot = slot;
        if self.running.id != id {
            self.running = Account { id, is_calling: true, ..Account::default() };
        }
    }
}

/// A call whose end, or next line, is waited for.
#[derive(Clone, Copy)]
pub struct Follow {
    pub thread: u32,
    pub depth: usize,
    pub by_line: bool,
}

/// Where to stop.
#[derive(Clone, Copy, Default)]
pub struct Goal<'a> {
    /// For each instruction, the arrivals that stop there. It may be empty.
    pub traps: &'a [Arrival],
    pub follow: Option<Follow>,
    /// The step that the search sets out from, which does not count.
    pub after: Option<u64>,
}

/// One leg of a replay.
pub struct Watch<'a> {
    pub meter: &'a mut Meter,
    pub facts: &'a [Facts],
    pub goal: Goal<'a>,
    pub until: u64,
    pub has_arrived: bool,
    /// A thread's uncaught exception, which ends the leg.
    pub fault: Option<Failure>,
}

impl Watch<'_> {
    #[inline(always)]
    fn is_goal(&mut self, site: Site) -> bool {
        let account = &mut self.meter.running;
        let arrival = account.arrive(site, self.facts[site.index()]);
        let is_followed = self.goal.follow.is_some_and(|Follow { thread, depth, by_line }| {
            let is_next_line = by_line && arrival.meets(Arrival::AT_LINE);
            account.id == thread && account.calls.len() < depth + usize::from(is_next_line)
        });
        is_followed || self.goal.traps.get(site.index()).is_some_and(|trap| trap.meets(arrival))
    }
}

impl Probe for Watch<'_> {
    fn pace(&mut self, vm: &mut Control) -> Pace {
        self.has_arrived |= self.is_goal(vm.next_site()) && self.goal.after < Some(vm.steps());
        match self.until.saturating_sub(vm.steps()) {
            left if left > 0 && !self.has_arrived && self.fault.is_none() => Pace::Traced(left),
            _ => Pace::Pause,
        }
    }

    #[inline(always)]
    fn executed(&mut self, site: Site, _: &Vm) {
        let facts = self.facts[site.index()];
        let Meter { run, running, last, .. } = self.meter;
        for cost in [run, &mut running.spent] {
            cost.steps += 1;
            cost.ns += facts.mean_ns;
        }
        (running.is_calling, running.arrival, *last) = (facts.calls, None, Some(site));
        if facts.returns {
            running.calls.pop();
        }
    }

    #[inline(always)]
    fn stops_before(&mut self, site: Site) -> bool {
        self.is_goal(site)
    }

    fn event(&mut self, event: Event, _: &Vm) {
        match event {
            Event::Switched(thread) => self.meter.switch_to(thread.id, thread.slot as usize),
            Event::Caught { frames } => {
                let account = &mut self.meter.running;
                account.calls.truncate(account.calls.len().saturating_sub(frames));
                account.is_calling = false;
            }
            Event::Ended(thread) => {
                self.has_arrived |= self.goal.follow.is_some_and(|call| call.thread == thread.id);
            }
            Event::Uncaught(failure) => self.fault = Some(failure.clone()),
            _ => {}
        }
    }
}
