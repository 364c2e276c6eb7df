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
/// Enough for the error string, or any number unpadded: `%f` of the largest real has 309 digits before its point.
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

/// Formatted text, which may be only the start of it, and the charge for its memory.
#[derive(Default)]
pub(crate) struct Printed {
    pub text: String,
    pub is_finished: bool,
    /// How many characters of the pattern, and how many arguments, `text` accounts for.
    used: (usize, usize),
    charge: Option<Charge>,
}

impl Printed {
    /// Appends the rest of `pattern` with its conversions filled in; `%r` stands for `error`.
    /// It can be called again after running out of memory, or after `must_stop` has cut it short.
    ///
    /// A verb that is unknown, or whose argument is missing or of the wrong type, shows as itself
    /// between two `%`.
    pub fn format<'a>(
        &mut self,
        pattern: Text,
        arguments: impl Iterator<Item = Argument<'a>>,
        error: &str,
        budget: &Budget,
        must_stop: impl Fn() -> bool,
    ) -> Result<(), OutOfMemory> {
        // Enough for most lines to be built without growing.
        self.text.reserve(FREE_BYTES.min(pattern.len() + 64).saturating_sub(self.text.len()));
        let mut arguments = (self.used.1..).zip(arguments.skip(self.used.1)).peekable();
        loop {
            let is_percent = |&at: &usize| pattern.get(at) == Some('%'.into());
            let mut at = (self.used.0..pattern.len()).find(is_percent).unwrap_or(pattern.len());
            let literal = pattern.part(self.used.0..at);
            let mut next = || arguments.next().map_or(Argument::Other, |(_, argument)| argument);
            at += 1;
            let conversion = Conversion::parse(pattern, &mut at, &mut next);
            let takes_one = conversion.as_ref().is_some_and(|it| !matches!(it.verb, '%' | 'r'));
            let argument = if takes_one { next() } else { Argument::Other };
            let converted = conversion.as_ref().map_or(0, |it| it.most_bytes(argument));
            self.reserve(most_bytes(literal).saturating_add(converted), budget)?;
            append(&mut self.text, literal);
            match conversion {
                None => break,
                Some(Conversion { verb: '%', .. }) => self.text.push('%'),
                Some(Conversion { verb: 'r', .. }) => self.text.push_str(error),
                Some(conversion) => conversion.write(&mut self.text, argument),
            }
            self.used = (at, arguments.peek().map_or(usize::MAX / 2, |&(index, _)| index));
            if self.text.len() > FREE_BYTES && must_stop() {
                return Ok(());
            }
        }
        self.is_finished = true;
        Ok(())
    }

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

    /// Charges even for a short text, because any number of waiting threads may each keep one.
    pub fn charge_in_full(&mut self, budget: &Budget) -> Result<(), OutOfMemory> {
        self.charge.get_or_insert_with(|| budget.account()).resize(self.text.capacity())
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
    /// Reads from `pattern[*at]`, moving `at` on. Gives `None` if the pattern ends first.
    fn parse<'a>(
        pattern: Text,
        at: &mut usize,
        next_argument: &mut impl FnMut() -> Argument<'a>,
    ) -> Option<Conversion> {
        let mut this = Conversion::default();
        let character = |at: usize| pattern.get(at).map(|code| super::character(code as i32));
        loop {
            let next = character(*at)?;
            *at += 1;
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
                    let mut number = next as i32 - '0' as i32;
                    while let Some(digit) = character(*at).and_then(|c| c.to_digit(10)) {
                        number = number.saturating_mul(10).saturating_add(digit as i32);
                        *at += 1;
                    }
                    this.take_number(number);
                }
                '*' => {
                    if let Argument::Int(number) = next_argument() {
                        this.take_number(number);
                    }
                }
                verb => return Some(Conversion { verb, ..this }),
            }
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
            // Quoting may double any character.
            Argument::String(text) if self.verb == 'q' => 2 * most_bytes(text),
            Argument::String(text) => {
                most_bytes(text.part(0..text.len().min(self.precision.unwrap_or(usize::MAX))))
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
            ('c', Argument::Int(_)) if self.precision == Some(0) => {}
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
        if self.alternate || text.len() == 0 || text.chars().any(|c| c <= ' ' || c == '\'') {
            out.push('\'');
            out.extend(text.chars().flat_map(|c| repeat_n(c, if c == '\'' { 2 } else { 1 })));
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

/// No fewer than `text` takes as UTF-8. Only a long text is worth measuring.
#[inline]
fn most_bytes(text: Text) -> usize {
    match text {
        _ if text.len() < FREE_BYTES / 8 => 4 * text.len(),
        Text::Narrow(bytes) => bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count(),
        Text::Wide(_) => text.chars().map(char::len_utf8).sum(),
    }
}

#[inline]
fn append(out: &mut String, text: Text) {
    match text.as_ascii() {
        Some(ascii) => out.push_str(ascii),
        None => out.extend(text.chars()),
    }
}

#[cfg(test)]
mod tests {
    use super::Argument::{Big, Int, Real};
    use super::*;

    #[track_caller]
    fn check(pattern: &str, arguments: &[Argument], expected: &str) {
        assert_eq!(format(pattern, arguments, 0).unwrap(), expected);
    }

    /// Formats with a stop at every chance.
    fn format(pattern: &str, arguments: &[Argument], limit: usize) -> Result<String, OutOfMemory> {
        let (mut out, budget) = (Printed::default(), Budget::new(limit));
        while !out.is_finished {
            let (pattern, arguments) =
                (Text::Narrow(pattern.as_bytes()), arguments.iter().copied());
            out.format(pattern, arguments.cycle(), "trouble", &budget, || true)?;
        }
        Ok(out.text)
    }

    #[test]
    fn a_long_text_goes_on_after_a_stop() {
        let text = format("%5000d,%*d,%d.", &[Int(1), Int(3), Int(2), Int(4)], 1 << 20).unwrap();
        assert_eq!(text.trim_start(), "1,  2,4.");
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
        let wide = |limit| format("%99999999999d", &[Int(1)], limit);
        assert_eq!(wide(2 * MAX_WIDTH).unwrap().len(), MAX_WIDTH);
        assert!(wide(MAX_WIDTH / 2).is_err());
    }
}
