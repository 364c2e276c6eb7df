//! Reals in decimal.

use std::fmt::Write;

use super::print::Conversion;

const DEFAULT_PRECISION: usize = 6;
const MAX_PRECISION: usize = 20;
/// Bytes enough for any real in scientific form.
const ROOM: usize = 32;

/// `string x`: the fewest digits that read back as `x`, as in `.5`, `100000` and `1e+06`.
pub fn real_to_string(x: f64) -> String {
    let mut text = String::with_capacity(ROOM);
    write_shortest(&mut text, x, 'e');
    text
}

/// A finite magnitude as `0.DIGITS` times ten to the power `point`, without trailing zeros.
struct Decimal {
    digits: String,
    point: i32,
}

impl Decimal {
    /// Rounded to so many `significant` digits, or with none given the fewest that identify `x`.
    fn new(x: f64, significant: Option<usize>) -> Decimal {
        let mut digits = String::with_capacity(ROOM);
        let _ = match significant {
            Some(count) => write!(digits, "{:.*e}", count - 1, x.abs()),
            None => write!(digits, "{:e}", x.abs()),
        };
        let mark = digits.bytes().rposition(|byte| byte == b'e').unwrap_or(0);
        let point = super::parse_int(&digits[mark + 1..]) + 1;
        digits.truncate(mark);
        if digits.len() > 1 {
            digits.remove(1);
        }
        digits.truncate(digits.trim_end_matches('0').len().max(1));
        Decimal { digits, point }
    }

    fn count(&self) -> i32 {
        self.digits.len() as i32
    }

    /// Places before the first digit and after the last hold zeros.
    fn write_digits(&self, out: &mut String, places: std::ops::Range<i32>) {
        let inside = |place: i32| place.clamp(0, self.count()) as usize;
        (places.start..places.end.min(0)).for_each(|_| out.push('0'));
        out.push_str(self.digits.get(inside(places.start)..inside(places.end)).unwrap_or(""));
        (places.start.max(self.count())..places.end).for_each(|_| out.push('0'));
    }

    /// Writes `whole` digits, then a point and `decimals` more.
    fn write_split(&self, out: &mut String, whole: i32, decimals: i32, keep_point: bool) {
        self.write_digits(out, 0..whole);
        if decimals > 0 || keep_point {
            out.push('.');
        }
        self.write_digits(out, whole..whole + decimals);
    }

    fn write_scientific(&self, out: &mut String, decimals: i32, keep_point: bool, mark: char) {
        self.write_split(out, 1, decimals, keep_point);
        let _ = write!(out, "{mark}{:+03}", self.point - 1);
    }
}

/// Writes `x` for the verbs `e`, `f`, `g`, `E` and `G`, unpadded.
pub(super) fn write_real(out: &mut String, x: f64, conversion: &Conversion) {
    let mark = if conversion.verb.is_ascii_uppercase() { 'E' } else { 'e' };
    let verb = conversion.verb.to_ascii_lowercase();
    if verb == 'g' && conversion.width.is_none() && conversion.precision.is_none() {
        return write_shortest(out, x, mark);
    }
    if !write_sign(out, x, conversion.positive_sign) {
        return;
    }
    let precision = conversion.precision.unwrap_or(DEFAULT_PRECISION).min(MAX_PRECISION);
    let alternate = conversion.alternate;
    match verb {
        'f' => {
            let point = if alternate && precision == 0 { "." } else { "" };
            let _ = write!(out, "{:.precision$}{point}", x.abs());
        }
        'e' => {
            let decimal = Decimal::new(x, Some(precision + 1));
            decimal.write_scientific(out, precision as i32, alternate, mark);
        }
        _ => write_general(out, x, precision, alternate, mark),
    }
}

/// Writes the sign, and the name of an infinity or NaN. True if digits should follow.
fn write_sign(out: &mut String, x: f64, positive_sign: Option<char>) -> bool {
    // The sign of a NaN depends on the processor, so it is never shown.
    out.extend(if x.is_sign_negative() && !x.is_nan() { Some('-') } else { positive_sign });
    if !x.is_finite() {
        out.push_str(if x.is_nan() { "NaN" } else { "Infinity" });
    }
    x.is_finite()
}

fn write_shortest(out: &mut String, x: f64, mark: char) {
    if !write_sign(out, x, None) {
        return;
    }
    let decimal = Decimal::new(x, None);
    if decimal.point <= -4 || decimal.point > decimal.count() + 5 {
        decimal.write_scientific(out, decimal.count() - 1, false, mark);
    } else {
        decimal.write_split(out, decimal.point, decimal.count() - decimal.point, false);
    }
}

/// `%g` with a width or a precision. A precision of 0 asks for the fewest digits.
fn write_general(out: &mut String, x: f64, precision: usize, keep_zeros: bool, mark: char) {
    let decimal = Decimal::new(x, (precision > 0).then_some(precision));
    let (count, point) = (decimal.count(), decimal.point);
    let significant = match precision {
        0 if (count..=count + 4).contains(&point) => point,
        0 => count,
        _ => precision as i32,
    };
    let shown = if keep_zeros { significant } else { count };
    if !(-3..=significant).contains(&point) {
        return decimal.write_scientific(out, shown - 1, keep_zeros, mark);
    }
    if point <= 0 {
        out.push('0');
    }
    decimal.write_split(out, point, shown - point, keep_zeros);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_use_the_fewest_digits() {
        let cases = [
            (0.0, "0"),
            (-0.5, "-.5"),
            (0.0001, ".0001"),
            (0.00001, "1e-05"),
            (100000.0, "100000"),
            (1e6, "1e+06"),
            (1234.5, "1234.5"),
            (1.5e300, "1.5e+300"),
            (f64::NEG_INFINITY, "-Infinity"),
        ];
        for (x, text) in cases {
            assert_eq!(real_to_string(x), text);
        }
    }
}
