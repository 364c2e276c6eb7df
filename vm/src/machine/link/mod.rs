//! The code that a VM has loaded, lowered to cells.

mod counts;
mod data;
mod load;
mod lower;
mod registers;

pub use counts::Tally;
pub(super) use load::Linker;
pub use load::{LoadError, Loader};

use super::exec::{CallSite, Cell, Switch, Target, Threaded};
use super::{Callee, Site};
use crate::code::{Function, Module, Name};
use crate::heap::{Allocations, Shape};
use crate::native::NativeFunction;

/// Memory that cells point into, and that therefore must not move or be borrowed as a whole.
pub(super) struct Pinned<T: ?Sized>(*mut T);

impl<T: ?Sized> Pinned<T> {
    pub fn new(value: Box<T>) -> Self {
        Pinned(Box::into_raw(value))
    }

    pub fn as_ptr(&self) -> *mut T {
        self.0
    }
}

impl<T: ?Sized> Drop for Pinned<T> {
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
    pub targets: Pinned<[Target]>,
    cells: Pinned<[Cell]>,
    calls: Vec<Pinned<CallSite>>,
    switches: Vec<Pinned<Switch>>,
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
}

/// The frames that are open during an instruction, which an exception must clear.
#[derive(Default)]
pub(super) struct OpenFrames {
    /// The offset in the caller's frame at which they end.
    pub end: usize,
    pub pointers: Box<[u32]>,
}

pub(super) struct SiteInfo {
    pub cell: *mut Cell,
    /// The cell's threaded handler, for when it is no longer watched.
    pub threaded: Threaded,
    pub function: u32,
    /// An entry of [`Program::open_frames`].
    pub open_frames: u32,
    /// Arrivals that no jump has counted, less those that counting would wrongly assume.
    pub arrivals: i64,
    pub allocations: Allocations,
    pub is_fused: bool,
    /// How many instructions its threaded handler runs.
    pub group_length: u8,
    pub is_watched: bool,
}

pub(super) struct Native {
    pub module: Name,
    pub name: String,
    pub function: NativeFunction,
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
}

impl Program {
    pub fn new() -> Program {
        Program { open_frames: vec![OpenFrames::default()], ..Program::default() }
    }

    #[inline(always)]
    pub fn function_at(&self, site: Site) -> &LoadedFunction {
        &self.functions[self.sites[site.index()].function as usize]
    }

    #[inline(always)]
    pub fn module_at(&self, site: Site) -> &Module {
        &self.modules[self.function_at(site).module as usize].module
    }

    /// The instruction whose cell has this address.
    pub fn site_at(&self, address: usize) -> Option<Site> {
        self.modules.iter().find_map(|module| {
            let cells = module.cells.as_ptr();
            let place = address.checked_sub(cells.addr())? / size_of::<Cell>();
            let first = || self.functions[module.first_function as usize].first_site;
            (place < cells.len()).then(|| Site(first().0 + place as u32))
        })
    }

    /// The compiled form of a loaded function.
    pub fn source_of(&self, function: &LoadedFunction) -> &Function {
        &self.modules[function.module as usize].module.functions[function.index as usize]
    }

    pub fn target(&self, function: u32) -> *const Target {
        let function = &self.functions[function as usize];
        let targets = self.modules[function.module as usize].targets.as_ptr();
        targets.cast::<Target>().wrapping_add(function.index as usize)
    }

    pub fn entry_of(&self, callee: Callee) -> Option<Site> {
        match callee {
            Callee::Function(function) => Some(self.functions[function as usize].first_site),
            Callee::Native(_) => None,
        }
    }
}
