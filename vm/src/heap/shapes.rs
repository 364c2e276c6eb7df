//! Shapes, which say where an object's pointers are, and the accounts of who holds how much.
//!
//! To account for memory by instruction, each instruction that allocates gets a copy of the shape
//! that it uses. An object's header then says where it was made, with no room added for that.

use super::{Allocated, Allocations, OutOfMemory, SLOT};
use crate::code::Kind;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Copies are made only up to here, to leave numbers for the shapes that a program needs.
const MOST_WITH_COPIES: usize = 24 << 10;

/// Where the pointers lie in a record, or in each element of an array or channel. The low bit says
/// whether there are any, and the rest are its place in [`Shapes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u16);

impl Shape {
    /// No pointers.
    pub const PLAIN: Shape = Shape(0);
    /// One pointer, in slot 0: a list cell of numbers, a handle, an element that is a pointer.
    pub const LINK: Shape = Shape(1 << 1 | 1);

    #[inline(always)]
    pub fn has_pointers(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0 >> 1)
    }
}

/// The number of the instruction that is allocating, if one is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin(pub u32);

impl Origin {
    pub const HOST: Origin = Origin(u32::MAX);
}

struct Entry {
    /// Byte offsets.
    pointers: Arc<[u32]>,
    origin: Origin,
    /// The shape that it is a copy of, or itself.
    original: Shape,
}

/// A count of objects above their bytes, in one word so that one addition changes both. The
/// largest memory limit is 2^34 bytes, and an object takes at least 16.
type Packed = u64;
const COUNT_SHIFT: u32 = 34;

#[inline(always)]
fn one_object(bytes: usize) -> Packed {
    1 << COUNT_SHIFT | bytes as u64
}

fn unpack(packed: Packed) -> Allocations {
    Allocations { count: packed >> COUNT_SHIFT, bytes: packed & ((1 << COUNT_SHIFT) - 1) }
}

/// The live objects of one shape.
#[derive(Clone, Copy, Default)]
struct Account {
    live: Packed,
    /// What was live when the heap reached `peak`. That is noted at the first change after a peak,
    /// so a new peak costs nothing.
    at_peak: Packed,
    peak: usize,
}

impl Account {
    #[inline(always)]
    fn note_peak(&mut self, peak: usize) {
        if self.peak != peak {
            (self.at_peak, self.peak) = (self.live, peak);
        }
    }
}

pub(crate) struct Shapes {
    entries: Vec<Entry>,
    by_pointers: FxHashMap<Arc<[u32]>, Shape>,
    /// One for each entry, or none if accounts are not kept.
    accounts: Vec<Account>,
    copies: FxHashMap<(Origin, Shape), Shape>,
    /// By origin: the shapes that it last asked for, each with its copy. A built-in function such as
    /// `tokenize` makes several.
    last_copies: Vec<[Option<(Shape, Shape)>; 3]>,
}

impl Shapes {
    pub(super) fn new() -> Shapes {
        let (entries, by_pointers, accounts, copies, last_copies) = Default::default();
        let mut shapes = Shapes { entries, by_pointers, accounts, copies, last_copies };
        let first = [shapes.of(&[]), shapes.of(&[Kind::Pointer])];
        assert!(first == [Ok(Shape::PLAIN), Ok(Shape::LINK)]);
        shapes
    }

    /// The shape of values with this layout.
    pub fn of(&mut self, layout: &[Kind]) -> Allocated<Shape> {
        let pointers: Arc<[u32]> = pointer_offsets(layout, 0).collect();
        if let Some(&known) = self.by_pointers.get(&pointers) {
            return Ok(known);
        }
        let shape = self.add(pointers.clone(), None)?;
        self.by_pointers.insert(pointers, shape);
        Ok(shape)
    }

    /// A shape for this layout that nothing else has, by which to know a module's data.
    pub fn distinct(&mut self, layout: &[Kind]) -> Allocated<Shape> {
        self.add(pointer_offsets(layout, 0).collect(), None)
    }

    fn add(&mut self, pointers: Arc<[u32]>, copy: Option<(Origin, Shape)>) -> Allocated<Shape> {
        let number = self.entries.len() << 1 | usize::from(!pointers.is_empty());
        let shape = Shape(number.try_into().map_err(|_| OutOfMemory)?);
        let (origin, original) = copy.unwrap_or((Origin::HOST, shape));
        self.entries.push(Entry { pointers, origin, original });
        if self.keeps_accounts() {
            self.accounts.push(Account::default());
        }
        Ok(shape)
    }

    /// # Safety
    /// The shape is one of these, and they outlive `'a`.
    #[inline(always)]
    pub(super) unsafe fn pointers<'a>(&self, shape: Shape) -> &'a [u32] {
        // SAFETY: entries are never removed, and the offsets do not move with them.
        unsafe { &*Arc::as_ptr(&self.entries.get_unchecked(shape.index()).pointers) }
    }

    pub fn origin(&self, shape: Shape) -> Origin {
        self.entries[shape.index()].origin
    }

    pub fn original(&self, shape: Shape) -> Shape {
        self.entries[shape.index()].original
    }

    #[inline(always)]
    pub fn keeps_accounts(&self) -> bool {
        !self.accounts.is_empty()
    }

    pub(super) fn open_accounts(&mut self) {
        self.accounts.resize(self.entries.len(), Account::default());
    }

    /// The shape that `origin` gives its objects in place of `shape`.
    #[inline(always)]
    pub fn copy_for(&mut self, origin: Origin, shape: Shape) -> Shape {
        let mut recent = self.last_copies.get(origin.0 as usize).into_iter().flatten().flatten();
        match recent.find(|(asked, _)| *asked == shape) {
            Some(&(_, copy)) => copy,
            None => self.find_copy(origin, shape),
        }
    }

    #[inline(never)]
    fn find_copy(&mut self, origin: Origin, shape: Shape) -> Shape {
        let (key, place) = ((origin, self.original(shape)), origin.0 as usize);
        let copy = match self.copies.get(&key) {
            Some(&copy) => copy,
            None if origin == Origin::HOST || self.entries.len() >= MOST_WITH_COPIES => {
                return key.1;
            }
            None => {
                let copy = self.add(self.entries[shape.index()].pointers.clone(), Some(key));
                *self.copies.entry(key).or_insert(copy.expect("there is room for it"))
            }
        };
        self.last_copies.resize(self.last_copies.len().max(place + 1), Default::default());
        self.last_copies[place].rotate_right(1);
        self.last_copies[place][0] = Some((shape, copy));
        copy
    }

    /// Enters a new object. `peak` is the heap's, without that object.
    #[inline(always)]
    pub(super) fn credit(&mut self, shape: Shape, bytes: usize, peak: usize) {
        // A large record is entered when it is made, and comes here again with no bytes.
        if let Some(account) = self.accounts.get_mut(shape.index()).filter(|_| bytes != 0) {
            account.note_peak(peak);
            account.live += one_object(bytes);
        }
    }

    #[inline(always)]
    pub(super) fn debit(&mut self, shape: Shape, bytes: usize, peak: usize) {
        if let Some(account) = self.accounts.get_mut(shape.index()) {
            account.note_peak(peak);
            account.live -= one_object(bytes);
        }
    }

    /// Each account's origin, what it holds now, and what it held when the heap reached `peak`.
    pub fn balances(&self, peak: usize) -> impl Iterator<Item = (Origin, [Allocations; 2])> {
        self.entries.iter().zip(&self.accounts).map(move |(entry, &(mut account))| {
            account.note_peak(peak);
            (entry.origin, [account.live, account.at_peak].map(unpack))
        })
    }
}

/// The byte offsets of the pointers in a value that starts at byte `start`.
pub(crate) fn pointer_offsets(layout: &[Kind], start: usize) -> impl Iterator<Item = u32> {
    let pointers = layout.iter().enumerate().filter(|(_, kind)| **kind == Kind::Pointer);
    pointers.map(move |(slot, _)| (start + slot * SLOT) as u32)
}
