//! Reading the characters of a string.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

/// A view of a string's characters.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
}

impl<'a> Text<'a> {
    pub const EMPTY: Text<'a> = Text::Narrow(&[]);

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Text::Narrow(text) => text.len(),
            Text::Wide(text) => text.len(),
        }
    }

    #[inline(always)]
    pub(super) fn is_wide(self) -> bool {
        matches!(self, Text::Wide(_))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u32> {
        match self {
            Text::Narrow(text) => text.get(index).copied().map(u32::from),
            Text::Wide(text) => text.get(index).copied(),
        }
    }

    /// Panics if the range is out of bounds.
    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Text<'a> {
        match self {
            Text::Narrow(text) => Text::Narrow(&text[range]),
            Text::Wide(text) => Text::Wide(&text[range]),
        }
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> *const u8 {
        match self {
            Text::Narrow(text) => text.as_ptr(),
            Text::Wide(text) => text.as_ptr().cast(),
        }
    }

    fn codes(self) -> impl Iterator<Item = u32> + Clone + 'a {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    /// A code that is no character becomes U+FFFD.
    pub fn chars(self) -> impl Iterator<Item = char> + Clone + 'a {
        self.codes().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    #[inline]
    pub fn compare(self, other: Text) -> Ordering {
        match (self, other) {
            (Text::Narrow(a), Text::Narrow(b)) => compare_bytes(a, b),
            (Text::Wide(a), Text::Wide(b)) => a.cmp(b),
            _ => self.codes().cmp(other.codes()),
        }
    }

    /// The characters in place, if they are stored as ASCII.
    #[inline]
    pub fn as_ascii(self) -> Option<&'a str> {
        let Text::Narrow(text) = self else { return None };
        // SAFETY: ASCII is UTF-8.
        text.is_ascii().then(|| unsafe { str::from_utf8_unchecked(text) })
    }

    /// All that comes before the first character that is not ASCII, and so is no part of a number.
    pub fn ascii_prefix(self) -> Cow<'a, str> {
        self.as_ascii().map_or_else(|| self.chars().take_while(char::is_ascii).collect(), Cow::from)
    }

    /// As UTF-8, which is a copy unless it is ASCII.
    #[inline]
    pub fn to_str(self) -> Cow<'a, str> {
        self.as_ascii().map_or_else(|| self.chars().collect(), Cow::from)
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
