//! Matrix products of tensors: vectors, transposes and batch axes, over the one tiled kernel.

use super::{multiply, multiply_each};
use crate::error::Result;
use crate::kernel::arguments::product::{Batch, Matrix, Product};
use crate::kernel::step::{ABSENT, Kernel, Steps, Work, kernel, numbers};
use crate::kernel::strided;
use crate::kernel::strided::{Axes, Axis, MAX_OPERANDS, Row};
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
}

/// The tensors of a product's step. `START` is absent, a bias, or the result itself.
pub(crate) const A: usize = 0;
pub(crate) const B: usize = 1;
pub(crate) const OUT: usize = 2;
pub(crate) const START: usize = 3;

numbers! {
    /// A `Product` without its addresses.
    pub(crate) struct Sides {
        pub rows: usize,
        pub columns: usize,
        pub depth: usize,
        /// The row stride and the column stride of each tensor.
        pub strides: [[isize; 2]; MAX_OPERANDS],
    }
}

impl Sides {
    /// The first matrices of `tensors`, which are `[a, b, out]`, and how many batch axes each has.
    #[inline(always)]
    pub fn of(tensors: [&RawTensor; 3], forms: [Form; 3]) -> (Self, [usize; 3]) {
        let split = |operand: usize| forms[operand].split(&tensors[operand].desc);
        let (a, b, out) = (split(A), split(B), split(OUT));
        let strides = [[a.1.1, a.2.1], [b.1.1, b.2.1], [out.1.1, out.2.1], [0; 2]];
        (Self { rows: out.1.0, columns: out.2.0, depth: a.2.0, strides }, [a.0, b.0, out.0])
    }

    /// Fills the empty `axes` with the batch axes. Where the strides allow, it folds the innermost into one taller or
    /// deeper product, which is the usual case of a layer's weights on a batch of sequences.
    #[inline(never)]
    pub fn push_batch_axes(&mut self, axes: &mut Axes, tensors: [&RawTensor; 3], ranks: [usize; 3]) {
        let (mut a, mut b, mut out) = (*tensors[A], *tensors[B], *tensors[OUT]);
        (a.desc.rank, b.desc.rank, out.desc.rank) = (ranks[A] as u8, ranks[B] as u8, ranks[OUT] as u8);
        strided::push_axes(axes, &[&a, &b, &out], 0);
        let Some(&Axis { length: count @ 1.., steps }) = axes.first() else { return };
        let continues = |operand: usize, side: usize, length: usize| {
            steps[operand] == self.strides[operand][side].wrapping_mul(length as isize) << 2
        };
        if steps[B] == 0 && steps[OUT] != 0 && continues(A, 0, self.rows) && continues(OUT, 0, self.rows) {
            self.rows *= count;
        } else if steps[OUT] == 0 && continues(A, 1, self.depth) && continues(B, 0, self.depth) {
            self.depth *= count;
        } else {
            return;
        }
        if axes.len() == 1 { axes.clear() } else { axes[0].length = 1 }
    }

    #[inline(always)]
    fn product(&self, data: &[*mut u8; MAX_OPERANDS]) -> Product {
        let matrix = |operand: usize| {
            let [row_stride, column_stride] = self.strides[operand];
            Matrix { data: data[operand].cast(), row_stride, column_stride }
        };
        let Self { rows, columns, depth, .. } = *self;
        Product { rows, columns, depth, a: matrix(A), b: matrix(B), start: matrix(START), out: matrix(OUT) }
    }

    /// # Safety
    /// `data` are the first elements of matrices with these sides, as `multiply` needs them.
    #[inline(never)]
    pub unsafe fn multiply(&self, data: &[*mut u8; MAX_OPERANDS]) {
        // SAFETY: the product has these sides, and starts at `data`.
        unsafe { multiply(&self.product(data)) }
    }
}

pub(crate) unsafe fn product(work: &Work, sides: &Sides) -> Result<()> {
    // SAFETY: the sides are those of the step's tensors.
    unsafe { sides.multiply(work.operands()) };
    Ok(())
}

const PRODUCT: Kernel<Sides> = kernel!(product, Sides, product);

const PRODUCTS: Kernel<Sides> = kernel!(products, Sides, |work, sides| {
    strided::walk(work.axes, work.operands(), &mut |row: &Row| {
        let mut batch = Batch { first: sides.product(&row.data), count: row.count, steps: row.steps };
        if work.data[START] == work.data[OUT] {
            (batch.first.start.data, batch.steps[START]) = (batch.first.out.data, batch.steps[OUT]);
        }
        // SAFETY: each position of the batch axes starts one matrix of each tensor.
        unsafe { multiply_each(batch) }
    });
    Ok(())
});

/// Makes a tensor zero.
pub(crate) type Clear = fn(Steps, &RawTensor) -> Result<()>;

/// `out = a × b + bias`, where `tensors` is `[a, b, out]`: f32, with shapes that agree in these forms, and `out` apart
/// from the rest. Given a way to `clear` it, `out` is summed over the batch axes that it lacks, and there is no bias.
pub(crate) fn prepare(
    steps: Steps,
    tensors: [&RawTensor; 3],
    forms: [Form; 3],
    bias: Option<&RawTensor>,
    clear: Option<Clear>,
) -> Result<()> {
    let ([a, b, out], mut start, mut axes) = (tensors, bias.unwrap_or(ABSENT), Axes::new());
    let (mut sides, ranks) = Sides::of(tensors, forms);
    sides.strides[START][1] = start.desc.strides[0];
    if ranks[A] | ranks[B] | ranks[OUT] != 0 {
        if out.desc.is_empty() {
            return Ok(());
        }
        sides.push_batch_axes(&mut axes, tensors, ranks);
        if let Some(clear) = clear.filter(|_| !axes.is_empty()) {
            clear(steps, out)?;
            (start, sides.strides[START]) = (out, sides.strides[OUT]);
        }
    }
    let kernel = if axes.is_empty() { PRODUCT } else { PRODUCTS };
    steps.emit(kernel.with(&sides), &[a, b, out, start], &axes)
}
