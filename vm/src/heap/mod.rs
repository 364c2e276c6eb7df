//! The heap: size classes, reference counts, and a collector for cycles.
//!
//! Every object starts as zeroes and every counted reference is in its count, at all times. That is
//! all that the collector needs, so any allocation may collect.
//!
//! With `COST_CHECK_HEAP` set in the environment there are no size classes. Each object is an
//! allocation of its own, so that valgrind or a sanitizer can see it misused.
#![allow(unsafe_code)]

mod array;
mod channel;
mod collect;
mod meter;
mod object;
mod release;
mod search;
mod shapes;
mod string;
mod text;

pub(crate) use array::Packing;
pub(crate) use object::{Form, Header, Object, SLOT};
pub(crate) use release::{MOST_RELEASED_LATER, copy_slots};
pub(crate) use shapes::{Origin, Shape, pointer_offsets};
pub(crate) use string::Str;
pub(crate) use text::{Text, compare_bytes};

pub(crate) use crate::budget::OutOfMemory;
use crate::budget::{Budget, Charge};
use crate::code::Kind;
use crate::work;
use meter::Meter;
use shapes::Shapes;
use std::alloc::{self, Layout};

/// Objects of up to this many slots, header included, are carved from chunks.
const LARGEST_CLASS: usize = 64;
const CHUNK_BYTES: usize = 16 * 1024;
/// Any other object is large: an allocation that holds its place in `Heap::large`, then its header.
const LARGE_PREFIX: usize = 2 * SLOT;
/// Growth that is worth telling a probe about, since the host will have to find pages for it.
const NOTABLE_BYTES: usize = CHUNK_BYTES;
const PAGE_BYTES: usize = 4096;
/// Anything larger may well be used only here and there, so its pages are left until they are.
const LARGEST_TOUCHED: usize = 64 << 20;
/// A heap smaller than this is never searched for cycles.
const FIRST_COLLECTION_BYTES: usize = 8 << 20;

pub(crate) type Allocated<T = Object> = Result<T, OutOfMemory>;

/// A number of objects, and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocations {
    pub count: u64,
    pub bytes: u64,
}

impl std::ops::AddAssign for Allocations {
    fn add_assign(&mut self, more: Allocations) {
        self.count += more.count;
        self.bytes += more.bytes;
    }
}

/// Memory from the host's allocator.
pub(crate) struct RawMemory {
    pub start: *mut u8,
    pub bytes: usize,
}

impl RawMemory {
    fn zeroed(bytes: usize) -> Allocated<RawMemory> {
        let layout = Layout::from_size_align(bytes.max(1), SLOT).map_err(|_| OutOfMemory)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        if start.is_null() {
            return Err(OutOfMemory);
        }
        // A fresh page that is read before it is written faults twice, so write to each now.
        for page in (0..if bytes <= LARGEST_TOUCHED { bytes } else { 0 }).step_by(PAGE_BYTES) {
            // SAFETY: that byte is in the new memory.
            unsafe { start.add(page).write_volatile(0) };
        }
        Ok(RawMemory { start, bytes })
    }
}

impl Drop for RawMemory {
    fn drop(&mut self) {
        // SAFETY: this is the layout that `zeroed` checked and allocated.
        unsafe {
            alloc::dealloc(self.start, Layout::from_size_align_unchecked(self.bytes.max(1), SLOT))
        }
    }
}

struct Chunk {
    memory: RawMemory,
    class: usize,
}

impl Chunk {
    fn objects(&self) -> impl DoubleEndedIterator<Item = Object> + use<> {
        let (first, bytes) = (self.memory.start.wrapping_add(SLOT), self.class * SLOT);
        (0..CHUNK_BYTES / bytes).map(move |index| Object(first.wrapping_add(index * bytes)))
    }
}

/// One VM's objects.
pub struct Heap {
    /// For each class, free objects linked through slot 0.
    free: [Object; LARGEST_CLASS + 1],
    /// [`LARGEST_CLASS`], or 0 in the checking mode.
    largest_class: usize,
    pub(crate) live_bytes: usize,
    pub(crate) peak_bytes: usize,
    /// An allocation that passes this has more to do. It is the peak or, if accounts are kept, 0.
    watermark: usize,
    /// Objects freed, ever.
    pub(crate) freed: u64,
    pub(crate) meter: Meter,
    /// Bytes taken from the host since the scheduler last looked, if they were notable.
    pub(crate) growth: usize,
    /// Resources whose last reference has gone.
    pub(crate) released: Vec<u32>,
    pub(crate) shapes: Shapes,
    chunks: Vec<Chunk>,
    large: Vec<RawMemory>,
    large_bytes: usize,
    /// Dead objects whose children have yet to be dropped. With this, freeing never recurses.
    dying: Vec<Object>,
    /// The charge for chunks, large objects, threads and loaded code.
    reserved: Charge,
    pub(crate) budget: Budget,
    collect_at: usize,
    pub(crate) collector_enabled: bool,
}

impl Heap {
    pub(crate) fn new(budget: Budget) -> Heap {
        let is_checked = std::env::var_os("COST_CHECK_HEAP").is_some();
        Heap {
            free: [Object::NIL; LARGEST_CLASS + 1],
            largest_class: if is_checked { 0 } else { LARGEST_CLASS },
            live_bytes: 0,
            peak_bytes: 0,
            watermark: 0,
            freed: 0,
            meter: Meter::new(),
            growth: 0,
            released: Vec::new(),
            shapes: Shapes::new(),
            chunks: Vec::new(),
            large: Vec::new(),
            large_bytes: 0,
            dying: Vec::with_capacity(MOST_RELEASED_LATER),
            reserved: budget.account(),
            budget,
            collect_at: FIRST_COLLECTION_BYTES,
            collector_enabled: true,
        }
    }

    pub(crate) fn shape(&mut self, layout: &[Kind]) -> Allocated<Shape> {
        self.shapes.of(layout)
    }

    /// The byte offsets of a shape's pointers.
    ///
    /// # Safety
    /// The shape is one of this heap's, and the heap outlives `'a`.
    #[inline(always)]
    pub(crate) unsafe fn pointers<'a>(&self, shape: Shape) -> &'a [u32] {
        // SAFETY: the caller's promise.
        unsafe { self.shapes.pointers(shape) }
    }

    /// Starts to account for objects by shape, with those that there are.
    #[cold]
    pub(crate) fn open_accounts(&mut self) {
        self.shapes.open_accounts();
        self.watermark = 0;
        let small = self.chunks.iter().flat_map(Chunk::objects);
        for object in small.chain(self.large.iter().map(large_object)) {
            // SAFETY: every place in a chunk has a header, and only a live object is measured.
            unsafe {
                if object.header().form != Form::Free {
                    let bytes = SLOT + self.size_of(object);
                    self.shapes.credit(object.header().shape, bytes, 0);
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn add_work(&mut self, work: u64) {
        self.meter.add_work(work);
    }

    /// The header of a new record with this many slots.
    #[inline(always)]
    pub(crate) fn record_header(&self, shape: Shape, slots: usize) -> Header {
        let class = slots.max(1) + 1;
        let class = if class <= self.largest_class { class as u8 } else { 0 };
        Header { references: 1, shape, class, form: Form::Record }
    }

    /// The quick way to an object. If it gives `None`, [`refill`](Self::refill) and try again.
    ///
    /// # Safety
    /// The header is from [`record_header`](Self::record_header). The object's slots hold rubbish,
    /// which the caller must replace before it allocates again.
    #[inline(always)]
    pub(crate) unsafe fn take_free(&mut self, header: Header) -> Option<Object> {
        // SAFETY: the class exists, and its free objects are linked through slot 0.
        unsafe {
            let list = self.free.get_unchecked_mut(usize::from(header.class));
            let object = *list;
            if object.is_nil() {
                return None;
            }
            *list = *object.slot(0);
            *object.header_ptr() = header;
            self.count_live(header.shape, usize::from(header.class) * SLOT);
            Some(object)
        }
    }

    #[inline(always)]
    fn count_live(&mut self, shape: Shape, bytes: usize) {
        self.live_bytes += bytes;
        if self.live_bytes > self.watermark {
            std::hint::cold_path();
            if self.shapes.keeps_accounts() {
                self.shapes.credit(shape, bytes, self.peak_bytes);
                self.peak_bytes = self.peak_bytes.max(self.live_bytes);
            } else {
                (self.peak_bytes, self.watermark) = (self.live_bytes, self.live_bytes);
            }
        }
    }

    /// A zeroed record.
    pub(crate) fn record(&mut self, shape: Shape, slots: usize) -> Allocated {
        self.allocate(Form::Record, shape, slots * SLOT)
    }

    /// A zeroed object with room for `bytes`.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, form: Form, shape: Shape, bytes: usize) -> Allocated {
        let object = self.allocate_dirty(form, shape, bytes)?;
        // SAFETY: the object has that many bytes; large ones come zeroed.
        unsafe {
            if object.header().class != 0 {
                object.0.write_bytes(0, bytes);
            }
        }
        Ok(object)
    }

    /// Like [`allocate`](Self::allocate), for a caller that will write all that it reads.
    #[inline(always)]
    fn allocate_dirty(&mut self, form: Form, shape: Shape, bytes: usize) -> Allocated {
        let slots = bytes.div_ceil(SLOT);
        self.meter.add_allocation(footprint(slots), work::of_object(bytes));
        let shape = if self.shapes.keeps_accounts() {
            self.shapes.copy_for(self.meter.origin, shape)
        } else {
            shape
        };
        let header = Header { form, ..self.record_header(shape, slots) };
        if header.class == 0 {
            return self.allocate_large(header, slots);
        }
        loop {
            // SAFETY: the caller fills the object.
            match unsafe { self.take_free(header) } {
                Some(object) => return Ok(object),
                None => self.add_chunk(header.class.into())?,
            }
        }
    }

    /// Makes sure that the next [`take_free`](Self::take_free) of such a record will succeed.
    #[cold]
    pub(crate) fn refill(&mut self, header: Header, slots: usize) -> Allocated<()> {
        if header.class != 0 {
            return self.add_chunk(header.class.into());
        }
        self.free[0] = self.allocate_large(header, slots)?;
        Ok(())
    }

    #[cold]
    fn add_chunk(&mut self, class: usize) -> Allocated<()> {
        let chunk = Chunk { memory: self.reserve(CHUNK_BYTES, 0)?, class };
        for object in chunk.objects().rev() {
            // SAFETY: the object lies within the new chunk.
            unsafe { self.put_free(object, class) };
        }
        self.chunks.push(chunk);
        self.note_growth(0);
        Ok(())
    }

    /// # Safety
    /// The object is in a chunk of this class, and is neither live nor on a free list.
    #[inline(always)]
    unsafe fn put_free(&mut self, object: Object, class: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let list = self.free.get_unchecked_mut(class);
            (*object.header_ptr()).form = Form::Free;
            *object.slot(0) = *list;
            *list = object;
        }
    }

    #[inline(never)]
    fn allocate_large(&mut self, header: Header, slots: usize) -> Allocated {
        let memory = self.reserve(LARGE_PREFIX + slots.max(1) * SLOT, 0)?;
        self.count_live(header.shape, memory.bytes - SLOT);
        self.large_bytes += memory.bytes;
        self.note_growth(0);
        let object = large_object(&memory);
        // SAFETY: the memory begins with room for the prefix.
        unsafe {
            *memory.start.cast() = self.large.len();
            *object.header_ptr() = header;
        }
        self.large.push(memory);
        Ok(object)
    }

    /// The bytes that follow an object's header.
    ///
    /// # Safety
    /// It is an object of this heap that has not been deallocated.
    pub(crate) unsafe fn size_of(&self, object: Object) -> usize {
        // SAFETY: the caller's promise.
        unsafe {
            match usize::from(object.header().class) {
                0 => self.large[*object.0.sub(LARGE_PREFIX).cast::<usize>()].bytes - LARGE_PREFIX,
                class => (class - 1) * SLOT,
            }
        }
    }

    /// Returns an object's memory, without looking at what it holds.
    ///
    /// # Safety
    /// It is an object of this heap, which nothing will use again.
    #[inline(always)]
    unsafe fn deallocate(&mut self, object: Object) {
        // SAFETY: the caller's promise.
        unsafe { self.deallocate_with::<true>(object) }
    }

    /// `ACCOUNTS` may be false if none are kept, which saves a loop from asking for each object.
    ///
    /// # Safety
    /// As for [`deallocate`](Self::deallocate).
    #[inline(always)]
    unsafe fn deallocate_with<const ACCOUNTS: bool>(&mut self, object: Object) {
        self.freed += 1;
        // SAFETY: the caller's promise.
        unsafe {
            let shape = object.header().shape;
            match usize::from(object.header().class) {
                0 => self.deallocate_large(shape, *object.0.sub(LARGE_PREFIX).cast()),
                class => {
                    if ACCOUNTS {
                        self.shapes.debit(shape, class * SLOT, self.peak_bytes);
                    }
                    self.live_bytes -= class * SLOT;
                    self.put_free(object, class);
                }
            }
        }
    }

    /// # Safety
    /// Nothing will use the large object at this place again.
    #[inline(never)]
    unsafe fn deallocate_large(&mut self, shape: Shape, place: usize) {
        let memory = self.large.swap_remove(place);
        if let Some(moved) = self.large.get(place) {
            // SAFETY: a large object's memory begins with its place.
            unsafe { *moved.start.cast() = place };
        }
        self.shapes.debit(shape, memory.bytes - SLOT, self.peak_bytes);
        self.live_bytes -= memory.bytes - SLOT;
        self.large_bytes -= memory.bytes;
        self.unreserve(memory, 0);
    }

    /// Counts memory that the VM is about to take against the limit, for as long as the VM lasts.
    pub(crate) fn charge(&mut self, bytes: usize) -> Allocated<()> {
        self.reserved.grow(bytes).or_else(|OutOfMemory| {
            self.collect();
            self.reserved.grow(bytes)
        })
    }

    /// Zeroed memory, counted against the limit together with `overhead` bytes kept elsewhere.
    pub(crate) fn reserve(&mut self, bytes: usize, overhead: usize) -> Allocated<RawMemory> {
        self.charge(bytes + overhead)?;
        let memory =
            RawMemory::zeroed(bytes).inspect_err(|_| self.reserved.shrink(bytes + overhead))?;
        if bytes >= NOTABLE_BYTES {
            self.note_growth(bytes);
        }
        Ok(memory)
    }

    /// Gets the scheduler's attention for notable growth, or for a collection.
    fn note_growth(&mut self, bytes: usize) {
        if bytes > 0 || self.collection_is_due() {
            (self.growth, self.meter.alarm) = ((self.growth + bytes).max(1), 0);
        }
    }

    /// The memory in chunks and large objects. Unlike that of stacks and code, it is the same on
    /// every machine, and so therefore are the moments at which the collector runs.
    fn object_memory(&self) -> usize {
        self.chunks.len() * CHUNK_BYTES + self.large_bytes
    }

    pub(crate) fn unreserve(&mut self, memory: RawMemory, overhead: usize) {
        self.reserved.shrink(memory.bytes + overhead);
    }

    pub(crate) fn collection_is_due(&self) -> bool {
        self.collector_enabled && self.object_memory() > self.collect_at
    }
}

fn large_object(memory: &RawMemory) -> Object {
    Object(memory.start.wrapping_add(LARGE_PREFIX))
}

/// The bytes that an object of this many slots takes, with its header.
pub(crate) fn footprint(slots: usize) -> u64 {
    ((slots.max(1) + 1) * SLOT) as u64
}
