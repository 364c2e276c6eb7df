//! `gemm`, on matrices as `$Math` lays them out: column after column, in a flat array.

use super::call::{charge, invalid_math, out_of_bounds};
use crate::budget::Charge;
use crate::native::{Array, Context, Stop};
use crate::work;

/// Where the elements of a matrix lie in an array.
#[derive(Clone, Copy)]
struct Layout {
    row_step: usize,
    column_step: usize,
}

impl Layout {
    /// Fails unless an array of `length` holds it all. `leading` separates the stored columns.
    fn new(
        shape: (usize, usize),
        leading: i32,
        transposed: bool,
        length: usize,
    ) -> Result<Layout, Stop> {
        let leading = usize::try_from(leading).map_err(|_| out_of_bounds())?;
        let (rows, columns) = if transposed { (shape.1, shape.0) } else { shape };
        let fits = || {
            leading >= rows && (columns - 1).saturating_mul(leading).saturating_add(rows) <= length
        };
        if rows > 0 && columns > 0 && !fits() {
            return Err(out_of_bounds());
        }
        let (row_step, column_step) = if transposed { (leading, 1) } else { (1, leading) };
        Ok(Layout { row_step, column_step })
    }

    fn index(self, row: usize, column: usize) -> usize {
        row * self.row_step + column * self.column_step
    }
}

/// How far a product has got. It is made a column at a time, so that it can pause between two.
struct Progress {
    next_column: usize,
    column: Vec<f64>,
    /// What `a` and `b` held at first, if they overlap `c`.
    copies: [Option<Vec<f64>>; 2],
    _charge: Charge,
}

impl Progress {
    fn new(
        cx: &mut Context,
        factors: [Array<f64>; 2],
        c: Array<f64>,
        rows: usize,
    ) -> Result<Progress, Stop> {
        let written = cx.memory.slice(c).as_ptr_range();
        let overlapping = factors.map(|factor| {
            let read = cx.memory.slice(factor).as_ptr_range();
            (read.start < written.end && written.start < read.end).then_some(factor)
        });
        let copied: usize = overlapping.iter().flatten().map(|&factor| cx.memory.len(factor)).sum();
        let _charge = charge(cx, (rows + copied) * size_of::<f64>())?;
        let copies = overlapping.map(|factor| Some(cx.memory.slice(factor?).to_vec()));
        Ok(Progress { next_column: 0, column: vec![0.0; rows], copies, _charge })
    }
}

/// `c = alpha * a * b + beta * c`, as in the BLAS. A nil `a` is the identity.
#[expect(clippy::too_many_arguments, reason = "the interface is Inferno's")]
pub(super) fn gemm(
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
    let size = |size: i32| usize::try_from(size).map_err(|_| invalid_math());
    let (m, n, k) = (size(m)?, size(n)?, size(k)?);
    let is_identity = cx.memory.is_nil(a);
    let inner = match () {
        () if alpha == 0.0 || k == 0 => 0,
        () if is_identity => m,
        () => k,
    };
    let a_shape = (m, if is_identity { 0 } else { inner });
    let a_layout = Layout::new(
        a_shape,
        if is_identity { 0 } else { a_leading },
        is_transposed(a_form)?,
        cx.memory.len(a),
    )?;
    let b_layout = Layout::new((inner, n), b_leading, is_transposed(b_form)?, cx.memory.len(b))?;
    let c_layout = Layout::new((m, n), c_leading, false, cx.memory.len(c))?;
    if m == 0 || n == 0 {
        return Ok(());
    }
    let resumed = cx.system.take_progress(cx.thread);
    let mut progress = resumed.map_or_else(|| Progress::new(cx, [a, b], c, m), Ok)?;
    for column in progress.next_column..n {
        if column > progress.next_column && cx.system.must_stop() {
            cx.system.keep_progress(cx.thread, Progress { next_column: column, ..progress });
            return Err(Stop::Pause);
        }
        let (sum, [a_copy, b_copy]) = (&mut progress.column, &progress.copies);
        let a = a_copy.as_deref().unwrap_or(cx.memory.slice(a));
        let b = b_copy.as_deref().unwrap_or(cx.memory.slice(b));
        let place = c_layout.index(0, column)..c_layout.index(m, column);
        for (sum, old) in sum.iter_mut().zip(&cx.memory.slice(c)[place.clone()]) {
            // With no beta, what `c` held must not matter even if it was NaN.
            *sum = if beta == 0.0 { 0.0 } else { beta * old };
        }
        let scales = (0..inner).map(|row| alpha * b[b_layout.index(row, column)]);
        if is_identity {
            sum.iter_mut().zip(scales).for_each(|(sum, term)| *sum += term);
        } else {
            add_columns(sum, a, a_layout, scales);
        }
        cx.memory.slice_mut(c)[place].copy_from_slice(sum);
    }
    let terms = if is_identity { 1 } else { inner as u64 + 1 };
    cx.add_work(work::PRODUCT.of(m).max(1).saturating_mul(n as u64 * terms));
    Ok(())
}

/// Adds each column of `a`, times its scale, going through `a` in the order that it is stored.
fn add_columns(
    sum: &mut [f64],
    a: &[f64],
    layout: Layout,
    scales: impl Iterator<Item = f64> + Clone,
) {
    let scales = scales.enumerate().filter(|&(_, scale)| scale != 0.0);
    if layout.row_step == 1 {
        for (column, scale) in scales {
            let terms = &a[layout.index(0, column)..];
            sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
        }
    } else {
        for (row, sum) in sum.iter_mut().enumerate() {
            scales.clone().for_each(|(column, scale)| *sum += scale * a[layout.index(row, column)]);
        }
    }
}

fn is_transposed(form: i32) -> Result<bool, Stop> {
    match u8::try_from(form) {
        Ok(b'N') => Ok(false),
        Ok(b'T' | b'C') => Ok(true),
        _ => Err(invalid_math()),
    }
}
