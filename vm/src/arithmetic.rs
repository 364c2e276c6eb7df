//! Scalar operations with rules of their own, shared by the VM and by constant folding.
//!
//! Integers wrap, and shift counts are taken modulo the width of an int or a big.

/// A real as a big: rounded half away from zero, saturating, and 0 for NaN.
#[inline(always)]
pub fn real_to_big(x: f64) -> i64 {
    (x + 0.5f64.copysign(x)) as i64
}

/// A real as an int, under the same rules as [`real_to_big`].
#[inline(always)]
pub fn real_to_int(x: f64) -> i32 {
    (x + 0.5f64.copysign(x)) as i32
}

/// `base ** exponent` in integers, or `None` where that divides by zero.
pub fn big_power(base: i64, exponent: i32) -> Option<i64> {
    match (base, exponent) {
        (0, ..0) => None,
        (-1..=1, _) | (_, 0..) => Some(base.wrapping_pow(exponent.unsigned_abs())),
        _ => Some(0),
    }
}

/// `base ** exponent` in reals.
pub fn real_power(base: f64, exponent: i32) -> f64 {
    let (mut power, mut square, mut bits) = (1.0, base, exponent.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            power *= square;
        }
        square *= square;
        bits >>= 1;
    }
    if exponent < 0 { 1.0 / power } else { power }
}

/// The product of two fixed-point words, times `ratio`.
pub fn fixed_multiply(a: i32, b: i32, ratio: f64) -> i32 {
    rescale(i64::from(a) * i64::from(b), ratio) as i32
}

/// The quotient of two fixed-point words, times `ratio`, or `None` if `b` is zero.
pub fn fixed_divide(a: i32, b: i32, ratio: f64) -> Option<i32> {
    (b != 0).then(|| rescale(a.into(), ratio).wrapping_div(b.into()) as i32)
}

/// A fixed-point word in another scale.
pub fn fixed_convert(a: i32, ratio: f64) -> i32 {
    rescale(a.into(), ratio) as i32
}

/// Rounds down where `ratio` is a power of two, and otherwise towards zero.
fn rescale(units: i64, ratio: f64) -> i64 {
    let (mantissa, exponent) = libm::frexp(ratio);
    match exponent - 1 {
        shift @ 0..63 if mantissa == 0.5 => units << shift,
        shift @ -63..0 if mantissa == 0.5 => units >> -shift,
        _ => {
            // A decimal ratio is inexact in binary, which must not make a whole result fall short.
            (units as f64 * ratio * (1.0 + 4.0 * f64::EPSILON)) as i64
        }
    }
}
