//! The formats of `print`, `fprint`, `sprint` and `aprint`.

use std::fmt::Write;
use std::iter::repeat_n;

use super::real::write_real;
use crate::budget::{Budget, Charge, OutOfMemory};
use crate::heap::Text;

/// The widest field.
const MAX_WIDTH: usize = 1 << 20;
/// Text this short is not worth charging for.
const FREE_BYTES: usize = 4096;
/// Enough for any number, unpadded: `%f` of the largest real has 309 digits before its point.
const NUMBER_BYTES: usize = 400;

/// One of the arguments that follow a format.
#[derive(Clone, Copy)]
pub(crate) enum Argument<'a> {
    Int(i32),
    Big(i64),
    Real(f64),
    String(Text<'a>),
    /// Any other value, which no verb prints.
    Other,
}

/// Formatted text, and the charge for its memory.
pub(crate) struct Printed {
    pub text: String,
    charge: Option<Charge>,
}

impl Printed {
    /// Makes room for `bytes` more.
    #[inline]
    fn reserve(&mut self, bytes: usize, budget: &Budget) -> Result<(), OutOfMemory> {
        let needed = self.text.len().saturating_add(bytes);
        if needed > FREE_BYTES.max(self.text.capacity()) {
            let capacity = needed.max(self.text.len() / 4 * 5);
            self.charge.get_or_insert_with(|| budget.account()).resize(capacity)?;
            self.text.try_reserve_exact(capacity - self.text.len()).map_err(|_| OutOfMemory)?;
        }
        Ok(())
    }
}

/// `pattern` with its conversions filled in; `%r` stands for `error`.
///
/// A verb that is unknown, or whose argument is missing or of the wrong type, shows as itself
/// between two `%`.
pub(crate) fn format<'a>(
    pattern: &str,
    mut arguments: impl Iterator<Item = Argument<'a>>,
    error: &str,
    budget: &Budget,
) -> Result<Printed, OutOfMemory> {
    // Enough for most lines to be built without growing.
    let text = String::with_capacity(FREE_BYTES.min(pattern.len() + 64));
    let (mut out, mut rest) = (Printed { text, charge: None }, pattern);
    loop {
        let percent = rest.bytes().position(|byte| byte == b'%').unwrap_or(rest.len());
        out.reserve(percent + error.len() + 1, budget)?;
        out.text.push_str(&rest[..percent]);
        rest = rest.get(percent + 1..).unwrap_or_default();
        let Some(conversion) = Conversion::parse(&mut rest, &mut arguments) else { return Ok(out) };
        match conversion.verb {
            '%' => out.text.push('%'),
            'r' => out.text.push_str(error),
            _ => {
                let argument = arguments.next().unwrap_or(Argument::Other);
                out.reserve(conversion.most_bytes(argument), budget)?;
                conversion.write(&mut out.text, argument);
            }
        }
    }
}

/// What stands between a `%` and the end of its verb.
#[derive(Default)]
pub(super) struct Conversion {
    pub verb: char,
    pub width: Option<usize>,
    pub precision: Option<usize>,
    /// What stands before a number that is not negative.
    pub positive_sign: Option<char>,
    pub alternate: bool,
    left: bool,
    zero_fill: bool,
    commas: bool,
    unsigned: bool,
}

impl Conversion {
    fn parse<'a>(
        rest: &mut &str,
        arguments: &mut impl Iterator<Item = Argument<'a>>,
    ) -> Option<Conversion> {
        let mut this = Conversion::default();
        loop {
            let next = rest.chars().next()?;
            let mut length = next.len_utf8();
            match next {
                '-' => this.left = true,
                '+' => this.positive_sign = Some('+'),
                ' ' => this.positive_sign = this.positive_sign.or(Some(' ')),
                '#' => this.alternate = true,
                ',' => this.commas = true,
                'u' => this.unsigned = true,
                // Each argument knows its own size.
                'b' | 'l' | 'h' => {}
                '.' => (this.width, this.precision) = (this.width.or(Some(0)), Some(0)),
                '0' if this.width.is_none() => this.zero_fill = true,
                '0'..='9' => {
                    length = rest.bytes().take_while(u8::is_ascii_digit).count();
                    this.take_number(super::parse_int(rest));
                }
                '*' => {
                    if let Some(Argument::Int(number)) = arguments.next() {
                        this.take_number(number);
                    }
                }
                verb => {
                    *rest = &rest[length..];
                    return Some(Conversion { verb, ..this });
                }
            }
            *rest = &rest[length..];
        }
    }

    /// The first number is the width, and the second the precision.
    fn take_number(&mut self, number: i32) {
        self.left |= number < 0;
        let size = (number.unsigned_abs() as usize).min(MAX_WIDTH);
        match self.width {
            Some(_) => self.precision = Some(size),
            None => self.width = (size > 0).then_some(size),
        }
    }

    /// The part of a string that is printed. It ends at a NUL, as it does on Inferno.
    fn shown<'a>(&self, text: Text<'a>) -> Text<'a> {
        let most = self.precision.filter(|_| self.verb == 's').unwrap_or(usize::MAX);
        let text = text.part(0..most.min(text.len()));
        let nul = match text {
            Text::Narrow(bytes) if !bytes.contains(&0) => None,
            _ => (0..text.len()).find(|&index| text.get(index) == Some(0)),
        };
        nul.map_or(text, |end| text.part(0..end))
    }

    /// No fewer than [`Conversion::write`] appends.
    fn most_bytes(&self, argument: Argument) -> usize {
        let own = match argument {
            Argument::String(text) if text.len() < FREE_BYTES / 8 => 4 * text.len(),
            Argument::String(text) => {
                let bytes =
                    characters(self.shown(text)).map(|c| c.len_utf8() + usize::from(c == '\''));
                bytes.sum()
            }
            _ => self.precision.unwrap_or(0),
        };
        own + self.width.unwrap_or(0) + NUMBER_BYTES
    }

    fn write(&self, out: &mut String, argument: Argument) {
        let start = out.len();
        match (self.verb, argument) {
            ('d' | 'o' | 'x' | 'X', Argument::Int(n)) if self.unsigned => {
                self.write_integer(out, n.cast_unsigned().into());
            }
            ('d' | 'o' | 'x' | 'X', Argument::Int(n)) => self.write_integer(out, n.into()),
            ('d' | 'o' | 'x' | 'X', Argument::Big(n)) => self.write_integer(out, n),
            ('e' | 'f' | 'g' | 'E' | 'G', Argument::Real(x)) => write_real(out, x, self),
            ('c', Argument::Int(code)) => out.push(super::character(code)),
            ('s', Argument::String(text)) => append(out, self.shown(text)),
            ('q', Argument::String(text)) => self.write_quoted(out, self.shown(text)),
            (verb, _) => out.extend(['%', verb, '%']),
        }
        if let Some(width) = self.width {
            let blanks = " ".repeat(width.saturating_sub(out[start..].chars().count()));
            out.insert_str(if self.left { out.len() } else { start }, &blanks);
        }
    }

    /// Quotes as the shell does, if that is needed or asked for.
    fn write_quoted(&self, out: &mut String, text: Text) {
        if self.alternate || text.len() == 0 || characters(text).any(|c| c <= ' ' || c == '\'') {
            out.push('\'');
            out.extend(characters(text).flat_map(|c| repeat_n(c, if c == '\'' { 2 } else { 1 })));
            out.push('\'');
        } else {
            append(out, text);
        }
    }

    fn write_integer(&self, out: &mut String, n: i64) {
        let negative = n < 0 && !self.unsigned;
        let magnitude = if negative { n.unsigned_abs() } else { n.cast_unsigned() };
        let start = out.len();
        out.extend(if negative { Some('-') } else { self.positive_sign });
        if self.alternate && matches!(self.verb, 'x' | 'X') {
            out.extend(['0', self.verb]);
        }
        let first_digit = out.len();
        self.write_digits(out, magnitude);

        let mut zeros = self.precision.unwrap_or(0).saturating_sub(out.len() - first_digit);
        if self.alternate && self.verb == 'o' && magnitude != 0 {
            zeros = zeros.max(1);
        }
        if self.zero_fill && !self.left {
            zeros = zeros.max(self.width.unwrap_or(0).saturating_sub(out.len() - start));
        }
        if zeros > 0 {
            out.insert_str(first_digit, &String::from_iter(repeat_n('0', zeros)));
        }
    }

    fn write_digits(&self, out: &mut String, magnitude: u64) {
        let start = out.len();
        let _ = match self.verb {
            'o' => write!(out, "{magnitude:o}"),
            'x' => write!(out, "{magnitude:x}"),
            'X' => write!(out, "{magnitude:X}"),
            _ => out.write_str(itoa::Buffer::new().format(magnitude)),
        };
        if self.commas {
            (start + 1..=out.len()).rev().step_by(3).skip(1).for_each(|at| out.insert(at, ','));
        }
    }
}

fn characters(text: Text) -> impl Iterator<Item = char> {
    (0..text.len())
        .filter_map(move |index| text.get(index))
        .map(|code| super::character(code as i32))
}

fn append(out: &mut String, text: Text) {
    match text {
        Text::Narrow(bytes) if bytes.is_ascii() => out.push_str(&text.to_str()),
        _ => out.extend(characters(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::Argument::{Big, Int, Real};
    use super::*;

    #[track_caller]
    fn check(pattern: &str, arguments: &[Argument], expected: &str) {
        let out = format(pattern, arguments.iter().copied().cycle(), "trouble", &Budget::new(0));
        assert_eq!(out.unwrap().text, expected);
    }

    fn latin1(bytes: &[u8]) -> Argument<'_> {
        Argument::String(Text::Narrow(bytes))
    }

    #[test]
    fn integers() {
        check("%d|%5d|%-5d|%05d|%.4d|%x", &[Int(-42)], "-42|  -42|-42  |-0042|-0042|-2a");
        check("%ux|%ud", &[Int(-1)], "ffffffff|4294967295");
        check("%#x|%#06X|%#o|%+d|% d", &[Int(255)], "0xff|0X00FF|0377|+255| 255");
        check("%,bd|%bux", &[Big(-123456789)], "-123,456,789|fffffffff8a432eb");
    }

    #[test]
    fn reals() {
        check("%g|%.3g|%6g|%.2f|%.1E", &[Real(0.5)], ".5|0.5|   0.5|0.50|5.0E-01");
        check("%.0f|%#.0f|%.0e|%#.4g|%+f", &[Real(2.5)], "2|2.|2e+00|2.500|+2.500000");
        check("%.3g|%.0g", &[Real(123000.0)], "1.23e+05|123000");
    }

    #[test]
    fn strings_are_measured_in_characters() {
        check("%4s|%-4.1s|%q|%#q", &[latin1(b"\xE9a")], "  éa|é   |éa|'éa'");
        check("%q", &[latin1(b"it's\0 cut")], "'it''s'");
        check("%*c|%%|%r", &[Int(-3), Int(0x65E5)], "日  |%|trouble");
    }

    #[test]
    fn mistakes_show_in_the_output() {
        check("%s %z %", &[Int(1)], "%s% %z% ");
        check("%d", &[], "%d%");
    }

    #[test]
    fn widths_are_bounded() {
        let wide = |limit| format("%99999999999d", [Int(1)].into_iter(), "", &Budget::new(limit));
        assert_eq!(wide(2 * MAX_WIDTH).unwrap().text.len(), MAX_WIDTH);
        assert!(wide(MAX_WIDTH / 2).is_err());
    }
}
