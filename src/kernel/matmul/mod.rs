//! The matrix product.

/// An f32 matrix with strides in elements. Strides may be negative, and zero in an input.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub data: *mut f32,
    pub row_stride: isize,
    pub column_stride: isize,
}

impl Matrix {
    /// The address of an element; it need not exist.
    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> *mut f32 {
        let offset = (row as isize)
            .wrapping_mul(self.row_stride)
            .wrapping_add((column as isize).wrapping_mul(self.column_stride));
        self.data.wrapping_offset(offset)
    }
}

/// `out = start + a × b`, where `a` is `rows` by `depth` and `b` is `depth` by `columns`.
pub(crate) struct Product {
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    pub a: Matrix,
    pub b: Matrix,
    /// What each sum starts from: a bias (with a zero stride), `out` itself, or +0 if `None`.
    pub start: Option<Matrix>,
    pub out: Matrix,
}

/// Every element is summed in rising order of depth, rounding after each multiply and each add.
/// So tiling, and splitting the depth over calls that start from `out`, never change the bits.
///
/// # Safety
/// Every element of each matrix is valid, and `out` overlaps no input but an identical `start`.
pub(crate) unsafe fn multiply(product: &Product) {
    for row in 0..product.rows {
        for column in 0..product.columns {
            // SAFETY: every index is in range, so the caller vouches for the element.
            unsafe {
                let mut sum = product.start.map_or(0.0, |start| *start.at(row, column));
                for step in 0..product.depth {
                    sum += *product.a.at(row, step) * *product.b.at(step, column);
                }
                *product.out.at(row, column) = sum;
            }
        }
    }
}
