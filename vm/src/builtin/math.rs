//! `$Math`: elementary and special functions, vectors and matrices, and the bits of reals.

use super::call::out_of_bounds;
use super::matrix::{self, Layout};
use crate::native::{Array, Context, NativeModule, Number, Stop};

pub(super) fn module() -> NativeModule {
    let members = [of_one_real, of_two_reals, of_mixed_types, float_words, vectors, encodings];
    members.iter().fold(NativeModule::new("$Math"), |module, add| add(module))
}

fn invalid() -> Stop {
    Stop::Raise("invalid math argument".into())
}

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
    pure! { module:
        finite(x: f64) => x.is_finite();
        isnan(x: f64) => x.is_nan();
        ilogb(x: f64) => if x.is_nan() { i32::MAX } else { libm::ilogb(x).max(-i32::MAX) };
        jn(n: i32, x: f64) => libm::jn(n.max(-i32::MAX), x);
        yn(n: i32, x: f64) => libm::yn(n.max(-i32::MAX), x);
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

fn float_words(module: NativeModule) -> NativeModule {
    /// Sets the bits under `mask`, and gives what they were.
    fn exchange(word: &mut i32, bits: i32, mask: i32) -> i32 {
        std::mem::replace(word, *word & !mask | bits & mask) & mask
    }
    module
        .function("getFPcontrol", |cx: &mut Context| cx.system.float_words(cx.thread).control)
        .function("getFPstatus", |cx: &mut Context| cx.system.float_words(cx.thread).status)
        .function("FPcontrol", |cx: &mut Context, bits: i32, mask: i32| {
            exchange(&mut cx.system.float_words(cx.thread).control, bits, mask)
        })
        .function("FPstatus", |cx: &mut Context, bits: i32, mask: i32| {
            exchange(&mut cx.system.float_words(cx.thread).status, bits, mask)
        })
}

fn vectors(module: NativeModule) -> NativeModule {
    module
        .function("dot", |cx: &mut Context, x: Array<f64>, y: Array<f64>| {
            let (x, y) = (cx.memory.slice(x), cx.memory.slice(y));
            (x.len() == y.len()).then(|| dot(x, y)).ok_or_else(invalid)
        })
        .function("norm1", |cx: &mut Context, x: Array<f64>| {
            cx.memory.slice(x).iter().fold(0.0, |sum, x| sum + x.abs())
        })
        .function("norm2", |cx: &mut Context, x: Array<f64>| {
            dot(cx.memory.slice(x), cx.memory.slice(x)).sqrt()
        })
        .function("iamax", |cx: &mut Context, x: Array<f64>| {
            let x = cx.memory.slice(x);
            (0..x.len()).fold(0, |best, i| if x[i].abs() > x[best].abs() { i } else { best }) as i32
        })
        .function("sort", sort)
        .function("gemm", gemm)
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).fold(0.0, |sum, (x, y)| sum + x * y)
}

/// Orders `indices` by the `values` that they pick.
fn sort(cx: &mut Context, values: Array<f64>, indices: Array<i32>) -> Result<(), Stop> {
    let (values, mut order) = (cx.memory.slice(values), cx.memory.slice(indices).to_vec());
    if order.iter().any(|&index| index as usize >= values.len()) {
        return Err(invalid());
    }
    // Adding zero makes the two zeros equal.
    let key = |index: &i32| values[*index as usize] + 0.0;
    order.sort_by(|a, b| key(a).total_cmp(&key(b)));
    cx.memory.slice_mut(indices).copy_from_slice(&order);
    Ok(())
}

/// `c = alpha * a * b + beta * c`, as in the BLAS. A nil `a` is the identity.
#[expect(clippy::too_many_arguments, reason = "the interface is Inferno's")]
fn gemm(
    cx: &mut Context,
    a_form: i32,
    b_form: i32,
    m: i32,
    n: i32,
    k: i32,
    alpha: f64,
    a: Array<f64>,
    a_leading: i32,
    b: Array<f64>,
    b_leading: i32,
    beta: f64,
    c: Array<f64>,
    c_leading: i32,
) -> Result<(), Stop> {
    let size = |size: i32| usize::try_from(size).map_err(|_| invalid());
    let (m, n, k) = (size(m)?, size(n)?, size(k)?);
    let (a_transposed, b_transposed) = (is_transposed(a_form)?, is_transposed(b_form)?);
    let layout = |array, shape, leading, transposed| {
        Layout::new(shape, leading, transposed, cx.memory.len(array)).ok_or_else(out_of_bounds)
    };
    let gather = |array, shape, leading, transposed| {
        layout(array, shape, leading, transposed)
            .map(|layout| layout.gather(cx.memory.slice(array)))
    };
    let (a, b) = if alpha == 0.0 || k == 0 {
        (None, Vec::new())
    } else if cx.memory.is_nil(a) {
        (None, gather(b, (m, n), b_leading, b_transposed)?)
    } else {
        let a = gather(a, (m, k), a_leading, a_transposed)?;
        (Some(a), gather(b, (k, n), b_leading, b_transposed)?)
    };
    let result = layout(c, (m, n), c_leading, false)?;
    matrix::multiply_add(alpha, a.as_deref(), &b, beta, cx.memory.slice_mut(c), result);
    Ok(())
}

fn is_transposed(form: i32) -> Result<bool, Stop> {
    match u8::try_from(form) {
        Ok(b'N') => Ok(false),
        Ok(b'T' | b'C') => Ok(true),
        _ => Err(invalid()),
    }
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
    let check = |cx: &Context, bytes: Array<u8>, numbers: Array<T>| {
        (cx.memory.len(bytes) == SIZE * cx.memory.len(numbers)).then_some(()).ok_or_else(invalid)
    };
    let export = move |cx: &mut Context, bytes: Array<u8>, numbers: Array<T>| {
        check(cx, bytes, numbers)?;
        let encoded: Vec<u8> = cx.memory.slice(numbers).iter().flat_map(|&x| encode(x)).collect();
        cx.memory.slice_mut(bytes).copy_from_slice(&encoded);
        Ok::<_, Stop>(())
    };
    let import = move |cx: &mut Context, bytes: Array<u8>, numbers: Array<T>| {
        check(cx, bytes, numbers)?;
        let decoded: Vec<T> =
            cx.memory.slice(bytes).as_chunks().0.iter().map(|&b| decode(b)).collect();
        cx.memory.slice_mut(numbers).copy_from_slice(&decoded);
        Ok::<_, Stop>(())
    };
    module.function(&format!("export_{name}"), export).function(&format!("import_{name}"), import)
}
