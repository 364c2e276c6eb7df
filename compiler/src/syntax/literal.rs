//! The values of number, string and character literals.

use super::ast::ExprKind;
use crate::error::Error;
use crate::source::Span;
use std::borrow::Cow;

pub fn number(text: &str, span: Span) -> Result<ExprKind<'static>, Error> {
    let malformed = || Error::new(span, format!("`{text}` is not a well-formed number"));
    let Some((radix, digits)) = text.split_once(['r', 'R']) else {
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return integer(text, 10, span).map(ExprKind::Integer);
        }
        return text
            .parse()
            .map(ExprKind::Real)
            .map_err(|_| malformed().label("the exponent has no digits"));
    };
    let radix = radix.parse().ok().filter(|radix| (2..=36).contains(radix));
    let radix = radix.ok_or_else(|| malformed().label("the radix must be from 2 to 36"))?;
    if let Some(bad) = digits.chars().find(|&c| c != '.' && !c.is_digit(radix)) {
        return Err(malformed().label(format!("`{bad}` is not a digit in radix {radix}")));
    }
    match digits.split_once('.') {
        None if digits.is_empty() => Err(malformed().label("expected digits after the radix")),
        None => integer(digits, radix, span).map(ExprKind::Integer),
        Some((_, fraction)) => {
            let base = f64::from(radix);
            let units = digits
                .chars()
                .filter_map(|c| c.to_digit(radix))
                .fold(0.0, |sum, d| sum * base + f64::from(d));
            Ok(ExprKind::Real(units / base.powi(fraction.len() as i32)))
        }
    }
}

/// All 64 bits may be used, so `16rffffffffffffffff` is -1.
fn integer(digits: &str, radix: u32, span: Span) -> Result<i64, Error> {
    u64::from_str_radix(digits, radix).map(|bits| bits as i64).map_err(|_| {
        Error::new(span, "this number is too large for a `big`").label("it needs more than 64 bits")
    })
}

pub fn character(text: &str, span: Span) -> Result<i64, Error> {
    if text == "'''" {
        return Ok('\'' as i64);
    }
    match unescape(text, span, "character constant")?[..] {
        [only] => Ok(only.into()),
        _ => Err(Error::new(span, "a character constant holds exactly one character")
            .help("a string is written in double quotes")),
    }
}

pub fn string(text: &str, span: Span) -> Result<Cow<'_, str>, Error> {
    if let Some(raw) = text.strip_prefix('`') {
        let body = raw.strip_suffix('`').ok_or_else(|| unterminated(span, "raw string", '`'))?;
        return Ok(if body.contains('\r') {
            body.replace("\r\n", "\n").into()
        } else {
            body.into()
        });
    }
    if let Some(body) = text[1..].strip_suffix('"').filter(|body| !body.contains('\\')) {
        return Ok(body.into());
    }
    let codes = unescape(text, span, "string")?;
    Ok(codes
        .into_iter()
        .map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect())
}

fn unterminated(span: Span, what: &str, quote: char) -> Error {
    Error::new(span, format!("unterminated {what}")).label(format!("expected a closing {quote}"))
}

/// The code points between the quotes of `text`.
fn unescape(text: &str, span: Span, what: &str) -> Result<Vec<u32>, Error> {
    let quote = char::from(text.as_bytes()[0]);
    let mut codes = Vec::with_capacity(text.len());
    let mut rest = text.char_indices().skip(1);
    while let Some((index, c)) = rest.next() {
        if c == quote {
            return Ok(codes);
        } else if c != '\\' {
            codes.push(c.into());
            continue;
        }
        let Some((_, letter)) = rest.next() else { break };
        let start = span.start + index as u32;
        let at = Span::new(start, start + 1 + letter.len_utf8() as u32);
        codes.push(match letter {
            'u' => (0..4)
                .try_fold(0, |code, _| Some(code * 16 + rest.next()?.1.to_digit(16)?))
                .ok_or_else(|| {
                    Error::new(at, "`\\u` must be followed by four hexadecimal digits")
                })?,
            _ => escape(letter).ok_or_else(|| {
                Error::new(at, format!("unknown escape `\\{letter}`"))
                    .help(r#"the escapes are \\ \' \" \a \b \f \n \r \t \v \0 and \uXXXX"#)
            })?,
        });
    }
    Err(unterminated(span, what, quote))
}

fn escape(letter: char) -> Option<u32> {
    Some(match letter {
        '\\' | '\'' | '"' => letter.into(),
        '0' => 0,
        'a' => 7,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        _ => return None,
    })
}
