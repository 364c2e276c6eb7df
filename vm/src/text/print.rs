//! The formats of `print`, `fprint`, `sprint` and `aprint`.

use std::borrow::Cow;
use std::fmt::Write;
use std::iter::repeat_n;

use super::real::write_real;

/// The widest field, so that one conversion cannot exhaust memory.
const MAX_WIDTH: usize = 1 << 20;

/// One of the arguments that follow a format.
#[derive(Clone)]
pub(crate) enum Argument<'a> {
    Int(i32),
    Big(i64),
    Real(f64),
    String(Cow<'a, str>),
    /// Any other value, which no verb prints.
    Other,
}

/// Appends `pattern` to `out` with its conversions filled in; `%r` stands for `error`.
///
/// A verb that is unknown, or whose argument is missing or of the wrong type, shows as itself
/// between two `%`.
pub(crate) fn format<'a>(
    out: &mut String,
    pattern: &str,
    mut arguments: impl Iterator<Item = Argument<'a>>,
    error: &str,
) {
    let mut rest = pattern;
    while let Some(percent) = rest.bytes().position(|byte| byte == b'%') {
        out.push_str(&rest[..percent]);
        rest = &rest[percent + 1..];
        let Some(conversion) = Conversion::parse(&mut rest, &mut arguments) else { return };
        match conversion.verb {
            '%' => out.push('%'),
            'r' => out.push_str(error),
            _ => conversion.write(out, arguments.next().unwrap_or(Argument::Other)),
        }
    }
    out.push_str(rest);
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
            ('s', Argument::String(text)) => self.write_text(out, before_nul(&text)),
            ('q', Argument::String(text)) => self.write_quoted(out, before_nul(&text)),
            (verb, _) => out.extend(['%', verb, '%']),
        }
        if let Some(width) = self.width {
            let blanks = " ".repeat(width.saturating_sub(out[start..].chars().count()));
            out.insert_str(if self.left { out.len() } else { start }, &blanks);
        }
    }

    fn write_text(&self, out: &mut String, text: &str) {
        match self.precision {
            Some(count) => out.extend(text.chars().take(count)),
            None => out.push_str(text),
        }
    }

    /// Quotes as the shell does, if that is needed or asked for.
    fn write_quoted(&self, out: &mut String, text: &str) {
        if self.alternate || text.is_empty() || text.contains(|c| c <= ' ' || c == '\'') {
            let _ = write!(out, "'{}'", text.replace('\'', "''"));
        } else {
            out.push_str(text);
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

/// Printed strings end at a NUL, as they do on Inferno.
pub(crate) fn before_nul(text: &str) -> &str {
    text.split_once('\0').map_or(text, |(before, _)| before)
}

#[cfg(test)]
mod tests {
    use super::Argument::{Big, Int, Real, String as Text};
    use super::*;

    #[track_caller]
    fn check(pattern: &str, arguments: &[Argument], expected: &str) {
        let mut out = String::new();
        format(&mut out, pattern, arguments.iter().cloned().cycle(), "trouble");
        assert_eq!(out, expected);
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
        check("%4s|%-4.1s|%q|%#q", &[Text("éa".into())], "  éa|é   |éa|'éa'");
        check("%q", &[Text("it's".into())], "'it''s'");
        check("%*c|%%|%r", &[Int(-3), Int(0x65E5)], "日  |%|trouble");
    }

    #[test]
    fn mistakes_show_in_the_output() {
        check("%s %z %", &[Int(1)], "%s% %z% ");
        check("%d", &[], "%d%");
    }

    #[test]
    fn widths_are_bounded() {
        let mut out = String::new();
        format(&mut out, "%99999999999d", [Int(1)].into_iter(), "");
        assert_eq!(out.len(), MAX_WIDTH);
    }
}
