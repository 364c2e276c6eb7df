//! Steps that compute one slot from one or two others, and touch no reference count.

use super::operands::{Mode, Scalar, present};
use super::{Cpu, Exit, Flow, Step, unlikely};
use crate::arithmetic::{self, real_to_big, real_to_int};
use crate::heap::Object;
use crate::text;
use std::marker::PhantomData;

pub(super) trait UnaryOp {
    type In: Scalar;
    type Out: Scalar;
    unsafe fn apply(a: Self::In) -> Flow<Self::Out>;
}

pub(super) trait BinaryOp {
    type Left: Scalar;
    type Right: Scalar;
    type Out: Scalar;
    unsafe fn apply(a: Self::Left, b: Self::Right) -> Flow<Self::Out>;
}

/// `c = O(a)`
pub(super) struct Unary<O, A, C>(PhantomData<(O, A, C)>);

impl<O: UnaryOp, A: Mode, C: Mode> Step for Unary<O, A, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        C::write(cpu, O::apply(A::read(cpu, 0)?)?)?;
        cpu.advance()
    }
}

/// `c = O(a, b)`
pub(super) struct Binary<O, A, B, C>(PhantomData<(O, A, B, C)>);

impl<O: BinaryOp, A: Mode, B: Mode, C: Mode> Step for Binary<O, A, B, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        C::write(cpu, O::apply(A::read(cpu, 0)?, B::read(cpu, 1)?)?)?;
        cpu.advance()
    }
}

/// `mulx` and `divx`, which work on their output.
pub(super) struct Rescale<const DIVIDES: bool, M>(PhantomData<M>);

impl<const DIVIDES: bool, M: Mode> Step for Rescale<DIVIDES, M> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (a, ratio, c) = (M::read(cpu, 0)?, M::read(cpu, 1)?, M::read(cpu, 2)?);
        let result = match DIVIDES {
            true => arithmetic::fixed_divide(c, a, ratio).ok_or(Exit::ZeroDivide)?,
            false => arithmetic::fixed_multiply(c, a, ratio),
        };
        M::write(cpu, result)?;
        cpu.advance()
    }
}

macro_rules! unary_ops {
    ($($name:ident $(<$T:ident>)? ($a:ident: $in:ty) -> $out:ty = $body:expr;)*) => {$(
        pub(super) struct $name $(<$T>(PhantomData<$T>))?;

        impl $(<$T: Scalar>)? UnaryOp for $name $(<$T>)? {
            type In = $in;
            type Out = $out;
            #[inline(always)]
            unsafe fn apply($a: $in) -> Flow<$out> {
                Ok($body)
            }
        }
    )*};
}

unary_ops! {
    Same<T>(a: T) -> T = a;
    Negate(a: f64) -> f64 = -a;
    ByteToWord(a: u8) -> i32 = a.into();
    WordToByte(a: i32) -> u8 = a as u8;
    WordToBig(a: i32) -> i64 = a.into();
    BigToWord(a: i64) -> i32 = a as i32;
    WordToReal(a: i32) -> f64 = a.into();
    RealToWord(a: f64) -> i32 = real_to_int(a);
    BigToReal(a: i64) -> f64 = a as f64;
    RealToBig(a: f64) -> i64 = real_to_big(a);
    StringToWord(a: Object) -> i32 = parse(a, text::parse_int);
    StringToBig(a: Object) -> i64 = parse(a, text::parse_big);
    StringToReal(a: Object) -> f64 = parse(a, text::parse_real);
    LengthOf(a: Object) -> i32 = a.length() as i32;
    Head<T>(a: Object) -> T = *present(a)?.slot(1);
    Tail(a: Object) -> Object = *present(a)?.slot(0);
}

#[inline(never)]
unsafe fn parse<T>(string: Object, parser: impl Fn(&str) -> T) -> T {
    parser(&string.text().to_str())
}

macro_rules! binary_ops {
    ($($name:ty: ($a:ident: $left:ty, $b:ident: $right:ty) -> $out:ty = $body:expr;)*) => {$(
        impl BinaryOp for $name {
            type Left = $left;
            type Right = $right;
            type Out = $out;
            #[inline(always)]
            unsafe fn apply($a: $left, $b: $right) -> Flow<$out> {
                Ok($body)
            }
        }
    )*};
}

macro_rules! operators {
    ($($name:ident)*) => {$(pub(super) struct $name<T>(PhantomData<T>);)*};
}
operators!(Add Subtract Multiply Divide Remainder And Or Xor ShiftLeft ShiftRight Power);

/// `$wide` is the type that a shift is done in.
macro_rules! integer_ops {
    ($($T:ty, $wide:ty;)*) => {$(binary_ops! {
        Add<$T>: (a: $T, b: $T) -> $T = a.wrapping_add(b);
        Subtract<$T>: (a: $T, b: $T) -> $T = a.wrapping_sub(b);
        Multiply<$T>: (a: $T, b: $T) -> $T = a.wrapping_mul(b);
        Divide<$T>: (a: $T, b: $T) -> $T = a.wrapping_div(divisor(b)?);
        Remainder<$T>: (a: $T, b: $T) -> $T = a.wrapping_rem(divisor(b)?);
        And<$T>: (a: $T, b: $T) -> $T = a & b;
        Or<$T>: (a: $T, b: $T) -> $T = a | b;
        Xor<$T>: (a: $T, b: $T) -> $T = a ^ b;
        ShiftLeft<$T>: (a: $T, b: i32) -> $T = <$wide>::from(a).wrapping_shl(b as u32) as $T;
        ShiftRight<$T>: (a: $T, b: i32) -> $T = <$wide>::from(a).wrapping_shr(b as u32) as $T;
    })*};
}
integer_ops!(u8, i32; i32, i32; i64, i64;);

#[inline(always)]
fn divisor<T: Default + PartialEq>(b: T) -> Flow<T> {
    if b == T::default() { unlikely(Exit::ZeroDivide) } else { Ok(b) }
}

pub(super) struct FixedToFixed;
pub(super) struct RealToFixed;
pub(super) struct FixedToReal;
pub(super) struct Character;
/// The address of an element of `STRIDE` bytes, or with 0, of as many as the array says.
pub(super) struct Index<const STRIDE: usize>;

binary_ops! {
    Add<f64>: (a: f64, b: f64) -> f64 = a + b;
    Subtract<f64>: (a: f64, b: f64) -> f64 = a - b;
    Multiply<f64>: (a: f64, b: f64) -> f64 = a * b;
    Divide<f64>: (a: f64, b: f64) -> f64 = a / b;
    Power<f64>: (a: f64, b: i32) -> f64 = arithmetic::real_power(a, b);
    Power<i64>: (a: i64, b: i32) -> i64 = arithmetic::big_power(a, b).ok_or(Exit::ZeroDivide)?;
    Power<i32>: (a: i32, b: i32) -> i32 = Power::<i64>::apply(a.into(), b)? as i32;
    FixedToFixed: (a: i32, b: f64) -> i32 = arithmetic::fixed_convert(a, b);
    RealToFixed: (a: f64, b: f64) -> i32 = real_to_int(a * b);
    FixedToReal: (a: i32, b: f64) -> f64 = f64::from(a) * b;
    Character: (a: Object, b: i32) -> i32 = match a.text().get(b as u32 as usize) {
        Some(code) => code as i32,
        None => return unlikely(Exit::Bounds),
    };
}

impl<const STRIDE: usize> BinaryOp for Index<STRIDE> {
    type Left = Object;
    type Right = i32;
    type Out = Object;

    #[inline(always)]
    unsafe fn apply(array: Object, index: i32) -> Flow<Object> {
        // As unsigned, a negative index is too large.
        if array.is_nil() || index as u32 >= array.length() {
            return unlikely(Exit::Bounds);
        }
        debug_assert!(STRIDE == 0 || STRIDE == array.stride());
        let stride = if STRIDE == 0 { array.stride() } else { STRIDE };
        let element = array.elements().add(index as u32 as usize * stride);
        std::hint::assert_unchecked(!element.is_null());
        Ok(Object(element))
    }
}
