//! Strings: one byte a character where that is enough, and changed in place when not shared.

use super::{Allocated, Form, Heap, Object, OutOfMemory, SLOT, Shape};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

/// The start of a string; its characters follow.
#[repr(C)]
struct Extent {
    length: u32,
    capacity: u32,
}

/// A view of a string's characters.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Text::Narrow(text) => text.len(),
            Text::Wide(text) => text.len(),
        }
    }

    fn is_wide(self) -> bool {
        matches!(self, Text::Wide(_))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u32> {
        match self {
            Text::Narrow(text) => text.get(index).copied().map(u32::from),
            Text::Wide(text) => text.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Option<Text<'a>> {
        match self {
            Text::Narrow(text) => text.get(range).map(Text::Narrow),
            Text::Wide(text) => text.get(range).map(Text::Wide),
        }
    }

    fn codes(self) -> impl Iterator<Item = u32> + 'a {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    #[inline]
    pub fn compare(self, other: Text) -> Ordering {
        match (self, other) {
            (Text::Narrow(a), Text::Narrow(b)) => compare_bytes(a, b),
            _ => self.codes().cmp(other.codes()),
        }
    }

    /// As UTF-8. A code that is no character becomes U+FFFD.
    #[inline]
    pub fn to_str(self) -> Cow<'a, str> {
        match self {
            Text::Narrow(text) if text.is_ascii() => {
                // SAFETY: ASCII is UTF-8.
                Cow::Borrowed(unsafe { str::from_utf8_unchecked(text) })
            }
            _ => self.codes().map(|code| char::from_u32(code).unwrap_or('\u{fffd}')).collect(),
        }
    }
}

impl Object {
    /// Takes nil.
    #[inline(always)]
    pub unsafe fn text<'a>(self) -> Text<'a> {
        if self.is_nil() {
            return Text::Narrow(&[]);
        }
        let length = self.extent().length as usize;
        match self.header().form {
            Form::Narrow => Text::Narrow(std::slice::from_raw_parts(self.slot(1), length)),
            _ => Text::Wide(std::slice::from_raw_parts(self.slot(1), length)),
        }
    }

    /// Takes nil.
    pub unsafe fn is_string(self) -> bool {
        self.is_nil() || matches!(self.header().form, Form::Narrow | Form::Wide)
    }

    #[inline(always)]
    unsafe fn extent<'a>(self) -> &'a mut Extent {
        debug_assert!(self.is_string());
        &mut *self.0.cast()
    }

    /// Whether nothing else sees this string, and it can hold `length` characters of that width.
    #[inline(always)]
    unsafe fn can_change(self, length: usize, wide: bool) -> bool {
        !self.is_nil()
            && self.header().references == 1
            && length <= self.extent().capacity as usize
            && (!wide || self.header().form == Form::Wide)
    }

    /// Writes `text` from character `at`, lengthening the string if it ends there.
    #[inline(always)]
    unsafe fn write(self, at: usize, text: Text) {
        match (self.header().form, text) {
            (Form::Narrow, Text::Narrow(text)) => copy_bytes(text, self.slot::<u8>(1).add(at)),
            (_, Text::Wide(text)) => {
                self.slot::<u32>(1).add(at).copy_from(text.as_ptr(), text.len())
            }
            (_, Text::Narrow(text)) => {
                let to = self.slot::<u32>(1).add(at);
                text.iter().enumerate().for_each(|(i, &code)| *to.add(i) = code.into());
            }
        }
        let extent = self.extent();
        extent.length = extent.length.max((at + text.len()) as u32);
    }

    /// Sets or appends a character without allocating, if that is possible. Takes nil.
    #[inline(always)]
    pub unsafe fn set_in_place(self, index: usize, code: u32) -> bool {
        let narrow = u8::try_from(code);
        if !self.can_change(index + 1, narrow.is_err()) || index > self.length() as usize {
            return false;
        }
        match (self.header().form, narrow) {
            (Form::Narrow, Ok(byte)) => self.write(index, Text::Narrow(&[byte])),
            _ => self.write(index, Text::Wide(&[code])),
        }
        true
    }
}

/// Most strings are short or differ early, and then need no call to `memcmp`.
#[inline(always)]
pub(crate) fn compare_bytes(a: &[u8], b: &[u8]) -> Ordering {
    const SHORT: usize = 8;
    match a.iter().zip(b).take(SHORT).find(|(a, b)| a != b) {
        Some((a, b)) => a.cmp(b),
        None if a.len().min(b.len()) <= SHORT => a.len().cmp(&b.len()),
        None => a.cmp(b),
    }
}

/// Most strings are short, and two overlapping moves then beat a call to `memcpy`.
#[inline(always)]
unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    #[inline(always)]
    unsafe fn both_ends<T>(from: &[u8], to: *mut u8) {
        for at in [0, from.len() - size_of::<T>()] {
            to.add(at)
                .cast::<T>()
                .write_unaligned(from.as_ptr().add(at).cast::<T>().read_unaligned());
        }
    }
    match from.len() {
        0 => {}
        1 => *to = from[0],
        2..4 => both_ends::<u16>(from, to),
        4..8 => both_ends::<u32>(from, to),
        8..=16 => both_ends::<u64>(from, to),
        length => to.copy_from_nonoverlapping(from.as_ptr(), length),
    }
}

impl Heap {
    /// An empty string with room for at least `capacity` characters.
    #[inline(always)]
    fn empty_string(&mut self, capacity: usize, wide: bool) -> Allocated {
        let (form, width) = if wide { (Form::Wide, 4) } else { (Form::Narrow, 1) };
        let bytes = capacity.saturating_mul(width).next_multiple_of(SLOT);
        let capacity = i32::try_from(bytes / width).map_err(|_| OutOfMemory)? as u32;
        let string = self.allocate_dirty(form, Shape::PLAIN, size_of::<Extent>() + bytes)?;
        // SAFETY: it is a string.
        unsafe { *string.extent() = Extent { length: 0, capacity } };
        Ok(string)
    }

    /// A new string, or nil if `text` is empty.
    #[inline]
    pub(crate) fn copy_text(&mut self, text: Text) -> Allocated {
        self.join(text, Text::Narrow(&[]), 0)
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
        let string = self.empty_string(length, wide)?;
        for (index, character) in text.enumerate() {
            // SAFETY: it is a string, and this checks its capacity and width.
            unsafe { string.set_in_place(index, character.into()) };
        }
        Ok(string)
    }

    #[inline(always)]
    fn join(&mut self, left: Text, right: Text, spare: usize) -> Allocated {
        let length = left.len() + right.len();
        if length == 0 {
            return Ok(Object::NIL);
        }
        let string = self.empty_string(length + spare, left.is_wide() || right.is_wide())?;
        // SAFETY: it is long and wide enough for both.
        unsafe {
            string.write(0, left);
            string.write(left.len(), right);
        }
        Ok(string)
    }

    /// Puts `left + right` in the slot `to`. Takes nil.
    #[inline(always)]
    pub(crate) unsafe fn concatenate(
        &mut self,
        left: Object,
        right: Object,
        to: *mut Object,
    ) -> Allocated<()> {
        let (start, end) = (left.text(), right.text());
        let (length, appends) = (start.len() + end.len(), left == *to);
        if appends && left.can_change(length, end.is_wide()) {
            left.write(start.len(), end);
            return Ok(());
        }
        let joined = match (start.len(), end.len()) {
            (_, 0) => left.retain(),
            (0, _) => right.retain(),
            // A string that is appended to once is likely to be again.
            _ if appends && left.header().references == 1 => self.join(start, end, length / 2)?,
            _ => self.join(start, end, 0)?,
        };
        self.replace(to, joined);
        Ok(())
    }

    /// Gives the slot a string of its own in which character `index` is `code`. The index may be
    /// the string's length.
    pub(crate) unsafe fn set_character(
        &mut self,
        slot: *mut Object,
        index: usize,
        code: u32,
    ) -> Allocated<()> {
        let old = (*slot).text();
        let spare = if index == old.len() { old.len() / 2 + SLOT } else { 0 };
        let string = self.empty_string(old.len() + spare, old.is_wide() || code > 0xff)?;
        string.write(0, old);
        string.set_in_place(index, code);
        self.replace(slot, string);
        Ok(())
    }
}
