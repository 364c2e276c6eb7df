//! Arithmetic. An opcode's last letter gives its type: `b` for a byte, `w` for an int (a word), `l`
//! for a big (a long), `f` for a real and `x` for fixed point.

use crate::arithmetic::{big_power, fixed_divide, fixed_multiply, real_power};
use crate::machine::exit::{OpResult, fault};
use crate::outcome::Fault;

#[inline] pub fn addb(a: u8, b: u8) -> u8 { a.wrapping_add(b) }
#[inline] pub fn addw(a: i32, b: i32) -> i32 { a.wrapping_add(b) }
#[inline] pub fn addl(a: i64, b: i64) -> i64 { a.wrapping_add(b) }
#[inline] pub fn addf(a: f64, b: f64) -> f64 { a + b }

#[inline] pub fn subb(a: u8, b: u8) -> u8 { a.wrapping_sub(b) }
#[inline] pub fn subw(a: i32, b: i32) -> i32 { a.wrapping_sub(b) }
#[inline] pub fn subl(a: i64, b: i64) -> i64 { a.wrapping_sub(b) }
#[inline] pub fn subf(a: f64, b: f64) -> f64 { a - b }

#[inline] pub fn mulb(a: u8, b: u8) -> u8 { a.wrapping_mul(b) }
#[inline] pub fn mulw(a: i32, b: i32) -> i32 { a.wrapping_mul(b) }
#[inline] pub fn mull(a: i64, b: i64) -> i64 { a.wrapping_mul(b) }
#[inline] pub fn mulf(a: f64, b: f64) -> f64 { a * b }

#[inline] pub fn negf(a: f64) -> f64 { -a }

#[inline] pub fn divb(a: u8, b: u8) -> OpResult<u8> { Ok(a.wrapping_div(divisor(b)?)) }
#[inline] pub fn divw(a: i32, b: i32) -> OpResult<i32> { Ok(a.wrapping_div(divisor(b)?)) }
#[inline] pub fn divl(a: i64, b: i64) -> OpResult<i64> { Ok(a.wrapping_div(divisor(b)?)) }
#[inline] pub fn divf(a: f64, b: f64) -> f64 { a / b }

#[inline] pub fn modb(a: u8, b: u8) -> OpResult<u8> { Ok(a.wrapping_rem(divisor(b)?)) }
#[inline] pub fn modw(a: i32, b: i32) -> OpResult<i32> { Ok(a.wrapping_rem(divisor(b)?)) }
#[inline] pub fn modl(a: i64, b: i64) -> OpResult<i64> { Ok(a.wrapping_rem(divisor(b)?)) }

#[inline] pub fn andb(a: u8, b: u8) -> u8 { a & b }
#[inline] pub fn andw(a: i32, b: i32) -> i32 { a & b }
#[inline] pub fn andl(a: i64, b: i64) -> i64 { a & b }

#[inline] pub fn orb(a: u8, b: u8) -> u8 { a | b }
#[inline] pub fn orw(a: i32, b: i32) -> i32 { a | b }
#[inline] pub fn orl(a: i64, b: i64) -> i64 { a | b }

#[inline] pub fn xorb(a: u8, b: u8) -> u8 { a ^ b }
#[inline] pub fn xorw(a: i32, b: i32) -> i32 { a ^ b }
#[inline] pub fn xorl(a: i64, b: i64) -> i64 { a ^ b }

#[inline] pub fn shlb(a: u8, b: i32) -> u8 { shlw(a.into(), b) as u8 }
#[inline] pub fn shlw(a: i32, b: i32) -> i32 { a.wrapping_shl(b as u32) }
#[inline] pub fn shll(a: i64, b: i32) -> i64 { a.wrapping_shl(b as u32) }

#[inline] pub fn shrb(a: u8, b: i32) -> u8 { shrw(a.into(), b) as u8 }
#[inline] pub fn shrw(a: i32, b: i32) -> i32 { a.wrapping_shr(b as u32) }
#[inline] pub fn shrl(a: i64, b: i32) -> i64 { a.wrapping_shr(b as u32) }

#[inline] pub fn expw(a: i32, b: i32) -> OpResult<i32> { Ok(expl(a.into(), b)? as i32) }
#[inline] pub fn expl(a: i64, b: i32) -> OpResult<i64> { defined(big_power(a, b)) }
#[inline] pub fn expf(a: f64, b: i32) -> f64 { real_power(a, b) }

// `b` is the ratio of the scales.
#[inline] pub fn mulx(a: i32, b: f64, c: i32) -> i32 { fixed_multiply(c, a, b) }
#[inline] pub fn divx(a: i32, b: f64, c: i32) -> OpResult<i32> { defined(fixed_divide(c, a, b)) }

#[inline]
fn divisor<T: Default + PartialEq>(b: T) -> OpResult<T> {
    if b == T::default() { fault(Fault::ZeroDivide) } else { Ok(b) }
}

/// The result, unless working it out divided by zero.
#[inline]
fn defined<T>(result: Option<T>) -> OpResult<T> {
    result.map_or_else(|| fault(Fault::ZeroDivide), Ok)
}
