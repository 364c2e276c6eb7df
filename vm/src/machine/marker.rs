//! One word that says where a VM is, for another thread to read at any moment.
//!
//! Each instruction stores its cell's address there. A store becomes visible only when all before it
//! has retired, so the word names the instruction that the processor is waiting for.

use super::cell::Cell;
use super::{Probe, Site, Vm};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Where a [`Vm`] says what it is doing. It has its cache lines to itself, so that a reader
/// disturbs nothing else.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Marker {
    word: AtomicUsize,
    /// For a probe to say whether the word should count. It must lie beside the word: a reader that
    /// fetched it from elsewhere would stall the VM at its next change, and then see the VM there.
    pub is_watched: AtomicBool,
}

/// One reading of a [`Marker`]. [`Vm::marked`] says what it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mark(usize);

/// What a VM is doing for the instruction that a [`Mark`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doing {
    /// Running it.
    Running = 0,
    /// Freeing what it dropped.
    Freeing = 1,
    /// Running the native function that it called.
    Native = 2,
    /// Switching threads or unwinding, because it blocked, raised or ended its thread.
    Switching = 3,
    /// Ending a time slice, which is no instruction's work.
    Preempting = 4,
}

/// Cells are aligned, which leaves these bits of an address for a [`Doing`].
const DOING: usize = 7;
const _: () = assert!(align_of::<Cell>() > DOING);

impl Marker {
    #[inline]
    pub fn read(&self) -> Mark {
        Mark(self.word.load(Relaxed))
    }

    #[inline(always)]
    pub(super) fn as_ptr(&self) -> MarkerPtr {
        MarkerPtr(f64::from_bits((&raw const *self).expose_provenance() as u64))
    }

    #[inline(always)]
    pub(super) fn set(&self, cell: *const Cell, doing: Doing) {
        self.word.store(cell.addr() | doing as usize, Relaxed);
    }
}

/// Keeps the marker up to date where a free stretch has to be run one instruction at a time.
pub(super) struct Marking;

impl Probe for Marking {
    #[inline(always)]
    fn executed(&mut self, _: Site, vm: &Vm) {
        vm.marker.set(vm.cpu.ip, Doing::Running);
    }
}

/// The address of a [`Marker`], as threaded code passes it on. It has the type of a real so that it
/// travels in a floating-point register, since handlers need all the others.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct MarkerPtr(f64);

impl MarkerPtr {
    pub const NONE: MarkerPtr = MarkerPtr(0.0);

    /// # Safety
    /// The marker is still there.
    #[inline(always)]
    pub unsafe fn set_running(self, cell: *const Cell) {
        let marker = std::ptr::with_exposed_provenance::<Marker>(self.0.to_bits() as usize);
        // SAFETY: the caller's promise.
        unsafe { (*marker).set(cell, Doing::Running) };
    }
}

impl Vm {
    /// Makes the VM keep this marker up to date while it runs at full speed.
    #[inline]
    pub fn set_marker(&mut self, marker: &Arc<Marker>) {
        if !Arc::ptr_eq(&self.marker, marker) {
            self.marker = marker.clone();
        }
    }

    /// What a mark means, if this VM made it.
    pub fn marked(&self, mark: Mark) -> Option<(Site, Doing)> {
        use Doing::*;
        let all = [Running, Freeing, Native, Switching, Preempting];
        let doing = all.into_iter().find(|&doing| doing as usize == mark.0 & DOING)?;
        Some((self.program.site_at(mark.0 & !DOING)?, doing))
    }
}
