//! Strings: one byte a character where that is enough, and changed in place when not shared.
//!
//! A long slice shares the characters of its string, so taking a string apart from either end takes
//! time in proportion to its length.

use super::{
    Allocated, Form, Heap, Object, OutOfMemory, Packing, SLOT, Shape, Text, compare_bytes,
};
use crate::work;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::slice;

/// Comparing this many characters is part of the weight of an opcode.
const FIRST_PIECE: usize = 64;
/// A slice shorter than this is quicker to copy than to share.
const SHORTEST_SUBSTRING: usize = 128;

/// The first slot of a string. Its characters follow. A substring has a capacity of 0; its next two
/// slots point to its first character and to the string that holds it.
#[repr(C)]
struct Extent {
    length: u32,
    capacity: u32,
}

/// A string, or nil, that is live and unchanged for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Str<'a>(Object, PhantomData<Text<'a>>);

impl<'a> Str<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: it is a live string or nil.
        unsafe { self.0.length() as usize }
    }

    #[inline(always)]
    pub fn text(self) -> Text<'a> {
        // SAFETY: it is a live string or nil, and stays unchanged.
        unsafe { self.0.text() }
    }
}

impl Object {
    /// # Safety
    /// It is live or nil.
    #[inline]
    pub unsafe fn is_string(self) -> bool {
        // SAFETY: the caller's promise.
        self.is_nil()
            || matches!(unsafe { self.header().form }, Form::Narrow | Form::Wide | Form::Substring)
    }

    /// # Safety
    /// It is nil, or a string that is live and unchanged for `'a`.
    #[inline(always)]
    pub unsafe fn as_str<'a>(self) -> Str<'a> {
        Str(self, PhantomData)
    }

    /// # Safety
    /// As for [`as_str`](Self::as_str).
    #[inline(always)]
    pub unsafe fn text<'a>(self) -> Text<'a> {
        if self.is_nil() {
            return Text::EMPTY;
        }
        // SAFETY: it is read as the form that its header gives.
        unsafe {
            let (length, mut form) = ((*self.extent()).length as usize, self.header().form);
            let mut first = self.slot::<u8>(1);
            if form != Form::Narrow {
                std::hint::cold_path();
                if form == Form::Substring {
                    (first, form) = (*self.slot(1), (*self.slice_root()).header().form);
                }
                if form == Form::Wide {
                    return Text::Wide(slice::from_raw_parts(first.cast(), length));
                }
            }
            Text::Narrow(slice::from_raw_parts(first, length))
        }
    }

    /// # Safety
    /// It is a live string.
    #[inline(always)]
    unsafe fn extent(self) -> *mut Extent {
        // SAFETY: the caller's promise.
        debug_assert!(!self.is_nil() && unsafe { self.is_string() });
        self.0.cast()
    }

    /// Whether nothing else sees this string, and it has room for `length` characters of that width.
    ///
    /// # Safety
    /// It is a live string or nil.
    #[inline(always)]
    unsafe fn can_hold(self, length: usize, wide: bool) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            !self.is_nil()
                && self.header().references == 1
                && (1..=(*self.extent()).capacity as usize).contains(&length)
                && (!wide || self.header().form == Form::Wide)
        }
    }

    /// Writes `text` from character `at`, lengthening the string if it ends there.
    ///
    /// # Safety
    /// The string [can hold](Self::can_hold) the result, and has at least `at` characters. `text`
    /// is not among those that are overwritten.
    #[inline(always)]
    unsafe fn write(self, at: usize, text: Text) {
        // SAFETY: the caller's promise.
        unsafe {
            debug_assert!(at + text.len() <= (*self.extent()).capacity as usize);
            let (narrow, wide) = (self.slot::<u8>(1), self.slot::<u32>(1));
            match (self.header().form, text) {
                (Form::Narrow, Text::Narrow(text)) => copy_bytes(text, narrow.add(at)),
                (_, Text::Wide(text)) => wide.add(at).copy_from(text.as_ptr(), text.len()),
                (_, Text::Narrow(text)) => {
                    (at..).zip(text).for_each(|(index, &code)| *wide.add(index) = code.into());
                }
            }
            let extent = &mut *self.extent();
            extent.length = extent.length.max((at + text.len()) as u32);
        }
    }

    /// Sets or appends one character.
    ///
    /// # Safety
    /// As for [`write`](Self::write).
    #[inline(always)]
    unsafe fn write_character(self, index: usize, code: u32) {
        // SAFETY: the caller's promise.
        unsafe {
            let extent = &mut *self.extent();
            debug_assert!(index <= extent.length as usize && index < extent.capacity as usize);
            extent.length = extent.length.max(index as u32 + 1);
            match self.header().form {
                Form::Narrow => *self.slot::<u8>(1).add(index) = code as u8,
                _ => *self.slot::<u32>(1).add(index) = code,
            }
        }
    }
}

/// Most strings are short, and two overlapping moves then beat a call to `memcpy`.
///
/// # Safety
/// `to` has room for the bytes, and does not overlap them.
#[inline(always)]
unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    let both_ends = |width: usize| {
        for at in [0, from.len() - width] {
            // SAFETY: both runs have those bytes.
            unsafe { to.add(at).copy_from_nonoverlapping(from.as_ptr().add(at), width) };
        }
    };
    match from.len() {
        0 => {}
        1 => both_ends(1),
        2..4 => both_ends(2),
        4..8 => both_ends(4),
        8..=16 => both_ends(8),
        // SAFETY: the caller's promise.
        length => unsafe { to.copy_from_nonoverlapping(from.as_ptr(), length) },
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn are_equal(&mut self, a: Str, b: Str) -> bool {
        a.0 == b.0 || (a.len() == b.len() && self.compare(a, b).is_eq())
    }

    #[inline(never)]
    pub(crate) fn compare(&mut self, a: Str, b: Str) -> Ordering {
        match (a.text(), b.text()) {
            (Text::Narrow(a), Text::Narrow(b)) if a.len() <= FIRST_PIECE => compare_bytes(a, b),
            _ => self.compare_in_pieces(a, b),
        }
    }

    /// The pieces double, which shows roughly how far the strings agree.
    #[cold]
    fn compare_in_pieces(&mut self, a: Str, b: Str) -> Ordering {
        let (a, b) = (a.text(), b.text());
        let (shorter, mut start) = (a.len().min(b.len()), 0);
        let rate = if a.is_wide() || b.is_wide() { work::NUMBER } else { work::BYTE };
        while start < shorter {
            let end = shorter.min(start + start.max(FIRST_PIECE));
            let order = a.part(start..end).compare(b.part(start..end));
            if order.is_ne() {
                self.add_work(rate.of(start + start / 2));
                return order;
            }
            start = end;
        }
        self.add_work(rate.of(shorter));
        a.len().cmp(&b.len())
    }

    /// An empty string with room for at least `capacity` characters.
    #[inline(always)]
    fn empty_string(&mut self, capacity: usize, wide: bool) -> Allocated {
        let (form, width) = if wide { (Form::Wide, 4) } else { (Form::Narrow, 1) };
        let bytes = (capacity as u64 * width).next_multiple_of(SLOT as u64);
        let capacity = i32::try_from(bytes / width).map_err(|_| OutOfMemory)? as u32;
        let bytes = isize::try_from(bytes).map_err(|_| OutOfMemory)? as usize;
        let string = self.allocate_dirty(form, Shape::PLAIN, size_of::<Extent>() + bytes)?;
        // SAFETY: it is a string.
        unsafe { *string.extent() = Extent { length: 0, capacity } };
        Ok(string)
    }

    /// A new string, or nil if `text` is empty.
    #[inline]
    pub(crate) fn copy_text(&mut self, text: Text) -> Allocated {
        self.join(text, Text::EMPTY, 0)
    }

    pub(crate) fn string(&mut self, text: &str) -> Allocated {
        if text.is_ascii() {
            return self.copy_text(Text::Narrow(text.as_bytes()));
        }
        self.string_of(text.chars())
    }

    /// A new string, or nil. It is measured first and filled in place, so it takes no other memory.
    pub(crate) fn string_of(&mut self, text: impl Iterator<Item = char> + Clone) -> Allocated {
        let (length, wide) =
            text.clone().fold((0, false), |(n, wide), c| (n + 1, wide | (c > 'ÿ')));
        if length == 0 {
            return Ok(Object::NIL);
        }
        self.add_work(work::CHARACTER.of(2 * length));
        let string = self.empty_string(length, wide)?;
        for (index, character) in (0..length).zip(text) {
            // SAFETY: it is new, and was made for these characters.
            unsafe { string.write_character(index, character.into()) };
        }
        Ok(string)
    }

    /// A new array that holds `text` as UTF-8.
    pub(crate) fn encode(&mut self, text: Text) -> Allocated {
        if let Some(ascii) = text.as_ascii() {
            return self.byte_array(ascii.as_bytes());
        }
        self.add_work(work::CHARACTER.of(2 * text.len()));
        let array = self.array(Packing::BYTES, text.chars().map(char::len_utf8).sum())?;
        // SAFETY: it is a new array of bytes.
        let bytes = unsafe { array.numbers::<u8>() };
        text.chars().fold(0, |at, character| at + character.encode_utf8(&mut bytes[at..]).len());
        Ok(array)
    }

    #[inline(always)]
    fn join(&mut self, left: Text, right: Text, spare: usize) -> Allocated {
        let length = left.len() + right.len();
        if length == 0 {
            return Ok(Object::NIL);
        }
        let wide = left.is_wide() || right.is_wide();
        let string = self.empty_string(length.saturating_add(spare), wide)?;
        // SAFETY: it is new, and long and wide enough for both.
        unsafe {
            string.write(0, left);
            string.write(left.len(), right);
        }
        Ok(string)
    }

    /// Puts `left + right` in the slot `to`.
    ///
    /// # Safety
    /// Both are live strings or nil, and so is what the slot holds.
    #[inline(always)]
    pub(crate) unsafe fn concatenate(
        &mut self,
        left: Object,
        right: Object,
        to: *mut Object,
    ) -> Allocated<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let (start, end) = (left.text(), right.text());
            let (length, appends) = (start.len() + end.len(), left == *to);
            if appends && left.can_hold(length, end.is_wide()) {
                left.write(start.len(), end);
                self.add_work(work::BYTE.of(end.len()));
                return Ok(());
            }
            let joined = match (start.len(), end.len()) {
                (_, 0) => left.retain(),
                (0, _) => right.retain(),
                // A string that is appended to once is likely to be again.
                _ if appends && left.header().references == 1 => {
                    self.join(start, end, length / 2)?
                }
                _ => self.join(start, end, 0)?,
            };
            self.replace(to, joined);
        }
        Ok(())
    }

    /// Makes character `index` of the slot's string `code`, in a copy if need be.
    ///
    /// # Safety
    /// The slot holds nil or a live string, which has at least `index` characters.
    #[inline(always)]
    pub(crate) unsafe fn set_character(
        &mut self,
        slot: *mut Object,
        index: usize,
        code: u32,
    ) -> Allocated<()> {
        // SAFETY: the caller's promise, and the string can hold the character when it is written.
        unsafe {
            if !(*slot).can_hold(index + 1, code > 0xff) {
                self.copy_to_change(slot, index, code > 0xff)?;
            }
            (*slot).write_character(index, code);
        }
        Ok(())
    }

    /// Gives the slot a copy of its string, in which character `index` can be set.
    ///
    /// # Safety
    /// As for [`set_character`](Self::set_character).
    #[cold]
    unsafe fn copy_to_change(
        &mut self,
        slot: *mut Object,
        index: usize,
        wide: bool,
    ) -> Allocated<()> {
        // SAFETY: the caller's promise, and the new string has room for the old.
        unsafe {
            let old = (*slot).text();
            let spare = if index == old.len() { old.len() / 2 + SLOT } else { 0 };
            let string = self.empty_string(old.len() + spare, old.is_wide() || wide)?;
            string.write(0, old);
            self.replace(slot, string);
        }
        Ok(())
    }

    /// Cuts the slot's string down to characters `start..end`.
    ///
    /// A result that would keep much more memory than it needs is a copy. Each such copy is a
    /// fraction of the one before, so a string that shrinks step by step is still linear.
    ///
    /// # Safety
    /// The slot holds nil or a live string, which has those characters.
    #[inline(always)]
    pub(crate) unsafe fn slice_string(
        &mut self,
        slot: *mut Object,
        start: usize,
        end: usize,
    ) -> Allocated<()> {
        // SAFETY: the caller's promise. A substring's root is a plain string, which it keeps alive.
        unsafe {
            let (string, length) = (*slot, end - start);
            if length == string.length() as usize {
                return Ok(());
            }
            let is_substring = string.header().form == Form::Substring;
            let root = if is_substring { *string.slice_root() } else { string };
            let fills_root = length >= (*root.extent()).capacity as usize / 3;
            if start == 0 && fills_root && string.can_hold(length, false) {
                (*string.extent()).length = length as u32;
                return Ok(());
            }
            let part = string.text().part(start..end);
            let slice = if fills_root && length >= SHORTEST_SUBSTRING {
                let slice = self.allocate_dirty(Form::Substring, Shape::PLAIN, 3 * SLOT)?;
                *slice.extent() = Extent { length: length as u32, capacity: 0 };
                *slice.slot(1) = part.as_ptr();
                *slice.slice_root() = root.retain();
                slice
            } else {
                self.copy_text(part)?
            };
            self.replace(slot, slice);
        }
        Ok(())
    }
}
