//! What the system keeps for each thread, and what threads share until `pctl` parts them.

use super::descriptor::Table;
use super::environment::Environment;
use super::file::{OpenFile, Target};
use super::io::Transfer;
use super::pool::Id;
use super::waiters::Ticket;
use super::{Outcome, System};

const NEWFD: i32 = 1 << 0;
const FORKFD: i32 = 1 << 1;
const NEWNS: i32 = 1 << 2;
const FORKNS: i32 = 1 << 3;
const NEWPGRP: i32 = 1 << 4;
const NEWENV: i32 = 1 << 6;
const FORKENV: i32 = 1 << 7;

/// The longest error string, in bytes.
const MAX_ERROR: usize = 127;
/// Inferno's first setting: traps on invalid, zero divide, overflow and underflow.
const FIRST_FLOAT_CONTROL: i32 = 0xF;

#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub table: Id<Table>,
    pub directory: Id<Option<String>>,
    pub environment: Id<Environment>,
}

/// The words that `$Math` keeps for a thread. They have no effect on arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct FloatWords {
    pub control: i32,
    pub status: i32,
}

pub(super) struct Process {
    pub shares: Shares,
    pub group: u32,
    error: Box<str>,
    floats: FloatWords,
    /// The thread is inside `sleep`, so the next call of it is the return.
    pub asleep: bool,
    pub last_wait: Option<Ticket>,
    /// How far a parked `readn`, `write` or `stream` had got.
    pub transfer: Option<Box<Transfer>>,
    /// The pipe behind this thread's `wait` file, to which its future children report.
    pub children_report_to: Option<Id<OpenFile>>,
    reports_to: Option<Id<OpenFile>>,
}

impl System {
    /// Registers a new thread. It shares its parent's descriptors, directory and group.
    pub fn thread_started(&mut self, id: u32, parent: Option<u32>) {
        let parent = parent.and_then(|parent| self.processes.get(&parent));
        let shares = parent.map_or(self.first_shares, |parent| parent.shares);
        let first_floats = FloatWords { control: FIRST_FLOAT_CONTROL, status: 0 };
        let process = Process {
            shares: Shares {
                table: self.tables.share(shares.table),
                directory: self.directories.share(shares.directory),
                environment: self.environments.share(shares.environment),
            },
            group: parent.map_or(id, |parent| parent.group),
            error: Box::default(),
            floats: parent.map_or(first_floats, |parent| parent.floats),
            asleep: false,
            last_wait: None,
            transfer: None,
            children_report_to: None,
            reports_to: parent.and_then(|p| p.children_report_to).map(|f| self.files.share(f)),
        };
        self.groups.entry(process.group).or_default().insert(id);
        self.processes.insert(id, process);
    }

    /// Forgets a thread, whether it returned, failed or was killed while parked.
    pub fn thread_ended(&mut self, id: u32) {
        self.report_exit(id, "");
        let Some(process) = self.processes.remove(&id) else { return };
        if let Some(ticket) = process.last_wait {
            self.waiters.cancel(ticket);
        }
        if let Some(file) = process.children_report_to {
            self.release_file(file);
        }
        self.leave_group(id, process.group);
        self.release_table(process.shares.table);
        self.directories.release(process.shares.directory);
        self.environments.release(process.shares.environment);
    }

    /// Tells a reader of the parent's `/prog/N/wait` what exception is ending a thread.
    /// It comes before [`System::thread_ended`], which alone reports a clean exit.
    pub fn report_exit(&mut self, id: u32, exception: &str) {
        let process = self.processes.get_mut(&id);
        let Some(file) = process.and_then(|process| process.reports_to.take()) else { return };
        if let Target::Pipe(end) = self.files[file].target {
            let report = format!("{id} \"\":{exception}");
            // The reader may have closed the file, which is no fault of this thread's.
            let _ = self.pipes.write(end, report.as_bytes(), &mut self.waiters);
        }
        self.release_file(file);
    }

    /// Sets what `%r` prints in `thread`.
    pub fn set_error(&mut self, thread: u32, message: &str) {
        self.process_mut(thread).error = message[..message.floor_char_boundary(MAX_ERROR)].into();
    }

    pub(crate) fn error(&self, thread: u32) -> &str {
        &self.process(thread).error
    }

    pub(crate) fn float_words(&mut self, thread: u32) -> &mut FloatWords {
        &mut self.process_mut(thread).floats
    }

    pub(super) fn process(&self, thread: u32) -> &Process {
        &self.processes[&thread]
    }

    pub(super) fn process_mut(&mut self, thread: u32) -> &mut Process {
        self.processes.get_mut(&thread).expect("only a thread that has started makes calls")
    }

    /// `numbers` are the descriptors that `NEWFD` keeps, or that `FORKFD` closes in the old table.
    pub(crate) fn pctl(&mut self, thread: u32, flags: i32, numbers: &[i32]) -> Outcome<()> {
        let mut shares = self.process(thread).shares;
        if flags & (NEWFD | FORKFD) != 0 {
            let old = shares.table;
            shares.table = self.copy_table(old, (flags & NEWFD != 0).then_some(numbers))?;
            if flags & NEWFD == 0 {
                numbers.iter().for_each(|&number| self.close_number(old, number));
            }
            self.release_table(old);
        }
        if flags & (NEWNS | FORKNS) != 0 {
            let copy = self.directories[shares.directory].clone();
            self.directories.replace(&mut shares.directory, copy);
        }
        if flags & (NEWENV | FORKENV) != 0 {
            let old = &self.environments[shares.environment];
            let new = if flags & NEWENV != 0 { Environment::empty() } else { old.clone() };
            self.environments.replace(&mut shares.environment, new);
        }
        self.process_mut(thread).shares = shares;
        if flags & NEWPGRP != 0 {
            let old = std::mem::replace(&mut self.process_mut(thread).group, thread);
            self.leave_group(thread, old);
            self.groups.entry(thread).or_default().insert(thread);
        }
        Ok(())
    }

    fn leave_group(&mut self, thread: u32, group: u32) {
        let Some(members) = self.groups.get_mut(&group) else { return };
        members.remove(&thread);
        if members.is_empty() {
            self.groups.remove(&group);
        }
    }
}
