//! What copying a value between Rust and the VM needs besides the value.

use super::error::{MAX_DEPTH, ValueError};
use super::mailbox::Mailbox;
use super::objects::{Objects, is_host_object};
use super::signature::Ty;
use crate::code::Kind;
use crate::heap::{Allocated, Heap, Object, Packing, Shape};
use crate::system::System;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::Arc;

/// What one VM shares with its host.
#[derive(Default)]
pub(crate) struct Bridge {
    pub mailbox: Arc<Mailbox>,
    /// The [`Later`](super::Later) that each thread waits for, by the thread's id.
    pub awaited: FxHashMap<u32, Box<dyn Any + Send>>,
    pub(super) objects: Objects,
    /// By Rust type and, for an enum, variant.
    shapes: FxHashMap<(TypeId, usize), Shape>,
    packings: FxHashMap<TypeId, Packing>,
}

impl Bridge {
    /// Lets go of the host objects and files whose last reference has gone.
    #[cold]
    pub fn release_resources(&mut self, heap: &mut Heap, system: &mut System) {
        for number in heap.released.drain(..) {
            if is_host_object(number) {
                self.objects.release(number)
            } else {
                system.release(number)
            }
        }
    }

    /// Lets go of just the host objects. A program can tell when a file closes, so that is left to
    /// the moments that the scheduler chooses.
    pub fn release_objects(&mut self, heap: &mut Heap) {
        for number in heap.released.extract_if(.., |&mut number| is_host_object(number)) {
            self.objects.release(number);
        }
    }
}

/// One copy of a value, in progress.
pub struct Transfer<'a> {
    pub(crate) heap: &'a mut Heap,
    pub(super) bridge: &'a mut Bridge,
    depth: u32,
    bytes_read: usize,
}

impl<'a> Transfer<'a> {
    #[inline(always)]
    pub(crate) fn new(heap: &'a mut Heap, bridge: &'a mut Bridge) -> Self {
        Transfer { heap, bridge, depth: 0, bytes_read: 0 }
    }

    /// Counts bytes that are about to be copied out. A small value can hold one array a million
    /// times over, and its copy would not be small.
    #[inline]
    pub(super) fn will_read(&mut self, bytes: usize) -> Result<(), ValueError> {
        self.bytes_read = self.bytes_read.saturating_add(bytes);
        if self.bytes_read > self.heap.budget.limit() {
            return Err(ValueError::OutOfMemory);
        }
        Ok(())
    }

    /// Copies a part of a type that may hold itself, with a bound on the recursion.
    #[inline(always)]
    pub(super) fn nested<T>(
        &mut self,
        copy: impl FnOnce(&mut Self) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::TooDeep);
        }
        self.depth += 1;
        let copied = copy(self);
        self.depth -= 1;
        copied
    }

    /// The shape of a record with this layout, which is worked out once for each key: the Rust
    /// type that points to the record and, if that is an enum, the variant.
    pub(super) fn shape(
        &mut self,
        key: (TypeId, usize),
        layout: impl FnOnce() -> Vec<Kind>,
    ) -> Allocated<Shape> {
        if let Some(&shape) = self.bridge.shapes.get(&key) {
            return Ok(shape);
        }
        let shape = self.heap.shape(&layout())?;
        Ok(*self.bridge.shapes.entry(key).or_insert(shape))
    }

    /// The packing of an array of `Element`s, whose type in the VM is `ty`.
    pub(super) fn packing<Element: 'static>(&mut self, ty: Ty) -> Allocated<Packing> {
        let key = TypeId::of::<Element>();
        if let Some(&packing) = self.bridge.packings.get(&key) {
            return Ok(packing);
        }
        let packing = self.heap.packing(&ty.layout(), !ty.is_compound())?;
        Ok(*self.bridge.packings.entry(key).or_insert(packing))
    }

    /// Moves a counted reference, or nil, into a slot. A new object is stored before it is filled,
    /// so that a failure cannot leak it.
    ///
    /// # Safety
    ///
    /// `at` holds a counted pointer of the object's type, or nil.
    #[inline]
    pub(super) unsafe fn store(&mut self, at: *mut u8, object: Object) -> Object {
        // SAFETY: as the caller promised.
        unsafe { self.heap.replace(at.cast(), object) };
        object
    }
}

/// The pointer in a slot, or `None` for nil.
///
/// # Safety
///
/// `at` holds a pointer.
#[inline(always)]
pub(super) unsafe fn pointer(at: *const u8) -> Option<Object> {
    // SAFETY: as the caller promised.
    Some(unsafe { *at.cast::<Object>() }).filter(|object| !object.is_nil())
}
