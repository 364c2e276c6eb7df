//! The operating system that a Limbo program sees: processes, descriptors, pipes and devices.
//!
//! A call that cannot finish parks its thread and returns [`SysError::Parked`]. Once woken, the
//! thread makes the same call again. All that is kept here is charged to the memory budget.
//! Nothing here touches the heap or the outside world directly.

mod descriptor;
mod device;
mod environment;
mod file;
mod io;
mod namespace;
mod pipe;
mod pool;
mod process;
mod resource;
#[cfg(test)]
mod tests;
mod waiters;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use crate::budget::{Budget, Charge, OutOfMemory};
use crate::host::{Direction, Handle, Host, NO_DESCRIPTORS, Reply, Request};
pub(crate) use descriptor::Descriptor;
use descriptor::Table;
pub(crate) use device::Order;
pub use device::Region;
use environment::Environment;
use file::OpenFile;
use namespace::NameSpace;
use pipe::Pipes;
use pool::Pool;
use process::{Process, Shared};
use resource::Resource;
pub(crate) use waiters::Wait;
use waiters::Waiters;

/// Time slices between looks at the clock while a thread sleeps.
const TICKS_PER_CLOCK_CHECK: u32 = 8;
/// Time slices between flushes of output, and between polls of files that threads wait on.
const TICKS_PER_POLL: u32 = 128;

/// Why a system call has no result.
#[derive(Debug, PartialEq)]
pub(crate) enum SysError {
    /// The call gives -1 or nil, and this becomes the thread's error string.
    Failed(Cow<'static, str>),
    /// The thread must wait, then call again.
    Parked,
    /// The stop flag is set. The call must be made again when the run goes on.
    Paused,
    /// There is no room for what the call needs. It may succeed once garbage has been collected.
    OutOfMemory,
    /// No more files can be open. It may succeed once garbage has been collected.
    NoDescriptors,
    /// The call raises an exception.
    ClosedPipe,
    /// The call must be made again after [`System::supply_profile`].
    NeedsProfile,
}

pub(crate) type SysResult<T> = Result<T, SysError>;

const fn error(message: &'static str) -> SysError {
    SysError::Failed(Cow::Borrowed(message))
}

const BAD_ARGUMENT: SysError = error("bad arg in system call");
const DENIED: SysError = error("permission denied");
const MISSING: SysError = error(crate::host::NOT_FOUND);
const NOT_DIRECTORY: SysError = error("not a directory");
const WRONG_USE: SysError = error("inappropriate use of fd");

/// A reply other than the one that was hoped for.
impl From<Reply> for SysError {
    fn from(reply: Reply) -> SysError {
        match reply {
            Reply::Failed(cause) if cause == NO_DESCRIPTORS => SysError::NoDescriptors,
            Reply::Failed(cause) => SysError::Failed(cause.into()),
            _ => error("i/o error"),
        }
    }
}

impl From<OutOfMemory> for SysError {
    fn from(_: OutOfMemory) -> SysError {
        SysError::OutOfMemory
    }
}

/// All that the built-in modules remember on behalf of one VM.
pub(crate) struct System {
    host: Box<dyn Host>,
    pub budget: Budget,
    /// Work done for the call in progress, which the VM takes.
    pub work: u64,
    stop: Arc<AtomicBool>,
    processes: FxHashMap<u32, Process>,
    /// The members of each process group, which bears its founder's id.
    groups: FxHashMap<u32, FxHashSet<u32>>,
    /// What a thread with no parent starts as. What it shares lasts from one call by the host to
    /// the next.
    unregistered: Process,
    tables: Pool<Table>,
    name_spaces: Pool<NameSpace>,
    environments: Pool<Environment>,
    files: Pool<OpenFile>,
    resources: Slab<Resource>,
    resources_charge: Charge,
    pipes: Pipes,
    waiters: Waiters,
    orders: VecDeque<Order>,
    supplied_profile: Option<String>,
    /// The reading of the host's clock that `/dev/busec` and `$Bench` count from.
    stopwatch_start: u64,
    ticks: u32,
    unflushed: bool,
}

impl System {
    /// A system with no threads yet. It asks nothing of `host` until a program does.
    pub fn new(host: Box<dyn Host>, budget: Budget, stop: Arc<AtomicBool>) -> System {
        let (mut tables, mut name_spaces, mut environments) = Default::default();
        let mut files = Pool::default();
        let first_shared = Shared {
            table: Pool::insert(&mut tables, Table::standard(&mut files, &budget)),
            name_space: Pool::insert(&mut name_spaces, NameSpace::new(&budget)),
            environment: Pool::insert(&mut environments, Environment::default()),
        };
        System {
            host,
            stop,
            work: 0,
            processes: FxHashMap::default(),
            groups: FxHashMap::default(),
            unregistered: Process::new(first_shared, 0),
            tables,
            name_spaces,
            environments,
            files,
            resources: Slab::new(),
            resources_charge: budget.account(),
            pipes: Pipes::new(&budget),
            waiters: Waiters::default(),
            orders: VecDeque::new(),
            supplied_profile: None,
            stopwatch_start: 0,
            ticks: 0,
            unflushed: false,
            budget,
        }
    }

    pub fn set_stop_flag(&mut self, flag: Arc<AtomicBool>) {
        self.host.set_stop_flag(&flag);
        self.stop = flag;
    }

    /// Whether the run has been asked to stop, so that a long call should pause.
    pub fn must_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Whether [`System::next_woken`] may have a thread to give.
    #[inline]
    pub fn has_woken(&self) -> bool {
        self.waiters.has_woken()
    }

    /// A parked thread that can run again. Threads that have since ended are left out.
    pub fn next_woken(&mut self) -> Option<u32> {
        std::iter::from_fn(|| self.waiters.next_woken()).find(|id| self.processes.contains_key(id))
    }

    /// Marks the end of a time slice. Now and then this wakes sleepers and readers and flushes
    /// output; it goes by the number of ticks, so that a replay makes the same requests.
    #[inline]
    pub fn tick(&mut self) {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(TICKS_PER_CLOCK_CHECK) {
            self.look_outside();
        }
    }

    fn look_outside(&mut self) {
        self.wake_sleepers();
        if self.ticks.is_multiple_of(TICKS_PER_POLL) {
            self.poll_files();
        }
    }

    /// Wakes the threads whose time has come or whose file is ready, without waiting for any.
    pub fn poll(&mut self) {
        self.wake_sleepers();
        self.poll_files();
    }

    fn poll_files(&mut self) {
        self.flush();
        let files = self.waiters.host_files();
        if !files.is_empty() {
            self.await_host(&files, Some(0), &AtomicBool::new(false));
        }
    }

    /// Blocks until a thread can be woken or `stop` is set. False if that can never happen.
    pub fn wait(&mut self, stop: &AtomicBool) -> bool {
        if self.has_woken() {
            return true;
        }
        self.flush();
        let (files, until) = (self.waiters.host_files(), self.waiters.first_deadline());
        if files.is_empty() && until.is_none() {
            return false;
        }
        self.await_host(&files, until, stop);
        self.wake_sleepers();
        true
    }

    fn await_host(&mut self, files: &[(Handle, Direction)], until: Option<u64>, stop: &AtomicBool) {
        if let Reply::Ready(ready) = self.host.request(Request::Wait { files, until, stop }) {
            for (file, direction) in ready {
                self.waiters.wake_all(Wait::Host(file, direction));
            }
        }
    }

    fn wake_sleepers(&mut self) {
        if self.waiters.first_deadline().is_some() {
            let now = self.elapsed();
            self.waiters.wake_sleepers(now);
        }
    }

    /// Writes a message of the VM's own to the host's standard error, if that was granted.
    pub fn write_stderr(&mut self, text: &str) {
        let data = text.as_bytes();
        self.host.request(Request::Write { file: Handle::STDERR, data, offset: None });
    }

    /// Sends on any output that the host has held back.
    #[inline]
    pub fn flush(&mut self) {
        if self.unflushed {
            self.host.request(Request::Flush);
            // The stop flag may have cut that short.
            self.unflushed = self.must_stop();
        }
    }

    /// Lets other threads run for at least `milliseconds`, or for one turn if that is not positive.
    pub(crate) fn sleep(&mut self, thread: u32, milliseconds: i32) -> SysResult<()> {
        if std::mem::take(&mut self.process_mut(thread).asleep) {
            return Ok(());
        }
        self.process_mut(thread).asleep = true;
        if milliseconds > 0 {
            let deadline = self.elapsed().saturating_add(milliseconds as u64 * 1_000_000);
            return Err(self.park(thread, Wait::Time(deadline)));
        }
        Err(self.give_way(thread))
    }

    /// Parks the thread for one turn.
    fn give_way(&mut self, thread: u32) -> SysError {
        // Threads that only yield never use up a time slice, and must not starve the sleepers.
        self.tick();
        self.waiters.wake(thread);
        SysError::Parked
    }

    fn park(&mut self, thread: u32, event: Wait) -> SysError {
        self.tick();
        self.process_mut(thread).last_wait = Some(self.waiters.park(thread, event));
        SysError::Parked
    }

    /// Nanoseconds since the host began.
    pub(crate) fn elapsed(&mut self) -> u64 {
        self.ask_number(Request::Elapsed).unwrap_or(0)
    }

    /// Nanoseconds since the last [`System::reset_stopwatch`].
    pub(crate) fn stopwatch(&mut self) -> u64 {
        self.elapsed().saturating_sub(self.stopwatch_start)
    }

    pub(crate) fn reset_stopwatch(&mut self) {
        self.stopwatch_start = self.elapsed();
    }

    fn ask_number(&mut self, request: Request) -> SysResult<u64> {
        match self.host.request(request) {
            Reply::Number(number) => Ok(number),
            other => Err(other.into()),
        }
    }

    fn ask_text(&mut self, request: Request) -> SysResult<String> {
        match self.host.request(request) {
            Reply::Text(text) => Ok(text),
            other => Err(other.into()),
        }
    }

    fn ask_done(&mut self, request: Request) -> SysResult<()> {
        match self.host.request(request) {
            Reply::Done => Ok(()),
            other => Err(other.into()),
        }
    }
}

impl Drop for System {
    fn drop(&mut self) {
        self.remove_temporary_files();
    }
}
