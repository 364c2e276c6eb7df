//! The code that a VM has loaded, lowered to cells.

mod counts;
mod data;
mod load;
mod lower;

pub use counts::{Tallies, Tally};
pub(super) use load::Linker;
pub use load::{LoadError, Loader};

use super::cell::{Cell, Jump, Target};
use super::specialise::{self, GENERAL_HANDLER, Matcher, Plan, WATCH_HANDLER};
use super::{Callee, Dispatch, Site};
use crate::code::{Function, Module, Name};
use crate::heap::Shape;
use crate::native::NativeFunction;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Memory that cells point into, and that therefore must not move or be borrowed as a whole.
pub(super) struct Pinned<T>(*mut [T]);

impl<T> Pinned<T> {
    pub fn new(values: impl Iterator<Item = T>) -> Self {
        Pinned(Box::into_raw(values.collect()))
    }

    pub fn start(&self) -> *mut T {
        self.0.cast()
    }

    /// The index of the value at this address, if it is one of these.
    pub fn place_of(&self, value: *const T) -> Option<usize> {
        let place = value.addr().checked_sub(self.0.addr())? / size_of::<T>();
        (place < self.0.len()).then_some(place)
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the program that points into it is going too.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

pub(super) struct LoadedModule {
    pub module: Module,
    pub first_function: u32,
    /// The shape of an instance's data.
    pub shape: Shape,
    /// One for each function.
    pub targets: Pinned<Target>,
    cells: Pinned<Cell>,
    case_jumps: Vec<Pinned<Jump>>,
    dense_arms: Vec<Pinned<u16>>,
}

pub(super) struct LoadedFunction {
    pub module: u32,
    /// Its place in its module.
    pub index: u32,
    pub first_site: Site,
    pub entry: *mut Cell,
    /// The size of its frame.
    pub bytes: usize,
    /// The frame offsets of its pointers.
    pub pointers: Box<[u32]>,
    /// The shape and size of its result.
    pub result: Shape,
    pub result_bytes: usize,
}

/// The frames that are open during an instruction, which an exception must clear.
#[derive(Default)]
pub(super) struct OpenFrames {
    /// The offset in the caller's frame at which they end.
    pub end: usize,
    pub pointers: Box<[u32]>,
}

/// What is known of an instruction that its handler does not need.
pub(super) struct SiteInfo {
    pub cell: *mut Cell,
    pub function: u32,
    /// An entry of [`Program::open_frames`].
    pub open_frames: u32,
    /// Arrivals that no jump has counted, less those that counting would wrongly assume.
    pub arrivals: i64,
    pub plan: Plan,
    /// For `mcall`, `spawn` and `mspawn`.
    pub call: Option<Box<CallSite>>,
}

pub(super) struct CallSite {
    /// The callee's place in its handle.
    pub member: u32,
    /// The call's entry in its module's table.
    pub call: u32,
    pub module: Module,
    /// The frame offsets of the arguments that are pointers.
    pub pointers: Box<[u32]>,
    /// The frame's size, up to the last argument.
    pub bytes: usize,
    /// How often it has called each function, apart from the calls that its cell has counted.
    counts: IndexMap<Callee, u64, FxBuildHasher>,
}

impl CallSite {
    #[inline]
    pub fn count(&mut self, callee: Callee, calls: u64) {
        // Most sites only ever call one function.
        match self.counts.first_mut() {
            Some((first, count)) if *first == callee => *count += calls,
            _ => *self.counts.entry(callee).or_default() += calls,
        }
    }
}

pub(super) struct Native {
    pub module: Name,
    pub name: String,
    pub function: NativeFunction,
    /// The work of a call.
    pub weight: u64,
}

/// All that is loaded. Nothing is unloaded, so pointers into it last as long as the VM.
#[derive(Default)]
pub(super) struct Program {
    pub modules: Vec<LoadedModule>,
    pub functions: Vec<LoadedFunction>,
    pub sites: Vec<SiteInfo>,
    /// Entry 0 stands for none.
    pub open_frames: Vec<OpenFrames>,
    pub natives: Vec<Native>,
    /// The most instructions that can run between two checkpoints.
    pub longest_function: u64,
    pub dispatch: Dispatch,
    /// How many sites [`Vm::mark_new_headers`](super::Vm::mark_new_headers) has seen.
    pub marked_sites: usize,
    matcher: Matcher,
}

impl Program {
    pub fn new() -> Program {
        Program { open_frames: vec![OpenFrames::default()], ..Program::default() }
    }

    #[inline(always)]
    pub fn cell(&self, site: Site) -> &Cell {
        // SAFETY: cells last as long as the program, and change only while it is borrowed mutably.
        unsafe { &*self.sites[site.index()].cell }
    }

    #[inline(always)]
    pub fn function_at(&self, site: Site) -> &LoadedFunction {
        &self.functions[self.sites[site.index()].function as usize]
    }

    #[inline(always)]
    pub fn module_at(&self, site: Site) -> &Module {
        &self.modules[self.function_at(site).module as usize].module
    }

    #[inline(always)]
    pub fn call_site(&mut self, site: Site) -> &mut CallSite {
        self.sites[site.index()].call.as_mut().expect("the instruction has a call site")
    }

    /// The instruction whose cell has this address.
    pub fn site_at(&self, address: usize) -> Option<Site> {
        self.modules.iter().find_map(|module| {
            let cells = module.cells.0;
            let place = address.checked_sub(cells.addr())? / size_of::<Cell>();
            let first = || self.functions[module.first_function as usize].first_site;
            (place < cells.len()).then(|| Site(first().0 + place as u32))
        })
    }

    /// The compiled form of a loaded function.
    pub fn source_of(&self, function: &LoadedFunction) -> &Function {
        &self.modules[function.module as usize].module.functions[function.index as usize]
    }

    fn cells_of(&self, function: &LoadedFunction) -> &[Cell] {
        let length = self.source_of(function).instructions.len();
        // SAFETY: a function has a cell for each instruction; and as for `cell`.
        unsafe { std::slice::from_raw_parts(function.entry, length) }
    }

    pub fn target(&self, function: u32) -> *const Target {
        let function = &self.functions[function as usize];
        self.modules[function.module as usize].targets.start().wrapping_add(function.index as usize)
    }

    pub fn entry_of(&self, callee: Callee) -> Option<Site> {
        match callee {
            Callee::Function(function) => Some(self.functions[function as usize].first_site),
            Callee::Native(_) => None,
        }
    }

    /// The function that a call's jump has entered, if it has been taken.
    pub fn callee_of(&self, entry: Jump) -> Option<Callee> {
        // SAFETY: a jump that has been taken leads to a cell.
        let site = (entry.taken > 0).then(|| unsafe { (*entry.to).site })?;
        Some(Callee::Function(self.sites[site.index()].function))
    }

    /// The instructions that one dispatch to this one runs, in order.
    fn fused_group(&self, first: Site) -> impl Iterator<Item = Site> {
        let function = self.function_at(first);
        let pc = first.index() - function.first_site.index();
        let group = self.sites[first.index()].plan.group(self.cells_of(function), pc);
        group.map(|pc| Site(function.first_site.0 + pc as u32))
    }

    /// Gives a function's cells their handlers.
    pub fn choose_handlers(&mut self, function: u32) {
        let mut matcher = std::mem::take(&mut self.matcher);
        let function = &self.functions[function as usize];
        let (cells, first) = (self.cells_of(function), function.first_site.0);
        let fuses = self.dispatch == Dispatch::Fused;
        for (site, plan) in (first..).zip(specialise::plan(cells, &mut matcher, fuses)) {
            self.sites[site as usize].plan = plan;
            self.set_watched(Site(site), self.cell(Site(site)).is_watched);
        }
        self.matcher = matcher;
    }

    /// Makes the groups that run this instruction run one at a time, until their first instructions
    /// are next [unwatched](Self::set_watched).
    pub fn unfuse(&mut self, member: Site) {
        for first in
            self.cells_of(self.function_at(member)).iter().map(|cell| cell.site).collect::<Vec<_>>()
        {
            if !self.cell(first).is_watched && self.fused_group(first).any(|site| site == member) {
                // SAFETY: the program is borrowed mutably, and that handler suits any cell.
                unsafe { (*self.sites[first.index()].cell).handler = GENERAL_HANDLER };
            }
        }
    }

    /// Says whether a dispatch to this instruction stops a free run.
    pub fn set_watched(&mut self, site: Site, is_watched: bool) {
        let site = &self.sites[site.index()];
        // SAFETY: the program is borrowed mutably, so nothing else refers to the cell.
        let cell = unsafe { &mut *site.cell };
        cell.is_watched = is_watched;
        cell.handler = if is_watched { WATCH_HANDLER } else { site.plan.handler };
    }
}
