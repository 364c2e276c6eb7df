//! `gemm`, on matrices as `$Math` lays them out: column after column, in a flat array.

use super::call::{charge, invalid_math, out_of_bounds};
use crate::budget::Charge;
use crate::native::{Array, Context, Stop};
use crate::work;

/// Where the elements of a matrix lie in an array.
#[derive(Clone, Copy)]
struct Layout {
    rows: usize,
    columns: usize,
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
        let (rows, columns) = shape;
        if rows == 0 || columns == 0 {
            return Ok(Layout::packed(shape));
        }
        let leading = usize::try_from(leading).map_err(|_| out_of_bounds())?;
        let (height, width) = if transposed { (columns, rows) } else { shape };
        if leading < height || (width - 1).saturating_mul(leading).saturating_add(height) > length {
            return Err(out_of_bounds());
        }
        let (row_step, column_step) = if transposed { (leading, 1) } else { (1, leading) };
        Ok(Layout { rows, columns, row_step, column_step })
    }

    fn packed((rows, columns): (usize, usize)) -> Layout {
        Layout { rows, columns, row_step: 1, column_step: rows }
    }

    fn index(self, row: usize, column: usize) -> usize {
        row * self.row_step + column * self.column_step
    }

    fn column(self, column: usize) -> std::ops::Range<usize> {
        self.index(0, column)..self.index(self.rows, column)
    }
}

/// `a` or `b`, with each column in one piece. That takes a copy if it is transposed, and so does
/// sharing memory with `c`.
struct Factor {
    layout: Layout,
    copy: Option<(Vec<f64>, Charge)>,
}

impl Factor {
    fn new(
        cx: &mut Context,
        array: Array<f64>,
        layout: Layout,
        c: Array<f64>,
    ) -> Result<Factor, Stop> {
        let [read, written] = [array, c].map(|array| cx.memory.slice(array).as_ptr_range());
        if layout.row_step == 1 && (read.end <= written.start || written.end <= read.start) {
            return Ok(Factor { layout, copy: None });
        }
        let Layout { rows, columns, .. } = layout;
        let charge = charge(cx, rows * columns * size_of::<f64>())?;
        let (elements, mut copy) = (cx.memory.slice(array), Vec::with_capacity(rows * columns));
        for column in 0..columns {
            copy.extend((0..rows).map(|row| elements[layout.index(row, column)]));
        }
        Ok(Factor { layout: Layout::packed((rows, columns)), copy: Some((copy, charge)) })
    }

    fn column<'a>(&'a self, original: &'a [f64], column: usize) -> &'a [f64] {
        &self.copy.as_ref().map_or(original, |(copy, _)| copy)[self.layout.column(column)]
    }
}

/// How far a product has got. It is made a column at a time, so that it can pause between two.
struct Progress {
    factors: [Factor; 2],
    next_column: usize,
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
    let (a_columns, b_rows) = match (alpha == 0.0 || k == 0, is_identity) {
        (true, _) => (0, 0),
        (false, true) => (0, m),
        (false, false) => (k, k),
    };
    let a_layout =
        Layout::new((m, a_columns), a_leading, is_transposed(a_form)?, cx.memory.len(a))?;
    let b_layout = Layout::new((b_rows, n), b_leading, is_transposed(b_form)?, cx.memory.len(b))?;
    let c_layout = Layout::new((m, n), c_leading, false, cx.memory.len(c))?;
    if m == 0 || n == 0 {
        return Ok(());
    }
    let Progress { factors, next_column } = match cx.system.take_progress(cx.thread) {
        Some(progress) => progress,
        None => Progress {
            factors: [Factor::new(cx, a, a_layout, c)?, Factor::new(cx, b, b_layout, c)?],
            next_column: 0,
        },
    };
    let (_charge, mut sum) = (charge(cx, m * size_of::<f64>())?, vec![0.0; m]);
    for column in next_column..n {
        if column > next_column && cx.system.must_stop() {
            cx.system.keep_progress(cx.thread, Progress { factors, next_column: column });
            return Err(Stop::Pause);
        }
        for (sum, old) in sum.iter_mut().zip(&cx.memory.slice(c)[c_layout.column(column)]) {
            // With no beta, what `c` held must not matter even if it was NaN.
            *sum = if beta == 0.0 { 0.0 } else { beta * old };
        }
        let (a, b_column) = (cx.memory.slice(a), factors[1].column(cx.memory.slice(b), column));
        if is_identity {
            add_scaled(&mut sum, alpha, b_column);
        } else {
            for (index, scale) in b_column.iter().enumerate() {
                add_scaled(&mut sum, alpha * scale, factors[0].column(a, index));
            }
        }
        cx.memory.slice_mut(c)[c_layout.column(column)].copy_from_slice(&sum);
    }
    cx.add_work(work::PRODUCT.of(m).max(1).saturating_mul(n as u64 * (a_columns as u64 + 1)));
    Ok(())
}

fn add_scaled(sum: &mut [f64], scale: f64, terms: &[f64]) {
    if scale != 0.0 {
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
    }
}

fn is_transposed(form: i32) -> Result<bool, Stop> {
    match u8::try_from(form) {
        Ok(b'N') => Ok(false),
        Ok(b'T' | b'C') => Ok(true),
        _ => Err(invalid_math()),
    }
}
