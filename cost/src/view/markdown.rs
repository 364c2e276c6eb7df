//! Users' text in GitHub's Markdown, where it must stay text.

use super::format::{clip, one_line};

const CODE_COLUMNS: usize = 200;

/// Prose, with whatever could be taken for markup escaped.
pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for (index, c) in one_line(text).trim().chars().enumerate() {
        if "\\`*_[]<>|&#~$".contains(c) || index == 0 && c.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(c);
        // No escape stops a mention, but a word joiner does.
        escaped.extend((c == '@').then_some('\u{2060}'));
    }
    escaped
}

/// A code span, fenced by more backticks than it holds in a row.
pub fn code(code: &str) -> String {
    let code = clip(code, CODE_COLUMNS);
    match code.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        _ if code.trim().is_empty() => String::new(),
        0 => format!("`{code}`"),
        longest => format!("{0} {code} {0}", "`".repeat(longest + 1)),
    }
}
