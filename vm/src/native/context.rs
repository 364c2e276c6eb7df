//! What a native function can reach while it runs.

use super::error::{Stop, ValueError};
use super::signature::Ty;
use super::transfer::Transfer;
use super::value::{Sealed, Value};
use crate::code::{Module, Type};
use crate::heap::{Object, SLOT};
use crate::system::{Region, System};
use crate::text::Argument;
use std::marker::PhantomData;

/// Far more than any run does, with room above for sums not to overflow.
const MOST_WORK: u64 = 1 << 58;

/// The VM, as a native function sees it. The fields can be borrowed apart.
pub struct Context<'a> {
    pub(crate) system: &'a mut System,
    pub memory: Memory<'a>,
    /// The id of the calling thread.
    pub thread: u32,
    pub(crate) requests: &'a mut Requests,
}

/// What native functions have asked the scheduler to do.
#[derive(Default)]
pub(crate) struct Requests {
    /// Whether any of the rest needs attention.
    pub pending: bool,
    pub kills: Vec<u32>,
    pub regions: Vec<Region>,
    pub table_for: Option<u32>,
    pub tables: Vec<(u32, String)>,
}

impl Context<'_> {
    /// Adds to the work of this call. One unit is about what a simple opcode costs.
    #[inline]
    pub fn add_work(&mut self, units: u64) {
        let meter = &mut self.memory.transfer.heap.meter;
        meter.add_work(units.min(MOST_WORK.saturating_sub(meter.work)));
    }

    /// Ends a thread, which may be the caller, as soon as this function returns.
    pub(crate) fn kill(&mut self, thread: u32) {
        self.requests.pending = true;
        self.requests.kills.push(thread);
    }

    /// Allows or holds off the search for cycles. It still runs if memory would run out.
    pub(crate) fn enable_collector(&mut self, enabled: bool) {
        self.memory.transfer.heap.collector_enabled = enabled;
    }

    /// Lets go of the files and host objects whose last reference has gone.
    pub(crate) fn release_resources(&mut self) {
        let transfer = &mut self.memory.transfer;
        transfer.bridge.release_resources(transfer.heap, self.system);
    }

    /// Passes a command to the probe.
    pub(crate) fn profile_region(&mut self, command: Region) {
        self.requests.pending = true;
        self.requests.regions.push(command);
    }

    /// The probe's table of time so far. At first this is [`Stop::Block`]; return that, and the
    /// function is called again with the table at hand.
    pub(crate) fn profile_table(&mut self) -> Result<String, Stop> {
        let tables = &mut self.requests.tables;
        if let Some(index) = tables.iter().position(|(thread, _)| *thread == self.thread) {
            return Ok(tables.swap_remove(index).1);
        }
        (self.requests.pending, self.requests.table_for) = (true, Some(self.thread));
        Err(Stop::Block)
    }
}

/// A type that a native function can take: any [`Value`], an [`Array`], or last, [`Varargs`].
pub trait Parameter: Sized + Sealed {
    /// `None` stands for `*`.
    #[doc(hidden)]
    const DECLARED: Option<Ty>;
    #[doc(hidden)]
    const SLOTS: usize;

    /// # Safety
    ///
    /// `at` holds one of the call's arguments, whose type `DECLARED` matches.
    #[doc(hidden)]
    unsafe fn take(memory: &mut Memory, at: *const u8) -> Result<Self, ValueError>;
}

impl<T: Value> Parameter for T {
    const DECLARED: Option<Ty> = Some(T::TYPE);
    const SLOTS: usize = <T as Value>::SLOTS;

    #[inline(always)]
    unsafe fn take(memory: &mut Memory, at: *const u8) -> Result<T, ValueError> {
        // SAFETY: as the caller promised.
        unsafe { T::read(&mut memory.transfer, at) }
    }
}

/// What a native function can return: a [`Value`], `()` or a [`Later`](super::Later), each alone or
/// in a `Result` with [`Stop`].
pub trait Returned: Sized {
    type Value: Value;

    #[doc(hidden)]
    fn into_result(self, cx: &mut Context) -> Result<Self::Value, Stop>;

    /// What the function returned before, if this thread has been waiting for that.
    #[doc(hidden)]
    #[inline(always)]
    fn awaited(_: &mut Context) -> Option<Self> {
        None
    }
}

impl<T: Value> Returned for T {
    type Value = T;

    #[inline(always)]
    fn into_result(self, _: &mut Context) -> Result<T, Stop> {
        Ok(self)
    }
}

impl<T: Returned> Returned for Result<T, Stop> {
    type Value = T::Value;

    #[inline(always)]
    fn into_result(self, cx: &mut Context) -> Result<T::Value, Stop> {
        self?.into_result(cx)
    }

    #[inline(always)]
    fn awaited(cx: &mut Context) -> Option<Self> {
        T::awaited(cx).map(Ok)
    }
}

/// A parameter that is an array, to be used in place through [`Memory`].
pub struct Array<T> {
    /// The parameters of the function that took it, and its offset among their arguments.
    parameters: &'static [Option<Ty>],
    offset: usize,
    element: PhantomData<T>,
}

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Array<T> {}

impl<T: Value> Sealed for Array<T> {}

impl<T: Value> Parameter for Array<T> {
    const DECLARED: Option<Ty> = Some(Ty::Array(&T::TYPE));
    const SLOTS: usize = 1;

    #[inline(always)]
    unsafe fn take(memory: &mut Memory, at: *const u8) -> Result<Self, ValueError> {
        let offset = at.addr() - memory.arguments.addr();
        Ok(Array { parameters: memory.parameters, offset, element: PhantomData })
    }
}

/// The `*` that ends a parameter list.
#[derive(Clone, Copy)]
pub struct Varargs(());

impl Sealed for Varargs {}

impl Parameter for Varargs {
    const DECLARED: Option<Ty> = None;
    const SLOTS: usize = 0;

    unsafe fn take(_: &mut Memory, _: *const u8) -> Result<Self, ValueError> {
        Ok(Varargs(()))
    }
}

/// An element type whose arrays can be seen as Rust slices.
pub trait Number: Value + Copy {}
impl Number for u8 {}
impl Number for i32 {}
impl Number for i64 {}
impl Number for f64 {}

/// The arguments of the call in progress.
pub struct Memory<'a> {
    pub(crate) transfer: Transfer<'a>,
    pub(crate) arguments: *const u8,
    pub(crate) result: *mut u8,
    pub(crate) parameters: &'static [Option<Ty>],
    /// The caller, and the call's entry in its table.
    pub(crate) call: (&'a Module, u32),
}

impl Memory<'_> {
    /// Panics if `array` was kept from a call of another function.
    #[inline]
    fn object<T: Value>(&self, array: Array<T>) -> Object {
        assert!(
            std::ptr::eq(self.parameters, array.parameters) || self.parameters == array.parameters
        );
        // SAFETY: a function with those parameters has an array there.
        unsafe { *self.arguments.add(array.offset).cast() }
    }

    pub fn is_nil<T: Value>(&self, array: Array<T>) -> bool {
        self.object(array).is_nil()
    }

    pub fn len<T: Value>(&self, array: Array<T>) -> usize {
        // SAFETY: it is an array or nil.
        unsafe { self.object(array).length() as usize }
    }

    /// The elements of an array of numbers; none if it is nil.
    pub fn slice<T: Number>(&self, array: Array<T>) -> &[T] {
        // SAFETY: its elements are `T`s, and the frame keeps it alive.
        unsafe { self.object(array).numbers() }
    }

    pub fn slice_mut<T: Number>(&mut self, array: Array<T>) -> &mut [T] {
        // SAFETY: as for `slice`, and `&mut self` excludes any other view.
        unsafe { self.object(array).numbers() }
    }

    /// Overwrites one element, or raises `array bounds error`.
    pub fn set<T: Value>(&mut self, array: Array<T>, index: usize, value: T) -> Result<(), Stop> {
        if index >= self.len(array) {
            return Err(Stop::Raise(crate::Fault::Bounds.to_string()));
        }
        let array = self.object(array);
        // SAFETY: the element exists and is a `T`.
        unsafe { Ok(value.write(&mut self.transfer, array.element(index))?) }
    }

    /// The arguments beyond the declared ones.
    pub(crate) fn varargs(&self, _: Varargs) -> impl Iterator<Item = Argument<'_>> {
        let (module, call) = self.call;
        let mut next = self.arguments;
        let places = module.calls[call as usize].arguments.iter().map(move |&ty| {
            let at = next;
            next = next.wrapping_add(module.layout(ty).len() * SLOT);
            (&module.types[ty], at)
        });
        // SAFETY: the call's table gives the type of each argument in the frame.
        places.skip(self.parameters.iter().flatten().count()).map(|(ty, at)| unsafe {
            let pointer = || *at.cast::<Object>();
            match ty {
                Type::Int | Type::Fixed { .. } => Argument::Int(*at.cast()),
                Type::Big => Argument::Big(*at.cast()),
                Type::Real => Argument::Real(*at.cast()),
                Type::Tuple(_) | Type::Adt { .. } => Argument::Other,
                Type::Variant { .. } | Type::Applied { .. } => Argument::Other,
                Type::String | Type::Opaque if pointer().is_string() => {
                    Argument::String(pointer().text())
                }
                _ => Argument::Other,
            }
        })
    }
}
