//! `$Math`: elementary and special functions, vectors and matrices, and the bits of reals.

use super::call::invalid_math as invalid;
use super::long::{Needs, interruptibly};
use super::matrix::gemm;
use crate::native::{Array, Context, NativeModule, Number, Stop};
use crate::work;

pub(super) fn module() -> NativeModule {
    let members =
        [of_one_real, of_two_reals, of_mixed_types, float_environment, vectors, encodings];
    members.iter().fold(NativeModule::new("$Math"), |module, add| add(module))
}

/// A Bessel function takes a step for each order. This many take a few hundredths of a second.
const LONG_ORDER: u32 = 1 << 22;
/// So does sorting this many values.
const LONG_SORT: usize = 1 << 19;

/// Adds functions that need nothing of the VM.
macro_rules! pure {
    ($module:ident: $($name:ident($($parameter:ident: $ty:ty),*) => $body:expr;)*) => {
        $module$(.function(stringify!($name), |_: &mut Context, $($parameter: $ty),*| $body))*
    };
}

/// Adds the functions that `libm` has under the same names.
macro_rules! from_libm {
    ($module:ident($x:ident): $($name:ident)*) => {
        pure!($module: $($name($x: f64) => libm::$name($x);)*)
    };
    ($module:ident($x:ident, $y:ident): $($name:ident)*) => {
        pure!($module: $($name($x: f64, $y: f64) => libm::$name($x, $y);)*)
    };
}

fn of_one_real(module: NativeModule) -> NativeModule {
    let module = from_libm!(module(x):
        acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp expm1 floor
        j0 j1 log log10 log1p rint sin sinh tan tanh y0 y1);
    pure! { module:
        fabs(x: f64) => x.abs();
        sqrt(x: f64) => x.sqrt();
    }
}

fn of_two_reals(module: NativeModule) -> NativeModule {
    let module = from_libm!(module(x, y): atan2 copysign fmod hypot nextafter pow remainder);
    // Unlike C's, these give NaN no special treatment.
    pure! { module:
        fdim(x: f64, y: f64) => if x > y { x - y } else { 0.0 };
        fmax(x: f64, y: f64) => if x > y { x } else { y };
        fmin(x: f64, y: f64) => if x < y { x } else { y };
    }
}

fn of_mixed_types(module: NativeModule) -> NativeModule {
    let module = module
        .function("jn", |cx: &mut Context, n: i32, x: f64| bessel(cx, libm::jn, n, x))
        .function("yn", |cx: &mut Context, n: i32, x: f64| bessel(cx, libm::yn, n, x));
    pure! { module:
        finite(x: f64) => x.is_finite();
        isnan(x: f64) => x.is_nan();
        ilogb(x: f64) => if x.is_nan() { i32::MAX } else { libm::ilogb(x).max(-i32::MAX) };
        lgamma(x: f64) => (libm::lgamma_r(x).1, libm::lgamma_r(x).0);
        modf(x: f64) => (x as i32, libm::modf(x).0);
        pow10(n: i32) => power_of_ten(n);
        scalbn(x: f64, n: i32) => libm::scalbn(x, n);
        bits32real(bits: i32) => f64::from(f32::from_bits(bits as u32));
        bits64real(bits: i64) => f64::from_bits(bits as u64);
        realbits32(x: f64) => (x as f32).to_bits() as i32;
        realbits64(x: f64) => x.to_bits() as i64;
    }
}

/// The same real as the literal, which `pow` can miss by a bit.
fn power_of_ten(n: i32) -> f64 {
    crate::text::parse_real(&format!("1e{}", n.clamp(-400, 400)))
}

fn bessel(
    cx: &mut Context,
    function: fn(i32, f64) -> f64,
    order: i32,
    x: f64,
) -> Result<f64, Stop> {
    let work = work::DEPENDENT_STEP.of(order.unsigned_abs() as usize);
    let needs = Needs { is_long: order.unsigned_abs() > LONG_ORDER, bytes: 0, work };
    interruptibly(cx, needs, |_| Ok(move || function(order.max(-i32::MAX), x)))
}

/// Arithmetic always rounds to nearest, never traps and records no flags. That is a control word of
/// 0, and a program that asks for anything else is told so.
fn float_environment(module: NativeModule) -> NativeModule {
    const ROUNDING_MODE: i32 = 3 << 8;
    fn refuse(what: &str) -> Result<i32, Stop> {
        Err(Stop::Raise(format!("{what} is not supported here")))
    }
    pure! { module:
        getFPcontrol() => 0;
        FPcontrol(bits: i32, mask: i32) => match bits & mask {
            0 => Ok(0),
            wanted if wanted & ROUNDING_MODE != 0 => refuse("a rounding mode other than RND_NR"),
            _ => refuse("trapping on floating-point exceptions"),
        };
        getFPstatus() => refuse("the floating-point status word");
        FPstatus(_bits: i32, _mask: i32) => refuse("the floating-point status word");
    }
}

fn vectors(module: NativeModule) -> NativeModule {
    module
        .function("dot", |cx: &mut Context, x: Array<f64>, y: Array<f64>| {
            weigh(cx, x);
            let (x, y) = (cx.memory.slice(x), cx.memory.slice(y));
            (x.len() == y.len()).then(|| dot(x, y)).ok_or_else(invalid)
        })
        .function("norm1", |cx: &mut Context, x: Array<f64>| {
            weigh(cx, x);
            cx.memory.slice(x).iter().fold(0.0, |sum, x| sum + x.abs())
        })
        .function("norm2", |cx: &mut Context, x: Array<f64>| {
            weigh(cx, x);
            dot(cx.memory.slice(x), cx.memory.slice(x)).sqrt()
        })
        .function("iamax", |cx: &mut Context, x: Array<f64>| {
            weigh(cx, x);
            let x = cx.memory.slice(x);
            (0..x.len()).fold(0, |best, i| if x[i].abs() > x[best].abs() { i } else { best }) as i32
        })
        .function("sort", sort)
        .function("gemm", gemm)
}

/// Adds the work of one pass over an array.
fn weigh<T: Number>(cx: &mut Context, numbers: Array<T>) {
    cx.add_work(work::NUMBER.of(cx.memory.len(numbers)));
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).fold(0.0, |sum, (x, y)| sum + x * y)
}

/// Orders `indices` by the `values` that they pick, keeping equal ones in order.
fn sort(cx: &mut Context, values: Array<f64>, indices: Array<i32>) -> Result<(), Stop> {
    /// A value, its place before sorting, and its index.
    type Entry = (f64, u32, i32);
    let count = cx.memory.len(indices);
    let work = work::DEPENDENT_STEP.of(count) * u64::from(count.max(2).ilog2());
    let needs = Needs { is_long: count > LONG_SORT, bytes: count * size_of::<Entry>(), work };
    let sorted = interruptibly(cx, needs, |cx| {
        let (values, mut entries) = (cx.memory.slice(values), Vec::<Entry>::with_capacity(count));
        for (place, &index) in (0..).zip(cx.memory.slice(indices)) {
            // Adding zero makes the two zeros equal.
            entries.push((values.get(index as usize).ok_or_else(invalid)? + 0.0, place, index));
        }
        Ok(move || {
            entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            entries
        })
    })?;
    cx.memory.slice_mut(indices).iter_mut().zip(sorted).for_each(|(index, entry)| *index = entry.2);
    Ok(())
}

/// Arrays of numbers as big-endian bytes.
fn encodings(module: NativeModule) -> NativeModule {
    let module = encoding(module, "int", i32::to_be_bytes, i32::from_be_bytes);
    let module = encoding(module, "real", f64::to_be_bytes, f64::from_be_bytes);
    encoding(module, "real32", |x: f64| (x as f32).to_be_bytes(), |b| f32::from_be_bytes(b).into())
}

/// Adds `export_NAME` and `import_NAME`.
fn encoding<T: Number + 'static, const SIZE: usize>(
    module: NativeModule,
    name: &str,
    encode: fn(T) -> [u8; SIZE],
    decode: fn([u8; SIZE]) -> T,
) -> NativeModule {
    let check = |cx: &mut Context, bytes: Array<u8>, numbers: Array<T>| {
        weigh(cx, numbers);
        (cx.memory.len(bytes) == SIZE * cx.memory.len(numbers)).then_some(()).ok_or_else(invalid)
    };
    /// The numbers converted at a time, since only one array can be borrowed to be written.
    const BATCH: usize = 1024;
    let export = move |cx: &mut Context, bytes: Array<u8>, numbers: Array<T>| {
        check(cx, bytes, numbers)?;
        for start in (0..cx.memory.len(numbers)).step_by(BATCH) {
            let batch = cx.memory.slice(numbers)[start..].iter().take(BATCH);
            let encoded: Vec<u8> = batch.flat_map(|&x| encode(x)).collect();
            cx.memory.slice_mut(bytes)[start * SIZE..][..encoded.len()].copy_from_slice(&encoded);
        }
        Ok::<_, Stop>(())
    };
    let import = move |cx: &mut Context, bytes: Array<u8>, numbers: Array<T>| {
        check(cx, bytes, numbers)?;
        for start in (0..cx.memory.len(numbers)).step_by(BATCH) {
            let batch = cx.memory.slice(bytes).as_chunks().0[start..].iter().take(BATCH);
            let decoded: Vec<T> = batch.map(|&b| decode(b)).collect();
            cx.memory.slice_mut(numbers)[start..][..decoded.len()].copy_from_slice(&decoded);
        }
        Ok::<_, Stop>(())
    };
    module.function(&format!("export_{name}"), export).function(&format!("import_{name}"), import)
}
