//! Casts from string: blanks, a sign, then as much of a decimal number as is there.

/// `big text`. A value out of range wraps, and text that is no number is 0.
#[inline]
pub fn parse_big(text: &str) -> i64 {
    let (negative, rest) = split_sign(text);
    let value = digits(rest).fold(0i64, |value, digit| value.wrapping_mul(10).wrapping_add(digit));
    if negative { value.wrapping_neg() } else { value }
}

/// `int text`. Unlike a big, a value out of range becomes the nearest int.
#[inline]
pub fn parse_int(text: &str) -> i32 {
    let (negative, rest) = split_sign(text);
    let value = digits(rest).fold(0i64, |value, digit| (value * 10 + digit).min(1 << 31));
    if negative { -value as i32 } else { value.min(i32::MAX.into()) as i32 }
}

/// `real text`, correctly rounded. `Infinity` and `NaN` are understood in any case.
pub fn parse_real(text: &str) -> f64 {
    let (negative, rest) = split_sign(text);
    let begins = |word: &str| rest.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    let magnitude = match rest[..number_length(rest)].parse() {
        Ok(value) => value,
        Err(_) if begins("infinity") => f64::INFINITY,
        Err(_) if begins("nan") => f64::NAN,
        Err(_) => 0.0,
    };
    if negative { -magnitude } else { magnitude }
}

#[inline]
fn split_sign(text: &str) -> (bool, &str) {
    let blanks = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    match text.as_bytes().get(blanks) {
        Some(&sign @ (b'-' | b'+')) => (sign == b'-', &text[blanks + 1..]),
        _ => (false, &text[blanks..]),
    }
}

#[inline]
fn digits(text: &str) -> impl Iterator<Item = i64> {
    text.bytes().take_while(u8::is_ascii_digit).map(|digit| i64::from(digit - b'0'))
}

/// The length of the longest prefix shaped like `1.5e-3`.
fn number_length(text: &str) -> usize {
    let after_digits = |start: usize| start + digits(&text[start..]).count();
    let after_one_of =
        |start: usize, set: &[char]| start + usize::from(text[start..].starts_with(set));
    let mantissa = after_digits(after_one_of(after_digits(0), &['.']));
    if !text[mantissa..].starts_with(['e', 'E']) {
        return mantissa;
    }
    let exponent = after_one_of(mantissa + 1, &['+', '-']);
    let end = after_digits(exponent);
    if end > exponent { end } else { mantissa }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_stop_at_the_first_stranger() {
        for (text, value) in [(" \t\n-12x", -12), ("+7", 7), ("", 0), ("- 1", 0), ("16rff", 16)] {
            assert_eq!((parse_int(text), parse_big(text)), (value, value.into()), "{text:?}");
        }
    }

    #[test]
    fn ints_saturate_and_bigs_wrap() {
        assert_eq!(parse_int("99999999999999999999999"), i32::MAX);
        assert_eq!(parse_int("-2147483649"), i32::MIN);
        assert_eq!(parse_big("9223372036854775808"), i64::MIN);
    }

    #[test]
    fn reals_take_the_longest_number() {
        let cases = [(".5", 0.5), ("5.", 5.0), (" -1e3é", -1e3), ("2e+", 2.0), ("e5", 0.0)];
        for (text, value) in cases {
            assert_eq!(parse_real(text), value, "{text:?}");
        }
        assert_eq!(parse_real("-infinity!"), f64::NEG_INFINITY);
        assert_eq!(parse_real("inf"), 0.0);
        assert!(parse_real("NaN").is_nan());
    }
}
