//! Matrix products of tensors: vectors, transposes and batch axes, over the one tiled kernel.

use super::multiply;
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::strided;
use crate::kernel::strided::Row;
use crate::tensor::RawTensor;
use crate::{Descriptor, MAX_RANK};

/// How a tensor's last axes make a matrix. A missing axis has length 1, and is put in before transposing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Form(pub i32);

/// A length and a stride.
pub(crate) type Side = (usize, isize);

impl Form {
    pub const PLAIN: Self = Self(0);
    pub const NO_ROWS: Self = Self(1);
    pub const NO_COLUMNS: Self = Self(2);
    pub const TRANSPOSED: Self = Self(4);

    pub const fn transposed(self) -> Self {
        Self(self.0 ^ Self::TRANSPOSED.0)
    }

    /// The form of a product of matrices in these forms.
    pub const fn times(self, right: Self) -> Self {
        Self(self.0 & Self::NO_ROWS.0 | right.0 & Self::NO_COLUMNS.0)
    }

    pub const fn has(self, bit: Self) -> bool {
        self.0 & bit.0 != 0
    }

    /// The number of batch axes, the rows and the columns.
    #[inline(never)]
    pub fn split(self, layout: &Descriptor) -> (usize, Side, Side) {
        let mut rank = usize::from(layout.rank);
        let mut take = |missing: Self| match rank.wrapping_sub(1) {
            last if last < MAX_RANK && !self.has(missing) => {
                rank = last;
                (layout.shape[last], layout.strides[last])
            }
            _ => (1, 0),
        };
        let (columns, rows) = (take(Self::NO_COLUMNS), take(Self::NO_ROWS));
        if self.has(Self::TRANSPOSED) { (rank, columns, rows) } else { (rank, rows, columns) }
    }

    #[inline(always)]
    fn locate(self, tensor: &RawTensor) -> Located {
        let (batch_rank, (rows, row_stride), (columns, column_stride)) = self.split(&tensor.desc);
        Located {
            batch_rank,
            rows,
            columns,
            matrix: Matrix { data: tensor.first_f32(), row_stride, column_stride },
        }
    }
}

/// A tensor's first matrix.
struct Located {
    batch_rank: usize,
    rows: usize,
    columns: usize,
    matrix: Matrix,
}

/// `out = a × b + bias`, summed over the batch axes that `out` lacks. `tensors` is `[a, b, out]`.
///
/// # Safety
/// All are valid f32 tensors whose shapes agree in these forms; `out` is writable and apart from the rest.
/// There is a bias only if no batch axis is summed.
pub(crate) unsafe fn product(
    tensors: [&RawTensor; 3],
    forms: [Form; 3],
    bias: Option<&RawTensor>,
    sums_batches: bool,
) {
    let [a, b, out] = [forms[0].locate(tensors[0]), forms[1].locate(tensors[1]), forms[2].locate(tensors[2])];
    let start = bias.map(|bias| Matrix {
        data: bias.first_f32(),
        row_stride: 0,
        column_stride: bias.desc.strides[0],
    });
    let single = Product {
        rows: out.rows,
        columns: out.columns,
        depth: a.columns,
        a: a.matrix,
        b: b.matrix,
        start,
        out: out.matrix,
    };
    let batch_ranks = [a.batch_rank, b.batch_rank, out.batch_rank];
    // SAFETY: by the contract.
    unsafe {
        if batch_ranks[0] | batch_ranks[1] | batch_ranks[2] == 0 {
            multiply(&single)
        } else {
            batched(&single, tensors, batch_ranks, sums_batches)
        }
    }
}

#[inline(never)]
unsafe fn batched(single: &Product, tensors: [&RawTensor; 3], batch_ranks: [usize; 3], sums: bool) {
    if tensors[2].desc.is_empty() {
        return;
    }
    let (mut a, mut b, mut out) = (*tensors[0], *tensors[1], *tensors[2]);
    (a.desc.rank, b.desc.rank, out.desc.rank) =
        (batch_ranks[0] as u8, batch_ranks[1] as u8, batch_ranks[2] as u8);
    // SAFETY: each position of the batch axes starts one matrix of each tensor.
    unsafe {
        if sums {
            crate::kernel::copy::fill_f32(tensors[2], 0.0);
        }
        strided::rows(&[&a, &b, &out], 0, &mut |row| {
            let mut product = Product { ..*single };
            for index in 0..merge(&mut product, row) {
                (product.a.data, product.b.data, product.out.data) =
                    (row.at(0, index), row.at(1, index), row.at(2, index));
                if sums {
                    product.start = Some(product.out);
                }
                multiply(&product);
            }
        });
    }
}

/// Folds a row of products into one taller or deeper product where the strides allow, which is the usual
/// case of a layer's weights on a batch of sequences. Returns how many products are left.
fn merge(product: &mut Product, row: &Row) -> usize {
    let continues = |operand: usize, length: usize, stride: isize| {
        row.steps[operand] == stride.wrapping_mul(length as isize) << 2
    };
    let Product { rows, depth, a, b, out, .. } = *product;
    if row.steps[1] == 0
        && continues(0, rows, a.row_stride)
        && continues(2, rows, out.row_stride)
        && row.steps[2] != 0
    {
        product.rows *= row.count;
    } else if row.steps[2] == 0 && continues(0, depth, a.column_stride) && continues(1, depth, b.row_stride) {
        product.depth *= row.count;
    } else {
        return row.count;
    }
    1
}
