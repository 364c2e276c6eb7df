//! What the system keeps for each thread, and what threads share until `pctl` parts them.

use std::any::Any;

use super::descriptor::Table;
use super::environment::Environment;
use super::file::{OpenFile, Target};
use super::namespace::NameSpace;
use super::pool::Id;
use super::waiters::{Ticket, Wait};
use super::{BAD_ARGUMENT, SysResult, System};

const NEWFD: i32 = 1 << 0;
const FORKFD: i32 = 1 << 1;
const NEWNS: i32 = 1 << 2;
const FORKNS: i32 = 1 << 3;
const NEWPGRP: i32 = 1 << 4;
const NODEVS: i32 = 1 << 5;
const NEWENV: i32 = 1 << 6;
const FORKENV: i32 = 1 << 7;

/// The longest error string, in bytes.
const MAX_ERROR: usize = 127;

/// What a new thread shares with its parent.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    pub table: Id<Table>,
    pub name_space: Id<NameSpace>,
    pub environment: Id<Environment>,
}

pub(super) struct Process {
    pub shared: Shared,
    pub group: u32,
    error: Box<str>,
    /// The thread is inside `sleep`, so the next call of it is the return.
    pub asleep: bool,
    pub last_wait: Option<Ticket>,
    /// How far a call had got when it parked or paused: one value for each of its stages.
    progress: Vec<Box<dyn Any + Send>>,
    /// The pipe behind this thread's `wait` file, to which its future children report.
    pub children_report_to: Option<Id<OpenFile>>,
    reports_to: Option<Id<OpenFile>>,
}

impl Process {
    pub fn new(shared: Shared, group: u32) -> Process {
        Process {
            shared,
            group,
            error: Box::default(),
            asleep: false,
            last_wait: None,
            progress: Vec::new(),
            children_report_to: None,
            reports_to: None,
        }
    }
}

impl System {
    /// Registers a new thread, which shares its parent's descriptors, name space and group.
    ///
    /// A thread with no parent need not be registered: that is done when it first needs to be.
    pub fn thread_started(&mut self, id: u32, parent: Option<u32>) {
        let parent = parent.map(|parent| self.process_mut(parent));
        let inherited = parent.map(|p| (p.shared, p.group, p.children_report_to));
        let (shared, group, reports_to) = inherited.unwrap_or((self.unregistered.shared, id, None));
        self.tables.share(shared.table);
        self.name_spaces.share(shared.name_space);
        self.environments.share(shared.environment);
        let reports_to = reports_to.map(|file| self.files.share(file));
        self.groups.entry(group).or_default().insert(id);
        self.processes.insert(id, Process { reports_to, ..Process::new(shared, group) });
    }

    /// Forgets a thread, whether it returned, failed or was killed while parked.
    #[inline]
    pub fn thread_ended(&mut self, id: u32) {
        if self.processes.contains_key(&id) {
            self.remove_process(id);
        }
    }

    fn remove_process(&mut self, id: u32) {
        self.report_exit(id, "");
        let Some(process) = self.processes.remove(&id) else { return };
        if let Some(ticket) = process.last_wait {
            self.waiters.cancel(ticket);
        }
        if let Some(file) = process.children_report_to {
            self.release_file(file);
        }
        self.leave_group(id, process.group);
        self.release_table(process.shared.table);
        self.name_spaces.release(process.shared.name_space);
        self.environments.release(process.shared.environment);
    }

    /// Tells a reader of the parent's `/prog/N/wait` what exception is ending a thread.
    /// It comes before [`System::thread_ended`], which alone reports a clean exit.
    pub fn report_exit(&mut self, id: u32, exception: &str) {
        let process = self.processes.get_mut(&id);
        let Some(file) = process.and_then(|process| process.reports_to.take()) else { return };
        if let Target::Pipe(end) = self.files[file].target {
            let report = format!("{id} \"\":{}", clipped(exception));
            // The reader may have closed the file, which is no fault of this thread's.
            let _ = self.pipes.write(end, report.as_bytes(), &mut self.waiters);
        }
        self.release_file(file);
    }

    /// Sets what `%r` prints in `thread`.
    pub fn set_error(&mut self, thread: u32, message: &str) {
        self.process_mut(thread).error = clipped(message).into();
    }

    /// Ends a call that has failed for this reason, dropping any progress that it had kept.
    pub(crate) fn fail_call(&mut self, thread: u32, cause: &str) {
        self.process_mut(thread).progress.clear();
        self.set_error(thread, cause);
    }

    pub(crate) fn error(&self, thread: u32) -> &str {
        &self.process(thread).error
    }

    /// What `thread` is parked for, if it is.
    pub fn wait_of(&self, thread: u32) -> Option<Wait> {
        self.waiters.wait_of(self.process(thread).last_wait?)
    }

    /// Keeps how far a call has got, for when it is made again after parking or pausing.
    pub(crate) fn keep_progress(&mut self, thread: u32, progress: impl Any + Send) {
        self.process_mut(thread).progress.push(Box::new(progress));
    }

    pub(crate) fn take_progress<T: Any>(&mut self, thread: u32) -> Option<T> {
        let kept = &mut self.processes.get_mut(&thread)?.progress;
        let progress = kept.swap_remove(kept.iter().position(|progress| progress.is::<T>())?);
        progress.downcast().ok().map(|progress| *progress)
    }

    pub(super) fn process(&self, thread: u32) -> &Process {
        self.processes.get(&thread).unwrap_or(&self.unregistered)
    }

    pub(super) fn process_mut(&mut self, thread: u32) -> &mut Process {
        if !self.processes.contains_key(&thread) {
            self.thread_started(thread, None);
        }
        self.processes.get_mut(&thread).expect("it is registered")
    }

    /// `numbers` are the descriptors that `NEWFD` keeps, or that `FORKFD` closes in the old table.
    pub(crate) fn pctl(&mut self, thread: u32, flags: i32, numbers: &[i32]) -> SysResult<()> {
        if flags >> 8 != 0 {
            return Err(BAD_ARGUMENT);
        }
        let mut shared = self.process_mut(thread).shared;
        let asks_for = |wanted: i32| flags & wanted != 0;
        // All that can fail comes before anything is changed.
        let name_space =
            asks_for(NEWNS | FORKNS).then(|| self.copy_name_space(thread, asks_for(NEWNS)));
        let name_space = name_space.transpose()?;
        if asks_for(NEWFD | FORKFD) {
            let old = shared.table;
            shared.table = self.copy_table(old, asks_for(NEWFD).then_some(numbers))?;
            if !asks_for(NEWFD) {
                numbers.iter().for_each(|&number| self.close_number(old, number));
            }
            self.release_table(old);
        }
        if let Some(name_space) = name_space {
            self.name_spaces.replace(&mut shared.name_space, name_space);
        }
        self.name_spaces[shared.name_space].hides_devices |= asks_for(NODEVS);
        if asks_for(NEWENV | FORKENV) {
            let old = &self.environments[shared.environment];
            let new = if asks_for(NEWENV) { self.empty_environment() } else { old.clone() };
            self.environments.replace(&mut shared.environment, new);
        }
        self.process_mut(thread).shared = shared;
        if asks_for(NEWPGRP) {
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

fn clipped(message: &str) -> &str {
    &message[..message.floor_char_boundary(MAX_ERROR)]
}
