//! `$IPints`: arithmetic on integers of any size. Its cryptographic members are left out.

use num_bigint::{BigInt, Sign};

use super::call::attempt;
use super::long::{Needs, interruptibly};
use crate::Fault;
use crate::native::{Array, Context, NativeModule, Resource, Stop};
use crate::work;

/// The largest integer. Most operations cannot be interrupted, so each must be short.
const MAX_BITS: u64 = 1 << 20;
/// The largest modulus or exponent of `expmod` and `invert`.
const MAX_MODULAR_BITS: u64 = 1 << 13;
/// With a longer exponent, `expmod` may take more than a few hundredths of a second.
const LONG_EXPONENT_BITS: u64 = 1 << 11;

/// A `ref IPint`. The system holds its value.
type IPint = Resource<(i32,)>;

pub(super) fn module() -> NativeModule {
    let module = arithmetic(conversions(NativeModule::new("$IPints")));
    module
        .function(
            "IPint.bits",
            |cx: &mut Context, a: IPint| Ok(value(cx, &a)?.bits().max(1) as i32),
        )
        .function("IPint.eq", |cx: &mut Context, a: IPint, b: IPint| {
            Ok(value(cx, &a)? == value(cx, &b)?)
        })
        .function("IPint.cmp", |cx: &mut Context, a: IPint, b: IPint| {
            Ok(value(cx, &a)?.cmp(value(cx, &b)?) as i32)
        })
}

fn value<'a>(cx: &'a Context, integer: &IPint) -> Result<&'a BigInt, Stop> {
    let held = integer.0.and_then(|(_, resource)| cx.system.held(resource));
    held.ok_or_else(|| Stop::Raise(Fault::NilDereference.to_string()))
}

fn hold(cx: &mut Context, value: BigInt) -> Result<IPint, Stop> {
    within(value.bits(), MAX_BITS)?;
    // A copy has no spare capacity, which a result such as `a - a` may have a lot of.
    let bytes = value.bits().div_ceil(8) as usize;
    cx.add_work(work::NUMBER.of(words(&value)));
    let resource = attempt(cx, |cx| cx.system.hold(value.clone(), bytes))?;
    Ok(Resource(resource.map(|resource| ((0,), resource))))
}

/// Its length in 64-bit words, whatever the host's are.
fn words(value: &BigInt) -> usize {
    value.bits().div_ceil(64) as usize
}

/// The work of multiplying or dividing two integers, a word of each at a time.
fn products(a: &BigInt, b: &BigInt) -> u64 {
    work::PRODUCT.of(words(a) * words(b))
}

fn within(bits: u64, limit: u64) -> Result<(), Stop> {
    (bits <= limit).then_some(()).ok_or_else(|| Stop::Raise("integer too large".into()))
}

fn conversions(module: NativeModule) -> NativeModule {
    let to_bytes = |cx: &mut Context, a: IPint| Ok(value(cx, &a)?.to_bytes_be().1);
    let from_bytes = |cx: &mut Context, bytes: Array<u8>| {
        let bytes = cx.memory.slice(bytes);
        let digits = &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..];
        within(digits.len() as u64, MAX_BITS / 8)?;
        hold(cx, BigInt::from_bytes_be(Sign::Plus, digits))
    };
    module
        .function("IPint.inttoip", |cx: &mut Context, n: i32| hold(cx, n.into()))
        .function("IPint.iptoint", |cx: &mut Context, a: IPint| {
            let a = value(cx, &a)?;
            Ok(i32::try_from(a).unwrap_or(if a.sign() == Sign::Minus {
                i32::MIN
            } else {
                i32::MAX
            }))
        })
        .function("IPint.iptostr", |cx: &mut Context, a: IPint, base: i32| {
            let a = value(cx, &a)?;
            let (text, work) = (a.to_str_radix(radix(base)?).to_ascii_uppercase(), products(a, a));
            cx.add_work(work + work::CHARACTER.of(text.len()));
            Ok(text)
        })
        .function("IPint.strtoip", |cx: &mut Context, text: String, base: i32| {
            within(text.len() as u64, MAX_BITS / 3)?;
            let parsed = BigInt::parse_bytes(text.trim_start().as_bytes(), radix(base)?);
            cx.add_work(
                work::CHARACTER.of(text.len()) + parsed.as_ref().map_or(0, |a| products(a, a)),
            );
            parsed.map_or(Ok(Resource(None)), |parsed| hold(cx, parsed))
        })
        .function("IPint.iptobytes", to_bytes)
        .function("IPint.iptobebytes", to_bytes)
        .function("IPint.bytestoip", from_bytes)
        .function("IPint.bebytestoip", from_bytes)
}

fn radix(base: i32) -> Result<u32, Stop> {
    match base {
        10 => Ok(10),
        32 | 64 => Err(Stop::Raise(format!("base {base} is not supported here"))),
        _ => Ok(16),
    }
}

fn arithmetic(module: NativeModule) -> NativeModule {
    /// Adds members that make one integer from others, and perhaps from an int.
    macro_rules! members {
        ($($name:literal($($integer:ident),* $(; $count:ident)?) => $result:expr $(, $work:expr)?;)*) => {
            module$(.function($name, |cx: &mut Context, $($integer: IPint),* $(, $count: i32)?| {
                $(let $integer = value(cx, &$integer)?;)*
                let result = $result;
                $(cx.add_work($work);)?
                hold(cx, result)
            }))*
        };
    }
    let module = members! {
        "IPint.copy"(a) => a.clone();
        "IPint.neg"(a) => -a;
        "IPint.add"(a, b) => a + b;
        "IPint.sub"(a, b) => a - b;
        "IPint.mul"(a, b) => a * b, products(a, b);
        "IPint.mod"(a, b) => modulo(a, b)?, products(a, b);
        "IPint.and"(a, b) => a & b;
        "IPint.ori"(a, b) => a | b;
        "IPint.xor"(a, b) => a ^ b;
        "IPint.shl"(a; n) => shift(a, n.into())?;
        "IPint.shr"(a; n) => shift(a, -i64::from(n))?;
        "IPint.invert"(a, modulus) => inverse(a, modulus)?, modulus.bits() * work::OBJECT.of(8 + words(modulus));
    };
    module.function("IPint.div", divide).function("IPint.expmod", power)
}

fn divisor(value: &BigInt) -> Result<&BigInt, Stop> {
    (value.bits() > 0).then_some(value).ok_or_else(|| Stop::Raise(Fault::ZeroDivide.to_string()))
}

fn divide(cx: &mut Context, a: IPint, b: IPint) -> Result<(IPint, IPint), Stop> {
    let (a, b) = (value(cx, &a)?, divisor(value(cx, &b)?)?);
    let quotient = a / b;
    let remainder = a - &quotient * b;
    cx.add_work(2 * products(&quotient, b));
    Ok((hold(cx, quotient)?, hold(cx, remainder)?))
}

fn modulo(a: &BigInt, b: &BigInt) -> Result<BigInt, Stop> {
    let remainder = a % divisor(b)?;
    Ok(if remainder.sign() == Sign::Minus { remainder + b } else { remainder })
}

/// Shifts the magnitude, so a negative number rounds towards zero.
fn shift(a: &BigInt, left: i64) -> Result<BigInt, Stop> {
    if left < 0 {
        return Ok(BigInt::from_biguint(a.sign(), a.magnitude() >> -left));
    }
    within(left as u64, MAX_BITS).map(|()| a << left)
}

fn inverse(a: &BigInt, modulus: &BigInt) -> Result<BigInt, Stop> {
    within(modulus.bits(), MAX_MODULAR_BITS)?;
    a.modinv(divisor(modulus)?).ok_or_else(|| Stop::Raise("integer has no inverse".into()))
}

/// `base ** exponent`, reduced by `modulus` unless that is nil.
fn power(cx: &mut Context, base: IPint, exponent: IPint, modulus: IPint) -> Result<IPint, Stop> {
    let (base, exponent) = (value(cx, &base)?, value(cx, &exponent)?);
    if exponent.sign() == Sign::Minus {
        return Err(Stop::Raise("negative exponent".into()));
    }
    let result = if modulus.0.is_some() {
        let modulus = divisor(value(cx, &modulus)?)?;
        within(modulus.bits().max(exponent.bits()), MAX_MODULAR_BITS)?;
        let work = exponent.bits() * (work::OBJECT.of(8) + 4 * products(modulus, modulus));
        let needs = Needs { is_long: exponent.bits() > LONG_EXPONENT_BITS, bytes: 0, work };
        let (base, exponent, modulus) = (base.clone(), exponent.clone(), modulus.clone());
        interruptibly(cx, needs, |_| Ok(move || base.modpow(&exponent, &modulus)))?
    } else {
        let exponent = u32::try_from(exponent).unwrap_or(u32::MAX);
        within((base.bits().max(2) - 1) * u64::from(exponent), MAX_BITS)?;
        let result = base.pow(exponent);
        cx.add_work(products(&result, &result) / 2);
        result
    };
    hold(cx, result)
}
