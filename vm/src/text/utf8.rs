//! Limbo's reading of UTF-8: each bad byte is one U+FFFD, and a cut-off tail is no character yet.

/// What stands at the front of some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoded {
    Char(char),
    /// The first byte begins no character.
    Invalid,
    /// There are fewer bytes than the first one promises.
    Incomplete,
}

/// The character with this code, or U+FFFD if there is none.
pub fn character(code: i32) -> char {
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Decodes the first character of `bytes`.
pub fn decode_char(bytes: &[u8]) -> Decoded {
    let promised = match bytes.first() {
        Some(&ascii @ ..0x80) => return Decoded::Char(ascii.into()),
        None | Some(..0xE0) => 2,
        Some(..0xF0) => 3,
        Some(_) => 4,
    };
    let Some(sequence) = bytes.get(..promised) else { return Decoded::Incomplete };
    let first = str::from_utf8(sequence).ok().and_then(|text| text.chars().next());
    first.map_or(Decoded::Invalid, Decoded::Char)
}

/// Each character of `bytes` with the number of bytes that it took.
fn characters(mut bytes: &[u8]) -> impl Iterator<Item = (char, usize)> + Clone {
    std::iter::from_fn(move || {
        let (character, width) = match decode_char(bytes) {
            Decoded::Char(character) => (character, character.len_utf8()),
            Decoded::Invalid => (char::REPLACEMENT_CHARACTER, 1),
            Decoded::Incomplete => return None,
        };
        bytes = &bytes[width..];
        Some((character, width))
    })
}

/// `string bytes`. An incomplete last character is dropped.
pub fn decode_utf8(bytes: &[u8]) -> impl Iterator<Item = char> + Clone {
    characters(bytes).map(|(character, _)| character)
}

/// How many of `bytes` come before an incomplete last character.
pub fn whole_prefix(bytes: &[u8]) -> usize {
    match str::from_utf8(bytes) {
        Ok(text) => text.len(),
        Err(_) => characters(bytes).map(|(_, width)| width).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> String {
        decode_utf8(bytes).collect()
    }

    #[test]
    fn each_bad_byte_is_one_replacement() {
        assert_eq!(decoded(b"a\xE2\x82bcd"), "a\u{FFFD}\u{FFFD}bcd");
        assert_eq!(decoded(b"\xC0\x80z"), "\u{FFFD}\u{FFFD}z");
    }

    #[test]
    fn a_cut_off_tail_is_left_out() {
        assert_eq!(decoded(b"\xC3\xA9\xE2\x82"), "é");
        assert_eq!(whole_prefix(b"\xC3\xA9\xE2\x82"), 2);
    }
}
