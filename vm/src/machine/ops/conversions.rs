//! Conversions between numbers. The last two letters give the types, as in `arithmetic.rs`.

use crate::arithmetic::{fixed_convert, real_to_big, real_to_int};

#[inline] pub fn cvtbw(a: u8) -> i32 { a.into() }
#[inline] pub fn cvtwb(a: i32) -> u8 { a as u8 }
#[inline] pub fn cvtwl(a: i32) -> i64 { a.into() }
#[inline] pub fn cvtlw(a: i64) -> i32 { a as i32 }
#[inline] pub fn cvtwf(a: i32) -> f64 { a.into() }
#[inline] pub fn cvtfw(a: f64) -> i32 { real_to_int(a) }
#[inline] pub fn cvtlf(a: i64) -> f64 { a as f64 }
#[inline] pub fn cvtfl(a: f64) -> i64 { real_to_big(a) }

// `b` is the ratio of the scales.
#[inline] pub fn cvtxx(a: i32, b: f64) -> i32 { fixed_convert(a, b) }
#[inline] pub fn cvtfx(a: f64, b: f64) -> i32 { real_to_int(a * b) }
#[inline] pub fn cvtxf(a: i32, b: f64) -> f64 { f64::from(a) * b }
