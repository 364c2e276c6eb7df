//! Reals in decimal.

use std::fmt::Write;

/// `string x`: the fewest digits that read back as `x`, as in `.5`, `100000` and `1e+06`.
pub fn real_to_string(x: f64) -> String {
    let mut text = String::new();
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
        let mut digits = match significant {
            Some(count) => format!("{:.*e}", count - 1, x.abs()),
            None => format!("{:e}", x.abs()),
        };
        let mark = digits.find('e').unwrap_or(digits.len());
        let point = super::parse_int(&digits[mark + 1..]) + 1;
        digits.truncate(mark);
        digits.retain(|c| c != '.');
        digits.truncate(digits.trim_end_matches('0').len().max(1));
        Decimal { digits, point }
    }

    fn count(&self) -> i32 {
        self.digits.len() as i32
    }

    fn write_digits(&self, out: &mut String, places: std::ops::Range<i32>) {
        let digit = |place| self.digits.as_bytes().get(usize::try_from(place).ok()?);
        out.extend(places.map(|place| digit(place).map_or('0', |&digit| digit.into())));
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

fn name_of_special(x: f64) -> Option<&'static str> {
    (!x.is_finite()).then_some(if x.is_nan() { "NaN" } else { "Infinity" })
}

fn write_shortest(out: &mut String, x: f64, mark: char) {
    if x.is_sign_negative() && !x.is_nan() {
        out.push('-');
    }
    if let Some(name) = name_of_special(x) {
        return out.push_str(name);
    }
    let decimal = Decimal::new(x, None);
    if decimal.point <= -4 || decimal.point > decimal.count() + 5 {
        decimal.write_scientific(out, decimal.count() - 1, false, mark);
    } else {
        decimal.write_split(out, decimal.point, decimal.count() - decimal.point, false);
    }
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
