//! From a file's bytes to its text.

use crate::diagnostic::{Diagnostic, Diagnostics, Label};
use crate::syntax::{Token, tokens};
use crate::{limits, source};
use cost_vm::code::SourceFile;
use std::ops::Range;
use std::sync::Arc;

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// Reads bytes as UTF-8, or as a byte-order mark says, and makes every line end a line feed.
///
/// Bytes that are not UTF-8 are an error, except in a comment.
pub fn decode(path: impl Into<String>, bytes: &[u8]) -> Result<Arc<SourceFile>, Diagnostics> {
    let path = path.into();
    if bytes.len() > limits::SOURCE_BYTES {
        return Err(source::too_large(&path).into());
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\r') { with_line_feeds(&text) } else { text.into_owned() };
    let file = Arc::new(SourceFile { path, text });
    let fault = match is_malformed {
        false => None,
        true if encoding == encoding_rs::UTF_8 => first_bad_byte_in_code(bytes, &file.text),
        true => file.text.find(REPLACEMENT),
    };
    let Some(start) = fault else { return Ok(file) };
    let range = start..start + REPLACEMENT.len_utf8();
    Err(Diagnostic {
        message: format!("this file is not valid {} text", encoding.name()),
        labels: vec![Label { file, range, text: "these bytes are not a character".into() }],
        notes: Vec::new(),
        help: Some("save the file as UTF-8".into()),
    }
    .into())
}

/// A carriage return ends a line, with or without a line feed. Alone in a literal, it is data.
fn with_line_feeds(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    // A raw string may span lines, so in a file of carriage returns it holds line ends too.
    let has_line_feeds = text.contains('\n');
    let is_data = |token, text: &str| match token {
        Token::Character | Token::String => has_line_feeds || !text.starts_with('`'),
        _ => false,
    };
    let mut result = String::with_capacity(text.len());
    for (token, range) in token_ranges(&text) {
        if is_data(token, &text[range.clone()]) {
            result += &text[result.len()..range.start].replace('\r', "\n");
            result += &text[range];
        }
    }
    let rest = text[result.len()..].replace('\r', "\n");
    result + &rest
}

/// Where `text` first has, outside comments, a U+FFFD that replaces bad bytes.
fn first_bad_byte_in_code(bytes: &[u8], text: &str) -> Option<usize> {
    // For each U+FFFD of the text, whether decoding put it there.
    let are_bad = bytes.utf8_chunks().flat_map(|chunk| {
        let written = chunk.valid().matches(REPLACEMENT).map(|_| false);
        written.chain((!chunk.invalid().is_empty()).then_some(true))
    });
    let places = text.match_indices(REPLACEMENT).zip(are_bad);
    let mut code = token_ranges(text).map(|(_, range)| range).peekable();
    places.filter_map(|((place, _), is_bad)| is_bad.then_some(place)).find(|place| {
        while code.next_if(|token| token.end <= *place).is_some() {}
        code.peek().is_some_and(|token| token.contains(place))
    })
}

fn token_ranges(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    tokens(text, 0).map(|(start, token, end)| (token, start as usize..end as usize))
}
