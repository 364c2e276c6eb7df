//! The machine itself: loaded code, threads, the interpreter and the scheduler.
//!
//! Read `dispatch.rs` first, then `ops/`. You may skip `specialise/`.
//!
//! The unsafe code here rests on three things. Operands lie within their frames and hold the class
//! of value that their role says, which the verifier checked. Pointers lead to objects of the type
//! that the compiler says, which `Module::new` was promised and `load` checks across modules. And
//! cells, tables and targets never move or go away while the VM lasts.
#![allow(unsafe_code)]

mod cell;
mod cpu;
mod dispatch;
mod entry;
mod exit;
mod failure;
mod follow;
mod frame;
mod holdings;
mod inspect;
mod link;
mod marker;
mod meter;
mod natives;
mod ops;
mod probe;
mod schedule;
mod slow_path;
mod specialise;
mod thread;
mod watch;

pub use dispatch::Dispatch;
pub use entry::{CallError, Callable, Instance, Pending, Progress, Status};
pub use follow::{Stretch, Transfer};
pub use holdings::Holding;
pub use inspect::{Contents, Frame, Pointer, Slots};
pub use link::{LoadError, Loader, Tallies, Tally};
pub use marker::{Doing, Mark, Marker};
pub use probe::{Callee, Chore, Event, NoProbe, Pace, Probe, Site, ThreadId};
pub use thread::ThreadState;
pub use watch::Control;

use crate::budget::Budget;
use crate::code::TypeId;
use crate::heap::{Heap, Object};
use crate::host::Host;
use crate::native::{Bridge, NativeModule, Requests};
use crate::outcome::Fault;
use crate::system::System;
use cpu::Cpu;
use entry::{Calls, HeldInstance};
use link::{Linker, Program};
use rustc_hash::FxHashMap;
use schedule::Schedule;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use thread::{Threads, Waiters};
use watch::Watches;

/// The memory limit of a new VM.
pub const DEFAULT_MEMORY_LIMIT: usize = 2 << 30;
/// With any more, a reference count could overflow.
pub const LARGEST_MEMORY_LIMIT: u64 = 16 << 30;
/// Every run makes the same choices in `alt`.
const CHOICE_SEED: u64 = 1999;

/// A virtual machine. It shares nothing with any other but compiled modules.
pub struct Vm {
    /// The running thread's registers, module data and end of stack.
    cpu: Cpu,
    instance: Object,
    stack_end: *mut u8,
    /// The object that a trap or an exit is about.
    held: Object,
    /// Threaded code returns to its loop if the host's stack reaches this address.
    host_stack_floor: usize,
    marker: Arc<Marker>,
    stretch: Stretch,
    heap: Heap,
    program: Program,
    linker: Linker,
    threads: Threads,
    waiters: Waiters,
    /// By the address of each declared exception: where it was made, and its type there.
    exception_origins: FxHashMap<usize, (Site, TypeId)>,
    choices: fastrand::Rng,
    schedule: Schedule,
    work_limit: u64,
    watches: Watches,
    system: System,
    requests: Requests,
    bridge: Bridge,
    stop: Arc<AtomicBool>,
    /// The module data that the host holds, by [`Instance`].
    instances: Vec<Option<HeldInstance>>,
    calls: Calls,
}

// SAFETY: every raw pointer in a VM leads to memory that it owns, and its host, loader and native
// functions are all `Send`.
unsafe impl Send for Vm {}

impl Vm {
    /// A VM that reaches the world only through `host`, and other modules only through `loader`.
    pub fn new(host: Box<dyn Host>, loader: Box<dyn Loader>) -> Vm {
        let (budget, stop) = (Budget::new(DEFAULT_MEMORY_LIMIT), Arc::default());
        Vm {
            cpu: Cpu::IDLE,
            instance: Object::NIL,
            stack_end: std::ptr::null_mut(),
            held: Object::NIL,
            host_stack_floor: 0,
            marker: Arc::default(),
            stretch: Stretch::default(),
            heap: Heap::new(budget.clone()),
            program: Program::new(),
            linker: Linker::new(loader),
            threads: Threads::default(),
            waiters: Waiters::default(),
            exception_origins: FxHashMap::default(),
            choices: fastrand::Rng::with_seed(CHOICE_SEED),
            schedule: Schedule::default(),
            work_limit: u64::MAX,
            watches: Watches::default(),
            system: System::new(host, budget, Arc::clone(&stop)),
            requests: Requests::default(),
            bridge: Bridge::default(),
            stop,
            instances: Vec::new(),
            calls: Calls::default(),
        }
    }

    /// Lets code `load` this module by its path.
    pub fn register(&mut self, module: NativeModule) {
        self.linker.register(&mut self.program, module);
    }

    /// Limits all that a program can make the VM hold, to at most [`LARGEST_MEMORY_LIMIT`].
    pub fn set_memory_limit(&mut self, bytes: u64) {
        let bytes = bytes.min(LARGEST_MEMORY_LIMIT).try_into().unwrap_or(usize::MAX);
        self.heap.budget.set_limit(bytes);
    }

    /// Makes a run end with [`Outcome::Stopped`](crate::Outcome::Stopped) soon after another
    /// thread or a signal handler sets `flag`. Clear it to go on.
    pub fn set_stop_flag(&mut self, flag: Arc<AtomicBool>) {
        self.system.set_stop_flag(flag.clone());
        self.stop = flag;
    }

    /// Chooses how code runs when it runs free.
    pub fn set_dispatch(&mut self, dispatch: Dispatch) {
        self.program.dispatch = dispatch;
        (0..self.program.functions.len() as u32).for_each(|id| self.program.choose_handlers(id));
    }

    /// Removes the files that the program asked to have removed when they are closed.
    pub fn remove_temporary_files(&mut self) {
        self.system.remove_temporary_files();
    }

    /// Frees unreachable cycles now.
    pub fn collect(&mut self) {
        self.heap.collect();
    }

    /// The bytes in live objects.
    pub fn heap_bytes(&self) -> u64 {
        self.heap.live_bytes as u64
    }

    /// The most that [`heap_bytes`](Self::heap_bytes) has been.
    pub fn peak_heap_bytes(&self) -> u64 {
        self.heap.peak_bytes as u64
    }

    /// How many bytes the heap and stacks have taken from the host since [`Event::Grew`] last
    /// told of it.
    ///
    /// [`Event::Grew`]: crate::Event::Grew
    #[inline(always)]
    pub fn recent_growth(&self) -> u64 {
        self.heap.growth as u64
    }

    /// How many objects have been freed.
    #[inline(always)]
    pub fn objects_freed(&self) -> u64 {
        self.heap.freed
    }
}
