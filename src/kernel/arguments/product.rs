//! A matrix product.

/// An f32 matrix with strides in elements. Strides may be negative, and zero in an input.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Matrix {
    pub data: *mut f32,
    pub row_stride: isize,
    pub column_stride: isize,
}

impl Matrix {
    pub const NONE: Self = Self { data: core::ptr::null_mut(), row_stride: 0, column_stride: 0 };

    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (!self.data.is_null()).then_some(self)
    }

    /// The address of an element; it need not exist.
    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> *mut f32 {
        let offset = (row as isize)
            .wrapping_mul(self.row_stride)
            .wrapping_add((column as isize).wrapping_mul(self.column_stride));
        self.data.wrapping_offset(offset)
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { data: self.data, row_stride: self.column_stride, column_stride: self.row_stride }
    }
}

/// `out = start + a × b`, where `a` is `rows` by `depth` and `b` is `depth` by `columns`.
#[repr(C)]
pub(crate) struct Product {
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    pub a: Matrix,
    pub b: Matrix,
    /// What each sum starts from: a bias (with a zero stride), `out` itself, or +0 if its address is null.
    pub start: Matrix,
    pub out: Matrix,
}

/// Evenly spaced products of one shape. There is at least one, with at least one row and one column.
pub(crate) struct Batch {
    pub first: Product,
    pub count: usize,
    /// The bytes from one to the next, in `a`, `b`, `out` and `start`.
    pub steps: [isize; 4],
}

#[cfg(not(kernels = "portable"))]
impl Product {
    /// `outᵀ = startᵀ + bᵀ × aᵀ`: the same sums, with the operands' roles swapped.
    #[inline(never)]
    pub fn transposed(&self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            depth: self.depth,
            a: self.b.transposed(),
            b: self.a.transposed(),
            start: self.start.transposed(),
            out: self.out.transposed(),
        }
    }
}
