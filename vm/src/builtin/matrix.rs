//! Matrices as `$Math` lays them out: column after column, in a flat array.

/// Where the elements of a matrix lie in an array.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl Layout {
    /// `None` unless an array of `length` holds it all. `leading` separates the stored columns.
    pub fn new(
        (rows, columns): (usize, usize),
        leading: i32,
        transposed: bool,
        length: usize,
    ) -> Option<Layout> {
        let leading = usize::try_from(leading).ok()?;
        let (row_step, column_step) = if transposed { (leading, 1) } else { (1, leading) };
        let layout = Layout { rows, columns, row_step, column_step };
        let stored_rows = if transposed { columns } else { rows };
        let is_empty = rows == 0 || columns == 0;
        (is_empty || leading >= stored_rows && layout.index(rows - 1, columns - 1) < length)
            .then_some(layout)
    }

    fn index(self, row: usize, column: usize) -> usize {
        row * self.row_step + column * self.column_step
    }

    /// The elements alone, column after column. A copy, since operands may share one array.
    pub fn gather(self, array: &[f64]) -> Vec<f64> {
        let mut packed = Vec::with_capacity(self.rows * self.columns);
        for column in (0..self.columns).take_while(|_| self.rows > 0) {
            packed.extend((0..self.rows).map(|row| array[self.index(row, column)]));
        }
        packed
    }
}

/// `c = alpha * a * b + beta * c`, where `a` and `b` are gathered and a missing `a` is the identity.
pub(super) fn multiply_add(
    alpha: f64,
    a: Option<&[f64]>,
    b: &[f64],
    beta: f64,
    c: &mut [f64],
    layout: Layout,
) {
    let Layout { rows, columns, .. } = layout;
    for column in (0..columns).take_while(|_| rows > 0) {
        let inner = b.len() / columns;
        let factors = &b[column * inner..][..inner];
        let result = &mut c[layout.index(0, column)..][..rows];
        // With no beta, what `c` held must not matter even if it was NaN.
        result.iter_mut().for_each(|x| *x = if beta == 0.0 { 0.0 } else { beta * *x });
        let Some(a) = a else {
            add_scaled(result, alpha, factors);
            continue;
        };
        for (a_column, factor) in a.chunks(rows).zip(factors) {
            add_scaled(result, alpha * factor, a_column);
        }
    }
}

fn add_scaled(sum: &mut [f64], scale: f64, terms: &[f64]) {
    if scale != 0.0 {
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
    }
}
